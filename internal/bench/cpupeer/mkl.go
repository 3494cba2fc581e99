//go:build linux && amd64 && !cpuonly

package cpupeer

import (
	"fmt"
	"runtime"
	"time"
)

// From mkl_spblas.h.
const (
	indexBaseZero = 0
	nonTranspose  = 10
	typeGeneral   = 20
	rowMajor      = 101
)

// expectedCalls tells MKL that any preparation will pay.
const expectedCalls = 1 << 20

// MKL multiplies with mkl_sparse_s_mm on GOMAXPROCS threads, after MKL has
// optimised the matrix for that product. MKL picks its own kernels, and on an
// AMD processor may take its generic ones, so name the processor with a figure.
//
// Use and close it on the goroutine that made it. That goroutine stays on its
// thread meanwhile, because OpenMP starts a new team for each thread that calls.
type MKL struct {
	lib    *library
	handle uintptr
	p      Problem // MKL keeps pointers into its slices
	y      []float32
}

// NewMKL loads MKL and prepares p. y receives the products, and has
// Rows×Width elements; allocate it like the result that it is compared with.
// Where MKL is not installed the error wraps [ErrNoMKL].
func NewMKL(p Problem, y []float32) (*MKL, error) {
	lib, err := loadMKL()
	if err != nil {
		return nil, err
	}
	runtime.LockOSThread()
	m := &MKL{lib: lib, p: p, y: y}
	if err := m.prepare(); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *MKL) prepare() error {
	lib, p := m.lib, m.p
	lib.setThreads(int32(runtime.GOMAXPROCS(0)))
	status := lib.create(&m.handle, indexBaseZero, int32(p.Rows), int32(p.Cols), p.RowPtr, p.RowPtr[1:], p.ColIdx, p.Values)
	if status != 0 {
		return failed("mkl_sparse_s_create_csr", status)
	}
	if status := lib.hint(m.handle, nonTranspose, typeGeneral, 0, rowMajor, int32(p.Width), expectedCalls); status != 0 {
		return failed("mkl_sparse_set_mm_hint", status)
	}
	if status := lib.optimize(m.handle); status != 0 {
		return failed("mkl_sparse_optimize", status)
	}
	return nil
}

// Mul computes the product.
func (m *MKL) Mul() error {
	n := int32(m.p.Width)
	if status := m.lib.mul(nonTranspose, 1, m.handle, typeGeneral, 0, rowMajor, m.p.X, n, n, 0, m.y, n); status != 0 {
		return failed("mkl_sparse_s_mm", status)
	}
	return nil
}

// Result returns the last product, row-major.
func (m *MKL) Result() []float32 { return m.y }

// Version returns MKL's description of itself.
func (m *MKL) Version() string { return m.lib.version() }

// Rest waits until MKL's threads have stopped spinning, which OpenMP lets them
// do for 200 ms after a product. Call it before timing anything else.
func (m *MKL) Rest() { time.Sleep(250 * time.Millisecond) }

// Close frees MKL's matrix and rests. Call it once.
func (m *MKL) Close() {
	if m.handle != 0 {
		m.lib.destroy(m.handle)
	}
	m.Rest()
	runtime.KeepAlive(m)
	runtime.UnlockOSThread()
}

func failed(call string, status int32) error {
	return fmt.Errorf("cpupeer: %s returned status %d", call, status)
}
