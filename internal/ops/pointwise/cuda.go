package pointwise

import (
	"math/bits"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var copyKernels, transposeKernels cuda.Module

//cuda:shared
const (
	copyPacks   = 2 // a thread's
	convertPack = 4
	tileBits    = 12
)

//cuda:shared
type copyArgs struct {
	shape    shape
	views    [2]strided
	value    float64
	to, from num.Type
}

// copyCUDA copies the second view to the first, or if there is none, fills that with value.
func copyCUDA(c *core.Call, views []core.View, value float64) {
	to, from := views[0].Type, views[len(views)-1].Type
	name, pack := "copy_"+strconv.Itoa(to.Size()), 16/to.Size()
	switch {
	case len(views) == 1:
		name = "fill_" + to.String()
	case from == to:
	case from == num.Float64 || to == num.Float64:
		name, pack = "convert_f64", convertPack
	default:
		name, pack = "convert_f32", convertPack
	}
	cut(views, pack, func(l launch) {
		args := copyArgs{shape: l.shape(), value: value, to: to, from: from}
		for i := range views {
			args.views[i] = l.view(i)
		}
		core.Launch(c, &copyKernels, l.name(name), l.grid(copyPacks), args)
	})
}

//cuda:shared
type transposeArgs struct {
	dst, src               cuda.Ptr
	batch                  core.Batch[[2][layout.MaxRank]int64]
	height, width          int64
	dstRow, dstCol         int64
	srcRow, srcCol         int64
	down, across, rowsBits int32
}

func transposeCUDA(c *core.Call, dst, src core.View) {
	t := asMatrices(dst, src)
	height, width := t.dst.Size(-2), t.dst.Size(-1)
	if height*width < threads { // Such a matrix fills no block, and its reads share cache lines anyway.
		copyCUDA(c, []core.View{dst, src}, 0)
		return
	}
	// A tile is square, unless the matrix is thinner than that.
	side := func(n int) int { return max(bits.Len(uint(n-1)), 2) }
	rowsBits := min(side(height), max(tileBits/2, tileBits-side(width)))
	tiles := t.cut(1<<rowsBits, 1<<(tileBits-rowsBits))
	core.Launch(c, &transposeKernels, "transpose_tiles_"+strconv.Itoa(dst.Type.Size()), cuda.Grid{Blocks: tiles, Threads: threads}, transposeArgs{
		dst: dst.Ptr(), src: src.Ptr(),
		batch:  core.NewBatch[[2][layout.MaxRank]int64](t.dst.Leading(2), t.src.Leading(2)),
		height: int64(height), width: int64(width),
		dstRow: int64(t.dst.Step(-2)), dstCol: int64(t.dst.Step(-1)),
		srcRow: int64(t.src.Step(-2)), srcCol: int64(t.src.Step(-1)),
		down: int32(t.down), across: int32(t.across), rowsBits: int32(rowsBits),
	})
}
