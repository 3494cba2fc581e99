package fileio

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// A claim is an empty file that is its opener's alone until it is closed or the process
// ends. So one that a killed process left is known by that, and the next claim replaces
// it. Where the system cannot tell, claim fails with errNoLocks.

var (
	errClaimed = errors.New("the file is in use")
	errNoLocks = errors.New("the file may be in use")
)

// release removes a claim. In the other order it could remove the next one.
func release(f *os.File) error { return errors.Join(os.Remove(f.Name()), f.Close()) }

// LockFolder keeps other calls from locking dir until the lock is closed, or its process
// ends in any way. On a file system without locks it keeps nobody out.
func LockFolder(dir string) (FolderLock, error) {
	switch f, err := claim(filepath.Join(dir, ".edgewise.lock")); {
	case errors.Is(err, errClaimed):
		return FolderLock{}, errs.Argument("another run is using %s: wait for it to end, or choose another folder", dir)
	case errors.Is(err, errNoLocks):
		return FolderLock{}, nil
	default:
		return FolderLock{f}, Failure(err)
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
