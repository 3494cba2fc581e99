package fileio_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// lockUnprivileged tries the lock on a thread that must obey the modes of files, as root need not.
func lockUnprivileged(dir string) error {
	outcome := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread ends with this goroutine.
		const nobody = 65534
		_ = unix.Setfsuid(nobody) // For any other user it changes nothing.
		lock, err := fileio.LockFolder(dir)
		if err == nil {
			if _, second := fileio.LockFolder(dir); second == nil {
				err = errors.New("the lock keeps nobody out")
			}
		}
		outcome <- errors.Join(err, lock.Close())
	}()
	return <-outcome
}

func TestALockThatCannotBeWrittenStillHolds(t *testing.T) {
	for _, test := range []struct {
		name string
		mode os.FileMode
		held bool
		want string
	}{
		{"held", 0o444, true, "another run is using"},
		{"abandoned", 0o444, false, ""},
		{"unreadable", 0, true, "if none is, remove"},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, ".edgewise.lock")
			var err error
			if test.held {
				var lock fileio.FolderLock
				lock, err = fileio.LockFolder(dir)
				t.Cleanup(func() { _ = lock.Close() })
			} else {
				err = os.WriteFile(path, nil, 0o600)
			}
			if err := errors.Join(err, os.Chmod(path, test.mode), os.Chmod(dir, 0o777), os.Chmod(filepath.Dir(dir), 0o755)); err != nil {
				t.Fatal(err)
			}
			err = lockUnprivileged(dir)
			if refused := errors.Is(err, errs.ErrArgument) && strings.Contains(err.Error(), test.want); refused != test.held || !test.held && err != nil {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestAnyUserCanTestTheLock(t *testing.T) {
	dir := t.TempDir()
	defer unix.Umask(unix.Umask(0o077))
	lock, err := fileio.LockFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	if info, err := os.Stat(filepath.Join(dir, ".edgewise.lock")); err != nil || info.Mode()&0o444 != 0o444 {
		t.Errorf("the lock is %v (%v)", info, err)
	}
}
