package dense_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func checkConvert[To, From dense.Elem](c *gputest.Case, to, from gputest.Layout, values []float64, shape ...int) {
	c.Run(fmt.Sprintf("%T,%v,%T,%v,%v", *new(To), to, *new(From), from, shape), func(c *gputest.Case) {
		src, dst := gputest.Input[From](c, from, values, shape...), gputest.Output[To](c, to, nil, shape...)
		c.Call(func(h *handle.Handle) error { return dense.Convert(h, dst, src) })
		gputest.Equal(c, dst, gputest.Values(c, src))
	})
}

func TestCopyBetweenLayouts(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, to := range gputest.Layouts() {
			for _, from := range gputest.Layouts() {
				checkConvert[int32, int32](c, to, from, count(3*9*41), 3, 9, 41)
			}
		}
	})
}

func TestTransposes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, shape := range [][]int{{64, 64}, {130, 201}, {2, 5000}, {5000, 2}, {7, 1100}, {1100, 7}, {2, 3, 70, 20}} {
			checkConvert[float32, float32](c, gputest.Padded, gputest.Transposed, nil, shape...)
			checkConvert[float64, float64](c, gputest.Transposed, gputest.Stepped, nil, shape...)
			checkConvert[half.Float16, half.Float16](c, gputest.Misaligned, gputest.Transposed, nil, shape...)
		}
		x := gputest.Input[float32](c, gputest.Contiguous, count(20*3*30), 20, 3, 30)
		y := gputest.Output[float32](c, gputest.Contiguous, nil, 30, 3, 20)
		c.Call(func(h *handle.Handle) error { return dense.Copy(h, y, x.Permute(2, 1, 0)) })
		for i, v := range gputest.Values(c, y) {
			if want := i%20*90 + i/20%3*30 + i/60; v != float64(want) {
				c.Fatalf("element %d of the reversed axes is %v, want %d", i, v, want)
			}
		}
	})
}

func TestConvertBetweenAllTypes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		convertFrom[float32](c)
		convertFrom[float64](c)
		convertFrom[half.Float16](c)
		convertFrom[half.BFloat16](c)
		convertFrom[int32](c)
	})
}

// Some of these are just past a tie in half precision, and rounding by way of float32
// would make them a tie.
var awkward = []float64{
	0, 1.5, -2.7, 1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, 1 + 0x1p-8 + 0x1p-40, 1<<30 + 1<<22 + 1, 65520,
	1e-7, 1e-40, 3e9, -3e9, 1e300, math.Inf(1), math.Inf(-1), math.NaN(),
}

func convertFrom[From dense.Elem](c *gputest.Case) {
	for _, layout := range []gputest.Layout{gputest.Contiguous, gputest.Transposed} {
		checkConvert[float32, From](c, gputest.Padded, layout, awkward, 2, 8)
		checkConvert[float64, From](c, gputest.Padded, layout, awkward, 2, 8)
		checkConvert[half.Float16, From](c, gputest.Padded, layout, awkward, 2, 8)
		checkConvert[half.BFloat16, From](c, gputest.Padded, layout, awkward, 2, 8)
		checkConvert[int32, From](c, gputest.Padded, layout, awkward, 2, 8)
	}
}

func TestFillRoundsOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		checkFill[half.Float16](c)
		checkFill[half.BFloat16](c)
		checkFill[int32](c)
	})
}

func checkFill[T dense.Elem](c *gputest.Case) {
	dst := gputest.Output[T](c, gputest.Contiguous, nil, len(awkward))
	for i, v := range awkward {
		c.Must(dense.Fill(c.H, dst.Index(0, i), v))
	}
	gputest.Equal(c, dst, awkward)
}

func TestCloneKeepsEveryBit(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		all := make([]half.Float16, 1<<16)
		for bits := range all {
			all[bits] = half.Float16FromBits(uint16(bits))
		}
		x := gputest.Output[half.Float16](c, gputest.OddPitch, nil, 256, 256)
		c.Must(x.SetSlice(c.H, all))
		clone, err := dense.Clone(c.H, x)
		c.Must(err)
		c.Must(dense.Fill(c.H, x, 0))
		got, err := clone.Reshape(-1).ToSlice(c.H)
		c.Must(err)
		c.Must(clone.Close())
		if !slices.Equal(got, all) {
			c.Error("the clone differs")
		}
	})
}
