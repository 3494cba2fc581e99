package gputest

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// buffer is the memory of an input or an output, with its guards. It moves only
// as a whole, so no kernel takes part.
type buffer struct {
	name   string
	view   any // the *dense.Tensor that the test has
	output bool
	shape  []int
	at     []int // where each element of the view is
	size   int   // of an element
	read   func() ([]byte, error)
	write  func([]byte) error
}

// Input makes a tensor that no [Case.Call] may change, of the given values
// rounded to T, or if they are nil, of [Case.Random] ones. The case closes it.
func Input[T dense.Elem](c *Case, form Layout, values []float64, shape ...int) *dense.Tensor[T] {
	c.Helper()
	c.Must(layout.CheckShape(shape))
	if values == nil {
		values = c.Random(layout.RowMajor(shape...).Len())
	}
	return track(c, false, form, Round[T](values), poison[T](), shape)
}

// Output makes a tensor for a [Case.Call] to write, of the given values rounded
// to T. If they are nil it holds NaN, or for int32 the lowest value. The case
// closes it.
func Output[T dense.Elem](c *Case, form Layout, values []float64, shape ...int) *dense.Tensor[T] {
	// A guard of NaN would look the same after something was added to it.
	const guard = -77
	c.Helper()
	c.Must(layout.CheckShape(shape))
	start := Round[T](values)
	if values == nil {
		start = slices.Repeat([]T{poison[T]()}, layout.RowMajor(shape...).Len())
	}
	return track(c, true, form, start, num.Round[T](guard), shape)
}

func poison[T dense.Elem]() T {
	if num.TypeOf[T]() == num.Int32 {
		return num.Round[T](math.MinInt32)
	}
	return num.Round[T](math.NaN())
}

func track[T dense.Elem](c *Case, output bool, form Layout, values []T, guard T, shape []int) *dense.Tensor[T] {
	c.Helper()
	l := form.place(shape)
	if len(values) != l.Len() {
		c.Fatalf("%d values are given, and %v has %d elements", len(values), l, l.Len())
	}
	at, memory := positions(l), slices.Repeat([]T{guard}, l.Offset+l.Span()+guardBand)
	for i, v := range values {
		memory[at[i]] = v
	}
	whole, err := dense.FromSlice(c.H, memory, len(memory))
	c.Must(err)
	c.Cleanup(func() { c.Must(whole.Close()) })
	view := whole.Strided(l.Offset, shape, l.Stride[:l.Rank])
	c.Must(view.Err())
	role := "input"
	if output {
		role = "output"
	}
	c.buffers = append(c.buffers, buffer{
		name: fmt.Sprintf("tensor %d (%s, %v, %v)", len(c.buffers)+1, role, l, form),
		view: view, output: output, shape: l.Dims(), at: at, size: num.TypeOf[T]().Size(),
		read: func() ([]byte, error) {
			data, err := whole.ToSlice(c.H)
			return reinterpret[byte](data), err
		},
		write: func(data []byte) error { return whole.SetSlice(c.H, reinterpret[T](data)) },
	})
	return view
}

// Values returns the exact values that t holds now. It takes any tensor.
func Values[T dense.Elem](c *Case, t *dense.Tensor[T]) []float64 {
	c.Helper()
	i := slices.IndexFunc(c.buffers, func(b buffer) bool { return b.view == any(t) })
	if i < 0 {
		data, err := t.ToSlice(c.H)
		c.Must(err)
		return widen(data)
	}
	raw, err := c.buffers[i].read()
	c.Must(err)
	memory, data := reinterpret[T](raw), make([]T, t.Len())
	for k, at := range c.buffers[i].at {
		data[k] = memory[at]
	}
	return widen(data)
}

// Round returns the nearest T to each value, as a sparse matrix needs them.
func Round[T dense.Elem](values []float64) []T {
	out := make([]T, len(values))
	num.Store(out, 1, values)
	return out
}

func widen[T dense.Elem](data []T) []float64 {
	out := make([]float64, len(data))
	num.Load(out, data, 1)
	return out
}

func reinterpret[To, From any](s []From) []To {
	bytes := uintptr(len(s)) * unsafe.Sizeof(*new(From))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), bytes/unsafe.Sizeof(*new(To)))
}
