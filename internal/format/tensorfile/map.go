package tensorfile

import (
	"bytes"
	"cmp"
	"errors"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// Mapped is a file whose tensors stay in it, so that processes share them. Writing them faults.
type Mapped struct {
	File
	content mmap.MMap
}

// Map is [Read] without the copy. The caller closes the result.
func Map(path string) (*Mapped, error) {
	size, err := regularSize(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	defer file.Close()
	m := new(Mapped)
	if size > 0 {
		if m.content, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
			return nil, errs.In(path, fileio.Failure(err))
		}
	}
	err = fileio.ReadMapped("the tensors", func() (err error) {
		if err = checkCopies(m.content); err == nil {
			m.File, err = Parse(m.content)
		}
		return err
	})
	if err != nil {
		return nil, errs.In(path, errors.Join(err, m.Close()))
	}
	return m, nil
}

// checkCopies holds to the memory limit the tensors that cannot be shared: int64, and any that is not aligned.
func checkCopies(content []byte) error {
	contents, err := readHeader(bytes.NewReader(content), int64(len(content)))
	var copied int64
	for _, e := range contents.Entries {
		_, offset, length := e.data.Outer()
		if t, size, err := e.element(); err == nil && (size != t.Size() || offset%int64(size) != 0) {
			copied += length
		}
	}
	return cmp.Or(err, memlimit.Check(copied, 0, "converting the tensors"))
}

// Close unmaps m, after which touching its tensors faults. It is safe twice.
func (m *Mapped) Close() error {
	if m.content == nil {
		return nil
	}
	return fileio.Failure(m.content.Unmap())
}
