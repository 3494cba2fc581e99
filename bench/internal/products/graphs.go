package products

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/edgewise-go/edgewise/bench/internal/measure"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graphgen"
)

var realGraphs = []string{"blogcatalog", "cit-HepPh", "cnr-2000", "road-FLA", "soc-Slashdot0902", "wikipedia-squirrel"}

// shuffled is arxiv+c with its communities hidden, for the ordering to find.
const shuffled = "arxiv+c-shuffled"

// largeEntries sets the reddit and products shapes apart.
const largeEntries = 1 << 25

type hostMatrix = hostcsr.Matrix[float32]

// source is a graph that has yet to be read or generated.
type source struct {
	name  string
	large bool
	make  func() (*hostMatrix, error)
}

// GraphNames lists the graphs of the suite, from small to large.
func GraphNames() (names []string) {
	for _, s := range suiteSources() {
		names = append(names, s.name)
	}
	return names
}

func realPath(name string) string {
	return filepath.Join(os.Getenv("EDGEWISE_DATA"), "graphs", name+".mtx.gz")
}

func fileSource(path string) source {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".mtx")
	return source{name: name, make: func() (*hostMatrix, error) { return hostcsr.ReadFile[float32](path) }}
}

func suiteSources() (sources []source) {
	for _, name := range realGraphs {
		sources = append(sources, fileSource(realPath(name)))
	}
	for _, shape := range graphgen.Shapes() {
		sources = append(sources, source{name: shape.Name, large: shape.Entries > largeEntries, make: shape.Generate})
		if shape.Name+"-shuffled" == shuffled {
			sources = append(sources, source{name: shuffled, make: func() (*hostMatrix, error) { return shuffle(shape) }})
		}
	}
	return sources
}

func shuffle(shape graphgen.Shape) (*hostMatrix, error) {
	m, err := shape.Generate()
	if err != nil {
		return nil, err
	}
	order := make([]int32, shape.Nodes)
	for i, node := range rand.New(rand.NewPCG(1, 1)).Perm(shape.Nodes) {
		order[i] = int32(node)
	}
	return m.Permute(order)
}

// sources returns the graphs that o asks for, less the real ones that are absent.
func (o Options) sources(r *measure.Run) []source {
	if o.File != "" {
		return slices.DeleteFunc([]source{fileSource(o.File)}, func(s source) bool { return !o.needs(s) })
	}
	return slices.DeleteFunc(suiteSources(), func(s source) bool {
		switch named := slices.Contains(o.Only, s.name); {
		case !o.needs(s), !named && (len(o.Only) > 0 || s.large && !r.GPU()):
			return true
		case !slices.Contains(realGraphs, s.name):
			return false
		case os.Getenv("EDGEWISE_DATA") == "":
			r.Notef("the real graphs are left out: EDGEWISE_DATA is not set")
			return true
		}
		_, err := os.Stat(realPath(s.name))
		if errors.Is(err, fs.ErrNotExist) {
			r.Notef("%s is left out: there is no %s", s.name, realPath(s.name))
			return true
		}
		return false
	})
}

// hostGraph is a graph in Go memory.
type hostGraph struct {
	name   string
	matrix *hostMatrix
	// The rows and the columns that have entries.
	usedRows, usedCols int
	// ordered is the graph in locality order, if that was asked for.
	ordered *hostGraph
}

// loader returns a function that makes the graph at its first call.
func (s source) loader(order bool) func() (*hostGraph, error) {
	return sync.OnceValues(func() (*hostGraph, error) {
		g, err := s.load()
		if err != nil {
			return nil, err
		}
		if rows, cols := g.matrix.Dims(); order && rows == cols {
			g.ordered, err = source{name: s.name, make: g.reorder}.load()
		}
		return g, err
	})
}

func (s source) load() (*hostGraph, error) {
	m, err := s.make()
	if err != nil {
		return nil, err
	}
	if m.Entries() == 0 {
		return nil, fmt.Errorf("%s has no entries", s.name)
	}
	g := &hostGraph{name: s.name, matrix: m}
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

func (g *hostGraph) reorder() (*hostMatrix, error) {
	order, err := g.matrix.LocalityOrder()
	if err != nil {
		return nil, err
	}
	return g.matrix.Permute(order)
}
