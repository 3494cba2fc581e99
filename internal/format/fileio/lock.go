package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// FolderLock is the result of [LockFolder].
type FolderLock struct{ file *flock.Flock }

// LockFolder keeps other calls from locking dir until the lock is closed, or its process
// ends in any way. A lock that cannot be tested counts as held: so it is on a file system
// without locks. It removes the drafts of the named files that a killed holder left.
func LockFolder(dir string, names ...string) (FolderLock, error) {
	path := filepath.Join(dir, ".edgewise.lock")
	for {
		_, absent := os.Lstat(path)
		lock := flock.New(path, flock.SetPermissions(0o666))
		locked, err := lock.TryLock()
		switch _, stillAbsent := os.Lstat(path); {
		case err != nil && stillAbsent != nil:
			return FolderLock{}, Failure(err)
		case err != nil && absent != nil: // The file is ours, and will keep others out without a lock.
		case err != nil:
			return FolderLock{}, errs.Argument("another run may be using %s: if none is, remove %s, or else choose another folder", dir, path)
		case !locked:
			return FolderLock{}, errs.Argument("another run is using %s: wait for it to end, or choose another folder", dir)
		case !stillNamed(lock):
			_ = lock.Unlock() // Its holder removed it just before we locked it.
			continue
		}
		// Other users must read it to test it, whatever the umask. If they cannot, they are refused.
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			_ = os.Chmod(path, info.Mode()|0o444)
		}
		removeDrafts(dir, names)
		return FolderLock{lock}, nil
	}
}

// AwaitTurn waits until no other process that has called it is about to write path, and removes the
// drafts of one that was killed. The caller then calls done. Where locks fail, each goes on at once.
func AwaitTurn(path string) (done func()) {
	dir, name := filepath.Split(path)
	lock := flock.New(filepath.Join(dir, "."+name+".lock"), flock.SetPermissions(0o666))
	if lock.Lock() == nil {
		removeDrafts(filepath.Clean(dir), []string{name})
	}
	return func() { _ = lock.Unlock() }
}

func stillNamed(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// removeDrafts knows them by their names: a dot, the file's name and a number.
func removeDrafts(dir string, names []string) {
	files, _ := os.ReadDir(dir) // They only take up room.
	for _, file := range files {
		for _, name := range names {
			if number, ok := strings.CutPrefix(file.Name(), "."+name); ok && number != "" && strings.Trim(number, "0123456789") == "" {
				_ = os.Remove(filepath.Join(dir, file.Name()))
			}
		}
	}
}

// Close unlocks the folder, and leaves nothing of its own in it.
func (l FolderLock) Close() error {
	if l.file == nil {
		return nil
	}
	// Once it is unlocked the file may be the next holder's. Windows removes only a file
	// that nobody has open, so there the other order is safe, and the only one that works.
	err := os.Remove(l.file.Path())
	if err := l.file.Unlock(); err != nil {
		return Failure(err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(l.file.Path()) // An unlocked file keeps nobody out.
	}
	return nil
}
