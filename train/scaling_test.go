package train

import (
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
		{"untouched", "none", 2, []float32{-1, 3}, []float32{-1, 3}},
	} {
		rows := len(test.x) / test.cols
		full := &dataset.Features{Dense: &dataset.Dense{Rows: rows, Cols: test.cols, Values: test.x}}
		var is, js []int
		var values []float32
		eachNonzero(full, func(i, j int, v float64) { is, js, values = append(is, i), append(js, j), append(values, float32(v)) })
		entries, err := hostcsr.FromCOO(rows, test.cols, is, js, values)
		if err != nil {
			t.Fatal(err)
		}
		for form, x := range map[string]*dataset.Features{"dense": full, "sparse": {Sparse: entries}} {
			scaled, err := fitScaling(test.kind, x).apply(x)
			if err != nil {
				t.Fatal(err)
			}
			got := make([]float32, len(test.x))
			eachStored(scaled, func(i, j int, v float64) { got[i*test.cols+j] = float32(v) })
			if !slices.Equal(got, test.want) {
				t.Errorf("%s, %s: got %v, want %v", test.name, form, got, test.want)
			}
		}
	}
}
