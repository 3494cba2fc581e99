package gonumconv_test

import (
	"fmt"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/gonumconv"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

func TestUploadAndDownload(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for name, s := range sources() {
			for _, m := range []mat.Matrix{s.m, s.m.T()} {
				x := must(gonumconv.Upload[half.Float16](c.H, m))
				got, want := must(gonumconv.DownloadDense(c.H, x)), must(gonumconv.ToDense(must(gonumconv.FromMatrix[float64](m))))
				if c.Must(x.Close()); fmt.Sprint(got) != fmt.Sprint(want) { // NaN prints as itself.
					c.Errorf("%s: got %v, want %v", name, got, want)
				}
			}
		}
	})
}

func TestVectorsWithAnIncrement(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		column := mat.NewDense(3, 2, floats{1, 2, 3, 4, 5, 6}).ColView(1).(*mat.VecDense)
		for _, v := range []mat.Vector{column, column.TVec()} {
			x := must(gonumconv.UploadVector[float32](c.H, v))
			got := must(gonumconv.DownloadVecDense(c.H, x.Step(0, 2)))
			if !slices.Equal(x.Shape(), ints{3}) || !mat.Equal(got, mat.NewVecDense(2, floats{2, 6})) {
				c.Errorf("got %v of %v", got, x.Shape())
			}
			c.Must(x.Close())
		}
	})
}

func TestTheUnusedTriangleHoldsAnything(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, want := gputest.Input[float32](c, gputest.Padded, floats{1, 2, nan, 3}, 2, 2), mat.NewDense(2, 2, floats{1, 2, 0, 3})
		upper, lower := must(gonumconv.DownloadTriDense(c.H, x, mat.Upper)), must(gonumconv.DownloadTriDense(c.H, x.T(), mat.Lower))
		if !mat.Equal(upper, want) || !mat.Equal(lower.T(), want) {
			c.Errorf("got %v and %v", upper, lower)
		}
	})
}

func TestShapesThatGonumLacks(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, nil, 2, 3)
		none := x.Slice(0, 0, 0)
		if !must(gonumconv.DownloadDense(c.H, none)).IsEmpty() || !must(gonumconv.DownloadVecDense(c.H, none.Index(1, 0))).IsEmpty() ||
			!must(gonumconv.DownloadTriDense(c.H, none.Slice(1, 0, 0), mat.Upper)).IsEmpty() {
			c.Error("an empty tensor gives elements")
		}
		_, err := gonumconv.DownloadDense(c.H, x.Index(0, 0))
		wantError(c, err, handle.ErrShape, "gonumconv.DownloadDense: t is 3, and must be a matrix")
		_, err = gonumconv.DownloadVecDense(c.H, x)
		wantError(c, err, handle.ErrShape, "t is 2x3, and must be a vector")
		_, err = gonumconv.DownloadTriDense(c.H, x, mat.Upper)
		wantError(c, err, handle.ErrShape, "t is 2x3, and must be a square matrix")
		_, err = gonumconv.DownloadDense[float32](c.H, nil)
		wantError(c, err, handle.ErrArgument, "the tensor is nil")
		_, err = gonumconv.Upload[float32](c.H, (*mat.Dense)(nil))
		wantError(c, err, handle.ErrArgument, "gonumconv.Upload: m is nil")
	})
}
