package gputest_test

import (
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/hostcsr"
)

func matrix(rows, cols int, i, j []int, values []float64) *hostcsr.Matrix[float64] {
	m, err := hostcsr.FromCOO(rows, cols, i, j, values)
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func TestOracles(t *testing.T) {
	type values = []float64
	nan, inf := math.NaN(), math.Inf(1)
	a, b := values{1, 2, 3, 4}, values{5, 6, 7, 8}
	s := matrix(2, 2, []int{0, 1}, []int{1, 0}, values{10, 20})
	directed := matrix(3, 3, []int{1, 2, 2}, []int{0, 0, 1}, nil)
	scores := matrix(5, 2, []int{0, 0, 2, 2, 3, 3, 4, 4}, []int{0, 1, 0, 1, 0, 1, 0, 1}, values{0, math.Log(3), -inf, -inf, -inf, 0, 1000, 1001})
	for i, c := range []struct {
		got  gputest.Want
		want string
	}{
		{gputest.Gemm(2, 3, 2, 1, a, values{1, 0, -1, 0, 1, 1}, 0, values{nan}), "[1 2 1 3 4 1]"},
		{gputest.Gemm(1, 1, 1, 0, values{nan}, nil, 0.5, values{8}), "[4]"},
		{gputest.Gemm(1, 2, 0, 1, nil, nil, 0.5, values{4, 6}), "[2 3]"},
		{gputest.Gemm(1, 1, 1, 1, values{0}, values{nan}, 0, nil), "[NaN]"},
		{gputest.Gemm(2, 0, 2, 1, a, nil, 0, nil), "[]"},
		{gputest.SpMM(1, 1, directed, values{1, 10, nan}, 0, nil), "[0 1 11]"},
		{gputest.SpMM(2, 2, s, b, 1, a), "[141 162 203 244]"},
		{gputest.SDDMM(2, 2, a, b, 0.5, s), "[49 96]"},
		{gputest.SDDMM(2, 1, a, b, 0, s), "[22 43]"},
		{gputest.SDDMM(0, 1, nil, nil, 0.5, s), "[5 10]"},
		{gputest.Softmax(scores), "[0.25 0.75 0 0 0 1 0.268941 0.731059]"},
	} {
		if got := fmt.Sprintf("%.6g", c.got.Values); got != c.want {
			t.Errorf("case %d gives %s, want %s", i, got, c.want)
		}
	}
}

// The terms of this product cancel, so its rounding error is large beside it.
func ExampleGemm() {
	fmt.Printf("%+v\n", gputest.Gemm(1, 1, 2, 1, []float64{100, -99}, []float64{1, 1}, 0, nil))
	// Output: {Values:[1] Magnitudes:[199] Terms:2 Slack:[]}
}
