package hostcsr

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// TypedEdges lists edges that a [Matrix] cannot hold: they are of several kinds, have times,
// or join two nodes more than once. Edge k goes from Source[k] to Target[k]. One that is
// listed twice counts twice. The nodes of all types are numbered together.
//
// Package dataset reads it, package sample draws from it, and the relational layers of nn take it.
type TypedEdges struct {
	// Sources and Targets are the numbers of nodes. They differ in a bipartite graph, and in
	// a sampled block, whose targets are its first sources.
	Sources, Targets int
	// Relations is the number of kinds of edge. Relation is nil if that is 0.
	Relations                int
	Source, Target, Relation []int32
	// Names is nil, or has the name of each relation.
	Names []string
	// NodeType is nil, or has the type of each of the Sources, counted from 0. The targets
	// are then the first sources.
	NodeType []int32
	// Weight, if it is not nil, multiplies each edge's message.
	Weight []float64
	// Time is nil, or tells when each edge was made. It is −Inf for one that has always been there.
	Time []float64
	// Sum adds the messages of a relation to a node in place of averaging them, as
	// PyG's aggr="sum" does.
	Sum bool
}

// maxTypes keeps the lists with a number for each type of node or edge small.
const maxTypes = 1 << 24

// Check returns an error if the lists do not fit each other or the numbers of nodes and relations.
func (e TypedEdges) Check() error {
	n := len(e.Source)
	switch {
	case len(e.Target) != n || (e.Relations > 0 || e.Relation != nil) && len(e.Relation) != n || e.Weight != nil && len(e.Weight) != n:
		return errs.Shape("there are %d sources, %d targets, %d relations and %d weights", n, len(e.Target), len(e.Relation), len(e.Weight))
	case e.Time != nil && len(e.Time) != n:
		return errs.Shape("there are %d times for %d edges", len(e.Time), n)
	case min(e.Sources, e.Targets, e.Relations) < 0 || max(e.Sources, e.Targets) > math.MaxInt32 || e.Relations > maxTypes || e.Relations == 0 && len(e.Relation) > 0:
		return errs.Shape("Sources is %d and Targets %d, and Relations is %d, which must be from 1 to %d if edges have one", e.Sources, e.Targets, e.Relations, maxTypes)
	case e.NodeType != nil && (len(e.NodeType) != e.Sources || e.Targets > e.Sources):
		return errs.Shape("NodeType has %d types for %d sources, of which the first %d are targets", len(e.NodeType), e.Sources, e.Targets)
	}
	for k := range n {
		s, t, r := int(e.Source[k]), int(e.Target[k]), 0
		if e.Relations > 0 {
			r = int(e.Relation[k])
		}
		if min(s, t, r) < 0 || s >= e.Sources || t >= e.Targets || r >= max(e.Relations, 1) {
			return errs.Argument("edge %d goes from %d to %d in relation %d, with %d sources, %d targets and %d relations", k, s, t, r, e.Sources, e.Targets, e.Relations)
		}
	}
	if k := slices.IndexFunc(e.Time, func(t float64) bool { return !(t < math.Inf(1)) }); k >= 0 {
		return errs.Argument("edge %d has the time %v", k, e.Time[k])
	}
	return checkIndices("NodeType", e.NodeType, maxTypes, "types at most")
}

// Bipartite lists a matrix whose rows and columns are nodes of two types, such as users and items.
// The rows are the first nodes, and the columns follow. Relation 0 has an edge from its column to its
// row for each entry, in their order, and relation 1 then has the reverses.
func Bipartite[T Float](m *Matrix[T]) (TypedEdges, error) {
	const call, edgeBytes = "hostcsr.Bipartite", 20
	if err := m.check("m"); err != nil {
		return TypedEdges{}, errs.In(call, err)
	}
	nodes, entries := m.rows+m.cols, m.Entries()
	if nodes > math.MaxInt32 {
		return TypedEdges{}, errs.In(call, errs.Shape("m is %dx%d, and the limit is %d nodes", m.rows, m.cols, math.MaxInt32))
	}
	if err := memlimit.Check(4*int64(nodes)+2*edgeBytes*int64(entries), 0, "listing %d entries both ways", entries); err != nil {
		return TypedEdges{}, errs.In(call, err)
	}
	zerosThenOnes := func(zeros, ones int) []int32 {
		return append(make([]int32, zeros, zeros+ones), slices.Repeat([]int32{1}, ones)...)
	}
	e := TypedEdges{
		Sources: nodes, Targets: nodes, Relations: 2, Source: make([]int32, 2*entries), Target: make([]int32, 2*entries),
		Relation: zerosThenOnes(entries, entries), NodeType: zerosThenOnes(m.rows, m.cols),
	}
	if m.values != nil {
		e.Weight = make([]float64, 2*entries)
		num.Load(e.Weight[:entries], m.values, 1)
		copy(e.Weight[entries:], e.Weight)
	}
	for row := range int32(m.rows) {
		for k := int(m.rowPtr[row]); k < int(m.rowPtr[row+1]); k++ {
			col := int32(m.rows) + m.colIdx[k]
			e.Source[k], e.Target[k], e.Source[entries+k], e.Target[entries+k] = col, row, row, col
		}
	}
	return e, nil
}
