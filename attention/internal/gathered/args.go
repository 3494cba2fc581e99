package gathered

import (
	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/attention/internal/staging"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// The places of the kernels' operands. A pass writes the first, and by keys the second too.
// The mask's offset is the number of its item.
//
//cuda:shared
const (
	atQ = iota
	atDOut
	atK
	atV
	atFirst
	atSecond
	atOut
	atMask
	places
)

// gatherArgs is the argument of every kernel.
//
//cuda:shared
type gatherArgs struct {
	maps     [2]cuda.TensorMap
	operands [places]struct {
		data           cuda.Ptr
		headStep, step int // in bytes
	}
	batch                                          core.Batch[[places][layout.MaxRank]int64]
	lists, lengths, ranges                         cuda.Ptr
	choosers, pointers, segments                   cuda.Ptr
	logSumExp, dLogSumExp, sinks                   cuda.Ptr
	statistics, deltas                             cuda.Ptr
	parts                                          [2]cuda.Ptr
	carries                                        cuda.Ptr
	dropout                                        problem.DropoutArgs
	groupSize, blockSize, rows, slots, planeGroups divisor.Uint32
	keyHeads, units, tiles                         divisor.Uint32
	firstItem, firstGroup, items                   int32
	groups, blocks, partSlots                      int32
	heads, planes, queries, keys                   int32
	width, valueWidth                              int32
	scale                                          float32
	_                                              [60]byte // to a multiple of 64
}

// args describes e, for a pass with the given destinations.
func (e *engine) args(first, second core.View) gatherArgs {
	args := gatherArgs{
		lists: e.Arrays.Blocks.Ptr(), lengths: e.lengths.Ptr(), ranges: e.Arrays.Ranges.Ptr(),
		logSumExp: e.LogSumExp.Ptr(), sinks: e.Sinks.Ptr(), statistics: e.statistics.Ptr(), deltas: e.deltas.Ptr(), dropout: e.DropoutArgs(),
		groupSize: divisor.NewUint32(e.Arrays.Group), blockSize: divisor.NewUint32(e.blockSize), rows: divisor.NewUint32(e.rows), slots: divisor.NewUint32(e.slots),
		keyHeads:    divisor.NewUint32(e.KeyHeads),
		planeGroups: divisor.NewUint32(e.groups / e.planes), groups: int32(e.groups), blocks: int32(e.blocks), heads: int32(e.Group()), planes: int32(e.planes), queries: int32(e.Queries), keys: int32(e.Keys),
		width: int32(e.Q.Size(-1)), valueWidth: int32(e.V.Size(-1)), scale: float32(e.Score.Scale),
	}
	if e.c.Err() != nil {
		return args
	}
	var items [places]layout.Layout
	for i, v := range [...]core.View{atQ: e.Q, atDOut: e.dOut, atK: e.K, atV: e.V, atFirst: first, atSecond: second, atOut: e.Out} {
		if !v.Present() {
			continue
		}
		o := &args.operands[i]
		o.data, o.step = v.Ptr(), v.Step(-2)*v.Type.Size()
		if heads := v.Rank - 3; heads >= 0 {
			l := v.Leading(2)
			o.headStep = l.Stride[heads] * v.Type.Size()
			l.Shape[heads], l.Stride[heads] = e.KeyHeads, l.Stride[heads]*(l.Shape[heads]/e.KeyHeads)
			items[i] = l
		}
	}
	if items[atMask] = layout.RowMajor(e.Shape(e.Mask.Heads() / e.planes)...); e.Arrays.BatchStep == 0 {
		clear(items[atMask].Stride[:max(e.Out.Rank-3, 0)])
	}
	args.batch = core.NewBatch[[places][layout.MaxRank]int64](items[:]...)
	return args
}

// mapStreamed tells whether k can load whole steps by TMA, and if so makes the tensor maps.
func (e *engine) mapStreamed(args *gatherArgs, k kernel) bool {
	views, whole := [2]core.View{e.K, e.V}, e.blockSize%k.cols == 0
	if k.pass == keysPass { // The statistics and the ranges of a step come whole too.
		views, whole = [2]core.View{e.Q, e.dOut}, e.Arrays.Group%k.cols == 0 && e.Queries%e.Arrays.Group == 0
	}
	if !whole || !k.wgmma || isModified(e.Problem) || e.c.Err() != nil || !staging.Mappable(views[:]...) {
		return false
	}
	for i, v := range views {
		args.maps[i] = staging.Map(e.c, v, k.cols)
	}
	return true
}
