package pointwise

import (
	"math"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// mostUnits bounds one launch, whose indices have 32 bits: wider ones would cost more
// time than the memory does. Tests lower it.
var mostUnits = math.MaxInt32

// With fewer elements, a second launch for the last of them costs more than packs save.
const worthTwoLaunches = 1 << 20

//cuda:shared
const (
	threads     = 256
	narrowUnits = 4 // a thread's, where a unit is one element
)

// shape is that of a launch's views, and strided is one of them. Both count in units.
type (
	shape struct {
		rank, units uint32
		axes        [layout.MaxRank]divisor.Uint32
	}
	strided struct {
		data   cuda.Ptr
		stride [layout.MaxRank]int64
	}
)

// launch is a part of some views that one kernel takes, in units of pack elements along the
// last axis. See units.cuh.
type launch struct {
	views        []core.View
	lo, hi, pack int
}

// cut divides arranged views among launches, which take packs where the views are aligned for them.
func cut(views []core.View, pack int, run func(launch)) {
	if views[0].Len() > mostUnits {
		halve(views, pack, run)
		return
	}
	width := views[0].Size(-1)
	body := width - width%pack
	unaligned := func(v core.View) bool { return v.Step(-1) != 0 && !v.Aligned(pack*v.Type.Size()) }
	if slices.ContainsFunc(views, unaligned) || body < width && width < worthTwoLaunches {
		body = 0
	}
	if body > 0 {
		run(launch{views, 0, body, pack})
	}
	if body < width {
		run(launch{views, body, width, 1})
	}
}

// halve cuts a long axis where packs stay aligned.
func halve(views []core.View, pack int, run func(launch)) {
	axis := slices.IndexFunc(views[0].Dims(), func(n int) bool { return n > 1 })
	end := views[0].Shape[axis]
	middle := 1 << (bits.Len(uint(end-1)) - 1)
	for _, part := range [][2]int{{0, middle}, {middle, end}} {
		parts := slices.Clone(views)
		for i, v := range views {
			parts[i].Layout = v.Narrow(axis, part[0], part[1])
		}
		cut(parts, pack, run)
	}
}

func (l launch) units() int { return l.views[0].Leading(1).Len() * (l.hi - l.lo) / l.pack }

func (l launch) shape() shape {
	dims := l.views[0].Dims()
	s := shape{rank: uint32(len(dims)), units: uint32(l.units())}
	for axis, n := range dims {
		if axis == len(dims)-1 {
			n = (l.hi - l.lo) / l.pack
		}
		s.axes[axis] = divisor.NewUint32(n)
	}
	return s
}

func (l launch) view(i int) strided {
	v := l.views[i].With(l.views[i].Narrow(-1, l.lo, l.hi))
	s := strided{data: v.Ptr()}
	for axis := range v.Rank {
		s.stride[axis] = int64(v.Stride[axis])
	}
	s.stride[v.Rank-1] *= int64(l.pack)
	return s
}

// name returns that of the kernel of a family that takes l's units.
func (l launch) name(family string) string {
	if l.pack > 1 {
		return family + "_wide"
	}
	return family
}

// grid is for a family whose wide kernel takes so many packs in each thread.
func (l launch) grid(packs int) cuda.Grid {
	each := narrowUnits
	if l.pack > 1 {
		each = packs
	}
	return cuda.Grid{Blocks: num.CeilDiv(l.units(), threads*each), Threads: threads}
}
