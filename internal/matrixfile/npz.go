package matrixfile

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/edgewise-go/edgewise/internal/coo"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/npy"
	"github.com/edgewise-go/edgewise/internal/num"
)

// patternMember marks a matrix without values, whose data are ones only for SciPy's sake.
const patternMember = "edgewise_pattern"

// archive is the arrays of a .npz file. It keeps the first error in reading one.
type archive struct {
	members map[string]*zip.File
	options coo.Options
	left    int64 // of the memory limit
	err     error
}

func readNPZ[T num.Float](r io.Reader, options coo.Options) (f File[T], err error) {
	content, err := readAll(r, options.MemoryLimit)
	if err != nil {
		return f, err
	}
	z, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return f, errs.Argument("the file is cut short or corrupt (%v)", err)
	}
	a := &archive{members: map[string]*zip.File{}, options: options, left: options.MemoryLimit - int64(len(content))}
	var names []string
	for _, member := range z.File {
		names = append(names, member.Name)
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			a.members[name] = member
		}
	}
	switch {
	case a.members["format"] != nil:
		return readSciPy[T](a)
	case len(names) == 1 && len(a.members) == 1:
		a.open(strings.TrimSuffix(names[0], ".npy"), func(r io.Reader) (err error) {
			options.MemoryLimit = a.left
			f, err = readNPY[T](r, options)
			return err
		})
		return f, a.err
	}
	return f, errs.Argument("the zip archive holds %.40q, want a matrix from scipy.sparse.save_npz or a single array", names[:min(len(names), 8)])
}

func (a *archive) open(name string, read func(io.Reader) error) {
	if a.err != nil {
		return
	}
	if a.members[name] == nil {
		a.err = errs.Argument("the archive has no %s.npy", name)
		return
	}
	r, err := a.members[name].Open()
	if err = fileio.Failure(err); err == nil {
		err = cmp.Or(read(r), fileio.Failure(r.Close()))
	}
	a.err = errs.In(fileio.Quote(name+".npy"), err)
}

func (a *archive) header(name string) (h npy.Header) {
	a.open(name, func(r io.Reader) (err error) {
		h, err = npy.ReadHeader(r)
		return err
	})
	return h
}

// array reads a member that must have n elements, which is checked before it is unpacked.
func array[T num.Elem](a *archive, name string, n int) (values []T) {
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

// expand reads the pointers, and returns the row, or the column, of each entry.
func (a *archive) expand(rows, entries int) (indices []int32) {
	if pointers := array[int32](a, "indptr", rows+1); a.err == nil {
		indices, a.err = expand(pointers, rows, entries)
	}
	return indices
}

func readSciPy[T num.Float](a *archive) (f File[T], err error) {
	var format string
	a.open("format", func(r io.Reader) (err error) {
		format, err = npy.ReadWord(r)
		return err
	})
	shape, data := array[float64](a, "shape", 2), a.header("data")
	if a.err != nil {
		return f, a.err
	}
	if !(min(shape[0], shape[1]) >= 0 && max(shape[0], shape[1]) <= coo.MaxCount) {
		return f, errs.Argument("the size %.0fx%.0f is negative, or too large for compressed rows: the limit is %d", shape[0], shape[1], coo.MaxCount)
	}
	rows, cols, n := int(shape[0]), int(shape[1]), data.Len()
	if err := coo.CheckTriplets[T](int64(rows), int64(cols), int64(n), true, a.options.MemoryLimit); err != nil {
		return f, err
	}
	t := coo.Triplets[T, int32]{Values: array[T](a, "data", n)}
	switch {
	case a.err != nil:
	case format == "csr":
		t.Row, t.Col = a.expand(rows, n), array[int32](a, "indices", n)
	case format == "csc":
		t.Row, t.Col = array[int32](a, "indices", n), a.expand(cols, n)
	case format == "coo" && a.members["coords"] != nil:
		if coords := array[int32](a, "coords", 2*n); a.err == nil {
			t.Row, t.Col = coords[:n], coords[n:]
		}
	case format == "coo":
		t.Row, t.Col = array[int32](a, "row", n), array[int32](a, "col", n)
	case format == "bsr" && len(data.Shape) == 3 && min(data.Shape[1], data.Shape[2]) > 0:
		t.Row, t.Col = a.placeBlocks(rows, data.Shape[0], data.Shape[1], data.Shape[2])
	case format == "dia" && len(data.Shape) == 2:
		t = placeDiagonals(t.Values, array[int32](a, "offsets", data.Shape[0]), data.Shape[1], rows, cols)
	default:
		return f, errs.Argument("the format is %s with data of shape %v, want csr, csc, coo, bsr or dia", fileio.Quote(format), data.Shape)
	}
	if a.err != nil {
		return f, a.err
	}
	if a.members[patternMember] != nil && !slices.ContainsFunc(t.Values, func(v T) bool { return num.Widen(v) != 1 }) {
		t.Values = nil
	}
	f.Type = data.Type()
	f.Sparse, err = assemble(rows, cols, t, a.options)
	return f, err
}

// placeBlocks returns the positions of the values of row-major blocks.
func (a *archive) placeBlocks(rows, blocks, height, width int) (row, col []int32) {
	blockRows, blockCols := a.expand(rows/height, blocks), array[int32](a, "indices", blocks)
	if a.err != nil {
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

// writeNPZ widens halves to float32, since SciPy's sparse matrices have none.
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
