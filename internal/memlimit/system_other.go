//go:build !linux && !darwin && !windows

package memlimit

func systemMemory() int64 { return assumedMemory }
