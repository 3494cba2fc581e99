package matrixfile

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/mtx"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/num"
)

// CSR is a sound matrix with sorted rows. Values is nil if it has none.
type CSR[T num.Float] struct {
	Cols           int
	RowPtr, ColIdx []int32
	Values         []T
}

func (m CSR[T]) rows() int { return len(m.RowPtr) - 1 }

var (
	formats = map[string]Format{
		".mtx": MatrixMarket, ".npy": NPY, ".npz": NPZ, ".safetensors": Safetensors, ".csv": Delimited, ".tsv": Delimited, ".txt": Delimited,
	}
	separators = map[string]byte{".csv": ',', ".tsv": '\t', ".txt": ' '}
)

func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// FormatOf returns the format that a path names. Only text may have gzip, since the
// programs that the other formats are for would not open it.
func FormatOf(path string) (Format, error) {
	format, ok := formats[extension(path)]
	if !ok || strings.EqualFold(filepath.Ext(path), ".gz") && format != MatrixMarket && format != Delimited {
		return "", errs.Argument("the path %q names no format: end it in .npz, .npy or .safetensors, or in .mtx, .csv, .tsv or .txt with or without .gz", path)
	}
	return format, nil
}

// WriteSparse writes m in the format that the path names, whole or not at all.
func WriteSparse[T num.Float](path string, m CSR[T]) error {
	format, err := FormatOf(path)
	switch {
	case err != nil:
		return err
	case format == Safetensors:
		return writeCSR(path, m)
	case format == NPY:
		d, err := m.dense()
		if err != nil {
			return errs.In(path, err)
		}
		return WriteDense(path, d)
	}
	return fileio.WriteFile(path, func(w io.Writer) error {
		switch format {
		case MatrixMarket:
			return mtx.Write(w, m.Cols, m.RowPtr, m.ColIdx, m.Values)
		case NPZ:
			return writeNPZ(w, m)
		}
		return edgelist.Write(w, separators[extension(path)], m.Cols, m.RowPtr, m.ColIdx, m.Values)
	})
}

func (m CSR[T]) dense() (*coo.Dense[T], error) {
	d, err := coo.NewDense[T](m.rows(), m.Cols, 0)
	if err != nil {
		return nil, err
	}
	v := num.Round[T](1)
	for i := range m.rows() {
		for e := m.RowPtr[i]; e < m.RowPtr[i+1]; e++ {
			if m.Values != nil {
				v = m.Values[e]
			}
			d.Values[i*m.Cols+int(m.ColIdx[e])] = v
		}
	}
	return d, nil
}

// WriteDense is [WriteSparse] for an array. In a format that is only sparse, every
// position is an entry.
func WriteDense[T num.Float](path string, d *coo.Dense[T]) error {
	format, err := FormatOf(path)
	switch {
	case err != nil:
		return err
	case format == Safetensors:
		return writeTensor(path, d)
	case format == NPY:
		return fileio.WriteFile(path, func(w io.Writer) error { return npy.Write(w, d.Values, d.Shape...) })
	case format == MatrixMarket:
		rows, cols, err := d.Dims()
		if err != nil {
			return errs.In(path, err)
		}
		return fileio.WriteFile(path, func(w io.Writer) error { return mtx.WriteArray(w, rows, cols, d.Values) })
	}
	cols, rowPtr, colIdx, err := d.Pattern(0)
	if err != nil {
		return errs.In(path, err)
	}
	return WriteSparse(path, CSR[T]{cols, rowPtr, colIdx, d.Values})
}
