package train

import (
	"maps"
	"math"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// nodeInputs are the features of a graph that can grow.
type nodeInputs struct {
	x       *dataset.Features // nil if there are none
	scaling scaling           // that x still needs
	changed map[int32]inputRow
}

// inputRow is the scaled features of a node or an edge, by their column. Those that it lacks are 0.
// It does not change once it is among the nodeInputs.
type inputRow map[int]float64

// newNodeInputs scales x once, unless the copy may not fit.
func newNodeInputs(x *dataset.Features, s scaling) (_ nodeInputs, err error) {
	if x != nil && (s.keepsSparse(x) || x.Dense != nil && !x.Mapped()) {
		x, err = s.apply(x)
		s = scaling{}
	}
	return nodeInputs{x, s, map[int32]inputRow{}}, err
}

// copyOf returns the row of a node, whose features must need no more scaling.
func (in nodeInputs) copyOf(node int32) inputRow {
	if row, ok := in.changed[node]; ok {
		return maps.Clone(row)
	}
	row := inputRow{}
	eachNonzero(in.x, int(node), int(node)+1, func(j int, v float64) { row[j] = v })
	return row
}

// count adds an edge to the mean and the number that [entries.addMeans] has put at a column.
func (row inputRow) count(edge inputRow, column, width int) {
	edges := math.Round(math.Expm1(row[column+width])) + 1
	for j, mean := range row {
		if j >= column && j < column+width {
			row[j] = mean - mean/edges
		}
	}
	for j, v := range edge {
		row[column+j] += v / edges
	}
	row[column+width] = math.Log1p(edges)
}

func inputOf[T dense.Float](in nodeInputs) recipe.Input[T] {
	rows, width := in.x.Dims()
	switch {
	case in.x == nil:
		return recipe.Input[T]{}
	case in.x.Sparse != nil && in.scaling.changesNothing():
		return recipe.Input[T]{Width: width, Sparse: in.sparseRows, Filled: num.CeilDiv(in.x.Sparse.Entries(), max(rows, 1))}
	}
	read := func(row []T, node int) { num.Store(row, 1, in.x.Dense.Values[node*width:][:width]) }
	if !in.scaling.changesNothing() || in.x.Half != nil {
		read = rowReader[T](in.scaling, in.x)
	}
	return recipe.Input[T]{Width: width, Dense: func(row []T, node int32) {
		changed, ok := in.changed[node]
		if !ok {
			read(row, int(node))
			return
		}
		clear(row)
		for j, v := range changed {
			row[j] = num.Round[T](v)
		}
	}}
}

func (in nodeInputs) sparseRows(nodes []int32) (*hostcsr.Matrix[float32], error) {
	starts, columns, values := make([]int32, 1, len(nodes)+1), []int32{}, []float32{}
	for _, node := range nodes {
		changed, ok := in.changed[node]
		for j, v := range changed {
			columns, values = append(columns, int32(j)), append(values, float32(v))
		}
		if !ok {
			stored, at := storedRow(in.x, int(node))
			columns, values = append(columns, at...), append(values, stored...)
		}
		starts = append(starts, int32(len(columns)))
	}
	_, width := in.x.Dims()
	return hostcsr.New(len(nodes), width, starts, columns, values)
}
