package pointwise

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

var mapKernels, transposeKernels cuda.Module

// mostUnits bounds one launch, whose indices have 32 bits: wider ones would cost more
// time than the memory does. Tests lower it.
var mostUnits = math.MaxInt32

//cuda:shared
const (
	threads     = 256
	narrowUnits = 4 // a thread's, where a unit is one element
	wideUnits   = 2 // and where it is a pack
	convertPack = 4
	tileBits    = 12
)

//cuda:shared
type mapArgs struct {
	data        [maxViews]cuda.Ptr
	rank, units uint32
	shape       [layout.MaxRank]divisor.Uint32
	stride      [maxViews][layout.MaxRank]int64
	alpha, beta float64
	op          Op
	to, from    num.Type
}

func mapCUDA(c *core.Call, f formula, views []core.View) {
	// In shorter rows than this, a second launch for their ends costs more than packs save.
	const worthTwoLaunches = 1 << 20
	dst := views[0]
	if dst.Len() > mostUnits {
		halve(c, f, views)
		return
	}
	name, pack := "map"+strconv.Itoa(len(views)-1)+"_"+dst.Type.String(), 16/dst.Type.Size()
	if from := views[len(views)-1].Type; from != dst.Type {
		name, pack = "convert_f32", convertPack
		if from == num.Float64 || dst.Type == num.Float64 {
			name = "convert_f64"
		}
	} else if f.op >= Sqrt {
		name = "elementary_" + dst.Type.String()
	}
	width := dst.Size(-1)
	body := width - width%pack
	unaligned := func(v core.View) bool { return v.Step(-1) != 0 && !v.Aligned(pack*v.Type.Size()) }
	if slices.ContainsFunc(views, unaligned) || body < width && width < worthTwoLaunches {
		body = 0
	}
	launchMap(c, name+"_wide", f, views, 0, body, pack)
	launchMap(c, name, f, views, body, width, 1)
}

// halve evaluates f in two parts. It cuts a long axis where packs stay aligned.
func halve(c *core.Call, f formula, views []core.View) {
	axis := slices.IndexFunc(views[0].Dims(), func(n int) bool { return n > 1 })
	end := views[0].Shape[axis]
	middle := 1 << (bits.Len(uint(end-1)) - 1)
	for _, part := range [][2]int{{0, middle}, {middle, end}} {
		parts := slices.Clone(views)
		for i, v := range views {
			parts[i].Layout = v.Narrow(axis, part[0], part[1])
		}
		mapCUDA(c, f, parts)
	}
}

// launchMap evaluates f for a range of the last axis, in units of pack elements.
func launchMap(c *core.Call, name string, f formula, views []core.View, lo, hi, pack int) {
	if lo == hi {
		return
	}
	dst := views[0].Narrow(-1, lo, hi)
	last, units := dst.Rank-1, dst.Len()/pack
	dst.Shape[last] /= pack
	args := mapArgs{
		rank: uint32(dst.Rank), units: uint32(units), alpha: f.alpha, beta: f.beta, op: f.op,
		to: views[0].Type, from: views[len(views)-1].Type,
	}
	for axis, n := range dst.Dims() {
		args.shape[axis] = divisor.NewUint32(n)
	}
	for i, v := range views {
		args.data[i] = v.With(v.Narrow(-1, lo, hi)).Ptr()
		v.Stride[last] *= pack
		for axis := range v.Rank {
			args.stride[i][axis] = int64(v.Stride[axis])
		}
	}
	each := narrowUnits
	if pack > 1 {
		each = wideUnits
	}
	core.Launch(c, &mapKernels, name, cuda.Grid{Blocks: num.CeilDiv(units, threads*each), Threads: threads}, args)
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
		mapCUDA(c, formula{op: opCopy}, []core.View{dst, src})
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
