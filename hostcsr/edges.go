package hostcsr

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Repeats says what becomes of the data of edges that share an entry.
type Repeats int

// The ways to treat repeated edges. [Incidence] keeps them apart.
const (
	RefuseRepeats Repeats = iota
	SumRepeats
	AverageRepeats
)

// EdgeOptions configure [FromEdges] and [EdgeOrder]. The zero value gives one entry
// for each edge.
type EdgeOptions struct {
	// Undirected gives the entry (j, i) the data of an edge (i, j) too. A list that
	// has both repeats that edge.
	Undirected bool
	// MeanLoops gives every node a self-loop, in place of any that is listed. Its
	// data is the mean over the other entries of its row, or zeros if there are none.
	// PyG's GATConv and GATv2Conv do that by default.
	MeanLoops bool
	Repeats   Repeats
}

// FromEdges returns the rows×cols matrix, without values, that has the entries
// (i[k], j[k]), and their data in the order of its entries, as layers take it. For
// messages from source to target, i holds the targets. The data has width numbers
// for each edge, one edge after another, and the result as many for each entry.
func FromEdges[T Float, I Index](rows, cols int, i, j []I, data []T, width int, options EdgeOptions) (m *Matrix[T], ordered []T, err error) {
	const call = "hostcsr.FromEdges"
	if width < 0 || width > math.MaxInt32 || int64(len(data)) != int64(len(i))*int64(width) {
		return nil, nil, errs.In(call, errs.Shape("data has %d elements for %d edges of width %d", len(data), len(i), width))
	}
	m, order, err := orderEdges[T](rows, cols, i, j, options)
	if err == nil {
		elements := min(int64(m.Entries())*int64(width), math.MaxInt64/8)
		err = memlimit.Check(elements*int64(num.TypeOf[T]().Size()), 0, "the data of %d entries of width %d", m.Entries(), width)
	}
	if err != nil {
		return nil, nil, errs.In(call, err)
	}
	ordered = make([]T, m.Entries()*width)
	forRows(order.rows, len(ordered), func(lo, hi int) {
		sums, edge := make([]float64, width), make([]float64, width)
		for entry := lo; entry < hi; entry++ {
			clear(sums)
			for e, end := order.span(entry); e < end; e++ {
				num.Load(edge, data[int(order.colIdx[e])*width:], 1)
				for f, v := range edge {
					sums[f] += order.value(e) * v
				}
			}
			num.Store(ordered[entry*width:], 1, sums)
		}
	})
	return m, ordered, nil
}

// EdgeOrder is [FromEdges] for data that is on a device, or is learned. It returns
// order, entries×edges, whose product with the data of the edges is that of the
// entries of m.
func EdgeOrder[T Float, I Index](rows, cols int, i, j []I, options EdgeOptions) (m, order *Matrix[T], err error) {
	m, exact, err := orderEdges[T](rows, cols, i, j, options)
	if err != nil {
		return nil, nil, errs.In("hostcsr.EdgeOrder", err)
	}
	order = &Matrix[T]{rows: exact.rows, cols: exact.cols, rowPtr: exact.rowPtr, colIdx: exact.colIdx, values: make([]T, exact.Entries())}
	num.Store(order.values, 1, exact.values)
	return m, order, nil
}

func (o EdgeOptions) check(rows, cols int) error {
	switch {
	case o.Repeats < RefuseRepeats || o.Repeats > AverageRepeats:
		return errs.Argument("Repeats is %d, which is none of its constants", o.Repeats)
	case (o.Undirected || o.MeanLoops) && rows != cols:
		return errs.Shape("the matrix is %dx%d, and Undirected and MeanLoops need a square one", rows, cols)
	}
	return nil
}

func orderEdges[T Float, I Index](rows, cols int, i, j []I, o EdgeOptions) (*Matrix[T], *Matrix[float64], error) {
	err := o.check(rows, cols)
	if err == nil {
		err = checkInput[T](rows, cols, len(i), nil)
	}
	if err == nil {
		err = checkPositions(rows, cols, i, j)
	}
	if err != nil {
		return nil, nil, err
	}
	a := directedEdges(i, j, o)
	m, err := FromCOO[T](rows, cols, a.row, a.col, nil)
	if err == nil && o.MeanLoops {
		m, err = m.AddSelfLoops()
	}
	if err != nil {
		return nil, nil, err
	}
	entries, err := EntryIndices(m, a.row, a.col)
	if err != nil {
		return nil, nil, err
	}
	shares, err := a.shares(entries, m.Entries(), o.Repeats)
	if err != nil {
		return nil, nil, err
	}
	if o.MeanLoops {
		for k, node := range a.row {
			loop, _ := m.find(int(node), node)
			start, end := m.span(int(node))
			entries, a.edge, shares = append(entries, int32(loop)), append(a.edge, a.edge[k]), append(shares, shares[k]/float64(end-start-1))
		}
	}
	order, err := FromCOO(m.Entries(), len(i), entries, a.edge, shares)
	return m, order, err
}

// arcs are directed edges, each with the number of the listed edge that it stands for.
type arcs struct{ row, col, edge []int32 }

func directedEdges[I Index](i, j []I, o EdgeOptions) (a arcs) {
	add := func(row, col I, edge int) {
		a.row, a.col, a.edge = append(a.row, int32(row)), append(a.col, int32(col)), append(a.edge, int32(edge))
	}
	for k := range i {
		loop := i[k] == j[k]
		if !loop || !o.MeanLoops {
			add(i[k], j[k], k)
		}
		if !loop && o.Undirected {
			add(j[k], i[k], k)
		}
	}
	return a
}

// shares returns the weight of each arc in its entry, of which there are n.
func (a arcs) shares(entries []int32, n int, repeats Repeats) ([]float64, error) {
	counts, shares := make([]int32, n), make([]float64, len(entries))
	for k, e := range entries {
		if counts[e]++; counts[e] > 1 && repeats == RefuseRepeats {
			return nil, errs.Argument("edge %d repeats the entry (%d, %d): set Repeats to join their data", a.edge[k], a.row[k], a.col[k])
		}
	}
	for k, e := range entries {
		if shares[k] = 1; repeats == AverageRepeats {
			shares[k] /= float64(counts[e])
		}
	}
	return shares, nil
}
