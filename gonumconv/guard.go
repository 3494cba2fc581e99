package gonumconv

import "github.com/edgewise-go/edgewise/internal/errs"

// guarded runs the named call, which reads a value of another library.
func guarded[R any](name, operand string, call func() (R, error)) (result R, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = errs.Argument("%s is nil or malformed (%v)", operand, cause)
		}
		err = errs.In(name, err)
	}()
	return call()
}
