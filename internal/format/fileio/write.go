package fileio

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// WriteFile makes a file of what write writes, compressed if the path ends in
// ".gz". The file takes its name only once it is complete, so a failure or a
// crash leaves whatever had that name before. A crash also leaves a hidden draft.
func WriteFile(path string, write func(io.Writer) error) error {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		write = compressed(write)
	}
	// Renaming over a link would replace the link and not the file.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := replace(path, write); err != nil {
		return Failure(&fs.PathError{Op: "write", Path: path, Err: cause(err)})
	}
	syncFolder(filepath.Dir(path))
	return nil
}

// syncFolder makes a new name outlast a loss of power. Windows and some file
// systems cannot, and the file is in place by now, so failing is not an error.
func syncFolder(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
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
