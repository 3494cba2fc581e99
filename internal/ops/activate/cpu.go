package activate

import (
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/columnwise"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

func forwardCPU[F num.Native](w work) {
	y, x, bias := pointwise.Flatten[F](w.dst), pointwise.Flatten[F](w.src), columnwise.Vector[F](w.bias)
	columnwise.Cut(w.src, w.width()).For(func(piece columnwise.Piece) {
		spare, words := make([]F, piece.Room()), w.roomForWords(piece)
		for start, n := range piece.Runs() {
			out := y.Room(start, spare[:n])
			addBias(out, x.Read(start, spare[:n]), bias)
			apply(w.Func, out)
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
	total := columnwise.Cut(w.src, width).Sum(width, func(piece columnwise.Piece, sums []float64) {
		spare, other, words := make([]F, piece.Room()), make([]F, piece.Room()), w.roomForWords(piece)
		for start, n := range piece.Runs() {
			var at []F
			if w.saved.Present() {
				at = saved.Read(start, other[:n])
			}
			if bias != nil {
				addBias(other[:n], at, bias)
				at = other[:n]
			}
			out := dx.Room(start, spare[:n])
			chain(w.Pass, out, dy.Read(start, spare[:n]), at)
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

// addBias sets dst to the rows of x, each plus a bias that may be nil.
func addBias[F num.Native](dst, x, bias []F) {
	if bias == nil {
		copy(dst, x)
		return
	}
	for ; len(x) > 0; dst, x = dst[len(bias):], x[len(bias):] {
		to, from := dst[:len(bias)], x[:len(bias)]
		for j, b := range bias {
			to[j] = from[j] + b
		}
	}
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

func apply[F num.Native](f Func, x []F) {
	switch f.kind {
	case Identity:
	case ReLU:
		for i, v := range x {
			x[i] = pointwise.Unless(v <= 0, v)
		}
	default:
		for i, v := range x {
			x[i] = F(f.at(float64(v)))
		}
	}
}

// chain sets dx to the gradient where nothing was dropped.
func chain[F num.Native](p Pass, dx, dy, saved []F) {
	scale := F(p.scale())
	switch p.kind {
	case Identity:
		for i, g := range dy {
			dx[i] = scale * g
		}
	case ReLU:
		for i, g := range dy {
			dx[i] = pointwise.Unless(saved[i] <= 0, scale*g)
		}
	default:
		unscale := 1 / p.scale()
		if p.ReadsInput() {
			unscale = 1
		}
		for i, g := range dy {
			dx[i] = scale * g * F(p.derivative(unscale*float64(saved[i])))
		}
	}
}

// Logistic returns 1/(1 + e⁻ˣ).
func Logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// LogOnePlusExp returns ln(1 + eˣ).
func LogOnePlusExp(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func normalBelow(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// gated returns x·gate, where a gate of 0 stops even an infinite x.
func gated(x, gate float64) float64 { return pointwise.Unless(gate == 0, x*gate) }

// at evaluates the functions that have no loop of their own in apply.
func (f Func) at(x float64) float64 {
	switch f.kind {
	case LeakyReLU:
		if x > 0 {
			return x
		}
		return f.slope * x
	case ELU:
		if x > 0 {
			return x
		}
		return math.Expm1(x)
	case Sigmoid:
		return Logistic(x)
	case Tanh:
		return math.Tanh(x)
	case Softplus:
		return LogOnePlusExp(x)
	case GELU:
		return gated(x, normalBelow(x))
	case SiLU:
		return gated(x, Logistic(x))
	}
	panic(fmt.Sprint("activate: no function of kind ", f.kind))
}

// derivative takes the input if f reads that, and else the result.
func (f Func) derivative(v float64) float64 {
	switch f.kind {
	case LeakyReLU:
		if v > 0 {
			return 1
		}
		return f.slope
	case ELU:
		if v > 0 {
			return 1
		}
		return v + 1
	case Sigmoid:
		return v * (1 - v)
	case Tanh:
		return 1 - v*v
	case Softplus:
		return -math.Expm1(-v)
	case GELU:
		return normalBelow(v) + gated(v, math.Exp(-v*v/2)/(math.Sqrt2*math.SqrtPi))
	case SiLU:
		s := Logistic(v)
		return s + gated(v, s*(1-s))
	}
	panic(fmt.Sprint("activate: no derivative of kind ", f.kind))
}
