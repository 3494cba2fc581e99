// Package cuda binds the part of the CUDA driver that the library uses. The
// driver is loaded at run time, so building needs neither cgo nor a toolkit.
// With -tags cu, the calls that gorgonia.org/cu has go through that binding.
//
// Any goroutine may call any method: each makes the device's context
// current for the length of the call, and then restores the thread's own.
package cuda

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/driver/dl"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Version is a CUDA version as the driver gives it: 12040 is 12.4.
type Version int32

func (v Version) String() string { return fmt.Sprintf("%d.%d", v/1000, v%1000/10) }

// oldestDriver is the first that reads our kernel images: their compression, and their PTX.
const oldestDriver Version = 12040

func (v Version) check() error {
	if v < oldestDriver {
		return errs.Device("the NVIDIA driver is too old: it has CUDA %v, and %v is needed", v, oldestDriver)
	}
	return nil
}

// entry is a function of the driver.
type entry struct {
	name string
	f    dl.Func
}

var entries []*entry

func declare(name string) *entry {
	e := &entry{name: name}
	entries = append(entries, e)
	return e
}

func bind(library *dl.Library, wanted ...*entry) error {
	for _, e := range wanted {
		found, err := dl.Find(library, e.name)
		if err != nil {
			return err
		}
		e.f = found[e.name]
	}
	return nil
}

var (
	cuInit             = declare("cuInit")
	cuDriverGetVersion = declare("cuDriverGetVersion")
	cuGetErrorString   = declare("cuGetErrorString")
)

// Load loads and starts the driver, once, and returns its version.
var Load = sync.OnceValues(func() (Version, error) {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	library, err := dl.Open(name)
	if err != nil {
		return 0, errs.Device("no NVIDIA driver (%v)", err)
	}
	// An old driver lacks some of the entries, so its version is read first.
	if err := bind(library, cuDriverGetVersion); err != nil {
		return 0, errs.Device("no NVIDIA driver (%v)", err)
	}
	const stubLibrary = 34
	var version Version
	switch code := cuDriverGetVersion.f.Call(uintptr(unsafe.Pointer(&version))); {
	case code == stubLibrary:
		return 0, errs.Device("no NVIDIA driver (%s is the toolkit's stub, which is only for linking: take its folder, often named stubs, off the library path)", name)
	case code != 0 || version == 0:
		return 0, errs.Device("no NVIDIA driver (%s tells no version, with CUDA error %d)", name, code)
	}
	if err := version.check(); err != nil {
		return 0, err
	}
	if err := bind(library, entries...); err != nil {
		return 0, errs.Device("%v", err)
	}
	return version, cuInit.call(0)
})

// call calls e without a context.
//
//go:uintptrescapes
func (e *entry) call(args ...uintptr) error { return e.failure(e.invoke(args...)) }

var errNoMachineCode = errs.Device("the driver has no code for this card")

// failure returns the error that a code from e stands for.
func (e *entry) failure(code int32) error {
	const outOfMemory, noBinary = 2, 209
	switch code {
	case 0:
		return nil
	case outOfMemory:
		return errs.OutOfMemory("%s", e.name)
	case noBinary:
		return errNoMachineCode
	default:
		return errs.Device("%s: %s (CUDA error %d)", e.name, describe(code), code)
	}
}

func describe(code int32) string {
	var text *byte
	if cuGetErrorString.f.Call(uintptr(code), uintptr(unsafe.Pointer(&text))) != 0 {
		return "unknown error"
	}
	return goString(text)
}

func goString(text *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}
