package dataset

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// denseShare is how full a matrix must be to be kept dense. From there a sparse
// one and its transpose take the more memory.
const denseShare = 0.25

// Features is a matrix in one of three forms, of which exactly one is set. [Load]
// keeps it dense if the file is, or if a matrix of a data folder is a quarter full.
// For a model of your own, give Sparse to csr.Upload, or Dense to dense.FromSlice.
type Features struct {
	Sparse *hostcsr.Matrix[float32] // with values
	Dense  *Dense
	Half   *Half // only with [Options.HalfFeatures]

	// Shard is nil unless the matrix has only one rank's rows: see [Options.ShardOver].
	Shard *Shard

	// Columns are those of the files that the features encode, in their order: first
	// those of the features' own file. It is nil for a matrix alone.
	Columns []Column

	// Names has one for each column of the encoding, in lower case, such as "age" or
	// "city=oslo". It is nil for a matrix alone.
	Names []string

	file *npy.Mapped // that Dense or Half lies in
}

// Dense is a row-major matrix.
type Dense struct {
	Rows, Cols int
	Values     []float32
}

// Half is a row-major matrix in half precision.
type Half struct {
	Rows, Cols int
	Values     []half.Float16
}

// Dims returns the size of f, which is 0×0 if f is nil. That of a shard has its own rows.
func (f *Features) Dims() (rows, cols int) {
	switch {
	case f != nil && f.Dense != nil:
		return f.Dense.Rows, f.Dense.Cols
	case f != nil && f.Half != nil:
		return f.Half.Rows, f.Half.Cols
	case f != nil && f.Sparse != nil:
		return f.Sparse.Dims()
	}
	return 0, 0
}

// nodes returns the first node that f has a row for, and the number of all.
func (f *Features) nodes() (first, all int) {
	if f.Shard != nil {
		return f.Shard.First, f.Shard.Nodes
	}
	all, _ = f.Dims()
	return 0, all
}

func (f *Features) at(row, column int) float32 {
	switch {
	case f.Sparse != nil:
		return float32(f.Sparse.At(row, column))
	case f.Half != nil:
		return f.Half.Values[row*f.Half.Cols+column].Float32()
	}
	return f.Dense.row(row)[column]
}

// checkFinite is for features that are not sparse.
func (f *Features) checkFinite(path string) error {
	var k int
	if f.Half != nil {
		k = cpu.FirstNotFiniteHalf(f.Half.Values)
	} else {
		k = cpu.FirstNotFinite(f.Dense.Values)
	}
	if k < 0 {
		return nil
	}
	first, _ := f.nodes()
	_, cols := f.Dims()
	return refuseValue(path, f.at(k/cols, k%cols), first+k/cols, k%cols)
}

func (d *Dense) row(i int) []float32 { return d.Values[i*d.Cols:][:d.Cols] }

// selectRows returns nil for a nil d.
func (d *Dense) selectRows(rows []int32) *Dense {
	if d == nil {
		return nil
	}
	values := make([]float32, 0, len(rows)*d.Cols)
	for _, i := range rows {
		values = append(values, d.row(int(i))...)
	}
	return &Dense{len(rows), d.Cols, values}
}

// encode returns rows of the attributes followed by one-hot kinds, of which each row
// has equally many, or nil if there is neither.
func encode(rows int, attributes *Dense, kinds []int32, kindCount int, memoryLimit int64) (*Dense, error) {
	if kindCount == 0 {
		return attributes, nil
	}
	if attributes == nil {
		attributes = &Dense{}
	}
	d := &Dense{Rows: rows, Cols: attributes.Cols + kindCount}
	if err := memlimit.Check(4*int64(rows)*int64(d.Cols), memoryLimit, "a one-hot matrix of %d rows and %d kinds", rows, kindCount); err != nil {
		return nil, err
	}
	d.Values = make([]float32, rows*d.Cols)
	for i := range rows {
		copy(d.row(i), attributes.row(i))
		each := len(kinds) / rows
		for _, kind := range kinds[i*each:][:each] {
			d.row(i)[attributes.Cols+int(kind)] = 1
		}
	}
	return d, nil
}

func readFeatureMatrix(in *input, options Options) (*Features, error) {
	path := in.path
	file, err := matrixfile.Decode[float32](in.Source, coo.Options{MemoryLimit: options.MemoryLimit})
	if err != nil {
		return nil, errs.In(path, err)
	}
	if m := file.Sparse; file.Dense == nil && float64(m.Entries()) < denseShare*float64(m.Rows)*float64(m.Cols) {
		all := m.Joined()
		sparse, err := hostcsr.FromCOO(m.Rows, m.Cols, all.Row, all.Col, all.Values)
		if err != nil {
			return nil, errs.In(path, err)
		}
		return &Features{Sparse: sparse}, checkFinite(path, sparse)
	}
	array, err := file.ToDense(options.MemoryLimit)
	if err != nil {
		return nil, errs.In(path, err)
	}
	dense := &Dense{Values: array.Values}
	if dense.Rows, dense.Cols, err = array.Dims(); err != nil {
		return nil, errs.In(path, err)
	}
	return &Features{Dense: dense}, dense.checkFinite(path)
}

func (d *Dense) checkFinite(path string) error { return (&Features{Dense: d}).checkFinite(path) }

func checkFinite(path string, m *hostcsr.Matrix[float32]) error {
	rowPtr, colIdx, values := m.Raw()
	if e := cpu.FirstNotFinite(values); e >= 0 {
		next, _ := slices.BinarySearch(rowPtr, int32(e+1))
		return refuseValue(path, values[e], next-1, int(colIdx[e]))
	}
	return nil
}

// notFinite values are refused: one of them would spread to every weight of a
// model, far from its cause.
func notFinite(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }

func refuseValue(path string, v float32, row, col int) error {
	return errs.Argument("%s has %v at row %d, column %d, counted from 1", path, v, row+1, col+1)
}
