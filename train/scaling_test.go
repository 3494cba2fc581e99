package train

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
)

func TestScaling(t *testing.T) {
	for _, test := range []struct {
		name, kind string
		cols       int
		x, want    []float32
	}{
		{"binary", "auto", 2, []float32{1, 1, 0, 0}, []float32{0.5, 0.5, 0, 0}},
		{"counts", "auto", 9, []float32{0: 1, 8: 3}, []float32{0: 0.25, 8: 0.75}},
		{"measures", "auto", 3, []float32{0, 7, -1, 10, 7, 3}, []float32{-1, 0, -1, 1, 0, 1}},
		{"sparse and signed", "auto", 2, []float32{0: -6, 7: 0}, []float32{0: -2, 7: 0}},
		{"signed rows", "rows", 2, []float32{-1, 3}, []float32{-0.25, 0.75}},
		{"binary columns", "columns", 1, []float32{0, 1}, []float32{-1, 1}},
		{"a measure beside an indicator", "auto", 2, []float32{10, 1, 30, 0}, []float32{-1, 1, 1, 0}},
		{"a small measure among one-hot columns", "auto", 9, []float32{0: 2, 1: 1, 9: 4, 17: 1}, []float32{0: -1, 1: 1, 9: 1, 17: 1}},
		{"a rare and large measure", "auto", 3, []float32{0: 900, 4: 1, 8: 1, 13: 0, 14: 0, 47: 0}, []float32{0: 4, 4: 1, 8: 1, 47: 0}},
		{"counts of a common word", "auto", 9, []float32{0: 3, 1: 1, 9: 2, 11: 2, 21: 4, 26: 0}, []float32{0: 0.75, 1: 0.25, 9: 0.5, 11: 0.5, 21: 1, 26: 0}},
		{"a constant among measures", "auto", 2, []float32{1, 2, 1, 4}, []float32{0, -1, 0, 1}},
		{"untouched", "none", 2, []float32{-1, 3}, []float32{-1, 3}},
	} {
		rows := len(test.x) / test.cols
		full := &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: test.cols, Values: test.x}}
		var is, js []int
		var values []float32
		for i := range rows {
			eachNonzero(full, i, i+1, func(j int, v float64) { is, js, values = append(is, i), append(js, j), append(values, float32(v)) })
		}
		entries, err := hostcsr.FromCOO(rows, test.cols, is, js, values)
		if err != nil {
			t.Fatal(err)
		}
		for form, x := range map[string]*dataset.Features{"dense": full, "sparse": {Sparse: entries}} {
			s, err := fitScaling(test.kind, x, columnsOf(x))
			if err != nil {
				t.Fatal(err)
			}
			scaled, err := s.apply(x)
			if err != nil {
				t.Fatal(err)
			}
			got, fetched := make([]float32, len(test.x)), slices.Repeat([]float32{9}, len(test.x))
			for i := range rows {
				eachNonzero(scaled, i, i+1, func(j int, v float64) { got[i*test.cols+j] = float32(v) })
				rowReader[float32](s, x)(fetched[i*test.cols:][:test.cols], i)
			}
			if !slices.Equal(got, test.want) || !slices.Equal(fetched, test.want) {
				t.Errorf("%s, %s: got %v, and by rows %v, want %v", test.name, form, got, fetched, test.want)
			}
		}
	}
}

func TestLargeFeaturesOnAnyNumberOfThreads(t *testing.T) {
	const rows, cols = 1 << 19, 3
	x := &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: cols, Values: make([]float32, rows*cols)}}
	for k := range x.Dense.Values {
		x.Dense.Values[k] = float32(k/cols) * float32(k%cols)
	}
	describe := func(threads int) (scaling, string) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		sum := newDigest()
		sum.addFeatures(x)
		s, err := fitScaling("columns", x, nil)
		if err != nil {
			t.Fatal(err)
		}
		return s, sum.String()
	}
	s, sum := describe(1)
	if s.Mean[2] != rows-1 || math.Abs(s.Deviation[1]/math.Sqrt((rows*rows-1)/12.0)-1) > 1e-12 {
		t.Errorf("got %+v, which is not the mean and the deviation of the numbers below %d", s, rows)
	}
	if again, sumAgain := describe(5); !reflect.DeepEqual(s, again) || sum != sumAgain {
		t.Errorf("one thread gives %v and %s, and five give %v and %s", s, sum, again, sumAgain)
	}
	x.Dense.Values[rows*cols-1]++
	if _, other := describe(2); other == sum {
		t.Error("the digest misses the last value")
	}
}
