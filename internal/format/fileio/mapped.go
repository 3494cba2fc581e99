package fileio

import (
	"runtime/debug"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// ReadMapped calls read, which may touch a mapped file on this goroutine. If that file has
// shrunk, or its disk fails, the fault becomes an error about what the file holds.
func ReadMapped(what string, read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = errs.Argument("%s cannot be read: the file was cut short, or its disk has failed", what)
		default:
			panic(cause)
		}
	}()
	return read()
}
