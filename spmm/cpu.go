package spmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (p product) queueCPU(c *core.Call) {
	var finish func()
	p.stageOperands(c)
	p.y, finish = sparse.StageResult(c, p.y, p.beta != 0)
	if p.y.Type == num.Float64 {
		queueItems[float64](c, p)
	} else {
		queueItems[float32](c, p)
	}
	finish()
}

func (p *product) stageOperands(c *core.Call) {
	p.a.Values, p.x, p.edges = sparse.Stage(c, p.a.Values), sparse.Stage(c, p.x), sparse.Stage(c, p.edges)
}

func queueItems[F num.Native](c *core.Call, p product) {
	s := p.a.Structure(c)
	// The vector loops want the weights in the order of the rows.
	var senders sparse.Structure
	var weights core.View
	if p.backward && p.reduction == Mean {
		senders = p.a.T().Structure(c)
	}
	if senders.RowPtr.Present() || s.Number.Present() && p.a.Values.Present() {
		weights = c.Scratch(p.y.Type, s.Entries)
	}
	c.Run(func() {
		for item := range p.items.Len() {
			m := messagesOf[F](p, s, item)
			if weights.Present() {
				m.weights = m.reorder(core.Slice[F](weights), senders.Host().RowPtr)
			}
			m.reduce(sparse.Table[F](p.y, item))
		}
	})
}

// messages is one item of a product, in CPU memory.
type messages[F num.Native] struct {
	product
	rows     sparse.HostRows
	weights  []F // nil if all are 1
	x, edges cpu.Dense[F]
	winners  sparse.Indices
}

func messagesOf[F num.Native](p product, s sparse.Structure, item int) *messages[F] {
	return &messages[F]{p, s.Host(), sparse.Vector[F](p.a.Values, item),
		sparse.Table[F](p.x, item), sparse.Table[F](p.edges, item), sparse.IndicesOf(p.winners, item)}
}

func (m *messages[F]) weight(i int) F {
	if m.weights == nil {
		return 1
	}
	return m.weights[i]
}

// reorder puts the weights in the order of the rows. With senderPtr it divides
// each by the length of its column's row there.
func (m *messages[F]) reorder(dst []F, senderPtr []int32) []F {
	parallel.For(len(dst), 1<<15, func(lo, hi int) {
		for e := lo; e < hi; e++ {
			if dst[e] = m.weight(m.rows.Number(int32(e))); senderPtr != nil {
				sender := m.rows.ColIdx[e]
				dst[e] /= F(senderPtr[sender+1] - senderPtr[sender])
			}
		}
	})
	return dst
}

// combined returns the sender's vector joined with that of the numbered entry.
// It may use buffer, which has the width.
func (m *messages[F]) combined(buffer []F, sender int32, number int) []F {
	x := sparse.Row(m.x, int(sender), len(buffer))
	if m.edges.Data == nil {
		return x
	}
	for k, edge := range sparse.Row(m.edges, number, len(buffer)) {
		if m.combine == Multiply {
			buffer[k] = x[k] * edge
		} else {
			buffer[k] = x[k] + edge
		}
	}
	return buffer
}

func (m *messages[F]) reduce(y cpu.Dense[F]) {
	width := m.width()
	if m.reduction.picks() || m.edges.Data != nil {
		cpu.ForRows(m.rows.RowPtr, width, func(lo, hi int) {
			buffer := make([]F, width)
			for row := lo; row < hi; row++ {
				if m.picks() {
					m.pick(sparse.Row(y, row, width), buffer, row)
				} else {
					m.sum(sparse.Row(y, row, width), buffer, row)
				}
			}
		})
	} else {
		cpu.SpMM(y, F(m.alpha), cpu.Sparse[F]{RowPtr: m.rows.RowPtr, ColIdx: m.rows.ColIdx, Values: m.weights}, m.x, F(m.beta), width)
	}
	if m.reduction == Mean && !m.backward {
		m.rows.Each(width, func(row int, lo, hi int32) {
			sums := sparse.Row(y, row, width)
			for k := range sums {
				sums[k] /= F(max(hi-lo, 1))
			}
		})
	}
}

// sum adds a row's messages: with winners, only in the columns that each won.
func (m *messages[F]) sum(y, buffer []F, row int) {
	clear(y)
	for e := m.rows.RowPtr[row]; e < m.rows.RowPtr[row+1]; e++ {
		weight, sender, number := m.weight(int(e)), m.rows.ColIdx[e], m.rows.Number(e)
		for k, v := range m.combined(buffer, sender, number) {
			if !m.winners.Present() || int(*m.winners.At(int(sender), k)) == number {
				y[k] += weight * v
			}
		}
	}
}

// pick keeps a row's largest or smallest message in each column.
func (m *messages[F]) pick(y, buffer []F, row int) {
	lo, hi := m.rows.RowPtr[row], m.rows.RowPtr[row+1]
	take := func(k int, v F, number int) {
		if y[k] = v; m.winners.Present() {
			*m.winners.At(row, k) = int32(number)
		}
	}
	for k := 0; lo == hi && k < len(y); k++ {
		take(k, 0, -1)
	}
	sign := F(1)
	if m.reduction == Min {
		sign = -1
	}
	for e := lo; e < hi; e++ {
		weight, number := m.weight(int(e)), m.rows.Number(e)
		for k, v := range m.combined(buffer, m.rows.ColIdx[e], number) {
			if v *= weight; e == lo || sparse.Beats(sign*v, sign*y[k]) {
				take(k, v, number)
			}
		}
	}
}

func (g gradient) entriesCPU(c *core.Call) {
	var finishValues, finishEdges func()
	g.stageOperands(c)
	g.y = sparse.Stage(c, g.y)
	g.dValues, finishValues = sparse.StageResult(c, g.dValues, false)
	g.dEdges, finishEdges = sparse.StageResult(c, g.dEdges, false)
	s := g.a.Structure(c)
	c.Run(func() {
		for item := range g.items.Len() {
			if g.y.Type == num.Float64 {
				entryGrads[float64](g, s, item)
			} else {
				entryGrads[float32](g, s, item)
			}
		}
	})
	finishValues()
	finishEdges()
}

func entryGrads[F num.Native](g gradient, s sparse.Structure, item int) {
	m, width := messagesOf[F](g.product, s, item), g.width()
	dy, dValues, dEdges := sparse.Table[F](g.y, item), sparse.Vector[F](g.dValues, item), sparse.Table[F](g.dEdges, item)
	if width == 0 {
		clear(dValues)
		return
	}
	cpu.ForRows(m.rows.RowPtr, width, func(firstRow, endRow int) {
		buffer, unused := make([]F, width), make([]F, width)
		for row := firstRow; row < endRow; row++ {
			lo, hi := m.rows.RowPtr[row], m.rows.RowPtr[row+1]
			share := F(1)
			if g.reduction == Mean {
				share /= F(hi - lo)
			}
			for e := lo; e < hi; e++ {
				number, dEdge := m.rows.Number(e), unused
				if dEdges.Data != nil {
					dEdge = sparse.Row(dEdges, number, width)
				}
				if dValue := m.entryGrad(dEdge, buffer, sparse.Row(dy, row, width), share, row, e); dValues != nil {
					dValues[number] = dValue
				}
			}
		}
	})
}

// entryGrad sets the gradient of entry e's vector, and returns that of its value.
func (m *messages[F]) entryGrad(dEdge, buffer, dy []F, share F, row int, e int32) (dValue F) {
	sender, number := m.rows.ColIdx[e], m.rows.Number(e)
	x, weight := sparse.Row(m.x, int(sender), len(dy)), m.weight(number)
	for k, v := range m.combined(buffer, sender, number) {
		if dEdge[k] = 0; m.winners.Present() && int(*m.winners.At(row, k)) != number {
			continue
		}
		grad := share * dy[k]
		dValue += grad * v
		if dEdge[k] = weight * grad; m.combine == Multiply {
			dEdge[k] *= x[k]
		}
	}
	return dValue
}
