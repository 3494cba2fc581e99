package npy

import (
	"cmp"
	"io"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Mapped is an array that stays in its file. The system reads the pages that are
// touched, and processes share them.
type Mapped struct {
	Header
	// Data has the elements, little-endian and in row-major order. Writing them faults.
	Data []byte
	file mmap.MMap
}

// Map maps a file that is not compressed. The caller closes the result.
func Map(path string) (*Mapped, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, fileio.Failure(err)
	}
	m, err := MapSection(f, 0, info.Size())
	return m, errs.In(path, err)
}

// MapSection is [Map] for a part of a file, such as a member of an archive. It does not close f.
func MapSection(f *os.File, offset, size int64) (*Mapped, error) {
	section := io.NewSectionReader(f, offset, size)
	h, err := ReadHeader(section)
	if err != nil {
		return nil, err
	}
	header, err := section.Seek(0, io.SeekCurrent)
	info, statErr := f.Stat()
	if err != nil || statErr != nil {
		return nil, fileio.Failure(cmp.Or(err, statErr))
	}
	start, end := offset+header, offset+min(size, info.Size()-offset)
	switch {
	case h.Text():
		return nil, errs.Argument("the array holds text, want numbers")
	case h.BigEndian && h.Size > 1 || h.Fortran && len(h.Shape) > 1 || start%int64(h.Size) != 0:
		return nil, errs.Argument("only an aligned, little-endian array in C order can be mapped")
	case end-start != int64(h.Len())*int64(h.Size):
		return nil, errs.Argument("the file has %d bytes of data, and its header promises an array of shape %v, of %d bytes each", end-start, h.Shape, h.Size)
	}
	file, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	return &Mapped{h, file[start:end], file}, nil
}

// Decode rounds the elements of m from the given one on into dst.
func Decode[T num.Float](dst []T, m *Mapped, first int) {
	raw := m.Data[first*m.Size:][:len(dst)*m.Size]
	switch elem := num.TypeOf[T](); {
	case m.Kind == kinds[elem] && m.Size == elem.Size():
		copy(bytesOf(dst), raw)
	case m.Kind == 'f' && m.Size == 4:
		num.Store(dst, 1, unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(raw))), len(dst)))
	default:
		var buffer [128]float64
		for done := 0; done < len(dst); done += len(buffer) {
			wide := buffer[:min(len(buffer), len(dst)-done)]
			_ = widen(wide, raw[done*m.Size:], m.Header, false) // Only an exact one can fail.
			num.Store(dst[done:], 1, wide)
		}
	}
}

// Close unmaps m, after which touching Data faults. It is safe twice, and on nil.
func (m *Mapped) Close() error {
	if m == nil || m.file == nil {
		return nil
	}
	m.Data = nil
	return fileio.Failure(m.file.Unmap())
}
