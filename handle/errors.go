package handle

import "github.com/edgewise-go/edgewise/internal/errs"

// The sentinels that the library's errors wrap, for [errors.Is].
var (
	// ErrShape is for sizes that do not fit together.
	ErrShape = errs.ErrShape
	// ErrArgument is for any other mistake in a call, and for a malformed file.
	ErrArgument = errs.ErrArgument
	// ErrDevice is for a device that is missing or has failed.
	ErrDevice = errs.ErrDevice
	// ErrOutOfMemory is for a request past the device's memory or a limit.
	ErrOutOfMemory = errs.ErrOutOfMemory
	// ErrClosed is for the use of something after its Close.
	ErrClosed = errs.ErrClosed
)
