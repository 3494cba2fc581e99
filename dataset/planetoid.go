package dataset

import (
	"cmp"
	"io"
	"slices"

	"github.com/edgewise-go/edgewise/dataset/internal/pickle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// planetoidVal is how many nodes after the training nodes are for validation. The
// files do not say: it is the convention of Kipf and Welling.
const planetoidVal = 500

// planetoid is the files of a set. Row i of allx and ally is node i, and row k of tx
// and ty is the node on line k of test.index. y is the start of ally.
type planetoid struct {
	*folder
	allx, tx    *hostcsr.Matrix[float32]
	y, ally, ty pickle.Array
	graph       pickle.Lists
}

func (p *planetoid) path(part string) string { return p.need("ind." + p.set + "." + part) }

// unpickle keeps its error in p.
func unpickle[V any](p *planetoid, part string, options Options, decode func([]byte, int64) (V, error)) (v V) {
	path := p.path(part)
	if p.err != nil {
		return v
	}
	v, err := unpickleFile(path, options, decode)
	p.err = errs.In(path, err)
	return v
}

func unpickleFile[V any](path string, options Options, decode func([]byte, int64) (V, error)) (v V, err error) {
	limit := cmp.Or(options.MemoryLimit, memlimit.Default())
	err = withFile(path, func(r io.Reader) error {
		data, err := pickle.Read(r, limit)
		if err == nil {
			v, err = decode(data, limit)
		}
		return err
	})
	return v, err
}

func loadPlanetoid(f *folder, options Options) (*Graph, error) {
	if options.Task.hasTargets() {
		return nil, errs.Argument("%s has one class for each node, %s", f.dir, needsTask(Classify))
	}
	p := &planetoid{folder: f}
	p.allx, p.tx = unpickle(p, "allx", options, pickle.DecodeCSR), unpickle(p, "tx", options, pickle.DecodeCSR)
	p.y, p.ally = unpickle(p, "y", options, pickle.DecodeArray), unpickle(p, "ally", options, pickle.DecodeArray)
	p.ty, p.graph = unpickle(p, "ty", options, pickle.DecodeArray), unpickle(p, "graph", options, pickle.DecodeLists)
	testPath := p.path("test.index")
	if p.err != nil {
		return nil, p.err
	}
	first, tests, err := p.sizes()
	if err != nil {
		return nil, err
	}
	// Citeseer has nodes among the test nodes that only the graph knows.
	known := nodeCount{max(p.graph.Keys, first+tests), p.path("graph")}
	nodeOf, taken := count(0, first), make([]bool, known.nodes)
	err = readItems(testPath, "test node", tests, 1, func(_ *table.Table, cells []string) error {
		node, err := known.parse("node", cells[0], 0)
		if err == nil && (int(node) < first || taken[node]) {
			return errs.Argument("node %d is listed twice, or has a row of allx", node)
		}
		nodeOf, taken[node] = append(nodeOf, node), true
		return err
	})
	if err != nil {
		return nil, err
	}
	train := len(p.y.Values) / p.y.Cols
	g := &Graph{
		Labels: slices.Repeat([]int32{NoLabel}, known.nodes), Classes: p.y.Cols, LabelNames: numerals(p.y.Cols),
		Train: count(0, train), Val: count(train, min(train+planetoidVal, first)), Test: slices.Sorted(slices.Values(nodeOf[first:])),
	}
	if err := cmp.Or(p.label(g, "ally", p.ally, nodeOf), p.label(g, "ty", p.ty, nodeOf[first:])); err != nil {
		return nil, err
	}
	for _, split := range g.splits() {
		*split = slices.DeleteFunc(*split, func(node int32) bool { return g.Labels[node] == NoLabel })
	}
	if options.Task == Link {
		g = &Graph{Labels: slices.Repeat([]int32{NoLabel}, known.nodes)}
	}
	if g.Features, err = p.features(known.nodes, nodeOf); err != nil {
		return nil, err
	}
	g.Adjacency, err = p.adjacency(known.nodes, options)
	return g, errs.In(known.file, err)
}

// sizes returns the rows of allx and of tx, once the other files agree.
func (p *planetoid) sizes() (first, tests int, err error) {
	first, cols := p.allx.Dims()
	tests, testCols := p.tx.Dims()
	switch classes := p.y.Cols; {
	case cols != testCols:
		err = errs.Shape("%s has %d features, and %s has %d", p.path("allx"), cols, p.path("tx"), testCols)
	case p.ally.Cols != classes || len(p.ally.Values) != first*classes:
		err = errs.Shape("%s is not %dx%d, as allx and y ask", p.path("ally"), first, classes)
	case p.ty.Cols != classes || len(p.ty.Values) != tests*classes:
		err = errs.Shape("%s is not %dx%d, as tx and y ask", p.path("ty"), tests, classes)
	case len(p.y.Values) == 0 || !slices.Equal(p.y.Values, p.ally.Values[:min(len(p.y.Values), len(p.ally.Values))]):
		err = errs.Argument("%s is not the first rows of %s", p.path("y"), p.path("ally"))
	}
	return first, tests, err
}

// label gives each of the nodes the class of its one-hot row, if that has a 1.
func (p *planetoid) label(g *Graph, part string, oneHot pickle.Array, nodes []int32) error {
	for k, v := range oneHot.Values {
		switch label := &g.Labels[nodes[k/oneHot.Cols]]; {
		case v == 1 && *label == NoLabel:
			*label = int32(k % oneHot.Cols)
		case v != 0:
			return errs.Argument("%s: row %d, counted from 1, is not one-hot", p.path(part), k/oneHot.Cols+1)
		}
	}
	return nil
}

// features puts the rows of allx and then of tx at the given nodes.
func (p *planetoid) features(nodes int, nodeOf []int32) (*Features, error) {
	if err := cmp.Or(checkFinite(p.path("allx"), p.allx), checkFinite(p.path("tx"), p.tx)); err != nil {
		return nil, err
	}
	var i, j []int32
	values := []float32{}
	for _, m := range []*hostcsr.Matrix[float32]{p.allx, p.tx} {
		rowPtr, colIdx, v := m.Raw()
		for row, start := range rowPtr[:len(rowPtr)-1] {
			for range rowPtr[row+1] - start {
				i = append(i, nodeOf[row])
			}
		}
		j, values, nodeOf = append(j, colIdx...), append(values, v...), nodeOf[len(rowPtr)-1:]
	}
	_, cols := p.allx.Dims()
	m, err := hostcsr.FromCOO(nodes, cols, i, j, values)
	return &Features{Sparse: m}, errs.In(p.path("allx"), err)
}

// adjacency leaves out self loops, as PyG does.
func (p *planetoid) adjacency(nodes int, options Options) (*hostcsr.Matrix[float32], error) {
	var source, target []int32
	for k, from := range p.graph.Key {
		to := p.graph.Item[k]
		if int(max(from, to)) >= nodes {
			return nil, errs.Shape("there is an edge from node %d to node %d, and %d nodes", from, to, nodes)
		}
		if from != to {
			source, target = append(source, from), append(target, to)
		}
	}
	return connect(nodes, source, target, nil, options)
}

// count returns the numbers from first up to end, without it.
func count(first, end int) (numbers []int32) {
	for k := first; k < end; k++ {
		numbers = append(numbers, int32(k))
	}
	return numbers
}
