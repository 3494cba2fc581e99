package matrixfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Archive is the arrays of a .npz file, which share one memory limit.
type Archive struct {
	Names []string // of the arrays, in the file's order
	Err   error    // the first in reading an array, after which nothing more is read

	members map[string]*zip.File
	file    *os.File // nil if the archive is in memory
	options coo.Options
	left    int64 // of the memory limit
}

// OpenArchive reads r, and unpacks nothing yet.
func OpenArchive(r io.Reader, options coo.Options) (*Archive, error) {
	options.MemoryLimit = cmp.Or(options.MemoryLimit, memlimit.Default())
	content, err := readAll(r, options.MemoryLimit)
	if err != nil {
		return nil, err
	}
	return listArchive(bytes.NewReader(content), int64(len(content)), options, options.MemoryLimit-int64(len(content)))
}

// OpenArchiveFile is [OpenArchive] for a file that may be larger than the memory. Each array
// is unpacked from it as it is read. The caller closes the archive.
func OpenArchiveFile(path string, options coo.Options) (*Archive, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	info, err := f.Stat()
	var a *Archive
	if err = fileio.Failure(err); err == nil {
		a, err = listArchive(f, info.Size(), options, cmp.Or(options.MemoryLimit, memlimit.Default()))
	}
	if err != nil {
		return nil, cmp.Or(err, f.Close())
	}
	a.file = f
	return a, nil
}

// Close is for an archive from [OpenArchiveFile]. What it has mapped stays so.
func (a *Archive) Close() error { return fileio.Failure(a.file.Close()) }

// Map maps an array of an archive from [OpenArchiveFile], if that is not compressed. It does not set Err.
func (a *Archive) Map(name string) (*npy.Mapped, error) {
	member := a.members[name]
	if member == nil || member.Method != zip.Store {
		return nil, errs.Argument("the archive has no %s.npy that is not compressed", name)
	}
	offset, err := member.DataOffset()
	if err != nil {
		return nil, fileio.Failure(err)
	}
	return npy.MapSection(a.file, offset, int64(min(member.CompressedSize64, math.MaxInt64)))
}

func listArchive(r io.ReaderAt, size int64, options coo.Options, left int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, errs.Argument("the file is cut short or corrupt (%v)", err)
	}
	a := &Archive{members: map[string]*zip.File{}, options: options, left: left}
	for _, member := range z.File {
		name, _ := strings.CutSuffix(member.Name, ".npy")
		a.Names, a.members[name] = append(a.Names, name), member
	}
	return a, nil
}

func (a *Archive) tryOpen(name string, read func(io.Reader) error) error {
	if a.members[name] == nil {
		return errs.Argument("the archive has no %s.npy", name)
	}
	r, err := a.members[name].Open()
	if err = fileio.Failure(err); err == nil {
		err = cmp.Or(read(r), fileio.Failure(r.Close()))
	}
	return errs.In(fileio.Quote(a.members[name].Name), err)
}

func (a *Archive) open(name string, read func(io.Reader) error) {
	if a.Err == nil {
		a.Err = a.tryOpen(name, read)
	}
}

// Header does not set Err, so that an array that is not needed may hold anything.
func (a *Archive) Header(name string) (h npy.Header, err error) {
	err = a.tryOpen(name, func(r io.Reader) (err error) {
		h, err = npy.ReadHeader(r)
		return err
	})
	return h, err
}

// Fingerprint returns the size and the checksum that the archive lists for an array that it has.
func (a *Archive) Fingerprint(name string) string {
	return fmt.Sprintf("%d bytes, CRC %08x", a.members[name].UncompressedSize64, a.members[name].CRC32)
}

// Words reads an array of strings.
func (a *Archive) Words(name string) (words []string) {
	a.open(name, func(r io.Reader) error {
		h, err := npy.ReadHeader(r)
		if err == nil {
			words, err = npy.ReadWords(r, h, max(a.left, 1))
			a.left -= int64(len(words)) * int64(h.Size)
		}
		return err
	})
	return words
}

// Array reads an array that must have n elements, which is checked before it is unpacked.
func Array[T num.Elem](a *Archive, name string, n int) (values []T) {
	a.open(name, func(r io.Reader) error {
		h, err := npy.ReadHeader(r)
		if err != nil {
			return err
		}
		if h.Len() != n {
			return errs.Shape("it has the shape %v, want %d elements", h.Shape, n)
		}
		values, err = npy.ReadValues[T](r, h, npy.Options{MemoryLimit: max(a.left, 1), Exact: a.options.Exact})
		a.left -= int64(n) * int64(num.TypeOf[T]().Size())
		return err
	})
	return values
}
