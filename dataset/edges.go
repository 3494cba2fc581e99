package dataset

import (
	"cmp"
	"io"
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/edgelist"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

func (d *dataFolder) readEdges() error {
	path := d.edges.path
	text, err := isTable(path)
	if err != nil {
		return err
	}
	if text {
		return errs.In(path, withFile(path, d.readEdgeList))
	}
	if d.edgeMatrix, err = readEdgeMatrix(path, d.options); err != nil {
		return err
	}
	rows, cols := d.edgeMatrix.Dims()
	if rows != cols {
		return errs.Shape("%s is %dx%d, not square; a list of edges must be text, with one on each line", path, rows, cols)
	}
	return d.setRows(rows, path)
}

func (d *dataFolder) readEdgeList(r io.Reader) error {
	content, err := fileio.Decompress(r)
	if err != nil {
		return err
	}
	list, err := edgelist.Read(content, edgelist.Options{Names: true, MemoryLimit: d.options.MemoryLimit})
	if err != nil {
		return err
	}
	if len(list.Source) == 0 {
		return errs.Argument("it lists no edges")
	}
	if list.Bipartite {
		return errs.Argument("its header says that sources and targets are numbered apart: give them different ids, and remove it")
	}
	if list.Ignored != nil {
		d.notef("%s: these columns are not read: %.40q", d.edges.path, list.Ignored)
	}
	d.edgeList, d.edges.ids, d.edges.lines = list, list.Names, list.NameLines
	tidyIDs(d.edges.ids)
	return nil
}

// readEdgeMatrix leaves out the zeros of a matrix that has every position, as a dense
// one has: attention would take them for edges.
func readEdgeMatrix(path string, options Options) (m *hostcsr.Matrix[float32], err error) {
	err = withFile(path, func(r io.Reader) error {
		m, err = hostcsr.Read[float32](r, hostcsr.ReadOptions{MemoryLimit: options.MemoryLimit, KeepPattern: true})
		return err
	})
	if err != nil {
		return nil, err
	}
	rows, cols := m.Dims()
	_, _, values := m.Raw()
	if err := checkFinite(path, m); err != nil || int64(len(values)) != int64(rows)*int64(cols) {
		return m, err
	}
	var i, j []int32
	var weights []float32
	for k, v := range values {
		if v != 0 {
			i, j, weights = append(i, int32(k/cols)), append(j, int32(k%cols)), append(weights, v)
		}
	}
	if !slices.ContainsFunc(weights, func(v float32) bool { return v != 1 }) {
		weights = nil
	}
	return hostcsr.FromCOO(rows, cols, i, j, weights)
}

// connectList gives g its adjacency matrix, and any relations.
func (d *dataFolder) connectList(g *Graph) error {
	list := d.edgeList
	var weights []float32
	for k, w := range list.Weight {
		if weights = append(weights, float32(w)); notFinite(weights[k]) {
			return errs.Argument("the edge from %s to %s has the weight %v, want a finite float32",
				fileio.Quote(list.Names[list.Source[k]]), fileio.Quote(list.Names[list.Target[k]]), w)
		}
	}
	for k := range list.Source {
		list.Source[k], list.Target[k] = d.edges.nodes[list.Source[k]], d.edges.nodes[list.Target[k]]
	}
	var err, relationsErr error
	g.Adjacency, err = connect(g.Nodes(), list.Source, list.Target, weights, d.options)
	if list.Relation != nil {
		g.Relations, relationsErr = relationsOf(list)
	}
	return cmp.Or(err, relationsErr)
}

// relationsOf takes over the slices of list.
func relationsOf(list *edgelist.List) (*Relations, error) {
	var names vocabulary
	numbers := make([]int32, len(list.RelationNames))
	for k, name := range list.RelationNames {
		var err error
		if numbers[k], err = names.number("relation", name); err != nil {
			return nil, err
		}
	}
	r := &Relations{Source: list.Source[:0], Target: list.Target[:0], Relation: list.Relation[:0], Names: names.sorted()}
	names.renumber(numbers, r.Names)
	edges := make([][3]int32, len(list.Relation))
	for k := range edges {
		edges[k] = [3]int32{numbers[list.Relation[k]], list.Target[k], list.Source[k]}
	}
	slices.SortFunc(edges, func(a, b [3]int32) int { return slices.Compare(a[:], b[:]) })
	for _, e := range slices.Compact(edges) {
		r.Relation, r.Target, r.Source = append(r.Relation, e[0]), append(r.Target, e[1]), append(r.Source, e[2])
	}
	return r, nil
}
