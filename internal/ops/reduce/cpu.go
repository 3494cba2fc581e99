package reduce

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// partial is the running results of adjacent outputs. Only a reduction that
// gives an index has indices.
type partial[F num.Native] struct {
	values  []F
	indices []int32
}

func (p partial[F]) slice(lo, n int) partial[F] {
	if p.values = p.values[lo:][:n]; p.indices != nil {
		p.indices = p.indices[lo:][:n]
	}
	return p
}

// folder is a reduction on the CPU.
type folder[F num.Native] interface {
	indexed() bool
	// fold takes whole rows of terms, one term for each output, from the given row on.
	fold(p partial[F], terms []F, row int)
	// merge takes the results of later rows.
	merge(p, later partial[F])
}

// onCPU cuts the terms into pieces of a fixed length, and merges the pieces'
// results in pairs, which also keeps a long sum accurate.
func onCPU[F num.Native, R folder[F]](c *core.Call, p problem) {
	const pieceRows = 1024
	var reduction R
	outputs, width, pieces := p.dst.Len(), p.width(), num.CeilDiv(p.length, pieceRows)
	values := c.Scratch(num.TypeOf[F](), pieces, outputs)
	result, indices := values, core.View{}
	if reduction.indexed() {
		indices = c.Scratch(num.Int32, pieces, outputs)
		result = indices
	}
	terms := p.first
	if p.length > 1 {
		terms = p.terms(terms.Rank - p.inner)
	}
	cols := min(width, pointwise.Chunk)
	rowsAtOnce, across := pointwise.Chunk/cols, num.CeilDiv(width, cols)
	overflow := pointwise.OverflowOnHost(c, p.first.Type)
	c.Run(func() {
		x, all := pointwise.Flatten[F](terms), partial[F]{core.Slice[F](values), core.Slice[int32](indices)}
		parallel.For(outputs/width*pieces*across, pointwise.Grain/(min(p.length, pieceRows)*cols), func(lo, hi int) {
			var spare [pointwise.Chunk]F
			for tile := lo; tile < hi; tile++ {
				item, piece, left := tile/across/pieces, tile/across%pieces, tile%across*cols
				n, top, end := min(cols, width-left), piece*pieceRows, min((piece+1)*pieceRows, p.length)
				out := all.slice(piece*outputs+item*width+left, n)
				start := (item*p.length+top)*width + left
				copy(out.values, x.Read(start, spare[:n]))
				for i := range out.indices {
					out.indices[i] = int32(top)
				}
				for row := top + 1; row < end; row += rowsAtOnce {
					reduction.fold(out, x.Read(start+(row-top)*width, spare[:n*min(rowsAtOnce, end-row)]), row)
				}
			}
		})
		for gap := 1; gap < pieces; gap *= 2 {
			for piece := 0; piece+gap < pieces; piece += 2 * gap {
				reduction.merge(all.slice(piece*outputs, outputs), all.slice((piece+gap)*outputs, outputs))
			}
		}
		pointwise.CheckFit(overflow, all.values[:outputs])
		if p.divisor != 1 {
			for i, v := range all.values[:outputs] {
				all.values[i] = F(float64(v) / p.divisor)
			}
		}
	})
	pointwise.Copy(c, p.dst, result.With(layout.RowMajor(p.dst.Dims()...)))
}

type sum[F num.Native] struct{}

func (sum[F]) indexed() bool { return false }

func (sum[F]) fold(p partial[F], terms []F, _ int) {
	sums := p.values
	if len(sums) == 1 { // Four chains of additions overlap.
		var a, b, c, d F
		for ; len(terms) >= 4; terms = terms[4:] {
			a, b, c, d = a+terms[0], b+terms[1], c+terms[2], d+terms[3]
		}
		sums[0] += (a + b) + (c + d)
	}
	if len(terms) > 0 {
		simd.SumRows(sums, terms)
	}
}

func (s sum[F]) merge(p, later partial[F]) { s.fold(p, later.values, 0) }

type largest[F num.Native] struct{}

func (largest[F]) indexed() bool { return false }

func (largest[F]) fold(p partial[F], terms []F, _ int) {
	for ; len(terms) > 0; terms = terms[len(p.values):] {
		for i, v := range terms[:len(p.values)] {
			if beats(v, p.values[i]) {
				p.values[i] = v
			}
		}
	}
}

func (l largest[F]) merge(p, later partial[F]) { l.fold(p, later.values, 0) }

type argMax[F num.Native] struct{}

func (argMax[F]) indexed() bool { return true }

func (argMax[F]) fold(p partial[F], terms []F, row int) {
	for ; len(terms) > 0; terms, row = terms[len(p.values):], row+1 {
		for i, v := range terms[:len(p.values)] {
			if beats(v, p.values[i]) {
				p.values[i], p.indices[i] = v, int32(row)
			}
		}
	}
}

func (argMax[F]) merge(p, later partial[F]) {
	for i, v := range later.values {
		if beats(v, p.values[i]) {
			p.values[i], p.indices[i] = v, later.indices[i]
		}
	}
}

// beats orders NaN above every number.
func beats[F num.Native](v, best F) bool { return v > best || v != v && best == best }
