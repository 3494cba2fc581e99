package activate

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

func forwardCPU[F num.Native](w *work) {
	y, x, bias := pointwise.Flatten[F](w.dst), pointwise.Flatten[F](w.src), columnwise.Vector[F](w.bias)
	code, slope, draw := interp.Compile[F](w.function().Value()), []F{F(w.slope)}, w.draw()
	w.pieces().For(func(piece columnwise.Piece) {
		spare, scratch := cpu.Borrow[F](piece.Room())
		defer scratch.Release()
		for start, n := range piece.Runs() {
			out := y.Room(start, spare[:n])
			in := addBias(out, x.Read(start, spare[:n]), bias)
			switch {
			case w.name == relu:
				simd.Gate(out, in, 1, in)
				in = out
			case w.name != "" || draw == nil:
				code.Run([][]F{out}, [][]F{inputX: in, inputSlope: slope})
				in = out
			}
			if draw != nil {
				drop(w, draw, out, in, F(w.Scale()), start)
			}
			y.Write(start, out)
		}
	})
}

func backwardCPU[F num.Native](w *work) {
	dx, dy, saved := pointwise.Flatten[F](w.dst), pointwise.Flatten[F](w.src), pointwise.Flatten[F](w.saved)
	bias, width, sums := columnwise.Vector[F](w.bias), w.width(), 0
	if w.dbias.Present() {
		sums = width
	}
	code, slope, readsInput, draw := interp.Compile[F](w.gradient()), []F{F(w.slope)}, w.ReadsInput(), w.draw()
	total := columnwise.Sum(w.pieces(), sums, func(piece columnwise.Piece, sums []F) {
		spare, scratch := cpu.Borrow[F](2 * piece.Room())
		defer scratch.Release()
		other := spare[piece.Room():]
		for start, n := range piece.Runs() {
			g, out, kept := dy.Read(start, spare[:n]), dx.Room(start, spare[:n]), other[:n]
			if w.saved.Present() {
				kept = saved.Read(start, kept)
			}
			if w.name == relu {
				simd.Gate(out, g, F(w.Scale()), kept)
			} else {
				in := [inputs][]F{inputSlope: slope, inputGradient: scaled(spare, F(w.Scale()), g)}
				if readsInput {
					in[inputX] = addBias(other[:n], kept, bias)
				} else if w.saved.Present() {
					in[inputResult] = scaled(other, F(1/w.Scale()), kept)
				}
				code.Run([][]F{out}, in[:])
			}
			if draw != nil {
				drop(w, draw, out, out, 1, start)
			}
			if sums != nil {
				simd.SumRows(sums, out)
			}
			dx.Write(start, out)
		}
	})
	columnwise.SetVector(w.dbias, total)
}

func (w *work) pieces() columnwise.Pieces {
	pieces := columnwise.Cut(w.src, w.width())
	if (w.name == relu || w.name == "") && !w.used.Present() {
		return pieces.Light()
	}
	return pieces
}

// addBias returns the rows of x, each plus a bias, in dst unless the bias is nil.
func addBias[F num.Native](dst, x, bias []F) []F {
	if bias == nil {
		return x
	}
	simd.AddToRows(dst, x, bias)
	return dst
}

// draw returns that of the dropout, or nil if there is none.
func (w *work) draw() *philox.Words {
	if !w.used.Present() {
		return nil
	}
	return philox.WordsOf(core.Slice[int32](w.used))
}

// drop applies dropout to the elements from start on.
func drop[F num.Native](w *work, draw *philox.Words, dst, x []F, scale F, start int) {
	threshold := philox.Threshold(w.Rate)
	if !w.keys.Present() {
		philox.Drop(dst, x, scale, threshold, uint64(start), draw)
		return
	}
	width := w.width()
	for i, key := range core.Slice[int32](w.keys)[start/width:][:len(x)/width] {
		philox.Drop(dst[i*width:], x[i*width:][:width], scale, threshold, uint64(uint32(key))*uint64(width), draw)
	}
}

// scaled returns x times a factor, in dst unless the factor is 1.
func scaled[F num.Native](dst []F, factor F, x []F) []F {
	if factor == 1 {
		return x
	}
	simd.Scale(dst, x, factor)
	return dst[:len(x)]
}
