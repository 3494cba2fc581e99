//go:build !linux || !amd64 || cpuonly

package cpupeer

import "fmt"

// MKL is left out of this build.
type MKL struct{}

var errLeftOut = fmt.Errorf("%w: it needs linux/amd64 and a build without the cpuonly tag", ErrNoMKL)

// NewMKL returns an error that wraps [ErrNoMKL].
func NewMKL(Problem, []float32) (*MKL, error) { return nil, errLeftOut }

// MKLVersion returns an error that wraps [ErrNoMKL].
func MKLVersion() (string, error) { return "", errLeftOut }

// Mul returns [ErrNoMKL].
func (*MKL) Mul() error { return ErrNoMKL }

// Result returns nil.
func (*MKL) Result() []float32 { return nil }

// Version returns "".
func (*MKL) Version() string { return "" }

// Rest does nothing.
func (*MKL) Rest() {}

// Close does nothing.
func (*MKL) Close() {}
