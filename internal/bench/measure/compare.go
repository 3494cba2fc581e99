package measure

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/num"
)

// ErrMismatch reports two results that differ by more than rounding.
var ErrMismatch = errors.New("the results differ")

// block is how many elements are compared together: enough that cancellation in
// one sum does not matter, and few enough that one wrong row shows.
const block = 256

// tolerances leave half precision room for a peer that rounds its partial sums.
var tolerances = [...]float64{num.Float32: 1e-3, num.Float64: 1e-10, num.Float16: 0.02, num.BFloat16: 0.1}

// Compare checks on the device that two contiguous tensors agree, and overwrites
// both. In each block the norm of the difference must be small beside that of
// want, there or on average. A NaN never passes.
func Compare[T dense.Float](h *handle.Handle, got, want *dense.Tensor[T]) error {
	return CompareWithin(h, got, want, tolerances[num.TypeOf[T]()])
}

// CompareWithin is [Compare] with another tolerance than that of T.
func CompareWithin[T dense.Float](h *handle.Handle, got, want *dense.Tensor[T], tolerance float64) error {
	if err := dense.Sub(h, got, got, want); err != nil {
		return err
	}
	wrong, wrongErr := blockSquares(h, got)
	sizes, sizesErr := blockSquares(h, want)
	if err := cmp.Or(wrongErr, sizesErr); err != nil {
		return err
	}
	var mean float64
	for _, size := range sizes {
		mean += size / float64(len(sizes))
	}
	for i := range wrong {
		if size := sizes[i] + mean; !(wrong[i] <= tolerance*tolerance*size) || math.IsInf(size, 0) {
			return fmt.Errorf("the relative error is %.3g in the block from element %d, and the limit is %g: %w",
				math.Sqrt(wrong[i]/size), i*block, tolerance, ErrMismatch)
		}
	}
	return nil
}

// blockSquares squares t in place, and returns the sum of each block.
func blockSquares[T dense.Float](h *handle.Handle, t *dense.Tensor[T]) (_ []float64, err error) {
	flat, whole := t.Reshape(t.Len()), t.Len()/block
	sums, sumsErr := dense.Zeros[T](h, whole+1)
	wide, wideErr := dense.Zeros[float64](h, whole+1)
	defer func() { err = errors.Join(err, sums.Close(), wide.Close()) }()
	if err := cmp.Or(sumsErr, wideErr,
		dense.Mul(h, flat, flat, flat),
		dense.Sum(h, sums.Slice(0, 0, whole), flat.Slice(0, 0, whole*block).Reshape(whole, block), 1),
		dense.Sum(h, sums.Index(0, whole), flat.Slice(0, whole*block, t.Len())),
		dense.Convert(h, wide, sums),
	); err != nil {
		return nil, err
	}
	return wide.ToSlice(h)
}
