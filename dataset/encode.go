package dataset

import (
	"math"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// feature is a column of a file with its values, which are in one of three forms.
type feature struct {
	Column
	values []float32 // NaN where missing
	codes  []int32   // places in Categories, or NoLabel
	matrix *Features

	rows  []int32 // of each node or edge, or -1 if the file lacks it
	mean  float32
	place int // among the columns of its file
}

// at returns the value or the code of a node or an edge.
func (f *feature) at(i int) (v float32, code int32, present bool) {
	switch row := f.rows[i]; {
	case row < 0:
		return 0, 0, false
	case f.Kind == Category:
		return 0, f.codes[row], f.codes[row] != NoLabel
	default:
		return f.values[row], 0, !math.IsNaN(float64(f.values[row]))
	}
}

// survey sets Missing and the mean. It returns about how many numbers f stores.
func (f *feature) survey() (stored int64) {
	if f.Kind == Matrix {
		if f.matrix.Sparse != nil {
			return int64(f.matrix.Sparse.Entries())
		}
		return int64(len(f.rows)) * int64(f.Size)
	}
	sum, count := 0.0, 0
	for i := range f.rows {
		if v, _, present := f.at(i); present {
			sum, count = sum+float64(v), count+1
		}
	}
	f.mean, f.Missing = float32(sum/float64(max(count, 1))), count < len(f.rows)
	return int64(2*len(f.rows) - count)
}

// write gives put the encoding of a node or an edge, from left to right. A row that a
// matrix lacks is zeros.
func (f *feature) write(i int, put func(column int, v float32)) {
	if f.Kind == Matrix {
		if f.rows[i] >= 0 {
			f.matrix.eachInRow(int(f.rows[i]), put)
		}
		return
	}
	switch v, code, present := f.at(i); {
	case present && f.Kind == Category:
		put(int(code), 1)
	case present:
		put(0, v)
	default:
		if f.Kind != Category {
			put(0, f.mean)
		}
		put(f.Width()-1, 1)
	}
}

func (x *Features) eachInRow(i int, visit func(column int, v float32)) {
	if x.Sparse == nil {
		_, cols := x.Dims()
		for j := range cols {
			visit(j, x.at(i, j))
		}
		return
	}
	rowPtr, colIdx, values := x.Sparse.Raw()
	for e := rowPtr[i]; e < rowPtr[i+1]; e++ {
		visit(int(colIdx[e]), values[e])
	}
}

// names returns those of the columns of c's encoding.
func (c Column) names() (names []string) {
	name := role.Lower(c.Name)
	switch c.Kind {
	case Category:
		for _, category := range c.Categories {
			names = append(names, name+"="+role.Lower(category))
		}
	case Matrix:
		for j := range c.Size {
			names = append(names, name+" "+strconv.Itoa(j+1))
		}
	default:
		names = append(names, name)
	}
	if c.Missing {
		names = append(names, name+" missing")
	}
	return names
}

// wideEncoding is from how many columns on one-hot categories are worth a sparse matrix.
const wideEncoding = 1024

// encodeFeatures lays the features of so many nodes or edges side by side. A matrix
// alone, and in order, is returned as it is.
func encodeFeatures(rows int, features []*feature, memoryLimit int64) (*Features, error) {
	if len(features) == 0 {
		return nil, nil
	}
	alone := len(features) == 1 && features[0].Kind == Matrix
	if f := features[0]; alone && slices.IsSorted(f.rows) && !slices.Contains(f.rows, -1) {
		return f.matrix, nil
	}
	x, width, stored := &Features{}, 0, int64(0)
	for _, f := range features {
		stored += f.survey()
		if width += f.Width(); !alone {
			x.Columns, x.Names = append(x.Columns, f.Column), append(x.Names, f.names()...)
		}
	}
	sparse := float64(stored) < denseShare*float64(rows)*float64(width) && (width >= wideEncoding || features[0].Kind == Matrix && features[0].matrix.Sparse != nil)
	bytes := 4 * int64(rows) * int64(width)
	if sparse {
		bytes = 24 * stored
	}
	if err := memlimit.Check(bytes, memoryLimit, "%d rows of %d features", rows, width); err != nil {
		return nil, err
	}
	if !sparse {
		x.Dense = &Dense{rows, width, make([]float32, rows*width)}
		writeRows(rows, features, func(i, j int, v float32) { x.Dense.Values[i*width+j] = v })
		return x, nil
	}
	entries := triplets{values: []float32{}}
	writeRows(rows, features, entries.add)
	var err error
	x.Sparse, err = entries.matrix(rows, width)
	return x, err
}

func writeRows(rows int, features []*feature, put func(i, j int, v float32)) {
	var i, first int
	inRow := func(j int, v float32) { put(i, first+j, v) }
	for i = range rows {
		first = 0
		for _, f := range features {
			f.write(i, inRow)
			first += f.Width()
		}
	}
}

// triplets collects the entries of a sparse matrix, without zeros.
type triplets struct {
	i, j   []int32
	values []float32
}

func (t *triplets) add(i, j int, v float32) {
	if v != 0 {
		t.i, t.j, t.values = append(t.i, int32(i)), append(t.j, int32(j)), append(t.values, v)
	}
}

func (t *triplets) matrix(rows, cols int) (*hostcsr.Matrix[float32], error) {
	return hostcsr.FromCOO(rows, cols, t.i, t.j, t.values)
}
