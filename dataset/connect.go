package dataset

import (
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// connect gives g the edges of all the files, once their ids are matched.
func (d *dataFolder) connect(g *Graph) (err error) {
	switch {
	case d.edgeMatrix != nil && d.options.Directed:
		g.Adjacency, err = d.edgeMatrix.Transpose()
		return err
	case d.edgeMatrix != nil:
		g.Adjacency, err = d.edgeMatrix.Symmetrize()
		return err
	}
	weighted := slices.ContainsFunc(d.edgeFiles, func(e *edgeFile) bool { return e.Weight != nil })
	var source, target []int32
	var weights []float32
	for _, e := range d.edgeFiles {
		for k := range e.Source {
			source, target = append(source, e.node(0, e.Source[k])), append(target, e.node(1, e.Target[k]))
			if e.Weight != nil {
				weights = append(weights, float32(e.Weight[k]))
			} else if weighted {
				weights = append(weights, 1)
			}
		}
	}
	if g.Adjacency, err = connect(g.Nodes(), source, target, weights, d.options); err != nil {
		return err
	}
	if g.EdgeFeatures, err = d.edgeFeatures(g.Nodes(), source, target); err != nil {
		return err
	}
	g.Relations, err = d.relations(source, target)
	return err
}

func (e *edgeFile) node(end int, name int32) int32 { return e.ends[end].nodes[e.places[end][name]] }

// relations come from a column, or else are the types of edge if there are several.
func (d *dataFolder) relations(source, target []int32) (*Relations, error) {
	if len(d.edgeFiles) == 1 && d.edgeFiles[0].Relation == nil {
		return nil, nil
	}
	var names vocabulary
	relations := make([]int32, 0, len(source))
	for _, e := range d.edgeFiles {
		if e.Relation == nil {
			relations = append(relations, slices.Repeat([]int32{names.add(e.name)}, len(e.Source))...)
		}
		for _, k := range e.Relation {
			relation, err := names.number("relation", e.RelationNames[k])
			if err != nil {
				return nil, errs.In(e.sheet.path, err)
			}
			relations = append(relations, relation)
		}
	}
	r := &Relations{Names: names.sorted()}
	names.renumber(relations, r.Names)
	edges := make([][3]int32, len(relations))
	for k := range edges {
		edges[k] = [3]int32{relations[k], target[k], source[k]}
	}
	slices.SortFunc(edges, func(a, b [3]int32) int { return slices.Compare(a[:], b[:]) })
	for _, e := range slices.Compact(edges) {
		r.Relation, r.Target, r.Source = append(r.Relation, e[0]), append(r.Target, e[1]), append(r.Source, e[2])
	}
	return r, nil
}

// edgeFeatures encodes each listed edge. The columns of one file are missing in the edges of another.
func (d *dataFolder) edgeFeatures(nodes int, source, target []int32) (*Features, error) {
	var features []*feature
	first := 0
	for _, e := range d.edgeFiles {
		if e.features != nil {
			rows, listed := slices.Repeat([]int32{-1}, len(source)), len(e.Source)-len(e.Reversed)
			for row := range listed {
				rows[first+row] = int32(row)
			}
			copy(rows[first+listed:], e.Reversed)
			for _, f := range e.features {
				f.rows, features = rows, append(features, f)
			}
		}
		first += len(e.Source)
	}
	x, err := encodeFeatures(len(source), features, d.options.MemoryLimit)
	if x == nil || err != nil {
		return nil, err
	}
	return x, x.followEntries(nodes, source, target, d.options)
}

// followEntries turns a row for each listed edge into one for each entry of the adjacency
// matrix, which is the mean of the edges that share it.
func (x *Features) followEntries(nodes int, source, target []int32, options Options) error {
	_, width := x.Dims()
	merging := hostcsr.EdgeOptions{Undirected: !options.Directed, Repeats: hostcsr.AverageRepeats}
	if x.Sparse == nil {
		m, values, err := hostcsr.FromEdges(nodes, nodes, target, source, x.Dense.Values, width, merging)
		if err == nil {
			x.Dense = &Dense{m.Entries(), width, values}
		}
		return err
	}
	if err := memlimit.Check(48*int64(x.Sparse.Entries()), options.MemoryLimit, "the features of %d edges", len(source)); err != nil {
		return err
	}
	m, order, err := hostcsr.EdgeOrder[float32](nodes, nodes, target, source, merging)
	if err != nil {
		return err
	}
	entries := triplets{values: []float32{}}
	rowPtr, edges, shares := order.Raw()
	for entry := range m.Entries() {
		for k := rowPtr[entry]; k < rowPtr[entry+1]; k++ {
			x.eachInRow(int(edges[k]), func(j int, v float32) { entries.add(entry, j, shares[k]*v) })
		}
	}
	x.Sparse, err = entries.matrix(m.Entries(), width)
	return err
}
