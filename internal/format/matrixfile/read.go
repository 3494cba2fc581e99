// Package matrixfile reads a matrix or an array from a file of any format, which it
// knows by content, and writes one in the format that a path names.
package matrixfile

import (
	"cmp"
	"io"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/mtx"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// File is what a file holds. A dense one stays dense.
type File[T num.Float] struct {
	coo.Contents[T]
	Type num.Type // a float type that holds the values as they are stored

	Whole bool     // the dense array is stored as integers or booleans
	Words []string // under [coo.Options.Words], an array of strings, for which Dense has only the shape

	// These are as in [edgelist.List].
	Ignored   []string
	Bipartite bool
}

// Read reads a file of any format. Errors name the line, and the caller adds the file.
func Read[T num.Float](r io.Reader, options coo.Options) (File[T], error) {
	s, err := Open(r)
	if err != nil {
		return File[T]{}, err
	}
	return Decode[T](s, options)
}

// Decode is [Read] for a file that is open.
func Decode[T num.Float](s Source, options coo.Options) (File[T], error) {
	options.MemoryLimit = cmp.Or(options.MemoryLimit, memlimit.Default())
	if !s.Columns.IsZero() && !slices.Contains([]Format{Delimited, Parquet, GraphML}, s.Format) {
		return File[T]{}, errs.Argument("it is a %s file, which has no columns to choose from", s.Format)
	}
	switch s.Format {
	case MatrixMarket:
		contents, err := mtx.Read[T](s, options)
		return File[T]{Contents: contents, Type: num.Float64}, err
	case NPY:
		return readNPY[T](s, options)
	case NPZ:
		return readNPZ[T](s, options)
	case Safetensors:
		return readSafetensors[T](s, options)
	case Parquet, GraphML:
		return File[T]{}, errs.Argument("it is %s, which this call does not read; "+
			"load it with dataset.Load, or make a matrix of its edges with edgewise convert", s.Format)
	}
	list, err := edgelist.Read(s, listOptions[T](edgelist.Options{Columns: s.Columns}, options))
	if err != nil {
		return File[T]{}, err
	}
	return fromList[T](list, options)
}

func readNPY[T num.Float](r io.Reader, options coo.Options) (f File[T], err error) {
	h, err := npy.ReadHeader(r)
	if err != nil {
		return f, err
	}
	f.Type, f.Whole, f.Dense = h.Type(), h.Whole(), &coo.Dense[T]{Shape: h.Shape}
	if h.Text() && options.Words {
		f.Words, err = npy.ReadWords(r, h, options.MemoryLimit)
		return f, err
	}
	f.Dense.Values, err = npy.ReadValues[T](r, h, npy.Options{MemoryLimit: options.MemoryLimit, Exact: options.Exact})
	return f, err
}

// assemble checks triplets, which have no values if those are nil, and makes a matrix of them.
func assemble[T num.Float](rows, cols int, t coo.Triplets[T, int32], options coo.Options) (m coo.Matrix[T, int32], err error) {
	m = coo.Matrix[T, int32]{Rows: rows, Cols: cols, HasValues: t.Values != nil || !options.KeepPattern}
	if err := coo.CheckTriplets[T](int64(rows), int64(cols), int64(len(t.Row)), m.HasValues, options.MemoryLimit); err != nil {
		return m, err
	}
	if m.HasValues && t.Values == nil {
		t.Values = ones[T](len(t.Row))
	}
	if len(t.Col) != len(t.Row) || m.HasValues && len(t.Values) != len(t.Row) {
		return m, errs.Shape("there are %d rows, %d columns and %d values of entries", len(t.Row), len(t.Col), len(t.Values))
	}
	for k, i := range t.Row {
		if j := t.Col[k]; min(i, j) < 0 || int(i) >= rows || int(j) >= cols {
			return m, errs.Argument("entry %d is at (%d, %d), outside the size %dx%d", k, i, j, rows, cols)
		}
	}
	m.Parts = append(m.Parts, t)
	return m, nil
}

func ones[T num.Float](n int) []T { return slices.Repeat([]T{num.Round[T](1)}, n) }

// expand returns the row of each entry, given the row pointers.
func expand(pointers []int32, rows, entries int) ([]int32, error) {
	if len(pointers) != rows+1 || pointers[0] != 0 || int(pointers[rows]) != entries || !slices.IsSorted(pointers) {
		return nil, errs.Argument("the pointers are not %d numbers that rise from 0 to %d", rows+1, entries)
	}
	indices := make([]int32, entries)
	for i := range rows {
		for e := pointers[i]; e < pointers[i+1]; e++ {
			indices[e] = int32(i)
		}
	}
	return indices, nil
}

// readAll takes at most half of the limit, because growing takes as much again.
func readAll(r io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, limit/2+1))
	return content, cmp.Or(fileio.ReadFailure(err), memlimit.Check(2*int64(len(content)), limit, "reading the file"))
}
