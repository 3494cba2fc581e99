package fileio

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// A claim is an empty file that is its opener's alone until it is closed or the process
// ends. So one that a killed process left is known by that, and the next claim replaces
// it. Where it cannot be tested or removed, claim fails with errNoLocks.

var (
	errClaimed = errors.New("the file is in use")
	errNoLocks = errors.New("the file may be in use")
)

// release removes a claim. In the other order it could remove the next one.
func release(f *os.File) error { return errors.Join(os.Remove(f.Name()), f.Close()) }

// LockFolder keeps other calls from locking dir until the lock is closed, or its process
// ends in any way. A lock that may be abandoned, but cannot be tested or removed, counts
// as held: so it is on a file system without locks.
func LockFolder(dir string) (FolderLock, error) {
	path := filepath.Join(dir, ".edgewise.lock")
	switch f, err := claim(path); {
	case errors.Is(err, errClaimed):
		return FolderLock{}, errs.Argument("another run is using %s: wait for it to end, or choose another folder", dir)
	case errors.Is(err, errNoLocks):
		return FolderLock{}, errs.Argument("another run may be using %s: if none is, remove %s, or else choose another folder", dir, path)
	case err != nil:
		return FolderLock{}, Failure(err)
	default:
		// Other users must read it to test it, whatever the umask. If they cannot, they are refused.
		if info, err := f.Stat(); err == nil {
			_ = f.Chmod(info.Mode().Perm() | 0o444)
		}
		return FolderLock{f}, nil
	}
}

// FolderLock is the result of [LockFolder].
type FolderLock struct{ file *os.File }

// Close unlocks the folder, and leaves nothing in it.
func (l FolderLock) Close() error {
	if l.file == nil {
		return nil
	}
	return Failure(release(l.file))
}
