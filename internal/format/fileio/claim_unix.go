//go:build unix && !aix

package fileio

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func claim(path string) (*os.File, error) {
	for {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			if err := removeAbandoned(path); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := hold(f); err == nil || errors.Is(err, errNoLocks) {
			return f, nil
		}
		_ = f.Close() // Another took it for abandoned before it was locked.
	}
}

// removeAbandoned does not reuse the file, which may be another user's.
func removeAbandoned(path string) error {
	const flags = unix.O_NOFOLLOW | unix.O_NONBLOCK
	f, err := os.OpenFile(path, os.O_WRONLY|flags, 0) // NFS locks only what is open for writing.
	if errors.Is(err, fs.ErrPermission) {
		f, err = os.OpenFile(path, os.O_RDONLY|flags, 0)
	}
	if err == nil {
		defer f.Close()
		err = hold(f)
	}
	if err == nil {
		err = os.Remove(path)
	}
	switch {
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, errClaimed):
		return err
	}
	return errNoLocks
}

// hold locks f, and makes sure that it still has its name.
func hold(f *os.File) error {
	switch err := unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK):
		return errClaimed
	case err != nil:
		return errNoLocks
	}
	held, err := f.Stat()
	if err != nil {
		return errNoLocks
	}
	if named, err := os.Lstat(f.Name()); err != nil || !os.SameFile(held, named) {
		return fs.ErrNotExist
	}
	return nil
}
