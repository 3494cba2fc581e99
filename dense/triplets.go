package dense

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
)

// FromTriplets makes a row-major tensor of the given shape, whose last two axes
// are those of a matrix with fewer than 2³¹ elements. It holds values[k] at
// (i[k], j[k]) and zeros elsewhere, and duplicates are summed. The matrices of a
// batch share i and j, and values has those of one after those of another. The
// caller closes it.
func FromTriplets[T Elem](h *handle.Handle, i, j []int32, values []T, shape ...int) (*Tensor[T], error) {
	const name = "dense.FromTriplets"
	places, err := tripletPlaces(i, j, len(values), shape)
	if err != nil {
		return nil, errs.In(name, err)
	}
	return create[T](h, name, shape, func(c *core.Call, dst core.View) {
		matrices := dst.Leading(2).Len()
		index, items := c.Scratch(num.Int32, len(places)), c.Scratch(dst.Type, matrices, len(places))
		core.Upload(c, index, places)
		core.Upload(c, items, values)
		c.Clear(dst)
		index.Name = "a triplet"
		table := dst.With(layout.RowMajor(matrices, dst.Size(-2)*dst.Size(-1)))
		indexing.ScatterAdd(c, table, items, spread(c, index, items.Dims(), 1), 1)
	})
}

// tripletPlaces checks triplets, and returns where in a matrix each one is.
func tripletPlaces(i, j []int32, values int, shape []int) ([]int32, error) {
	if err := layout.CheckShape(shape); err != nil {
		return nil, err
	}
	l := layout.RowMajor(shape...)
	if l.Rank < 2 || l.Size(-2)*l.Size(-1) > math.MaxInt32 {
		return nil, errs.Shape("%v does not end in a matrix of at most %d elements", l, math.MaxInt32)
	}
	rows, cols, matrices := l.Size(-2), l.Size(-1), l.Leading(2).Len()
	if len(i) != len(j) || values != matrices*len(i) {
		return nil, errs.Shape("i has %d elements, j has %d, and values has %d for %d matrices", len(i), len(j), values, matrices)
	}
	places := make([]int32, len(i))
	for k := range places {
		row, col := int(i[k]), int(j[k])
		if row < 0 || row >= rows || col < 0 || col >= cols {
			return nil, errs.Argument("triplet %d is at (%d, %d), outside %dx%d", k, row, col, rows, cols)
		}
		places[k] = int32(row*cols + col)
	}
	return places, nil
}

// ToTriplets waits for the queued work and returns what [FromTriplets] would make
// t of. It lists, row by row, the places where any matrix of t is not zero.
func (t *Tensor[T]) ToTriplets(h *handle.Handle) (i, j []int32, values []T, err error) {
	data, used, err := t.occupancy(h, "Tensor.ToTriplets", 2)
	if err != nil {
		return nil, nil, nil, err
	}
	cols := core.ArrayOf(t).Size(-1)
	for place := range used {
		if used[place] {
			i, j = append(i, int32(place/cols)), append(j, int32(place%cols))
		}
	}
	values = make([]T, 0, len(data)/max(len(used), 1)*len(i))
	for matrix := range slices.Chunk(data, max(len(used), 1)) {
		for k := range i {
			values = append(values, matrix[int(i[k])*cols+int(j[k])])
		}
	}
	return i, j, values, nil
}

// Nonzero waits for the queued work and returns, in order, the indices where the
// vector t is not zero, and those where it is. A NaN is not zero. In a batch of
// vectors along the last axis, an index is of the second kind if all are zero
// there.
func (t *Tensor[T]) Nonzero(h *handle.Handle) (nonzero, zero []int32, err error) {
	_, used, err := t.occupancy(h, "Tensor.Nonzero", 1)
	for i := range used {
		if used[i] {
			nonzero = append(nonzero, int32(i))
		} else {
			zero = append(zero, int32(i))
		}
	}
	return nonzero, zero, err
}

// occupancy downloads t as a batch of items with so many axes, and tells for each
// place in an item whether any of them is not zero there.
func (t *Tensor[T]) occupancy(h *handle.Handle, name string, axes int) (data []T, used []bool, err error) {
	a := core.Unwrap(t)
	item := a.Dims()[max(a.Rank-axes, 0):]
	places := layout.RowMajor(item...).Len()
	if a.Err == nil && (len(item) < axes || places > math.MaxInt32) {
		a.Err = errs.Shape("%v does not end in %d axes with at most %d elements", a.Layout, axes, math.MaxInt32)
	}
	if data, err = wrap[T](a).download(h, name); err != nil {
		return nil, nil, err
	}
	used = make([]bool, places)
	for item := range slices.Chunk(data, max(places, 1)) {
		for place, v := range item {
			used[place] = used[place] || num.Widen(v) != 0
		}
	}
	return data, used, nil
}
