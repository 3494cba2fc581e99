//go:build !linux && !windows && !darwin

package parallel

// Thread returns 0, as threads are not told apart here.
func Thread() int64 { return 0 }
