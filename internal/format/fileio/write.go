package fileio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// WriteFile makes a file of what write writes, compressed if the path ends in
// ".gz". The file takes its name only once it is complete, so a failure or a
// crash leaves whatever had that name before. The hidden draft that a crash also
// leaves is removed by the next write in that folder.
func WriteFile(path string, write func(io.Writer) error) error {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		write = compressed(write)
	}
	// Renaming over a link would replace the link and not the file.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := newDraft(filepath.Dir(path))
	if err == nil {
		defer f.Close() // It stays claimed until it has its name, and Sync has reported any failure.
		if err = cmp.Or(copyMode(f, path), write(f), f.Sync()); err == nil {
			err = os.Rename(f.Name(), path)
		}
		if err != nil {
			_ = os.Remove(f.Name()) // The first error is the one to report.
		}
	}
	if err != nil {
		return Failure(&fs.PathError{Op: "write", Path: path, Err: cause(err)})
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// newDraft claims the first of a folder's numbered drafts that no writer holds, and
// removes the abandoned ones that follow it.
func newDraft(dir string) (*os.File, error) {
	name := func(n int) string { return filepath.Join(dir, fmt.Sprintf(".edgewise.%d.tmp", n)) }
	for n := 0; ; n++ {
		f, err := claim(name(n))
		if errors.Is(err, errClaimed) || errors.Is(err, errNoLocks) {
			continue
		}
		for n++; err == nil && exists(name(n)); n++ {
			if abandoned, err := claim(name(n)); err == nil {
				_ = release(abandoned) // The next write tries again.
			}
		}
		return f, err
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// syncFolder makes a new name outlast a loss of power. Windows and some file
// systems cannot, and the file is in place by now, so failing is not an error.
func syncFolder(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// copyMode gives f the permissions of the file that it will replace, if any.
func copyMode(f *os.File, path string) error {
	old, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return f.Chmod(old.Mode().Perm())
}

// cause leaves out the name of the draft, which means nothing to the user.
func cause(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return link.Err
	}
	return err
}

func compressed(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		zipped := gzip.NewWriter(w)
		return cmp.Or(write(zipped), zipped.Close())
	}
}
