// Package dl loads shared libraries at run time and calls into them, without
// cgo.
package dl

import (
	"errors"
	"fmt"
)

// Library is a loaded shared library. It stays loaded for good.
type Library struct {
	// Name is the name or path that the library was found under.
	Name   string
	handle uintptr
}

// Func is the address of a C function.
type Func uintptr

// Open loads the first of names that the system's loader finds. Its error is
// that of the first name.
func Open(names ...string) (*Library, error) {
	first := errors.New("no name for this system")
	for i, name := range names {
		handle, err := open(name)
		if err == nil {
			return &Library{Name: name, handle: handle}, nil
		}
		if i == 0 {
			first = err
		}
	}
	return nil, first
}

// Find looks up each name, and returns the addresses by name.
func Find[Name ~string](l *Library, names ...Name) (map[Name]Func, error) {
	found := make(map[Name]Func, len(names))
	for _, name := range names {
		address, err := lookup(l.handle, string(name))
		if err != nil {
			return nil, fmt.Errorf("%s has no %s", l.Name, name)
		}
		found[name] = Func(address)
	}
	return found, nil
}

// Call calls f, whose arguments are integers or pointers, and returns its result as a C int. A Go
// pointer must be converted to uintptr in the argument list itself.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) int32 { return int32(call(uintptr(f), args)) }

// Bind sets the Go function that fn points to, so that it calls f. Unlike [Func.Call], that can pass floats.
func (f Func) Bind(fn any) { bind(fn, uintptr(f)) }
