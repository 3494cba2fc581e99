package fileio

import (
	"io"

	"github.com/natefinch/atomic"
)

// replace has a library of its own here, as renameio leaves Windows out.
func replace(path string, write func(io.Writer) error) error {
	r, w := io.Pipe()
	replaced := make(chan error, 1)
	go func() {
		err := atomic.WriteFile(path, r)
		r.CloseWithError(err)
		replaced <- err
	}()
	err := write(w)
	w.CloseWithError(err)
	if replaceErr := <-replaced; err == nil {
		return replaceErr
	}
	return err
}
