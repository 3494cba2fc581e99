//go:build !cpuonly && (amd64 || arm64)

package dl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

func open(name string) (uintptr, error) {
	// The loader keeps the reason for a failure with the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func lookup(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }

func call(f uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(f, args...)
	return result
}

func bind(fn any, f uintptr) { purego.RegisterFunc(fn, f) }
