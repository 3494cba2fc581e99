//go:build !linux

package job

import "runtime"

// Cores returns the number of processors that this process may run on, and 0 for the
// launcher's, which is not known here.
func Cores() (own, launcher int) { return runtime.NumCPU(), 0 }
