package hostcsr

import (
	"io"
	"os"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/mtx"
)

// ReadOptions adjusts [Read]. The zero value reads as [ReadFile] does.
type ReadOptions struct {
	// MemoryLimit is the most bytes that reading may take. Zero stands for the
	// package's memory limit.
	MemoryLimit int64

	// KeepPattern gives a matrix without values for a file that has none. An
	// entry that such a file lists twice then counts once.
	KeepPattern bool
}

// ReadFile reads a Matrix Market file in any of its real forms: coordinate or
// array; real, integer or pattern; general, symmetric, skew-symmetric or
// hermitian. The format and gzip are recognised by content, not by name.
//
// The first number of an entry is its row. The matrix always has values: the
// entries of a pattern are 1, and repeated entries are summed. A finite value
// that is too large for T is an error. Errors name the file and the line.
func ReadFile[T Float](path string) (*Matrix[T], error) {
	const call = "hostcsr.ReadFile"
	f, err := os.Open(path)
	if err != nil {
		return nil, errs.In(call, fileio.Failure(err))
	}
	defer f.Close()
	m, err := read[T](f, ReadOptions{})
	return m, errs.In(call, errs.In(path, err))
}

// Read is [ReadFile] for a stream, and with options. If r has a Name method, as
// a file has, errors give that name.
func Read[T Float](r io.Reader, options ReadOptions) (*Matrix[T], error) {
	const call = "hostcsr.Read"
	if f, isFile := r.(*os.File); r == nil || isFile && f == nil {
		return nil, errs.In(call, errs.Argument("r is nil"))
	}
	if options.MemoryLimit < 0 {
		return nil, errs.In(call, errs.Argument("MemoryLimit is %d, which is negative", options.MemoryLimit))
	}
	m, err := read[T](r, options)
	if named, ok := r.(interface{ Name() string }); ok {
		err = errs.In(named.Name(), err)
	}
	return m, errs.In(call, err)
}

func read[T Float](r io.Reader, options ReadOptions) (*Matrix[T], error) {
	text, err := fileio.Text(r)
	if err != nil {
		return nil, err
	}
	triplets, err := mtx.Read[T](text, mtx.Options(options))
	if err != nil {
		return nil, err
	}
	return compress(triplets), nil
}

// WriteFile writes m in the format that the path ends in: ".mtx" for Matrix
// Market, or ".mtx.gz" for that with gzip. The file appears only once it is
// complete; after a failure, any earlier one is as it was.
func WriteFile[T Float](path string, m *Matrix[T]) error {
	const call = "hostcsr.WriteFile"
	if err := m.check("m"); err != nil {
		return errs.In(call, err)
	}
	if !strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".mtx") {
		return errs.In(call, errs.Argument("the path %q names no format: end it in .mtx or .mtx.gz", path))
	}
	return errs.In(call, fileio.WriteFile(path, m.writeMatrixMarket))
}

// WriteMatrixMarket writes m to w as a general matrix in coordinate format, and
// as a pattern if it has no values. Reading it back gives the same numbers.
func WriteMatrixMarket[T Float](w io.Writer, m *Matrix[T]) error {
	const call = "hostcsr.WriteMatrixMarket"
	if w == nil {
		return errs.In(call, errs.Argument("w is nil"))
	}
	if err := m.check("m"); err != nil {
		return errs.In(call, err)
	}
	return errs.In(call, fileio.Failure(m.writeMatrixMarket(w)))
}

func (m *Matrix[T]) writeMatrixMarket(w io.Writer) error {
	return mtx.Write(w, m.cols, m.rowPtr, m.colIdx, m.values)
}
