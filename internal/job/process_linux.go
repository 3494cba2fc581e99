package job

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func processGroup() int { return unix.Getpgrp() }

// Cores returns the number of processors that this process may run on, and that of the
// mpirun which started it, or 0 if none did.
func Cores() (own, launcher int) {
	var set unix.CPUSet
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" && unix.SchedGetaffinity(os.Getppid(), &set) == nil {
		launcher = set.Count()
	}
	return runtime.NumCPU(), launcher
}
