package dense_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestMatrices(t *testing.T) {
	runElems(t, testMatrices[float32], testMatrices[float64], testMatrices[half.Float16], testMatrices[half.BFloat16], testMatrices[int32])
}

func testMatrices[T dense.Elem](c *gputest.Case) {
	for _, layout := range []gputest.Layout{gputest.Transposed, gputest.Stepped} {
		a := gputest.Input[T](c, layout, count(12), 2, 2, 3)
		c.Run(fmt.Sprint("At and Set/", layout), func(c *gputest.Case) {
			b, want := gputest.Output[T](c, layout, count(12), 2, 2, 3), count(12)
			v, err := a.At(c.H, 1, 0, 2)
			c.Must(err)
			c.CallAndReplay(func(h *handle.Handle) error { return b.Set(h, v, 0, 1, 1) })
			want[4] = 8
			gputest.Equal(c, b, want)
		})
		c.Run(fmt.Sprint("Resize/", layout), func(c *gputest.Case) {
			wider, err := dense.Resize(c.H, a, -1, 4)
			gputest.Equal(c, owned(c, wider, err), []float64{0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0})
			if columnMajor := wider.T().Reshape(-1).Err() == nil; columnMajor != (layout == gputest.Transposed) {
				c.Errorf("the order of the axes in memory has changed")
			}
			narrower, err := dense.Resize(c.H, a, -1, 1)
			gputest.Equal(c, owned(c, narrower, err), []float64{0, 3, 6, 9})
			fresh, err := dense.Resize(c.H, a.Slice(0, 0, 0), 0, 1)
			gputest.Equal(c, owned(c, fresh, err), make([]float64, 6))
		})
		c.Run(fmt.Sprint("diagonals/", layout), func(c *gputest.Case) {
			gputest.Equal(c, a.T().Diagonal(), []float64{0, 4, 6, 10})
			square, err := dense.FromDiagonal(c.H, a.Diagonal())
			gputest.Equal(c, owned(c, square, err), []float64{0, 0, 0, 4, 6, 0, 0, 10})
		})
	}
	c.Run("Fill", func(c *gputest.Case) {
		a := gputest.Output[T](c, gputest.Padded, nil, 2, 8)
		c.Call(func(h *handle.Handle) error { return dense.Fill(h, a, 3) })
		gputest.Equal(c, a, slices.Repeat([]float64{3}, 16))
	})
	c.Run("triplets", func(c *gputest.Case) {
		a, err := dense.FromTriplets(c.H, []int32{1, 0, 1}, []int32{2, 1, 2}, gputest.Round[T]([]float64{1, 2, 3, 4, 0, 6}), 2, 2, 3)
		gputest.Equal(c, owned(c, a, err), []float64{0, 2, 0, 0, 0, 4, 0, 0, 0, 0, 0, 10})
		i, j, values, err := a.T().ToTriplets(c.H)
		if c.Must(err); fmt.Sprint(i, j) != "[1 2] [0 1]" || !slices.Equal(values, gputest.Round[T]([]float64{2, 4, 0, 10})) {
			c.Errorf("the triplets are %v, %v, %v", i, j, values)
		}
	})
}

func TestNonzero(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[half.Float16](c, gputest.Transposed, []float64{0, 1, math.Copysign(0, -1), 0, 0, 0, 0, math.NaN()}, 2, 4)
		for want, v := range map[string]*dense.Tensor[half.Float16]{
			"[1 3] [0 2]": x, "[1] [0 2 3]": x.Index(0, 0), "[] []": x.Slice(1, 0, 0), "[] [0 1]": x.Diagonal(),
		} {
			nonzero, zero, err := v.Nonzero(c.H)
			if c.Must(err); fmt.Sprint(nonzero, zero) != want {
				c.Errorf("got %v and %v, want %s", nonzero, zero, want)
			}
		}
	})
}

func TestEmptyTriplets(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, shape := range [][]int{{2, 2}, {0, 2}, {0, 2, 2}} {
			a, err := dense.FromTriplets[float32](c.H, nil, nil, nil, shape...)
			gputest.Equal(c, owned(c, a, err), make([]float64, size(shape)))
			i, j, values, err := a.ToTriplets(c.H)
			if c.Must(err); len(i)+len(j)+len(values) > 0 {
				c.Errorf("zeros of the shape %v have the triplets %v, %v, %v", shape, i, j, values)
			}
		}
	})
}

// These are the rows of the tables in docs/dense.md that are made of views.
func TestRecipes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type tensor = *dense.Tensor[float32]
		a := gputest.Input[float32](c, gputest.Transposed, count(12), 2, 2, 3)
		flat := gputest.Input[float32](c, gputest.Contiguous, count(12), 12)
		at := gputest.Input[int32](c, gputest.Contiguous, []float64{1, 4}, 2)
		for name, test := range map[string]struct {
			call func(h *handle.Handle, y tensor) error // y starts as ones
			want []float64
		}{
			"read a column": {func(h *handle.Handle, y tensor) error { return dense.Copy(h, y.Reshape(2, 2), a.Index(-1, 1)) },
				[]float64{1, 4, 7, 10}},
			"set and add a column": {func(h *handle.Handle, y tensor) error {
				y = y.Reshape(2, 2)
				return errors.Join(dense.Copy(h, y.Index(-1, 0), flat.Slice(0, 5, 7)), dense.Add(h, y.Index(-1, 1), y.Index(-1, 1), y.Index(-1, 0)))
			}, []float64{5, 6, 6, 7}},
			"each column to its own vector": {func(h *handle.Handle, y tensor) error {
				return dense.Add(h, y.Reshape(2, 3, 2), y.Reshape(2, 3, 2), a.T())
			}, []float64{1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12}},
			"elements by their column-major number": {func(h *handle.Handle, y tensor) error {
				return dense.Gather(h, y.Reshape(2, 2), a.T().Reshape(2, -1), -1, at)
			}, []float64{3, 2, 9, 8}},
			"2 batches serve 6": {func(h *handle.Handle, y tensor) error {
				return dense.Add(h, y.Reshape(2, 3, 1), y.Reshape(2, 3, 1), flat.Slice(0, 4, 6).Reshape(2, 1, 1))
			}, []float64{5, 5, 5, 6, 6, 6}},
			"lda and trans": {func(h *handle.Handle, y tensor) error {
				return dense.Copy(h, y.Reshape(3, 2), flat.Strided(1, []int{2, 3}, []int{1, 4}).T())
			}, []float64{1, 2, 5, 6, 9, 10}},
			"incx": {func(h *handle.Handle, y tensor) error { return dense.Copy(h, y, flat.Slice(0, 1, 12).Step(0, 5)) },
				[]float64{1, 6, 11}},
		} {
			c.Run(name, func(c *gputest.Case) {
				y := gputest.Output[float32](c, gputest.Contiguous, slices.Repeat([]float64{1}, len(test.want)), len(test.want))
				c.Call(func(h *handle.Handle) error { return test.call(h, y) })
				gputest.Equal(c, y, test.want)
			})
		}
	})
}

func TestRefusedMatrixCalls(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 3)
		row, one := a.Index(0, 0), []float32{1}
		failure := func(_ any, err error) error { return err }
		c.Call(func(h *handle.Handle) error {
			wantError(c, failure(a.At(h, 2, 0)), handle.ErrShape, "Tensor.At: the tensor: 2x3 has no element [2 0]")
			wantError(c, failure(a.Index(5, 0).At(h, 0)), handle.ErrShape, "no axis 5")
			wantError(c, a.Set(h, 1, 0, -1), handle.ErrShape, "Tensor.Set: the tensor: 2x3 has no element [0 -1]")
			wantError(c, a.Set(h, 1, 0), handle.ErrShape, "no element [0]")
			wantError(c, row.Diagonal().Err(), handle.ErrShape, "Tensor.Diagonal: 3 has fewer than two axes")
			wantError(c, failure(dense.Resize(h, a, 2, 1)), handle.ErrShape, "dense.Resize: x: 2x3 has no axis 2")
			wantError(c, failure(dense.Resize(h, a, 1, -1)), handle.ErrShape, "negative")
			wantError(c, failure(dense.FromDiagonal(h, row.Index(0, 0))), handle.ErrShape, "dense.FromDiagonal: d is a scalar")
			wantError(c, failure(dense.FromDiagonal[float32](h, nil)), handle.ErrArgument, "d: the tensor is nil")
			wantError(c, failure(dense.FromTriplets(h, []int32{0}, []int32{3}, one, 2, 3)), handle.ErrArgument, "triplet 0 is at (0, 3), outside 2x3")
			wantError(c, failure(dense.FromTriplets(h, []int32{0}, []int32{0}, one, 2, 2, 3)), handle.ErrShape, "values has 1 for 2 matrices")
			wantError(c, failure(dense.FromTriplets(h, []int32{0}, nil, one, 2, 3)), handle.ErrShape, "j has 0")
			wantError(c, failure(dense.FromTriplets(h, nil, nil, one, 3)), handle.ErrShape, "3 does not end in a matrix")
			_, _, _, err := row.ToTriplets(h)
			wantError(c, err, handle.ErrShape, "Tensor.ToTriplets")
			_, _, err = row.Index(0, 0).Nonzero(h)
			wantError(c, err, handle.ErrShape, "Tensor.Nonzero")
			return nil
		})
	})
}
