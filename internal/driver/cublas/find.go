package cublas

import (
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Function is a function of cuBLAS that only the benchmarks call, so Load does
// not insist on it. Its first argument is a handle.
type Function struct {
	name    string
	address dl.Func
}

// Find looks a function up in the cuBLAS that is in use.
func Find(name string) (Function, error) {
	f := Function{name: name}
	loaded, err := Load()
	if err != nil {
		return f, err
	}
	library, err := dl.Open(loaded.Name)
	if err != nil {
		return f, err
	}
	found, err := dl.Find(library, name)
	f.address = found[name]
	return f, err
}

// Call queues f on s, with the arguments that follow the handle.
func (h *Handle) Call(s cuda.Stream, f Function, args []uintptr) error {
	return h.on(s, func() error {
		if status := f.address.Call(append([]uintptr{h.handle}, args...)...); status != 0 {
			return errs.Device("%s: cuBLAS status %d", f.name, status)
		}
		return nil
	})
}
