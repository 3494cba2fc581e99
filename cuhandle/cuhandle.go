//go:build cu

package cuhandle

import (
	"unsafe"

	"gorgonia.org/cu"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// New makes a handle on a context and one of its streams, which may be
// [cu.NoStream]. They take the place of those in the options. The caller closes
// the handle, and only then the context: a [cu.Ctx] that is dropped closes itself.
func New(context cu.CUContext, stream cu.Stream, options handle.Options) (*handle.Handle, error) {
	const legacy = 1 // The default stream's other name, as 0 asks for a new one.
	if context == (cu.CUContext{}) {
		return nil, errs.In("cuhandle.New", errs.Argument("the context is zero, or was destroyed"))
	}
	options.Context, options.Stream = convert[uintptr](context), max(convert[uintptr](stream), legacy)
	return handle.New(options)
}

// Stream returns the stream that [handle.Handle.Queue] passes on, as cu's type.
func Stream(stream uintptr) cu.Stream { return convert[cu.Stream](stream) }

// convert goes between a driver's handle and the struct that cu hides it in.
func convert[To, From uintptr | cu.CUContext | cu.Stream](from From) To {
	return *(*To)(unsafe.Pointer(&from))
}
