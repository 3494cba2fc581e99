package fileio_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

func wantFiles(t *testing.T, dir string, n int) {
	t.Helper()
	if files, err := os.ReadDir(dir); err != nil || len(files) != n {
		t.Errorf("the folder has %v (%v), want %d files", files, err, n)
	}
}

func TestWhatAKilledProcessLeftIsReplaced(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{".out4711", ".out.mine", ".edgewise.lock"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("half of a file"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	lock, err := fileio.LockFolder(dir, "out")
	if err := errors.Join(err, fileio.WriteFile(filepath.Join(dir, "out"), writing("new", nil)), lock.Close()); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(filepath.Join(dir, "out")); string(got) != "new" {
		t.Errorf("got %q", got)
	}
	wantFiles(t, dir, 2)
}

func TestGoroutinesWriteInOneFolder(t *testing.T) {
	dir := t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			path := filepath.Join(dir, fmt.Sprint(i))
			for round := range 10 {
				want := fmt.Sprint(i, round)
				err := fileio.WriteFile(path, func(w io.Writer) error {
					// This one is sure to meet a draft that is in use.
					return errors.Join(writing(want, nil)(w), fileio.WriteFile(path+"-within", writing("other", nil)))
				})
				if got, _ := os.ReadFile(path); err != nil || string(got) != want {
					t.Errorf("got %q and %v, want %q", got, err, want)
				}
			}
		})
	}
	writers.Wait()
	wantFiles(t, dir, 16)
}

func TestGoroutinesLockAFolderInTurn(t *testing.T) {
	dir := t.TempDir()
	var holders, turns atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 100 {
				lock, err := fileio.LockFolder(dir)
				if err == nil {
					turns.Add(1)
					holders.Add(1)
					_, err = fileio.LockFolder(dir)
					if n := holders.Add(-1); n != 0 || lock.Close() != nil {
						t.Errorf("%d others held the lock, or it does not close", n)
					}
				}
				if !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), "another run is using "+dir) {
					t.Errorf("a second lock gives %v", err)
				}
			}
		})
	}
	if all.Wait(); turns.Load() == 0 {
		t.Error("nobody had the lock")
	}
	wantFiles(t, dir, 0)
}
