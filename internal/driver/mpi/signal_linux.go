package mpi

import (
	"syscall"
	"unsafe"
)

// keepSignalHandlers returns a function that puts back the present handlers. The
// network libraries that Open MPI loads may install their own, and one without the
// SA_ONSTACK that a goroutine's small stack needs turns a signal into a crash.
func keepSignalHandlers() (restore func()) {
	const maskBytes = 8
	type action [4]uint64 // the kernel's struct sigaction
	saved := map[syscall.Signal]*action{}
	for signal := syscall.Signal(1); signal < 32; signal++ {
		a := new(action)
		if _, _, err := syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(a)), maskBytes, 0, 0); err == 0 {
			saved[signal] = a
		}
	}
	return func() {
		for signal, a := range saved { // It fails only for the two that can have no handler.
			_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(a)), 0, maskBytes, 0, 0)
		}
	}
}
