package gonumconv

import (
	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Upload copies any matrix, view or transpose to a row-major tensor with two axes.
// The unused triangle of a mat.TriDense becomes 0. The caller closes the tensor.
func Upload[T dense.Float](h *handle.Handle, m mat.Matrix) (*dense.Tensor[T], error) {
	return guarded("gonumconv.Upload", "m", func() (*dense.Tensor[T], error) {
		rows, cols := m.Dims()
		return upload[T](h, m, rows, cols)
	})
}

// UploadVector copies v to a tensor with one axis. The caller closes the tensor.
func UploadVector[T dense.Float](h *handle.Handle, v mat.Vector) (*dense.Tensor[T], error) {
	return guarded("gonumconv.UploadVector", "v", func() (*dense.Tensor[T], error) { return upload[T](h, v, v.Len()) })
}

func upload[T dense.Float](h *handle.Handle, m mat.Matrix, shape ...int) (*dense.Tensor[T], error) {
	data, err := elements[T](m)
	if err != nil {
		return nil, err
	}
	return dense.FromSlice(h, data, shape...)
}

// elements returns those of m in row-major order.
func elements[T dense.Float](m mat.Matrix) ([]T, error) {
	if isSparse(m) { // Its At is slow, and may miss duplicates.
		w, err := read(m)
		if err != nil {
			return nil, err
		}
		return expand[T](w)
	}
	rows, cols := m.Dims()
	data, err := allocate[T](rows, cols)
	for i := 0; i < rows && err == nil; i++ {
		for j := range cols {
			data[i*cols+j] = num.Round[T](m.At(i, j))
		}
	}
	return data, err
}

func isSparse(m mat.Matrix) bool {
	if t, ok := m.(mat.Untransposer); ok {
		return isSparse(t.Untranspose())
	}
	_, ok := m.(sparse.Sparser)
	return ok
}

// DownloadDense waits for the queued work and copies t, which has two axes.
func DownloadDense[T dense.Float](h *handle.Handle, t *dense.Tensor[T]) (*mat.Dense, error) {
	shape := t.Shape()
	data, err := download(h, t, len(shape) == 2, "a matrix")
	if err != nil {
		return nil, errs.In("gonumconv.DownloadDense", err)
	}
	return newDense(shape[0], shape[1], data), nil
}

// DownloadVecDense waits for the queued work and copies t, which has one axis.
func DownloadVecDense[T dense.Float](h *handle.Handle, t *dense.Tensor[T]) (*mat.VecDense, error) {
	data, err := download(h, t, len(t.Shape()) == 1, "a vector")
	if err != nil {
		return nil, errs.In("gonumconv.DownloadVecDense", err)
	}
	if len(data) == 0 {
		return &mat.VecDense{}, nil
	}
	return mat.NewVecDense(len(data), data), nil
}

// DownloadTriDense waits for the queued work and copies one triangle of the square
// t. The other may hold anything.
func DownloadTriDense[T dense.Float](h *handle.Handle, t *dense.Tensor[T], kind mat.TriKind) (*mat.TriDense, error) {
	shape := t.Shape()
	data, err := download(h, t, len(shape) == 2 && shape[0] == shape[1], "a square matrix")
	if err != nil {
		return nil, errs.In("gonumconv.DownloadTriDense", err)
	}
	if len(data) == 0 {
		return &mat.TriDense{}, nil
	}
	return mat.NewTriDense(shape[0], kind, data), nil
}

func download[T dense.Float](h *handle.Handle, t *dense.Tensor[T], fits bool, wanted string) ([]float64, error) {
	if t.Err() == nil && !fits {
		return nil, errs.Shape("t is %s, and must be %s", layout.FormatShape(t.Shape()), wanted)
	}
	data, err := t.ToSlice(h)
	return convert[float64](data), err
}
