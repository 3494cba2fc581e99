// Package cusparse binds the products of cuSPARSE's generic API, as peers for
// the benchmarks. The library is loaded at run time and need not be installed.
package cusparse

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// ErrRefused reports an algorithm that does not take the operands it was given.
var ErrRefused = errors.New("not supported for these operands")

// function is the name of a function of cuSPARSE.
type function string

const (
	getProperty  function = "cusparseGetProperty"
	create       function = "cusparseCreate"
	destroy      function = "cusparseDestroy"
	setStream    function = "cusparseSetStream"
	createCSR    function = "cusparseCreateCsr"
	destroySpMat function = "cusparseDestroySpMat"
	createDnMat  function = "cusparseCreateDnMat"
	destroyDnMat function = "cusparseDestroyDnMat"
	createDnVec  function = "cusparseCreateDnVec"
	destroyDnVec function = "cusparseDestroyDnVec"
	spMM         function = "cusparseSpMM"
	spMV         function = "cusparseSpMV"
	sdDMM        function = "cusparseSDDMM"

	getSize        function = "cusparseSpMatGetSize"
	setPointers    function = "cusparseCsrSetPointers"
	createSpGEMM   function = "cusparseSpGEMM_createDescr"
	destroySpGEMM  function = "cusparseSpGEMM_destroyDescr"
	spGEMMWork     function = "cusparseSpGEMM_workEstimation"
	spGEMMEstimate function = "cusparseSpGEMM_estimateMemory"
	spGEMMCompute  function = "cusparseSpGEMM_compute"
	spGEMMCopy     function = "cusparseSpGEMM_copy"

	// Each product with a dense operand has two more functions, with these endings. The three
	// differ only in their last argument.
	bufferSize function = "_bufferSize"
	preprocess function = "_preprocess"
)

// addresses is filled by Load.
var addresses map[function]dl.Func

// Load loads cuSPARSE, once, and returns its version. It needs that of CUDA 12.4
// or later, which can preprocess for every product.
var Load = sync.OnceValues(func() (string, error) {
	if _, err := cuda.Load(); err != nil {
		return "", err
	}
	functions := []function{
		getProperty, create, destroy, setStream, createCSR, destroySpMat, createDnMat, destroyDnMat, createDnVec, destroyDnVec,
		getSize, setPointers, createSpGEMM, destroySpGEMM, spGEMMWork, spGEMMEstimate, spGEMMCompute, spGEMMCopy,
	}
	for _, product := range []function{spMM, spMV, sdDMM} {
		functions = append(functions, product, product+bufferSize, product+preprocess)
	}
	library, err := cuda.OpenToolkit("cusparse", 12) // also in CUDA 13
	if err == nil {
		addresses, err = dl.Find(library, functions...)
	}
	if err != nil {
		return "", errs.Device("no cuSPARSE (%v)", err)
	}
	return cuda.ToolkitVersion(addresses[getProperty])
})

//go:uintptrescapes
func (f function) call(args ...uintptr) error { return f.check(addresses[f].Call(args...)) }

func (f function) check(status int32) error {
	const allocFailed, invalidValue, archMismatch, typeNotSupported, notSupported, insufficientResources = 2, 3, 4, 8, 10, 11
	switch status {
	case 0:
		return nil
	case allocFailed, insufficientResources:
		return errs.OutOfMemory("%s", f)
	case invalidValue, archMismatch, typeNotSupported, notSupported:
		return fmt.Errorf("%s: status %d: %w", f, status, ErrRefused)
	default:
		return errs.Device("%s: status %d", f, status)
	}
}

// ask calls f with the address of its answer between the other arguments.
func (f function) ask(before, after []uintptr) (uintptr, error) {
	answer := new(uintptr)
	var pinner runtime.Pinner
	pinner.Pin(answer)
	defer pinner.Unpin()
	err := f.call(slices.Concat(before, []uintptr{uintptr(unsafe.Pointer(answer))}, after)...)
	return *answer, err
}

// libraryContext is a cuSPARSE handle, which a stream keeps.
type libraryContext struct {
	device *cuda.Device
	handle uintptr
}

type contextKey struct{}

func newContext(d *cuda.Device) (*libraryContext, error) {
	if d == nil {
		return nil, errs.Argument("cuSPARSE needs a GPU")
	}
	if _, err := Load(); err != nil {
		return nil, err
	}
	s := &libraryContext{device: d}
	return s, d.With(func() error { return create.call(uintptr(unsafe.Pointer(&s.handle))) })
}

// on runs calls with the handle set to a stream.
func (s *libraryContext) on(stream cuda.Stream, calls func() error) error {
	return s.device.With(func() error {
		if err := setStream.call(s.handle, stream.Handle()); err != nil {
			return err
		}
		return calls()
	})
}

func (s *libraryContext) Close() error {
	return s.device.With(func() error { return destroy.call(s.handle) })
}
