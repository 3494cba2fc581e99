//go:build !cpuonly && (amd64 || arm64)

package dl

import (
	"path/filepath"
	"syscall"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

func open(name string) (uintptr, error) {
	var flags uintptr
	if filepath.Base(name) != name {
		// Only so does Windows look beside a library for those that it needs, as
		// cuBLAS needs cuBLASLt. The flag requires a full path.
		full, err := filepath.Abs(name)
		if err != nil {
			return 0, err
		}
		name, flags = full, windows.LOAD_WITH_ALTERED_SEARCH_PATH
	}
	library, err := windows.LoadLibraryEx(name, 0, flags)
	return uintptr(library), err
}

func lookup(library uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(library), name)
}

func call(f uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(f, args...)
	return result
}

func bind(fn any, f uintptr) { purego.RegisterFunc(fn, f) }
