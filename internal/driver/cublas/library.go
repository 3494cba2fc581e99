// Package cublas binds the matrix products of cuBLAS, which is loaded at run
// time and need not be installed.
package cublas

import (
	"fmt"
	"sync"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// function is the name of a function of cuBLAS.
type function string

const (
	getProperty    function = "cublasGetProperty"
	create         function = "cublasCreate_v2"
	setMathMode    function = "cublasSetMathMode"
	setAtomicsMode function = "cublasSetAtomicsMode"
	setStream      function = "cublasSetStream_v2"
	setWorkspace   function = "cublasSetWorkspace_v2"
	gemm           function = "cublasGemmEx"
	gemmBatched    function = "cublasGemmStridedBatchedEx"
)

// addresses is filled by Load.
var addresses map[function]dl.Func

// Library describes the cuBLAS that is in use.
type Library struct {
	Name    string // the name or path that it was found under
	Version string // such as 13.1.0
}

// Suits tells whether l has machine code for a card. One from before Blackwell, as
// an old PyTorch brings, would have the driver compile it there, or fail.
func (l Library) Suits(gpu cuda.Properties) bool {
	var major, minor int
	_, _ = fmt.Sscanf(l.Version, "%d.%d", &major, &minor) // Load wrote it so.
	return gpu.Major < 10 || major > 12 || minor >= 8
}

// Load loads, once, a cuBLAS that the driver can run.
var Load = sync.OnceValues(func() (Library, error) {
	driver, err := cuda.Load()
	if err != nil {
		return Library{}, err
	}
	majors := []int{13, 12}
	if driver < 13000 {
		majors = majors[1:]
	}
	library, err := cuda.OpenToolkit("cublas", majors...)
	if err == nil {
		addresses, err = dl.Find(library, getProperty, create, setMathMode, setAtomicsMode, setStream, setWorkspace, gemm, gemmBatched)
	}
	if err != nil {
		return Library{}, errs.Device("no cuBLAS (%v)", err)
	}
	version, err := cuda.ToolkitVersion(addresses[getProperty])
	return Library{Name: library.Name, Version: version}, err
})

//go:uintptrescapes
func (f function) call(args ...uintptr) error {
	const allocFailed = 3
	switch status := addresses[f].Call(args...); status {
	case 0:
		return nil
	case allocFailed:
		return errs.OutOfMemory("%s", f)
	default:
		return errs.Device("%s: cuBLAS status %d (handle.Options.NoCuBLAS does without cuBLAS)", f, status)
	}
}
