package normalize

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/padding"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// pass is the operands of either direction.
type pass struct {
	Norm
	y core.View // or its gradient
	d Gradients
}

// trueRows returns p without its padding, and zeroes that of out, which may be absent.
func (p *pass) trueRows(out core.View) *pass {
	if !p.Count.Present() {
		return p
	}
	q := *p
	length := q.X.Size(0)
	end := min(max(int(core.Slice[int32](q.Count)[0]), 0), q.Capacity) * (length / q.Capacity)
	if out.Present() {
		padding.FillOnCPU(out.With(out.Narrow(0, end, length)), 0)
	}
	for _, v := range []*core.View{&q.X, &q.y, &q.d.X} {
		if v.Present() {
			v.Layout = v.Narrow(0, 0, end)
		}
	}
	if q.rows() == 1 && q.Running {
		q.Kind = Frozen
	}
	return &q
}

// onCPU is a pass in the compute type.
type onCPU[F num.Native] struct {
	*Norm
	x, dy, out   pointwise.Flat[F]
	mean, scale  []F // of the columns, if those are the groups
	weight, bias []F // if dy has to pass through the ReLU
}

func newOnCPU[F num.Native](n *Norm, out, dy core.View) *onCPU[F] {
	return &onCPU[F]{Norm: n, x: pointwise.Flatten[F](n.X), dy: pointwise.Flatten[F](dy), out: pointwise.Flatten[F](out)}
}

// run is a few rows of the operands.
type run[F num.Native] struct {
	simd.Norm[F]
	first   int // row
	dy, out []F
	sums    []F    // of the columns, for the rows that one thread takes
	perRow  [2][]F // zeros
}

// eachRun runs body on several threads, and returns the totals of so many sums for each
// column. Statistics of rows start as zeros.
func (p *onCPU[F]) eachRun(sums int, stores bool, body func(r run[F])) []float64 {
	width := p.width()
	return columnwise.Sum(columnwise.Cut(p.X, width).Light(), sums*width, func(piece columnwise.Piece, sums []F) {
		room := piece.Room()
		spare, scratch := cpu.Borrow[F](3*room + max(4*room/width, room))
		defer scratch.Release()
		for start, n := range piece.Runs() {
			r := run[F]{Norm: simd.Norm[F]{Mean: p.mean, Scale: p.scale, Width: width, ByColumn: p.Kind.ByColumn()}, first: start / width, sums: sums}
			if r.X = p.x.Read(start, spare[:n]); p.dy.Present() {
				r.dy = p.dy.Read(start, spare[room:][:n])
			}
			if p.bias != nil {
				gated := spare[3*room:][:n]
				r.Apply(gated, p.weight, p.bias)
				simd.Gate(gated, r.dy, 1, gated)
				r.dy = gated
			}
			if rows := n / width; !r.ByColumn {
				zeros := spare[3*room:][:4*rows]
				clear(zeros)
				r.Mean, r.Scale, r.perRow = zeros[:rows], zeros[rows:][:rows], [2][]F{zeros[2*rows:][:rows], zeros[3*rows:][:rows]}
			}
			if stores {
				r.out = p.out.Room(start, spare[2*room:][:n])
			}
			if body(r); stores {
				p.out.Write(start, r.out)
			}
		}
	})
}

// parameter returns the elements of a vector, or if it is absent a stand-in.
func (p *onCPU[F]) parameter(v *core.View, otherwise F) []F {
	if !v.Present() {
		return slices.Repeat([]F{otherwise}, p.width())
	}
	return columnwise.Vector[F](*v)
}

// moments are those of a row or a column.
type moments struct{ mean, variance float64 }

// around returns the moments of n elements, given the sums of their differences from a center
// and of the squares of those. Near the mean the subtraction loses nothing.
func around(center, sum, squares float64, n int) moments {
	share := 1 / float64(n)
	offset := sum * share
	return moments{center + offset, max(squares*share-offset*offset, 0)}
}

// overflowed tells whether sums in float64 might do better than those in F have.
func (p *onCPU[F]) overflowed(m moments) bool {
	return simd.SizeOf[F]() < 8 && !(m.variance <= math.MaxFloat32)
}

// keep stores the statistics of a group, and returns them.
func (p *onCPU[F]) keep(stats []F, group int, m moments) (mean, scale F) {
	mean, scale = F(m.mean), F(1/math.Sqrt(m.variance+p.Epsilon))
	stats[2*group], stats[2*group+1] = mean, scale
	return mean, scale
}

func forwardCPU[F num.Native](n *pass) {
	if n = n.trueRows(n.y); n.X.Len() == 0 {
		return
	}
	p, stats := newOnCPU[F](&n.Norm, n.y, core.View{}), core.Slice[F](n.Stats)
	weight, bias := p.parameter(&n.Weight, 1), p.parameter(&n.Bias, 0)
	if n.Kind.ByColumn() {
		for j, m := range p.columnStatistics() {
			p.mean[j], p.scale[j] = p.keep(stats, j, m)
		}
	}
	p.eachRun(0, true, func(r run[F]) {
		if !r.ByColumn {
			p.rowStatistics(&r, stats)
		}
		if r.Apply(r.out, weight, bias); n.ReLU {
			simd.Gate(r.out, r.out, 1, r.out)
		}
	})
}

func (p *onCPU[F]) rowStatistics(r *run[F], stats []F) {
	sums, squares := r.perRow[0], r.perRow[1]
	if r.Moments(sums, squares); p.Kind == Layer {
		simd.Scale(r.Mean, sums, 1/F(r.Width))
		clear(sums)
		clear(squares)
		r.Moments(sums, squares)
	} else {
		clear(sums)
	}
	for i := range sums {
		m := around(float64(r.Mean[i]), float64(sums[i]), float64(squares[i]), r.Width)
		if p.overflowed(m) {
			m = p.wideMoments(r.X[i*r.Width:][:r.Width])
		}
		r.Mean[i], r.Scale[i] = p.keep(stats, r.first+i, m)
	}
}

func (p *onCPU[F]) wideMoments(row []F) (m moments) {
	if p.Kind == Layer {
		for _, v := range row {
			m.mean += float64(v)
		}
		m.mean /= float64(len(row))
	}
	for _, v := range row {
		m.variance += (float64(v) - m.mean) * (float64(v) - m.mean) / float64(len(row))
	}
	return m
}

// columnStatistics returns the moments to normalise with, and moves the running ones.
func (p *onCPU[F]) columnStatistics() []moments {
	width := p.width()
	mean, variance := columnwise.Vector[F](p.Mean), columnwise.Vector[F](p.Variance)
	if p.Kind == Frozen {
		p.mean, p.scale = make([]F, width), make([]F, width)
		columns := make([]moments, width)
		for j := range columns {
			columns[j] = moments{float64(mean[j]), float64(variance[j])}
		}
		return columns
	}
	columns := p.columnMoments()
	if slices.ContainsFunc(columns, p.overflowed) {
		for j, m := range newOnCPU[float64](p.Norm, core.View{}, core.View{}).columnMoments() {
			if p.overflowed(columns[j]) {
				columns[j] = m
			}
		}
	}
	if mean != nil {
		rows, moved := float64(p.rows()), make([]float64, 2*width)
		for j, m := range columns {
			moved[j] = (1-p.Momentum)*float64(mean[j]) + p.Momentum*m.mean
			moved[width+j] = (1-p.Momentum)*float64(variance[j]) + p.Momentum*rows/(rows-1)*m.variance
		}
		columnwise.SetVector(p.Mean, moved[:width])
		columnwise.SetVector(p.Variance, moved[width:])
	}
	return columns
}

// columnMoments finds the means in one pass, and the variances about them in another.
func (p *onCPU[F]) columnMoments() []moments {
	width, rows := p.width(), p.rows()
	p.mean, p.scale = make([]F, width), make([]F, width)
	for j, sum := range p.eachRun(1, false, func(r run[F]) { simd.SumRows(r.sums, r.X) }) {
		p.mean[j] = F(sum / float64(rows))
	}
	sums := p.eachRun(2, false, func(r run[F]) { r.Moments(r.sums[:width], r.sums[width:]) })
	columns := make([]moments, width)
	for j := range columns {
		columns[j] = around(float64(p.mean[j]), sums[j], sums[width+j], rows)
	}
	return columns
}

func backwardCPU[F num.Native](n *pass) {
	n = n.trueRows(n.d.X)
	p, d := newOnCPU[F](&n.Norm, n.d.X, n.y), &n.d
	var sums []float64
	switch {
	case n.X.Len() == 0:
		sums = make([]float64, 2*n.width())
	case n.Kind.ByColumn():
		sums = p.columnGradients(d)
	default:
		sums = p.rowGradients(d)
	}
	if sums != nil {
		columnwise.SetVector(d.Bias, sums[:n.width()])
		columnwise.SetVector(d.Weight, sums[n.width():])
	}
}

// unpack takes apart the statistics that [onCPU.keep] has stored.
func unpack[F num.Native](mean, scale, stats []F) {
	for i := range mean {
		mean[i], scale[i] = stats[2*i], stats[2*i+1]
	}
}

// rowGradients sets dx, and returns the column sums of dy and dy·x̂ if those are needed.
func (p *onCPU[F]) rowGradients(d *Gradients) []float64 {
	width, weight, stats, sums := p.width(), p.parameter(&p.Weight, 1), core.Slice[F](p.Stats), 0
	if p.needsSums(*d) {
		sums = 2
	}
	return p.eachRun(sums, d.X.Present(), func(r run[F]) {
		if unpack(r.Mean, r.Scale, stats[2*r.first:]); sums > 0 {
			r.ColumnSums(r.sums[:width], r.sums[width:], r.dy)
		}
		if r.out == nil {
			return
		}
		shift, slope := r.perRow[0], r.perRow[1]
		if r.RowSums(shift, slope, r.dy, weight); p.Kind == RMS {
			clear(shift)
		}
		simd.Scale(shift, shift, 1/F(width))
		simd.Scale(slope, slope, 1/F(width))
		r.Gradient(r.out, r.dy, weight, shift, slope)
	})
}

// columnGradients is like rowGradients.
func (p *onCPU[F]) columnGradients(d *Gradients) (sums []float64) {
	width, weight := p.width(), p.parameter(&p.Weight, 1)
	room := make([]F, 4*width)
	shift, slope := room[:width], room[width:][:width]
	p.mean, p.scale = room[2*width:][:width], room[3*width:]
	if p.ReLU {
		p.weight, p.bias = weight, p.parameter(&p.Bias, 0)
	}
	if unpack(p.mean, p.scale, core.Slice[F](p.Stats)); p.needsSums(*d) {
		sums = p.eachRun(2, false, func(r run[F]) { r.ColumnSums(r.sums[:width], r.sums[width:], r.dy) })
	}
	switch {
	case !d.X.Present():
	case p.Kind == Frozen: // dx = dy·scale·weight, whatever x holds.
		p.eachRun(0, true, func(r run[F]) {
			r.X, r.Mean = r.dy, shift
			r.Apply(r.out, weight, shift)
		})
	default:
		share := 1 / float64(p.rows())
		for j, w := range weight {
			shift[j], slope[j] = F(share*sums[j])*w, F(share*sums[width+j])*w
		}
		p.eachRun(0, true, func(r run[F]) { r.Gradient(r.out, r.dy, weight, shift, slope) })
	}
	return sums
}
