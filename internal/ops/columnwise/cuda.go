package columnwise

import (
	"math/bits"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// The shape of a block: its threads, and the most of them along a row, where each
// takes one element or a pack.
//
//cuda:shared
const (
	Threads         = 256
	mostScalarLanes = 64
	mostPackLanes   = 16
)

const (
	packBytes = 16
	maxBlocks = 1024 // fill any card
	maxSlabs  = 512  // bounds what the last block of a tile has to join
	minTurns  = 4    // rows that make a thread worth starting
)

// Matrix is an operand of a kernel: rows of adjacent elements, pitch apart.
type Matrix struct {
	data  cuda.Ptr
	pitch int64
}

// Tiling is how a launch divides a matrix among its blocks. See columnwise.cuh.
type Tiling struct {
	rows, width        int64
	partials, finished cuda.Ptr
	lanes, tiles       int32
	slabs              int64
}

// Grid returns the blocks that t needs.
func (t Tiling) Grid() cuda.Grid {
	return cuda.Grid{Blocks: int(t.tiles) * int(t.slabs), Threads: Threads}
}

// Launcher brings operands into the form that kernels take, and chooses the
// widest access that all of them allow. So they come before the other methods.
type Launcher struct {
	c           *core.Call
	kind        num.Type
	rows, width int
	pack        int // elements in one access
	staging     *pointwise.Staging
}

// NewLauncher takes views like x, which is not empty, in rows of the given width.
func NewLauncher(c *core.Call, x core.View, width int) *Launcher {
	l := &Launcher{c: c, kind: x.Type, rows: x.Len() / width, width: width, pack: packBytes / x.Type.Size(), staging: pointwise.NewStaging(c)}
	if x.Type == num.Float64 || width%l.pack != 0 {
		l.pack = 1
	}
	return l
}

// matrix tells whether v is rows of adjacent elements, evenly spaced.
func (l *Launcher) matrix(v core.View) (Matrix, bool) {
	if !v.Present() {
		return Matrix{}, true
	}
	rows, ok := v.Reshape(l.rows, l.width)
	if !ok || l.width > 1 && rows.Stride[1] != 1 {
		return Matrix{}, false
	}
	if !v.With(rows).Aligned(packBytes) {
		l.pack = 1
	}
	return Matrix{v.Ptr(), int64(rows.Stride[0])}, true
}

// In returns an operand, which may be absent, or a copy of it.
func (l *Launcher) In(v core.View) Matrix {
	m, ok := l.matrix(v)
	if !ok {
		m, _ = l.matrix(pointwise.Packed(l.c, v))
	}
	return m
}

// Out returns a destination, which may be absent, or scratch in its place.
func (l *Launcher) Out(v core.View) Matrix {
	m, ok := l.matrix(v)
	if !ok {
		m, _ = l.matrix(l.staging.Out(v, v.Type))
	}
	return m
}

// OutVector is Out for a vector, which kernels take one element at a time.
func (l *Launcher) OutVector(v core.View) cuda.Ptr { return l.staging.Out(v, v.Type).Ptr() }

// Finish copies the results from scratch to their destinations.
func (l *Launcher) Finish() { l.staging.Finish() }

// Name returns that of the kernel of a family that suits the operands.
func (l *Launcher) Name(family string) string {
	return family + "_" + l.kind.String() + "_" + strconv.Itoa(l.pack)
}

// Packs returns the number of accesses that cover a row.
func (l *Launcher) Packs() int { return l.width / l.pack }

// Lanes returns the least power of two of threads that covers a row, up to a limit.
func (l *Launcher) Lanes(limit int) int { return min(1<<bits.Len(uint(l.Packs()-1)), limit) }

// Tiling cuts the matrix for a kernel that joins so many numbers for each column.
func (l *Launcher) Tiling(numbers int) Tiling {
	lanes := l.Lanes(mostPackLanes)
	if l.pack == 1 {
		lanes = l.Lanes(mostScalarLanes)
	}
	tiles := num.CeilDiv(l.width, lanes*l.pack)
	slabs := min(num.CeilDiv(l.rows, minTurns*Threads/lanes), max(maxBlocks/tiles, 1))
	t := Tiling{rows: int64(l.rows), width: int64(l.width), lanes: int32(lanes), tiles: int32(tiles)}
	if numbers > 0 {
		slabs = min(slabs, maxSlabs)
		t.partials, t.finished = l.c.Scratch(l.kind.Compute(), slabs, l.width, numbers).Ptr(), l.c.Counters(tiles)
	}
	t.slabs = int64(slabs)
	return t
}
