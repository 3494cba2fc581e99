//go:build !windows

package fileio

import (
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

func replace(path string, write func(io.Writer) error) error {
	draft, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }() // The first error is the one to report.
	if err := write(draft); err != nil {
		return err
	}
	return draft.CloseAtomicallyReplace()
}
