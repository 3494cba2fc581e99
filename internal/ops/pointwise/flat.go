package pointwise

import (
	"fmt"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Flat shows a view on the CPU, of any type and layout, as a row-major sequence
// of F. It copies only where the memory is not that already.
type Flat[F num.Native] struct {
	direct []F        // nil unless the view is contiguous, and of type F
	view   *core.View // for any other that is present
}

// Flatten returns the elements of v as a Flat.
func Flatten[F num.Native](v core.View) Flat[F] {
	switch {
	case !v.Present():
		return Flat[F]{}
	case v.Type == num.TypeOf[F]() && v.Contiguous():
		return Flat[F]{direct: core.Slice[F](v)}
	}
	return Flat[F]{view: new(v.With(layout.Coalesce(v.Layout)))}
}

// Present tells whether the view is.
func (f *Flat[F]) Present() bool { return f.direct != nil || f.view != nil }

// Read returns len(spare) elements from start on, in place or in spare.
func (f *Flat[F]) Read(start int, spare []F) []F {
	if f.view != nil {
		f.transfer(start, spare, false)
	}
	return f.Room(start, spare)
}

// Room returns where to put len(spare) elements that [Flat.Write] will be given.
func (f *Flat[F]) Room(start int, spare []F) []F {
	if f.direct == nil {
		return spare
	}
	return f.direct[start:][:len(spare)]
}

// Write stores what [Flat.Room] returned.
func (f *Flat[F]) Write(start int, room []F) {
	if f.view != nil {
		f.transfer(start, room, true)
	}
}

func (f *Flat[F]) transfer(start int, values []F, store bool) {
	switch f.view.Type {
	case num.Float32:
		transfer[float32](f.view, start, values, store)
	case num.Float64:
		transfer[float64](f.view, start, values, store)
	case num.Float16:
		transfer[half.Float16](f.view, start, values, store)
	case num.BFloat16:
		transfer[half.BFloat16](f.view, start, values, store)
	case num.Int32:
		transfer[int32](f.view, start, values, store)
	default:
		panic(fmt.Sprint("pointwise: no case for ", f.view.Type))
	}
}

// transfer moves values to or from v, a run of its last axis at a time.
func transfer[T num.Elem, F num.Native](v *core.View, start int, values []F, store bool) {
	data, last := core.Slice[T](*v), v.Rank-1
	var index [layout.MaxRank]int
	at := 0
	for axis := last; axis >= 0; axis-- {
		index[axis], start = start%v.Shape[axis], start/v.Shape[axis]
		at += index[axis] * v.Stride[axis]
	}
	for len(values) > 0 {
		n := min(len(values), v.Shape[last]-index[last])
		if store {
			num.Store(data[at:], v.Stride[last], values[:n])
		} else {
			num.Load(values[:n], data[at:], v.Stride[last])
		}
		values = values[n:]
		at -= index[last] * v.Stride[last]
		index[last] = 0
		for axis := last - 1; axis >= 0; axis-- {
			at += v.Stride[axis]
			if index[axis]++; index[axis] < v.Shape[axis] {
				break
			}
			at -= index[axis] * v.Stride[axis]
			index[axis] = 0
		}
	}
}
