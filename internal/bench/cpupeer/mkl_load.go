//go:build linux && amd64 && !cpuonly

package cpupeer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/ebitengine/purego"
)

// library holds MKL's functions. C passes a matrix_descr by value in two
// registers, which are kind and diag here.
type library struct {
	setThreads func(n int32)
	describe   func(text []byte, size int32)
	create     func(a *uintptr, base, rows, cols int32, starts, ends, colIdx []int32, values []float32) int32
	hint       func(a uintptr, op int32, kind, diag uint64, layout, width, calls int32) int32
	optimize   func(a uintptr) int32
	destroy    func(a uintptr) int32
	mul        func(op int32, alpha float32, a uintptr, kind, diag uint64, layout int32,
		x []float32, width, xStride int32, beta float32, y []float32, yStride int32) int32
}

var loadMKL = sync.OnceValues(func() (*library, error) {
	so, err := openMKL()
	if err != nil {
		return nil, err
	}
	lib := new(library)
	for name, fn := range map[string]any{
		"MKL_Set_Num_Threads":     &lib.setThreads,
		"MKL_Get_Version_String":  &lib.describe,
		"mkl_sparse_s_create_csr": &lib.create,
		"mkl_sparse_set_mm_hint":  &lib.hint,
		"mkl_sparse_optimize":     &lib.optimize,
		"mkl_sparse_destroy":      &lib.destroy,
		"mkl_sparse_s_mm":         &lib.mul,
	} {
		symbol, err := purego.Dlsym(so, name)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoMKL, err)
		}
		purego.RegisterFunc(fn, symbol)
	}
	return lib, nil
})

func openMKL() (uintptr, error) {
	dirs := []string{""} // the loader's own path
	for _, variable := range []string{"MKLROOT", "CONDA_PREFIX"} {
		if root := os.Getenv(variable); root != "" {
			dirs = append(dirs, filepath.Join(root, "lib"))
		}
	}
	for _, dir := range dirs {
		for _, name := range []string{"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2"} {
			if so, err := purego.Dlopen(filepath.Join(dir, name), purego.RTLD_NOW|purego.RTLD_GLOBAL); err == nil {
				return so, nil
			}
		}
	}
	return 0, fmt.Errorf("%w: libmkl_rt.so did not load from the loader's path, $MKLROOT/lib or $CONDA_PREFIX/lib; "+
		"install conda-forge's mkl package", ErrNoMKL)
}

func (l *library) version() string {
	text := make([]byte, 256)
	l.describe(text, int32(len(text)))
	return string(bytes.TrimRight(text, "\x00 "))
}

// MKLVersion loads MKL and returns its description of itself.
func MKLVersion() (string, error) {
	lib, err := loadMKL()
	if err != nil {
		return "", err
	}
	return lib.version(), nil
}
