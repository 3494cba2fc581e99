package tensorfile

import (
	"bytes"
	"os"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// Read returns the content of the file at path. It takes memory for what the
// file holds, whatever its header promises. An int64 tensor, as PyTorch counts
// in, becomes int32 if its values fit. Errors name the file.
func Read(path string) (File, error) {
	size, err := regularSize(path)
	if err != nil {
		return File{}, err
	}
	if err := memlimit.Check(size, 0, "%s", path); err != nil {
		return File{}, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return File{}, fileio.Failure(err)
	}
	f, err := Parse(content)
	if err != nil {
		return File{}, errs.In(path, err)
	}
	return f, nil
}

// regularSize refuses a pipe or a device, on which opening or reading may never end.
func regularSize(path string) (int64, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return 0, fileio.Failure(err)
	case !info.Mode().IsRegular():
		return 0, errs.Argument("%s is not a regular file", path)
	}
	return info.Size(), nil
}

// Parse is [Read] for the bytes of a file, which the tensors may share.
func Parse(content []byte) (File, error) {
	contents, err := readHeader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return File{}, err
	}
	f := File{Tensors: make(map[string]Tensor, len(contents.Entries)), Metadata: contents.Metadata}
	for _, name := range sortedKeys(contents.Entries) {
		e := contents.Entries[name]
		_, offset, size := e.data.Outer()
		if f.Tensors[name], err = e.decode(content[offset:][:size], e.Shape); err != nil {
			return f, err
		}
	}
	stored, ok := f.Metadata[checksumKey]
	if delete(f.Metadata, checksumKey); ok && stored != f.checksum() {
		return f, errs.Argument("the file is corrupt: it does not match its checksum (after an edit, drop %s from the metadata)", checksumKey)
	}
	return f, nil
}
