// Package cpupeer holds the libraries that the CPU SpMM is timed against.
//
// A peer prepares one product y = a·x when it is made. Mul then computes it, as
// often as it is called, and Result gives y.
package cpupeer

import "errors"

// ErrNoMKL reports that Intel MKL cannot be used here.
var ErrNoMKL = errors.New("MKL is not available")

// Problem is the product of a Rows×Cols CSR matrix and a row-major Cols×Width
// matrix X. No size is 0, and there is a value for each entry. A peer may keep
// the slices, and does not change them.
type Problem struct {
	Rows, Cols, Width int
	RowPtr, ColIdx    []int32
	Values, X         []float32
}
