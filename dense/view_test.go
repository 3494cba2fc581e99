package dense_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func TestViews(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[int32](c, gputest.Contiguous, count(12), 3, 4)
		for i, v := range []struct {
			view  *dense.Tensor[int32]
			shape []int
			want  []float64
		}{
			{x.T(), []int{4, 3}, []float64{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}},
			{x.Reshape(3, 2, -1).Permute(1, -1, 0), []int{2, 2, 3}, []float64{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}},
			{x.Slice(0, 1, 3).Slice(-1, 2, 4), []int{2, 2}, []float64{6, 7, 10, 11}},
			{x.Slice(0, 3, 3), []int{0, 4}, nil},
			{x.Slice(1, 4, 4).Index(0, 2), []int{0}, nil},
			{x.Index(1, 2), []int{3}, []float64{2, 6, 10}},
			{x.Index(0, 2).Index(0, 3), nil, []float64{11}},
			{x.Step(0, 2).Step(1, 3), []int{2, 2}, []float64{0, 3, 8, 11}},
			{x.Step(0, math.MaxInt), []int{1, 4}, count(4)},
			{x.Step(1, 2).Reshape(2, 3), []int{2, 3}, []float64{0, 2, 4, 6, 8, 10}},
			{x.Slice(1, 1, 2).Broadcast(1, 3, 2), []int{1, 3, 2}, []float64{1, 1, 5, 5, 9, 9}},
			{x.Strided(0, []int{3}, []int{5}), []int{3}, []float64{0, 5, 10}},
			{x.Index(0, 1).Strided(1, []int{2, 2}, []int{1, 1}), []int{2, 2}, []float64{5, 6, 6, 7}},
		} {
			if !slices.Equal(v.view.Shape(), v.shape) || v.view.Len() != len(v.want) {
				c.Errorf("view %d has shape %v, want %v (%v)", i, v.view.Shape(), v.shape, v.view.Err())
			}
			gputest.Equal(c, v.view, v.want)
		}
	})
}

func TestABadViewCarriesItsError(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, nil, 3, 4)
		for text, view := range map[string]*dense.Tensor[float32]{
			"Tensor.T: 4 has fewer than two axes": x.Index(0, 0).T(),
			"[0 -2] is not an order":              x.Permute(0, -2),
			"[0] is not an order":                 x.Permute(0),
			"has no axis -3":                      x.Slice(-3, 0, 1),
			"has no range 2:1":                    x.Slice(0, 2, 1),
			"has no range 0:5":                    x.Slice(1, 0, 5),
			"has no index 3":                      x.Index(0, 3),
			"3x4 cannot become 5x-1":              x.Reshape(5, -1),
			"has a negative size":                 x.Reshape(-1, -1),
			"without a copy":                      x.T().Reshape(12),
			"the limit is 8":                      x.Reshape(1, 1, 1, 1, 1, 1, 1, 3, 4),
			"does not broadcast to 3x8":           x.Broadcast(3, 8),
			"4 with offset 0 and strides [4]":     x.Strided(0, []int{4}, []int{4}),
			"strides [-1]":                        x.Strided(5, []int{2}, []int{-1}),
			"3 with offset 0":                     x.Strided(0, []int{3}, []int{math.MaxInt}),
		} {
			view = view.T().Reshape(-1)
			_, err := view.ToSlice(c.H)
			wantError(c, err, handle.ErrShape, text)
			wantError(c, view.Err(), handle.ErrShape, text)
			if view.Shape() != nil || view.Len() != 0 {
				c.Errorf("%s: the view has shape %v", text, view.Shape())
			}
		}
		wantError(c, x.T().Strided(0, nil, nil).Err(), handle.ErrArgument, "not contiguous")
	})
}

func TestMakingAndRefilling(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, layout := range gputest.Layouts() {
			x := gputest.Output[int32](c, layout, nil, 2, 3, 4)
			c.CallAndReplay(func(h *handle.Handle) error { return x.SetSlice(h, gputest.Round[int32](count(24))) })
			gputest.Equal(c, x, count(24))
		}
		dirty, err := dense.FromSlice(c.H, []float32{1, 2, 3}, 3)
		c.Must(err)
		wantError(c, dirty.SetSlice(c.H, nil), handle.ErrShape, "data has 0 elements, and 3 has 3")
		wantError(c, dirty.Broadcast(2, 3).SetSlice(c.H, make([]float32, 6)), handle.ErrArgument, "overlaps itself")
		c.Must(dirty.Close())
		zeros, err := dense.Zeros[float32](c.H, 3)
		c.Must(err)
		gputest.Equal(c, zeros, []float64{0, 0, 0})
		c.Must(zeros.Close())

		_, err = dense.FromSlice(c.H, []float32{1, 2, 3}, 2, 2)
		wantError(c, err, handle.ErrShape, "dense.FromSlice: data has 3 elements, and 2x2 has 4")
		_, err = dense.Zeros[float32](c.H, 2, -1)
		wantError(c, err, handle.ErrShape, "negative")
		_, err = dense.Zeros[float32](c.H, math.MaxInt, math.MaxInt)
		wantError(c, err, handle.ErrOutOfMemory, "elements")
	})
}
