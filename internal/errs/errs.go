// Package errs holds the sentinels that every error of the library wraps.
// Package handle exports them.
package errs

import (
	"errors"
	"fmt"
)

// The kinds of failure.
var (
	ErrShape       = errors.New("shape mismatch")
	ErrArgument    = errors.New("invalid argument")
	ErrDevice      = errors.New("device error")
	ErrOutOfMemory = errors.New("out of memory")
	ErrClosed      = errors.New("use after close")
)

// ErrDiverged reports weights or a loss that are not finite. Package train exports it.
var ErrDiverged = errors.New("training diverged")

// Shape reports sizes that do not fit together.
func Shape(format string, args ...any) error { return wrap(ErrShape, format, args) }

// Argument reports any other mistake of the caller, or a malformed file.
func Argument(format string, args ...any) error { return wrap(ErrArgument, format, args) }

// Device reports a missing or failed device.
func Device(format string, args ...any) error { return wrap(ErrDevice, format, args) }

// OutOfMemory reports a request that the memory or its limit cannot meet.
func OutOfMemory(format string, args ...any) error { return wrap(ErrOutOfMemory, format, args) }

// Closed reports the use of something after its Close.
func Closed(format string, args ...any) error { return wrap(ErrClosed, format, args) }

// In puts the name of a call in front of err, which may be nil.
func In(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", call, err)
}

func wrap(kind error, format string, args []any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), kind)
}
