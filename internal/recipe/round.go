package recipe

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/num"
)

// upload is [csr.Upload] with the values rounded to T.
func upload[T dense.Float](h *handle.Handle, m *hostcsr.Matrix[float32]) (*csr.Matrix[T], error) {
	rounded, err := converted[T](m)
	if err != nil {
		return nil, err
	}
	return csr.Upload(h, rounded)
}

func converted[T dense.Float](m *hostcsr.Matrix[float32]) (*hostcsr.Matrix[T], error) {
	if same, ok := any(m).(*hostcsr.Matrix[T]); ok {
		return same, nil
	}
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	return hostcsr.New(rows, cols, rowPtr, colIdx, num.Rounded[T](values))
}
