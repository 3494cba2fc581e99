package spmm_test

import (
	"slices"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/spmm"
)

// oracle is a product in float64, with every operand repeated over the items.
type oracle struct {
	sparsetest.Graph
	items, width     int
	values, x, edges []float64 // values and edges may be nil
	reduction        spmm.Reduction
	combine          spmm.Combine
}

// message is one column of what one entry carries, with the places of its parts.
type message struct {
	entry                        int
	yAt, xAt, valueAt, edgeAt    int
	value, x, edge, joined, part float64 // part is 1, or for a mean 1/length
}

func (o oracle) messages(yield func(message) bool) {
	lengths := o.Lengths()
	for item := range o.items {
		for e, row := range o.Row {
			m := message{entry: e, valueAt: item*o.Entries() + e, value: 1, part: 1}
			if o.values != nil {
				m.value = o.values[m.valueAt]
			}
			if o.reduction == spmm.Mean {
				m.part /= float64(lengths[row])
			}
			for k := range o.width {
				m.yAt, m.xAt, m.edgeAt = (item*o.Rows+int(row))*o.width+k, (item*o.Cols+int(o.Col[e]))*o.width+k, m.valueAt*o.width+k
				m.x, m.edge = o.x[m.xAt], 0
				if o.multiplies() {
					m.edge = o.edges[m.edgeAt]
					m.joined = m.x * m.edge
				} else if m.joined = m.x; o.edges != nil {
					m.joined += o.edges[m.edgeAt]
				}
				if !yield(m) {
					return
				}
			}
		}
	}
}

func (o oracle) multiplies() bool { return o.edges != nil && o.combine == spmm.Multiply }

func picks(r spmm.Reduction) bool { return r == spmm.Max || r == spmm.Min }

// sum returns alpha·(the sum or mean of the messages) + beta·y.
func (o oracle) sum(alpha, beta float64, y []float64) gputest.Want {
	sums := sparsetest.NewSums(o.items*o.Rows*o.width, o.Longest())
	for m := range o.messages {
		sums.Add(m.yAt, alpha*m.part*m.value*m.joined)
	}
	for i := 0; beta != 0 && i < len(y); i++ {
		sums.Add(i, beta*y[i])
	}
	return sums.Want
}

// pick returns the largest or smallest messages, and their entries.
func (o oracle) pick() (y, winners []float64) {
	y = make([]float64, o.items*o.Rows*o.width)
	winners = slices.Repeat([]float64{-1}, len(y))
	sign := map[spmm.Reduction]float64{spmm.Max: 1, spmm.Min: -1}[o.reduction]
	for m := range o.messages {
		if v := m.value * m.joined; winners[m.yAt] < 0 || sparsetest.Beats(sign*v, sign*y[m.yAt]) {
			y[m.yAt], winners[m.yAt] = v, float64(m.entry)
		}
	}
	return y, winners
}

// gradients returns those of the operands. winners is nil for a sum or a mean.
func (o oracle) gradients(dy, winners []float64) (dx, dValues, dEdges gputest.Want) {
	x := sparsetest.NewSums(len(o.x), o.T().Longest())
	values, edges := sparsetest.NewSums(o.items*o.Entries(), o.width), sparsetest.NewSums(o.items*o.Entries()*o.width, 1)
	for m := range o.messages {
		if winners != nil && winners[m.yAt] != float64(m.entry) {
			continue
		}
		grad, byX, byEdge := m.part*dy[m.yAt], 1.0, 1.0
		if o.multiplies() {
			byX, byEdge = m.edge, m.x
		}
		x.Add(m.xAt, grad*m.value*byX)
		values.Add(m.valueAt, grad*m.joined)
		edges.Add(m.edgeAt, grad*m.value*byEdge)
	}
	return x.Want, values.Want, edges.Want
}
