package normalize

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// row is one row of the operands, in float64 whatever their type.
type row struct {
	index      int
	x, dy, out []float64
	sums       []float64 // of the rows that one thread takes
}

// eachRow runs body on several threads, and returns the totals of so many sums for
// each column. The operands out and dy may be absent.
func (n Norm) eachRow(out, dy core.View, sums int, body func(r row)) []float64 {
	width := n.width()
	outs, xs, dys := pointwise.Flatten[float64](out), pointwise.Flatten[float64](n.X), pointwise.Flatten[float64](dy)
	return columnwise.Cut(n.X, width).Sum(sums*width, func(piece columnwise.Piece, sums []float64) {
		room := piece.Room()
		spare := make([]float64, 3*room)
		for start, length := range piece.Runs() {
			x, g, y := xs.Read(start, spare[:length]), spare[room:][:length], outs.Room(start, spare[2*room:][:length])
			if dy.Present() {
				g = dys.Read(start, g)
			}
			for at := 0; at < length; at += width {
				body(row{(start + at) / width, x[at:][:width], g[at:][:width], y[at:][:width], sums})
			}
			if out.Present() {
				outs.Write(start, y)
			}
		}
	})
}

// parameter returns the elements of a vector, or if it is absent a stand-in.
func (n Norm) parameter(v core.View, otherwise float64) []float64 {
	if !v.Present() {
		return slices.Repeat([]float64{otherwise}, n.width())
	}
	return columnwise.Vector[float64](v)
}

func (n Norm) scale(variance float64) float64 { return 1 / math.Sqrt(variance+n.Epsilon) }

func (n Norm) rowsCPU(y core.View) {
	weight, bias, stats := n.parameter(n.Weight, 1), n.parameter(n.Bias, 0), make([]float64, n.Stats.Len())
	n.eachRow(y, core.View{}, 0, func(r row) {
		var mean, squares float64
		if n.Kind == Layer {
			for _, v := range r.x {
				mean += v
			}
			mean /= float64(len(r.x))
		}
		for _, v := range r.x {
			squares += (v - mean) * (v - mean)
		}
		scale := n.scale(squares / float64(len(r.x)))
		for j, v := range r.x {
			r.out[j] = (v-mean)*scale*weight[j] + bias[j]
		}
		stats[2*r.index], stats[2*r.index+1] = mean, scale
	})
	columnwise.SetVector(n.Stats, stats)
}

func (n Norm) columnsCPU(y core.View) {
	mean, variance := n.moments()
	weight, bias, stats := n.parameter(n.Weight, 1), n.parameter(n.Bias, 0), make([]float64, n.Stats.Len())
	for j := range mean {
		stats[2*j], stats[2*j+1] = mean[j], n.scale(variance[j])
	}
	n.eachRow(y, core.View{}, 0, func(r row) {
		for j, v := range r.x {
			r.out[j] = (v-stats[2*j])*stats[2*j+1]*weight[j] + bias[j]
		}
	})
	columnwise.SetVector(n.Stats, stats)
}

// moments returns those of the columns, and moves the running ones.
func (n Norm) moments() (mean, variance []float64) {
	if n.Kind == Frozen {
		return columnwise.Vector[float64](n.Mean), columnwise.Vector[float64](n.Variance)
	}
	rows := float64(n.rows())
	columnMeans := func(add func(r row)) []float64 {
		sums := n.eachRow(core.View{}, core.View{}, 1, add)
		for j := range sums {
			sums[j] /= rows
		}
		return sums
	}
	mean = columnMeans(func(r row) {
		for j, v := range r.x {
			r.sums[j] += v
		}
	})
	variance = columnMeans(func(r row) {
		for j, v := range r.x {
			r.sums[j] += (v - mean[j]) * (v - mean[j])
		}
	})
	n.move(n.Mean, mean, 1)
	n.move(n.Variance, variance, rows/(rows-1))
	return mean, variance
}

// move takes a running statistic, which may be absent, toward factor·target.
func (n Norm) move(running core.View, target []float64, factor float64) {
	values := columnwise.Vector[float64](running)
	for j, v := range values {
		values[j] = (1-n.Momentum)*v + n.Momentum*factor*target[j]
	}
	columnwise.SetVector(running, values)
}

func (n Norm) backwardCPU(d Gradients, dy core.View) {
	width, weight, stats := n.width(), n.parameter(n.Weight, 1), columnwise.Vector[float64](n.Stats)
	rowStep, columnStep := 2, 0
	if n.Kind.ByColumn() {
		rowStep, columnStep = 0, 2
	}
	var sums []float64
	if n.needsSums(d) {
		sums = n.eachRow(core.View{}, dy, 2, func(r row) {
			for j, g := range r.dy {
				at := r.index*rowStep + j*columnStep
				r.sums[j] += g
				r.sums[width+j] += g * (r.x[j] - stats[at]) * stats[at+1]
			}
		})
		columnwise.SetVector(d.Bias, sums[:width])
		columnwise.SetVector(d.Weight, sums[width:])
	}
	if !d.X.Present() {
		return
	}
	share := 1 / float64(n.rows())
	n.eachRow(d.X, dy, 0, func(r row) {
		if !n.Kind.ByColumn() {
			n.rowGradient(r, weight, stats[2*r.index], stats[2*r.index+1])
			return
		}
		for j, g := range r.dy {
			mean, scale := stats[2*j], stats[2*j+1]
			if n.Kind == Batch {
				g -= share * (sums[j] + (r.x[j]-mean)*scale*sums[width+j])
			}
			r.out[j] = g * scale * weight[j]
		}
	})
}

func (n Norm) rowGradient(r row, weight []float64, mean, scale float64) {
	var sum, moment float64
	for j, g := range r.dy {
		sum += g * weight[j]
		moment += g * weight[j] * (r.x[j] - mean) * scale
	}
	if n.Kind == RMS {
		sum = 0
	}
	share := 1 / float64(len(r.x))
	for j, g := range r.dy {
		r.out[j] = scale * (g*weight[j] - share*(sum+(r.x[j]-mean)*scale*moment))
	}
}
