//go:build !cpuonly && (amd64 || arm64)

package dl

import "syscall"

func open(name string) (uintptr, error) {
	library, err := syscall.LoadLibrary(name)
	return uintptr(library), err
}

func lookup(library uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(library), name)
}

func call(f uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(f, args...)
	return result
}
