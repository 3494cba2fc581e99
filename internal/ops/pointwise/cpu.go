package pointwise

import (
	"fmt"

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

func fillCPU[F num.Native](dst core.View, v F) {
	to := Flatten[F](dst)
	parallel.ForLight(dst.Len(), Grain, func(lo, hi int) {
		var spare [Chunk]F
		for ; lo < hi; lo += Chunk {
			out := to.Room(lo, spare[:min(Chunk, hi-lo)])
			num.Load(out, []F{v}, 0)
			to.Write(lo, out)
		}
	})
}

// convertCPU goes through float64 if float32 would round twice.
func convertCPU(c *core.Call, dst, src core.View) {
	if dst.Type.Compute() == num.Float64 || src.Type.Compute() == num.Float64 {
		c.Run(func() { convert[float64](dst, src) })
	} else {
		c.Run(func() { convert[float32](dst, src) })
	}
}

func convert[Via num.Native](dst, src core.View) {
	to, from := Flatten[Via](dst), Flatten[Via](src)
	parallel.ForLight(dst.Len(), Grain, func(lo, hi int) {
		var spare [Chunk]Via
		for ; lo < hi; lo += Chunk {
			out := to.Room(lo, spare[:min(Chunk, hi-lo)])
			copy(out, from.Read(lo, out))
			to.Write(lo, out)
		}
	})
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
	parallel.ForLight(t.cut(rows, cols), Grain/(rows*cols), func(lo, hi int) {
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
