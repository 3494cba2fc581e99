package matrixfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/num"
)

// patternMember marks a matrix without values, whose data are ones only for SciPy's sake.
const patternMember = "edgewise_pattern"

// ErrNotOneArray is wrapped by the error about an .npz that may be a whole data set.
var ErrNotOneArray = errors.New("want a matrix from scipy.sparse.save_npz or a single array; a whole data set is for edgewise train and dataset.Load")

func readNPZ[T num.Float](r io.Reader, options coo.Options) (f File[T], err error) {
	a, err := OpenArchive(r, options)
	switch {
	case err != nil:
		return f, err
	case a.members["format"] != nil:
		var format string
		a.open("format", func(r io.Reader) (err error) {
			format, err = npy.ReadWord(r)
			return err
		})
		return SciPy[T](a, "", format)
	case len(a.Names) == 1:
		a.open(a.Names[0], func(r io.Reader) (err error) {
			options.MemoryLimit = a.left
			f, err = readNPY[T](r, options)
			return err
		})
		return f, a.Err
	}
	return f, fileio.Failure(fmt.Errorf("the zip archive holds %.40q, %w", a.Names[:min(len(a.Names), 8)], ErrNotOneArray))
}

// expand reads the pointers, and returns the row, or the column, of each entry.
func (a *Archive) expand(prefix string, rows, entries int) (indices []int32) {
	if pointers := Array[int32](a, prefix+"indptr", rows+1); a.Err == nil {
		indices, a.Err = expand(pointers, rows, entries)
	}
	return indices
}

// SciPy reads a sparse matrix in a format such as "csr", from arrays whose names start with prefix.
func SciPy[T num.Float](a *Archive, prefix, format string) (f File[T], err error) {
	shape := Array[float64](a, prefix+"shape", 2)
	data, err := a.Header(prefix + "data")
	if err := cmp.Or(a.Err, err); err != nil {
		return f, err
	}
	if !(min(shape[0], shape[1]) >= 0 && max(shape[0], shape[1]) <= coo.MaxCount) {
		return f, errs.Argument("the size %.0fx%.0f is negative, or too large for compressed rows: the limit is %d", shape[0], shape[1], coo.MaxCount)
	}
	rows, cols, n := int(shape[0]), int(shape[1]), data.Len()
	if err := coo.CheckTriplets[T](int64(rows), int64(cols), int64(n), true, a.options.MemoryLimit); err != nil {
		return f, err
	}
	t := coo.Triplets[T, int32]{Values: Array[T](a, prefix+"data", n)}
	switch {
	case a.Err != nil:
	case format == "csr":
		t.Row, t.Col = a.expand(prefix, rows, n), Array[int32](a, prefix+"indices", n)
	case format == "csc":
		t.Row, t.Col = Array[int32](a, prefix+"indices", n), a.expand(prefix, cols, n)
	case format == "coo" && a.members[prefix+"coords"] != nil:
		if coords := Array[int32](a, prefix+"coords", 2*n); a.Err == nil {
			t.Row, t.Col = coords[:n], coords[n:]
		}
	case format == "coo":
		t.Row, t.Col = Array[int32](a, prefix+"row", n), Array[int32](a, prefix+"col", n)
	case format == "bsr" && len(data.Shape) == 3 && min(data.Shape[1], data.Shape[2]) > 0:
		t.Row, t.Col = a.placeBlocks(prefix, rows, data.Shape[0], data.Shape[1], data.Shape[2])
	case format == "dia" && len(data.Shape) == 2:
		t = placeDiagonals(t.Values, Array[int32](a, prefix+"offsets", data.Shape[0]), data.Shape[1], rows, cols)
	default:
		return f, errs.Argument("the format is %s with data of shape %v, want csr, csc, coo, bsr or dia", fileio.Quote(format), data.Shape)
	}
	if a.Err != nil {
		return f, a.Err
	}
	if a.members[patternMember] != nil && !slices.ContainsFunc(t.Values, func(v T) bool { return num.Widen(v) != 1 }) {
		t.Values = nil
	}
	f.Type = data.Type()
	f.Sparse, err = assemble(rows, cols, t, a.options)
	return f, err
}

// placeBlocks returns the positions of the values of row-major blocks.
func (a *Archive) placeBlocks(prefix string, rows, blocks, height, width int) (row, col []int32) {
	blockRows, blockCols := a.expand(prefix, rows/height, blocks), Array[int32](a, prefix+"indices", blocks)
	if a.Err != nil {
		return nil, nil
	}
	size := height * width
	row, col = make([]int32, blocks*size), make([]int32, blocks*size)
	for k := range row {
		row[k] = blockRows[k/size]*int32(height) + int32(k%size/width)
		// A column that would wrap around stays outside the matrix.
		col[k] = int32(max(-1, min(int(blockCols[k/size])*width+k%width, coo.MaxCount)))
	}
	return row, col
}

// placeDiagonals leaves out zeros, which pad a diagonal, as SciPy does.
func placeDiagonals[T num.Float](values []T, offsets []int32, length, rows, cols int) coo.Triplets[T, int32] {
	t := coo.Triplets[T, int32]{Row: make([]int32, 0, len(values)), Col: make([]int32, 0, len(values)), Values: values[:0]}
	for d, offset := range offsets {
		for j := range min(length, cols) {
			if i, v := j-int(offset), values[d*length+j]; i >= 0 && i < rows && num.Widen(v) != 0 {
				t.Row, t.Col, t.Values = append(t.Row, int32(i)), append(t.Col, int32(j)), append(t.Values, v)
			}
		}
	}
	return t
}

// writeNPZ widens half precision to float32, since SciPy's sparse matrices lack it.
func writeNPZ[T num.Float](w io.Writer, m CSR[T]) (err error) {
	z := zip.NewWriter(w)
	add := func(name string, write func(io.Writer) error) {
		// A fixed date makes the same matrix give the same bytes.
		header := &zip.FileHeader{Name: name + ".npy", Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(fs.FileMode(0o644))
		var member io.Writer
		if err == nil {
			member, err = z.CreateHeader(header)
		}
		if err == nil {
			err = write(member)
		}
	}
	add("format", func(w io.Writer) error { return npy.WriteWord(w, "csr") })
	add("shape", func(w io.Writer) error { return npy.Write(w, []int32{int32(m.rows()), int32(m.Cols)}, 2) })
	add("indptr", func(w io.Writer) error { return npy.Write(w, m.RowPtr, len(m.RowPtr)) })
	add("indices", func(w io.Writer) error { return npy.Write(w, m.ColIdx, len(m.ColIdx)) })
	add("data", func(w io.Writer) error {
		switch n := len(m.ColIdx); {
		case m.Values == nil:
			return npy.Write(w, ones[float32](n), n)
		case num.TypeOf[T]().Size() == 2:
			wide := make([]float32, n)
			num.Load(wide, m.Values, 1)
			return npy.Write(w, wide, n)
		default:
			return npy.Write(w, m.Values, n)
		}
	})
	if m.Values == nil {
		add(patternMember, func(w io.Writer) error { return npy.Write(w, []int32{1}) })
	}
	return cmp.Or(err, z.Close())
}
