package activate

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

func forwardCPU[F num.Native](w work) {
	y, x, bias := pointwise.Flatten[F](w.dst), pointwise.Flatten[F](w.src), columnwise.Vector[F](w.bias)
	code, slope := interp.Compile[F](w.function().Value()), []F{F(w.slope)}
	columnwise.Cut(w.src, w.width()).For(func(piece columnwise.Piece) {
		spare, words := make([]F, piece.Room()), w.roomForWords(piece)
		for start, n := range piece.Runs() {
			out := y.Room(start, spare[:n])
			in := addBias(out, x.Read(start, spare[:n]), bias)
			code.Run([][]F{out}, [][]F{inputX: in, inputSlope: slope})
			if w.used.Present() {
				drop(w, out, F(w.scale()), start, words)
			}
			y.Write(start, out)
		}
	})
}

func backwardCPU[F num.Native](w work) {
	dx, dy, saved := pointwise.Flatten[F](w.dst), pointwise.Flatten[F](w.src), pointwise.Flatten[F](w.saved)
	bias, width := columnwise.Vector[F](w.bias), w.width()
	code, slope, readsInput := interp.Compile[F](w.gradient()), []F{F(w.slope)}, w.ReadsInput()
	total := columnwise.Cut(w.src, width).Sum(width, func(piece columnwise.Piece, sums []float64) {
		spare, other, words := make([]F, piece.Room()), make([]F, piece.Room()), w.roomForWords(piece)
		for start, n := range piece.Runs() {
			in := [inputs][]F{inputSlope: slope, inputGradient: scaled(spare, F(w.scale()), dy.Read(start, spare[:n]))}
			if readsInput {
				in[inputX] = addBias(other[:n], saved.Read(start, other[:n]), bias)
			} else if w.saved.Present() {
				in[inputResult] = scaled(other, F(1/w.scale()), saved.Read(start, other[:n]))
			}
			out := dx.Room(start, spare[:n])
			code.Run([][]F{out}, in[:])
			if w.used.Present() {
				drop(w, out, 1, start, words)
			}
			for row := out; w.dbias.Present() && len(row) > 0; row = row[width:] {
				for j, v := range row[:width] {
					sums[j] += float64(v)
				}
			}
			dx.Write(start, out)
		}
	})
	columnwise.SetVector(w.dbias, total)
}

// addBias returns the rows of x, each plus a bias, in dst unless the bias is nil.
func addBias[F num.Native](dst, x, bias []F) []F {
	if bias == nil {
		return x
	}
	for at := 0; at < len(x); at += len(bias) {
		simd.Add(dst[at:][:len(bias)], x[at:], bias)
	}
	return dst
}

// roomForWords allows for a run that starts and ends inside blocks of four.
func (w work) roomForWords(piece columnwise.Piece) []uint32 {
	if !w.used.Present() {
		return nil
	}
	return make([]uint32, piece.Room()+6)
}

// drop applies dropout to the elements from start on.
func drop[F num.Native](w work, x []F, scale F, start int, words []uint32) {
	draw, threshold := core.Slice[int32](w.used), philox.Threshold(w.Rate)
	if !w.keys.Present() {
		philox.Drop(x, x, scale, threshold, uint64(start), draw, words)
		return
	}
	width := w.width()
	for i, key := range core.Slice[int32](w.keys)[start/width:][:len(x)/width] {
		row := x[i*width:][:width]
		philox.Drop(row, row, scale, threshold, uint64(uint32(key))*uint64(width), draw, words)
	}
}

// scaled returns x times a factor, in dst unless the factor is 1.
func scaled[F num.Native](dst []F, factor F, x []F) []F {
	if factor == 1 {
		return x
	}
	for i, v := range x {
		dst[i] = factor * v
	}
	return dst[:len(x)]
}
