package sparse

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// HostRows is a structure in CPU memory.
type HostRows struct {
	RowPtr, ColIdx []int32
	number         []int32
}

// Host returns s for CPU code.
func (s Structure) Host() HostRows {
	return HostRows{core.Slice[int32](s.RowPtr), core.Slice[int32](s.ColIdx), core.Slice[int32](s.Number)}
}

// Count returns the number of entries, without any padding.
func (r HostRows) Count() int { return int(r.RowPtr[len(r.RowPtr)-1]) }

// Number returns the place of entry e among the values.
func (r HostRows) Number(e int32) int {
	if r.number != nil {
		e = r.number[e]
	}
	return int(e)
}

// Numbers returns the places of all the entries, or nil if each has its own.
func (r HostRows) Numbers() []int32 { return r.number }

// Each calls f with each row's range of entries, on several threads. width is
// the work for an entry.
func (r HostRows) Each(width int, f func(row int, lo, hi int32)) {
	cpu.ForRows(r.RowPtr, width, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			f(row, r.RowPtr[row], r.RowPtr[row+1])
		}
	})
}

// Stage returns v as CPU loops want it: in the type that arithmetic is done in,
// and with a contiguous last axis. That is v itself, or else a copy.
func Stage(c *core.Call, v core.View) core.View {
	if !v.Present() || IsStaged(v) {
		return v
	}
	return pointwise.Restride(c, v, v.Type.Compute(), v.Size(-1))
}

// StageResult is like Stage, for a destination, whose contents it copies only if
// keep is set. finish queues the copy back.
func StageResult(c *core.Call, v core.View, keep bool) (staged core.View, finish func()) {
	if !v.Present() || IsStaged(v) {
		return v, func() {}
	}
	staging := pointwise.NewStaging(c)
	if keep {
		staged = staging.Substitute(v, Stage(c, v))
	} else {
		staged = staging.Out(v, v.Type.Compute())
	}
	return staged, staging.Finish
}

// IsStaged tells whether [Stage] returns v itself.
func IsStaged(v core.View) bool {
	return v.Type == v.Type.Compute() && (v.Size(-1) <= 1 || v.Step(-1) == 1)
}

// Vector returns the last axis of an item of a staged v, or nil if v is absent.
func Vector[F num.Elem](v core.View, item int) []F {
	if !v.Present() {
		return nil
	}
	return core.Slice[F](v.With(v.Item(1, item)))
}

// Table returns the last two axes of an item of a staged v, which may be absent.
func Table[F num.Native](v core.View, item int) cpu.Dense[F] {
	if !v.Present() {
		return cpu.Dense[F]{}
	}
	return cpu.Dense[F]{Data: core.Slice[F](v.With(v.Item(2, item))), Stride: v.Step(-2)}
}

// Row returns a row of t.
func Row[F num.Native](t cpu.Dense[F], row, width int) []F { return t.Data[row*t.Stride:][:width] }

// Indices is Table for int32, with any strides.
type Indices struct {
	data                 []int32
	rowStride, colStride int
}

// IndicesOf returns the last two axes of an item of v, which may be absent.
func IndicesOf(v core.View, item int) Indices {
	if !v.Present() {
		return Indices{}
	}
	return Indices{core.Slice[int32](v.With(v.Item(2, item))), v.Step(-2), v.Step(-1)}
}

// Present tells whether the view was.
func (t Indices) Present() bool { return t.data != nil }

// At returns the address of an element.
func (t Indices) At(row, col int) *int32 { return &t.data[row*t.rowStride+col*t.colStride] }

// Beats tells whether a later value takes a maximum over from the best so far.
// NaN is the largest of all, and in a tie the earlier stays.
func Beats[F num.Native](later, best F) bool {
	return later > best || math.IsNaN(float64(later)) && !math.IsNaN(float64(best))
}
