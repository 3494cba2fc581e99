package pointwise

import (
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const (
	// Chunk is how many elements of a [Flat] to take at once, to stay in L1.
	Chunk = 512
	// Grain is how many elements are worth a thread's while.
	Grain = 1 << 14
)

func mapCPU(c *core.Call, f formula, views []core.View) {
	// A conversion goes through float64 if float32 would round it twice.
	if views[0].Type.Compute() == num.Float64 || views[len(views)-1].Type.Compute() == num.Float64 {
		c.Run(func() { mapAs[float64](f, views) })
	} else {
		c.Run(func() { mapAs[float32](f, views) })
	}
}

func mapAs[F num.Native](f formula, views []core.View) {
	var flats [maxViews]Flat[F]
	for i, v := range views {
		flats[i] = Flatten[F](v)
	}
	parallel.For(views[0].Len(), Grain, func(lo, hi int) {
		var spare [maxViews][Chunk]F
		var chunks [maxViews][]F
		for ; lo < hi; lo += Chunk {
			n := min(Chunk, hi-lo)
			for i := 1; i < len(views); i++ {
				chunks[i] = flats[i].Read(lo, spare[i][:n])
			}
			out := flats[0].Room(lo, spare[0][:n])
			switch len(views) - 1 {
			case 3:
				ternary(f, out, chunks[1], chunks[2], chunks[3])
			case 2:
				binary(f, out, chunks[1], chunks[2])
			case 1, 0:
				unary(f, out, chunks[1])
			default:
				f.op.missing()
			}
			flats[0].Write(lo, out)
		}
	})
}

func (op Op) missing() { panic(fmt.Sprint("pointwise: no case for operation ", op)) }

var elementary = [...]func(float64) float64{Sqrt: math.Sqrt, Exp: math.Exp, Log: math.Log, Sin: math.Sin, Cos: math.Cos}

func unary[F num.Native](f formula, out, a []F) {
	alpha, beta := F(f.alpha), F(f.beta)
	switch f.op {
	case opFill:
		for i := range out {
			out[i] = alpha
		}
	case opCopy:
		copy(out, a)
	case opScale:
		for i, v := range a[:len(out)] {
			out[i] = alpha * v
		}
	case ReLU:
		for i, v := range a[:len(out)] {
			out[i] = max(v, 0)
		}
	case Abs:
		for i, v := range a[:len(out)] {
			out[i] = max(v, -v)
		}
	case opClamp:
		for i, v := range a[:len(out)] {
			out[i] = min(max(v, alpha), beta)
		}
	case Sqrt, Exp, Log, Sin, Cos:
		function := elementary[f.op]
		for i, v := range a[:len(out)] {
			out[i] = F(function(float64(v)))
		}
	default:
		f.op.missing()
	}
}

func binary[F num.Native](f formula, out, a, b []F) {
	alpha, beta := F(f.alpha), F(f.beta)
	a, b = a[:len(out)], b[:len(out)]
	switch f.op {
	case opAddScaled:
		for i := range out {
			out[i] = alpha*a[i] + beta*b[i]
		}
	case Add:
		for i := range out {
			out[i] = a[i] + b[i]
		}
	case Sub:
		for i := range out {
			out[i] = a[i] - b[i]
		}
	case Mul:
		for i := range out {
			out[i] = a[i] * b[i]
		}
	case Div:
		for i := range out {
			out[i] = a[i] / b[i]
		}
	case ReLUGrad:
		for i := range out {
			out[i] = Unless(b[i] <= 0, a[i])
		}
	case AbsGrad:
		for i := range out {
			out[i] = when(b[i] > 0, a[i]) - when(b[i] < 0, a[i])
		}
	case opClampGrad:
		for i := range out {
			out[i] = Unless(b[i] < alpha || b[i] > beta, a[i])
		}
	case Less:
		for i := range out {
			out[i] = when[F](a[i] < b[i], 1)
		}
	case LessEqual:
		for i := range out {
			out[i] = when[F](a[i] <= b[i], 1)
		}
	case Equal:
		for i := range out {
			out[i] = when[F](a[i] == b[i], 1)
		}
	case NotEqual:
		for i := range out {
			out[i] = when[F](a[i] != b[i], 1)
		}
	case ExpShifted:
		for i := range out {
			out[i] = Unless(math.IsInf(float64(a[i]), -1), F(math.Exp(float64(a[i]-b[i]))))
		}
	case DivOrZero:
		for i := range out {
			out[i] = Unless(b[i] == 0, a[i]/b[i])
		}
	default:
		f.op.missing()
	}
}

func ternary[F num.Native](f formula, out, condition, a, b []F) {
	if f.op != Select {
		f.op.missing()
	}
	for i, v := range condition[:len(out)] {
		if v != 0 {
			out[i] = a[i]
		} else {
			out[i] = b[i]
		}
	}
}

func when[F num.Native](keep bool, v F) F { return Unless(!keep, v) }

// Unless returns v, or 0 if drop is set, without a branch to mispredict.
func Unless[F num.Native](drop bool, v F) F {
	choice := 0
	if drop {
		choice = 1
	}
	return [2]F{v, 0}[choice]
}

// moveCPU copies within one type, for which only its size matters.
func moveCPU(c *core.Call, dst, src core.View) {
	switch dst.Type.Size() {
	case 2:
		c.Run(func() { move[half.Float16](dst, src) })
	case 4:
		c.Run(func() { move[int32](dst, src) })
	case 8:
		c.Run(func() { move[float64](dst, src) })
	default:
		panic(fmt.Sprint("pointwise: no case for ", dst.Type))
	}
}

func move[T num.Elem](dst, src core.View) {
	// A transpose has a cache line of src open for each column of a tile.
	const openLines = 32
	t := asMatrices(dst, src)
	height, width := t.dst.Size(-2), t.dst.Size(-1)
	cols := min(width, Grain)
	if crossAxis(src) >= 0 {
		cols = min(width, openLines)
	}
	rows := min(height, Grain/cols)
	to, from := core.Slice[T](dst), core.Slice[T](src)
	parallel.For(t.cut(rows, cols), Grain/(rows*cols), func(lo, hi int) {
		for tile := lo; tile < hi; tile++ {
			item, top, left := tile/t.across/t.down, tile/t.across%t.down*rows, tile%t.across*cols
			d, s := t.dst.Item(2, item), t.src.Item(2, item)
			for row := top; row < min(top+rows, height); row++ {
				moveRun(min(cols, width-left),
					to[d.Offset-dst.Offset+row*d.Stride[0]+left*d.Stride[1]:], d.Stride[1],
					from[s.Offset-src.Offset+row*s.Stride[0]+left*s.Stride[1]:], s.Stride[1])
			}
		}
	})
}

func moveRun[T any](n int, dst []T, dstStride int, src []T, srcStride int) {
	if dstStride == 1 && srcStride == 1 {
		copy(dst[:n], src)
		return
	}
	for i := range n {
		dst[i*dstStride] = src[i*srcStride]
	}
}
