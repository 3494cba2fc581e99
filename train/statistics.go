package train

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// fitScaling makes the scaling that the setting Scaling names.
func fitScaling(kind string, x *dataset.Features, columns []column) (scaling, error) {
	switch {
	case x == nil || kind == recipe.ScaleNone:
		return scaling{}, nil
	case kind == recipe.ScaleRows:
		return scaling{Rows: true}, nil
	case kind == recipe.ScaleColumns || kind == recipe.ScaleAuto:
		return fitToValues(x, columns, kind == recipe.ScaleAuto)
	}
	return scaling{}, errs.Argument("there is no scaling %s", kind)
}

// isBagOfWords tells whether x holds 0 and 1, or sparse counts or tf-idf.
func isBagOfWords(x *dataset.Features, columns []column) (bool, error) {
	if slices.ContainsFunc(columns, func(c column) bool { return c.Missing || c.Kind == dataset.Category || c.Kind == dataset.Date }) {
		return false, nil
	}
	_, cols := x.Dims()
	counts := survey(x)
	if err := sumOverShards(x, counts[:]); err != nil {
		return false, err
	}
	if filled, ones, negative := counts[0], counts[1], counts[2]; ones == filled || negative > 0 || 4*filled >= float64(allRows(x))*float64(cols) {
		return ones == filled, nil
	}
	t, err := newTally(x)
	return err == nil && t.countsWords(), err
}

// fitToValues standardises the columns. With auto it leaves indicators as they are, and
// normalises the rows of a bag of words.
func fitToValues(x *dataset.Features, columns []column, auto bool) (s scaling, err error) {
	if auto {
		if words, err := isBagOfWords(x, columns); words || err != nil {
			return scaling{Rows: words}, err
		}
	}
	t, err := newTally(x)
	if err != nil {
		return s, err
	}
	_, cols := x.Dims()
	sparse := 4*floats.Sum(t.filled) < t.rows*float64(cols)
	left, mean := make([]bool, cols), make([]float64, cols)
	if auto {
		if left = t.indicators(columns); !slices.Contains(left, false) {
			return s, nil
		}
	}
	for j := range mean {
		// Centring fills the zeros in.
		if !left[j] && (!sparse || auto && t.mostlyFilled(j)) {
			s.Mean, mean[j] = mean, t.sums[j]/t.rows
		}
	}
	squares := sumColumns(x, 2*cols, func(lo, hi int, sums []float64) { // Their number decides the pieces, and so the rounding.
		eachNonzero(x, lo, hi, func(j int, v float64) { sums[j] += (v - mean[j]) * (v - mean[j]) })
	})
	if err := sumOverShards(x, squares); err != nil {
		return s, err
	}
	s.Deviation = slices.Repeat([]float64{1}, cols)
	for j := range cols {
		if !left[j] {
			s.Deviation[j] = cmp.Or(math.Sqrt((squares[j]+(t.rows-t.filled[j])*mean[j]*mean[j])/t.rows), 1)
		}
	}
	return s, nil
}

// tally has the sum of each column, and how many of its elements are not 0, and are 1.
type tally struct {
	rows               float64
	sums, filled, ones []float64
}

func newTally(x *dataset.Features) (tally, error) {
	_, cols := x.Dims()
	if err := memlimit.Check(64*int64(cols), 0, "measuring %d features", cols); err != nil {
		return tally{}, err
	}
	counts := sumColumns(x, 2*cols, func(lo, hi int, counts []float64) {
		eachNonzero(x, lo, hi, func(j int, v float64) {
			if counts[j]++; v == 1 {
				counts[cols+j]++
			}
		})
	})
	counts = append(counts, columnSums(x)...)
	return tally{float64(allRows(x)), counts[2*cols:], counts[:cols], counts[cols : 2*cols]}, sumOverShards(x, counts)
}

func (t tally) mostlyFilled(j int) bool { return 2*t.filled[j] > t.rows }

// isIndicator tells whether a column holds only 0 and 1, and is not all ones.
func (t tally) isIndicator(j int) bool { return t.ones[j] == t.filled[j] && t.ones[j] < t.rows }

// indicators marks the columns of an encoding that say yes or no, by their kind or their values.
func (t tally) indicators(columns []column) []bool {
	marks := make([]bool, len(t.sums))
	for _, c := range columns {
		for j := c.at; j < c.at+c.Width(); j++ {
			marks[j] = c.Kind == dataset.Category || c.Kind == dataset.Boolean || c.Kind != dataset.Date && t.isIndicator(j)
		}
	}
	return marks
}

// countsWords tells sparse counts or tf-idf from a table in which one-hot columns make the
// zeros. There most of the other columns are filled, or a few of another size would
// outweigh the rest in a row's sum.
func (t tally) countsWords() bool {
	var indicators, measures, others int
	var sizes []float64
	for j, filled := range t.filled {
		switch {
		case filled == 0:
			continue
		case t.isIndicator(j):
			indicators++
		case t.mostlyFilled(j):
			measures++
		default:
			others++
		}
		sizes = append(sizes, t.sums[j]/filled)
	}
	slices.Sort(sizes)
	var all, outsized float64
	for j, sum := range t.sums {
		if all += sum; sum > 20*sizes[(len(sizes)-1)/2]*t.filled[j] {
			outsized += sum
		}
	}
	return (indicators == 0 || measures == 0 || measures < others) && 4*outsized < all
}

// fitFills gives each number, boolean and date the value that its missing cells have, or
// else its mean.
func fitFills(columns []column, x *dataset.Features) {
	if !slices.ContainsFunc(columns, column.isScalar) {
		return
	}
	rows, _ := x.Dims()
	sums, flags := columnSums(x), map[int]*float64{}
	for k, c := range columns {
		if c.isScalar() {
			if columns[k].fill = new(sums[c.at] / float64(max(rows, 1))); c.Missing {
				flags[c.flag()] = columns[k].fill
			}
		}
	}
	for i := 0; i < rows && len(flags) > 0; i++ {
		last, value := -1, 0.0
		eachNonzero(x, i, i+1, func(j int, v float64) {
			if fill, ok := flags[j]; ok {
				if *fill = 0; last == j-1 {
					*fill = value
				}
				delete(flags, j)
			}
			last, value = j, v
		})
	}
}

func columnSums(x *dataset.Features) []float64 {
	_, cols := x.Dims()
	return sumColumns(x, cols, func(lo, hi int, sums []float64) {
		eachNonzero(x, lo, hi, func(j int, v float64) { sums[j] += v })
	})
}

// survey counts the values that are not 0, those that are 1, and the negative ones.
func survey(x *dataset.Features) (counts [3]float64) {
	var mu sync.Mutex
	parallel.For(storedCount(x), 1<<18, func(lo, hi int) {
		nonzero, ones, negative := 0, 0, 0
		for _, v := range storedRange(x, lo, hi, nil) {
			if v != 0 {
				nonzero++
			}
			if v == 1 {
				ones++
			}
			if v < 0 {
				negative++
			}
		}
		mu.Lock()
		defer mu.Unlock()
		floats.Add(counts[:], []float64{float64(nonzero), float64(ones), float64(negative)})
	})
	return counts
}

// sumColumns has add give n sums over some rows of x, and returns the totals.
// The pieces do not depend on the number of threads.
func sumColumns(x *dataset.Features, n int, add func(lo, hi int, sums []float64)) []float64 {
	rows, _ := x.Dims()
	pieces := min(storedCount(x)/max(1<<18, 64*n)+1, 256)
	grain, parts := rows/pieces+1, make([][]float64, pieces)
	parallel.For(rows, grain, func(lo, hi int) {
		parts[lo/grain] = make([]float64, n)
		add(lo, hi, parts[lo/grain])
	})
	totals := make([]float64, n)
	for _, part := range parts {
		for j, v := range part {
			totals[j] += v
		}
	}
	return totals
}

// storedRow returns what x stores of a row. The columns of a dense one are nil.
func storedRow(x *dataset.Features, i int) (values []float32, columns []int32) {
	if x.Sparse == nil {
		_, cols := x.Dims()
		return storedRange(x, i*cols, (i+1)*cols, nil), nil
	}
	rowPtr, colIdx, values := x.Sparse.Raw()
	return values[rowPtr[i]:rowPtr[i+1]], colIdx[rowPtr[i]:rowPtr[i+1]]
}

// eachNonzero visits the rows from lo up to hi in order.
func eachNonzero(x *dataset.Features, lo, hi int, visit func(j int, v float64)) {
	for i := lo; i < hi; i++ {
		values, columns := storedRow(x, i)
		for j, v := range values {
			if columns != nil {
				j = int(columns[j])
			}
			if v != 0 {
				visit(j, float64(v))
			}
		}
	}
}
