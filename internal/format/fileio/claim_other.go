//go:build !windows && (!unix || aix)

package fileio

import (
	"errors"
	"io/fs"
	"os"
)

func claim(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil, errNoLocks
	}
	return f, err
}
