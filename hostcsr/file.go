package hostcsr

import (
	"io"
	"os"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/mtx"
)

// ReadOptions adjusts [Read]. The zero value reads as [ReadFile] does.
type ReadOptions struct {
	// MemoryLimit is the most bytes that reading may take. Zero stands for the
	// package's memory limit.
	MemoryLimit int64

	// KeepPattern gives a matrix without values for a file that has none. An
	// entry that such a file lists twice then counts once.
	KeepPattern bool

	// Source, Target and Weight are the columns of an edge list, each by its name or
	// its number from 1, where the header does not show them. Ignore lists columns to
	// leave out. An error that shows a flag of the command, such as -weight, is settled by
	// the field of that name.
	Source, Target, Weight string
	Ignore                 []string
}

// ReadFile reads a matrix in any of these formats, which are recognised by content
// and not by name, with or without gzip:
//
//   - Matrix Market, in all its real forms.
//   - SciPy's .npz, as CSR, CSC, COO, BSR or DIA.
//   - NumPy's .npy, and safetensors with one tensor or as [WriteFile] writes it.
//   - An edge list as SNAP, KONECT, CSV or TSV text. The source is the row and the
//     target the column, as written, and the size is the largest id plus one.
//
// The matrix always has values: the entries of a pattern are 1, and repeated entries
// are summed. Every position of a dense array is an entry, and a vector is a column.
// A finite value that is too large for T is an error. Errors name the file, and the
// line if it is text.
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
	source, err := matrixfile.Open(r)
	if err != nil {
		return nil, err
	}
	source.Columns = edgelist.Columns{Source: options.Source, Target: options.Target, Weight: options.Weight, Ignore: options.Ignore}
	f, err := matrixfile.Decode[T](source, coo.Options{MemoryLimit: options.MemoryLimit, KeepPattern: options.KeepPattern})
	if err != nil {
		return nil, err
	}
	if f.Dense == nil {
		return compress(f.Sparse), nil
	}
	cols, rowPtr, colIdx, err := f.Dense.Pattern(options.MemoryLimit)
	if err != nil {
		return nil, err
	}
	return &Matrix[T]{rows: len(rowPtr) - 1, cols: cols, rowPtr: rowPtr, colIdx: colIdx, values: f.Dense.Values}, nil
}

// WriteFile writes m in the format that the path ends in:
//
//   - ".mtx" for Matrix Market.
//   - ".npz" for SciPy's CSR.
//   - ".safetensors" for the arrays of m.
//   - ".csv", ".tsv" or ".txt" for an edge list.
//   - ".npy" for a dense array, with zeros where m has no entry.
//
// Text is compressed if ".gz" follows. Except from .npy, [Read] gives the same matrix
// back. The file appears only once it is complete; after a failure, any earlier one
// is as it was.
func WriteFile[T Float](path string, m *Matrix[T]) error {
	const call = "hostcsr.WriteFile"
	if err := m.check("m"); err != nil {
		return errs.In(call, err)
	}
	return errs.In(call, matrixfile.WriteSparse(path, matrixfile.CSR[T]{Cols: m.cols, RowPtr: m.rowPtr, ColIdx: m.colIdx, Values: m.values}))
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
	return errs.In(call, fileio.Failure(mtx.Write(w, m.cols, m.rowPtr, m.colIdx, m.values)))
}
