package dataset

import (
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// connect gives g the edges of all the files, once their ids are matched.
func (d *dataFolder) connect(g *Graph) (err error) {
	if d.edgeMatrix != nil {
		return d.connectMatrix(g)
	}
	var all allEdges
	for _, e := range d.edgeFiles {
		t := d.edgeType(g, e)
		all.add(t.TypedEdges)
		for _, k := range e.Relation {
			relation, err := all.relations.number("relation", e.RelationNames[k])
			if err != nil {
				return errs.In(e.sheet.path, err)
			}
			all.relation = append(all.relation, relation)
		}
		if e.Relation == nil && len(d.edgeFiles) > 1 {
			all.name(e.name)
		}
		if d.listsEdges() {
			if err := e.complete(&t, d.options); err != nil {
				return errs.In(e.sheet.path, err)
			}
			g.EdgeTypes = append(g.EdgeTypes, t)
		}
	}
	features := d.edgeFeatures(len(all.source))
	if d.options.Task == Link {
		kept := all.holdOut(g.EdgeTypes)
		for _, f := range features {
			f.rows = ids.Pick(f.rows, kept)
		}
	}
	if err := all.connect(g, d.options); err != nil {
		return err
	}
	if g.EdgeFeatures, err = encodeFeatures(len(all.source), features, d.options.MemoryLimit); g.EdgeFeatures == nil || err != nil {
		return err
	}
	return g.EdgeFeatures.followEntries(g.Nodes(), all.source, all.target, d.options)
}

func (d *dataFolder) connectMatrix(g *Graph) (err error) {
	if d.options.Directed {
		g.Adjacency, err = d.edgeMatrix.Transpose()
	} else {
		g.Adjacency, err = d.edgeMatrix.Symmetrize()
	}
	if err == nil && d.listsEdges() {
		g.EdgeTypes = []EdgeType{g.listEdges(d.edgeTypes()[0], d.options.Directed)}
	}
	return err
}

// edgeFeatures returns the columns of all the files, for so many edges. Those of one file are
// missing in the edges of another.
func (d *dataFolder) edgeFeatures(edges int) (features []*feature) {
	first := 0
	for _, e := range d.edgeFiles {
		if e.features != nil {
			rows, listed := slices.Repeat([]int32{-1}, edges), e.lines()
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
	return features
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
