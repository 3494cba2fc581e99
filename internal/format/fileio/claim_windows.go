package fileio

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// claim shares the file only for deleting, so that it can be renamed while it is open.
func claim(path string) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	var h windows.Handle
	if err == nil {
		h, err = windows.CreateFile(name, windows.GENERIC_WRITE|windows.FILE_READ_ATTRIBUTES, windows.FILE_SHARE_DELETE, nil,
			windows.CREATE_ALWAYS, windows.FILE_ATTRIBUTE_NORMAL, 0)
	}
	switch {
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION):
		return nil, errClaimed
	case err != nil:
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(h), path), nil
}
