package products

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
)

// shuffled is arxiv+c with its communities hidden, for the ordering to find.
const shuffled = "arxiv+c-shuffled"

// Graphs returns the graphs of the suite, from small to large.
func Graphs() (sources []graphs.Source) {
	for _, s := range graphs.Suite() {
		if sources = append(sources, s); s.Name+"-shuffled" == shuffled {
			sources = append(sources, graphs.Source{Name: shuffled, Make: func() (*graphs.Matrix, error) { return shuffle(s) }})
		}
	}
	return sources
}

func shuffle(s graphs.Source) (*graphs.Matrix, error) {
	m, err := s.Make()
	if err != nil {
		return nil, err
	}
	nodes, _ := m.Dims()
	order := make([]int32, nodes)
	for i, node := range rand.New(rand.NewPCG(1, 1)).Perm(nodes) {
		order[i] = int32(node)
	}
	return m.Permute(order)
}

// sources returns the graphs that o asks for.
func (o Options) sources(r *measure.Run) []graphs.Source {
	needless := func(s graphs.Source) bool { return !o.needs(s) }
	if o.File != "" {
		return slices.DeleteFunc([]graphs.Source{graphs.File(o.File)}, needless)
	}
	return graphs.Select(r, slices.DeleteFunc(Graphs(), needless), o.Only)
}

// hostGraph is a graph in Go memory.
type hostGraph struct {
	name   string
	matrix *graphs.Matrix
	// The rows and the columns that have entries.
	usedRows, usedCols int
	// ordered is the graph in locality order, if that was asked for.
	ordered *hostGraph
}

// loader returns a function that makes the graph at its first call.
func loader(s graphs.Source, order bool) func() (*hostGraph, error) {
	return sync.OnceValues(func() (*hostGraph, error) {
		g, err := load(s)
		if err != nil {
			return nil, err
		}
		if rows, cols := g.matrix.Dims(); order && rows == cols {
			g.ordered, err = load(graphs.Source{Name: s.Name, Make: g.reorder})
		}
		return g, err
	})
}

func load(s graphs.Source) (*hostGraph, error) {
	m, err := s.Load()
	if err != nil {
		return nil, err
	}
	g := &hostGraph{name: s.Name, matrix: m}
	rows, cols := m.Dims()
	rowPtr, colIdx, _ := m.Raw()
	for i := range rows {
		g.usedRows += int(min(rowPtr[i+1]-rowPtr[i], 1))
	}
	used := make([]uint8, cols)
	for _, col := range colIdx {
		used[col] = 1
	}
	for _, one := range used {
		g.usedCols += int(one)
	}
	return g, nil
}

func (g *hostGraph) reorder() (*graphs.Matrix, error) {
	order, err := g.matrix.LocalityOrder()
	if err != nil {
		return nil, err
	}
	return g.matrix.Permute(order)
}

// graph is a graph on the device.
type graph struct {
	*hostGraph
	pattern    *csr.Pattern
	rows, cols int
}

// upload returns g on the device, for as long as c lasts.
func upload(c *measure.Case, g *hostGraph) graph {
	m, err := csr.Upload(c.H, g.matrix)
	c.Check(err)
	c.Defer(m.Close)
	rows, cols := m.Dims()
	return graph{g, m.Pattern(), rows, cols}
}

// weighted returns random values on a pattern, for as long as c lasts.
func weighted[T dense.Float](c *measure.Case, p *csr.Pattern) *csr.Matrix[T] {
	m, err := csr.New(p, measure.Random[T](c, p.Entries()))
	c.Check(err)
	c.Defer(m.Close)
	return m
}
