package tensorfile

import (
	"errors"
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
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
		m.File, err = Parse(m.content)
		return err
	})
	if err != nil {
		return nil, errs.In(path, errors.Join(err, m.Close()))
	}
	return m, nil
}

// Close unmaps m, after which touching its tensors faults. It is safe twice.
func (m *Mapped) Close() error {
	if m.content == nil {
		return nil
	}
	return fileio.Failure(m.content.Unmap())
}
