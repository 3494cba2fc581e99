//go:build !linux

package mpi

// keepSignalHandlers has nothing to do where the library never loads.
func keepSignalHandlers() (restore func()) { return func() {} }
