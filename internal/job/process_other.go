//go:build !linux

package job

import "runtime"

// processGroup matters only under Slurm, which runs on Linux.
func processGroup() int { return 0 }

// Cores returns the number of processors that this process may run on, and 0 for the
// launcher's, which is not known here.
func Cores() (own, launcher int) { return runtime.NumCPU(), 0 }
