package lines

import (
	"cmp"
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

//cuda:shared
const (
	mostThreads = 1024 // of a block, and of an SM, as a thread has 64 registers
	packBytes   = 16
	// A round is what a thread has in flight: so many packs in all, or elements of each input.
	wideDepth   = 4
	narrowDepth = 8
)

const warp = 32

// Phase is the part of the work that a launch of a kernel does, if that folds and maps.
type Phase int32

// The phases.
//
//cuda:shared
const (
	wholePhase Phase = iota
	foldPhase
	mapPhase
)

// Lines is a kernel's argument. args.cuh describes its fields.
//
//cuda:shared
type Lines struct {
	data                              [3]cuda.Ptr
	step                              [3]int64
	shape                             [layout.MaxRank - 1]divisor.Int64
	stride                            [3][layout.MaxRank - 1]int64
	count, length                     int64
	states, partials, arrivals        cuda.Ptr
	pieces, team, packs               divisor.Uint32
	rank, pitch                       int32
	teams, lanes, acrossShift, rounds int32
	stashed, stashStart               int32
	phase                             Phase
	reversed                          int32
}

// Launch is one launch of a kernel.
type Launch struct {
	Name  string
	Grid  cuda.Grid
	Lines Lines
}

// Plan returns the launches that do w, which is not empty.
func Plan(c *core.Call, w Work) []Launch {
	walked := w.arrange()
	access := w.access(walked)
	l := Launch{Name: w.Name + access.String() + "_" + walked[0].Type.String(), Grid: cuda.Grid{Dependent: true}, Lines: w.operands()}
	if access == Staged || access == StagedPacks {
		l.tile(w, access)
		return []Launch{l}
	}
	kernel, err := w.Kernels.Kernel(c.GPU(), l.Name)
	c.Fail(err)
	return l.walk(c, w, w.divide(access, walked[0], kernel.Target() >= 90))
}

func (w *Work) operands() Lines {
	x := w.Inputs[0]
	a := Lines{count: int64(w.count()), length: int64(x.Size(-1)), rank: int32(x.Rank - 1)}
	if w.Reversed {
		a.reversed = 1
	}
	for i, v := range append([]core.View{w.Dst}, w.Inputs...) {
		if !v.Present() {
			continue
		}
		a.data[i], a.step[i] = v.Ptr(), int64(v.Step(-1))
		for axis := range x.Rank - 1 {
			a.shape[axis], a.stride[i][axis] = divisor.NewInt64(x.Size(-2-axis)), int64(v.Step(-2-axis))
		}
	}
	return a
}

// count returns the lines that the kernel takes.
func (w *Work) count() int { return cmp.Or(w.Chosen, w.Inputs[0].Leading(1).Len()) }

// tile completes a launch for tile.cuh. A warp takes enough rounds to keep the memory busy,
// unless that leaves too few warps.
func (l *Launch) tile(w Work, access Access) {
	const warpBytes, blockBytes, enoughWarps = 2 << 10, 24 << 10, 1 << 13
	x := w.Inputs[0]
	pitch, pack := x.Size(-1), packBytes/x.Type.Size()
	if access == StagedPacks {
		l.Lines.packs, pitch = divisor.NewUint32(pitch/pack), (pitch/pack|1)*pack
	}
	roundBytes := warp * len(w.Inputs) * pitch * x.Type.Size()
	rounds := max(1, min(warpBytes/roundBytes, w.count()/(warp*enoughWarps)))
	warps := max(1, min(smallBlock/warp, blockBytes/(rounds*roundBytes)))
	l.Lines.pitch, l.Lines.rounds = int32(pitch), int32(rounds)
	l.Grid.Blocks, l.Grid.Threads, l.Grid.Shared = num.CeilDiv(w.count(), warps*rounds*warp), warps*warp, warps*rounds*roundBytes
}

// walk completes a launch for walk.cuh, and returns it with any that must follow.
func (l Launch) walk(c *core.Call, w Work, d division) []Launch {
	a, threads := &l.Lines, d.threads()
	a.pieces, a.team = divisor.NewUint32(d.pieces), divisor.NewUint32(d.team())
	a.teams, a.lanes, a.acrossShift, a.rounds = int32(threads/d.team()), int32(d.lanes), int32(bits.TrailingZeros(uint(d.across))), int32(d.rounds)
	l.Grid.Blocks, l.Grid.Threads = d.groups()*d.pieces, threads
	// Under dependent launch blocks take whichever SMs have room, and long ones then stay uneven.
	l.Grid.Dependent = d.rounds <= heldRounds
	if !w.Folds {
		return []Launch{l}
	}

	stateBytes := 2 * w.Inputs[0].Type.Compute().Size() // at most, of a fold
	room := func(states int) cuda.Ptr { return c.Scratch(num.Int32, states, stateBytes/4).Ptr() }
	if d.team() > warp {
		l.Grid.Shared = num.CeilDiv(threads/warp*d.across*d.spans*stateBytes, packBytes) * packBytes
	}
	if d.pieces > 1 {
		a.partials = room(d.pieces * w.count())
	}
	if d.clustered {
		l.Grid.Cluster = d.pieces
	} else if d.pieces > 1 {
		a.arrivals = c.Counters(d.groups())
	}
	switch {
	case !w.Maps:
	case d.pieces == 1 || d.clustered:
		l.stash(c.GPU(), d, len(w.Inputs))
	default:
		a.states, a.phase = room(w.count()), foldPhase
		second := l
		second.Lines.phase, second.Lines.reversed = mapPhase, 1-a.reversed
		return []Launch{l, second}
	}
	return []Launch{l}
}

// stash gives each thread room in shared memory for what it reads beyond one round, as far
// as that leaves an SM its blocks.
func (l *Launch) stash(gpu *cuda.Device, d division, inputs int) {
	const reserved = 1 << 10 // for each block, by the driver
	free := gpu.Shared/(mostThreads/l.Grid.Threads) - reserved - l.Grid.Shared
	each := l.Grid.Threads * inputs * d.bytes
	stashed := max(0, min(num.CeilDiv(d.accesses, d.lanes)-d.depth, (d.rounds-1)*d.depth, free/each))
	l.Lines.stashed, l.Lines.stashStart = int32(stashed), int32(l.Grid.Shared)
	l.Grid.Shared += stashed * each
}
