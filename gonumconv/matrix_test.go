package gonumconv_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/gonumconv"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
)

type (
	ints   = []int
	floats = []float64
)

var nan = math.NaN()

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func describe[T hostcsr.Float](m *hostcsr.Matrix[T]) string {
	rows, cols := m.Dims()
	rowPtr, colIdx, values := m.Raw()
	return fmt.Sprintf("%dx%d %v %v %v", rows, cols, rowPtr, colIdx, values)
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error of kind %q that says %q", err, kind, text)
	}
}

type source struct {
	m    mat.Matrix
	want string
}

// sources are matrices that a careless reader gets wrong.
func sources() map[string]source {
	const sample = "2x3 [0 2 3] [0 2 1] [3 4 5]" // [[3,0,4],[0,5,0]]
	dok := sparse.NewDOK(2, 3)
	dok.Set(1, 1, 5)
	dok.Set(0, 2, 4)
	dok.Set(0, 0, 3)
	padded := mat.NewDense(3, 4, floats{nan, nan, nan, nan, nan, 3, 0, 4, nan, 0, 5, 0})
	return map[string]source{
		"COO that repeats a row's first column": {sparse.NewCOO(2, 3, ints{0, 1, 0, 0}, ints{0, 1, 2, 0}, floats{1, 5, 4, 2}), sample},
		"what COO.ToCSR makes of that":          {sparse.NewCOO(2, 3, ints{0, 1, 0, 0}, ints{0, 1, 2, 0}, floats{1, 5, 4, 2}).ToCSR(), sample},
		"unsorted CSR with duplicates":          {sparse.NewCSR(2, 3, ints{0, 3, 4}, ints{2, 0, 0, 1}, floats{4, 1, 2, 5}), sample},
		"CSC":                                   {sparse.NewCSC(2, 3, ints{0, 1, 2, 3}, ints{0, 1, 0}, floats{3, 5, 4}), sample},
		"DOK":                                   {dok, sample},
		"hostcsr":                               {must(hostcsr.FromCOO(2, 3, ints{0, 0, 1}, ints{0, 2, 1}, []float32{3, 4, 5})), sample},
		"a view of a Dense":                     {padded.Slice(1, 3, 1, 4), sample},
		"a short DIA":                           {sparse.NewDIA(3, 4, floats{7, 8}), "3x4 [0 1 2 2] [0 1] [7 8]"},
		"a stored zero":                         {sparse.NewCOO(1, 2, ints{0}, ints{1}, floats{0}), "1x2 [0 1] [1] [0]"},
		"CSR without row pointers":              {sparse.NewCSR(2, 3, nil, nil, nil), "2x3 [0 0 0] [] []"},
		"CSC without column pointers":           {sparse.NewCSC(2, 3, nil, nil, nil), "2x3 [0 0 0] [] []"},
		"a vector with an increment":            {padded.ColView(2), "3x1 [0 1 1 2] [0 0] [NaN 5]"},
		"a sparse vector":                       {sparse.NewVector(3, ints{2}, floats{6}), "3x1 [0 0 0 1] [0] [6]"},
		"an upper triangle":                     {mat.NewTriDense(2, mat.Upper, floats{1, 2, nan, 3}), "2x2 [0 2 3] [0 1 1] [1 2 3]"},
		"a lower triangle":                      {mat.NewTriDense(2, mat.Lower, floats{1, nan, 2, 0}), "2x2 [0 1 2] [0 0] [1 2]"},
		"a symmetric matrix":                    {mat.NewSymDense(2, floats{0, 2, nan, 0}), "2x2 [0 1 2] [1 0] [2 2]"},
		"a symmetric band":                      {mat.NewSymBandDense(2, 1, floats{0, 2, 0, nan}), "2x2 [0 1 2] [1 0] [2 2]"},
		"a diagonal":                            {mat.NewDiagDense(2, floats{0, 2}), "2x2 [0 0 1] [1] [2]"},
		"an empty Dense":                        {&mat.Dense{}, "0x0 [0] [] []"},
	}
}

func TestFromMatrix(t *testing.T) {
	for name, s := range sources() {
		t.Run(name, func(t *testing.T) {
			before := fmt.Sprint(s.m)
			m := must(gonumconv.FromMatrix[float32](s.m))
			if got := describe(m); got != s.want {
				t.Errorf("got %s, want %s", got, s.want)
			}
			if got, want := describe(must(gonumconv.FromMatrix[float32](s.m.T()))), describe(must(m.Transpose())); got != want {
				t.Errorf("of T(): got %s, want %s", got, want)
			}
			if got := describe(must(gonumconv.FromMatrix[float32](must(gonumconv.ToCSR(m))))); got != s.want {
				t.Errorf("through CSR: got %s", got)
			}
			if after := fmt.Sprint(s.m); after != before {
				t.Errorf("the source went from %s to %s", before, after)
			}
		})
	}
}

func TestDuplicatesAreSummedBeforeRounding(t *testing.T) {
	m := must(gonumconv.FromMatrix[half.Float16](sparse.NewCOO(1, 1, ints{0, 0}, ints{0, 0}, floats{2049, -2048})))
	if got := m.At(0, 0); got != 1 {
		t.Errorf("got %v", got)
	}
}

func TestResultsShareNothing(t *testing.T) {
	data := floats{1, 2}
	m := must(gonumconv.FromMatrix[float64](sparse.NewCSR(1, 2, ints{0, 2}, ints{0, 1}, data)))
	data[0] = 9
	must(gonumconv.ToCSR(m)).Set(0, 1, 9)
	if got := describe(m); got != "1x2 [0 2] [0 1] [1 2]" {
		t.Errorf("got %s", got)
	}
}

// A visit to each element of these would take hours.
func TestOnlyTheEntriesAreVisited(t *testing.T) {
	const n = 1 << 20
	dok := sparse.NewDOK(n, n)
	dok.Set(0, 0, 2)
	diagonal := make(floats, n)
	diagonal[0] = 2
	for _, from := range []mat.Matrix{
		dok, dok.T(), dok.ToCOO(), dok.ToCSR(), dok.ToCSC(), sparse.NewDIA(n, n, floats{2}),
		mat.NewDiagDense(n, diagonal), must(gonumconv.FromMatrix[half.BFloat16](dok)).T(),
	} {
		if back := must(gonumconv.ToCSR(must(gonumconv.FromMatrix[float32](from)))); back.NNZ() != 1 || back.At(0, 0) != 2 {
			t.Errorf("%T gives %d entries", from, back.NNZ())
		}
	}
	_, err := gonumconv.ToDense(must(gonumconv.FromMatrix[float32](dok)))
	wantError(t, err, handle.ErrOutOfMemory, "gonumconv.ToDense: a dense 1048576x1048576 matrix")
}

func TestWaysOutAgree(t *testing.T) {
	ones := must(hostcsr.FromCOO[float32](2, 3, ints{0, 0, 1}, ints{2, 0, 1}, nil))
	want, theirs := mat.NewDense(2, 3, floats{1, 0, 1, 0, 1, 0}), must(gonumconv.ToCSR(ones))
	for _, got := range []mat.Matrix{ones, theirs, theirs.ToDense(), must(gonumconv.ToDense(ones))} {
		if !mat.Equal(got, want) {
			t.Errorf("%T is\n%v", got, mat.Formatted(got))
		}
	}
	y := floats{1000, 1000} // MulVecTo adds to it.
	if theirs.MulVecTo(y, false, floats{1, 10, 100}); !slices.Equal(y, floats{1101, 1010}) {
		t.Errorf("the product is %v", y)
	}
	if !must(gonumconv.ToDense(must(hostcsr.FromCOO[float32, int](0, 3, nil, nil, nil)))).IsEmpty() {
		t.Error("0x3 is not empty")
	}
}

func TestMalformedMatricesAreRefused(t *testing.T) {
	for text, m := range map[string]mat.Matrix{
		"colIdx[0] is 2":              sparse.NewCSR(2, 2, ints{0, 1, 1}, ints{2}, floats{1}),
		"rowPtr falls":                sparse.NewCSR(2, 2, ints{0, 2, 1}, ints{0, 1}, floats{1, 1}),
		"read as its transpose":       sparse.NewCSC(2, 2, ints{1, 1, 2}, ints{0, 1}, floats{1, 1}),
		"i[0] is -1":                  sparse.NewCOO(2, 2, ints{-1}, ints{0}, floats{1}),
		"index out of range":          sparse.NewCOO(2, 2, ints{0}, ints{0}, floats{1, 2}),
		"m is nil or malformed":       nil,
		"FromMatrix: m is nil or":     (*sparse.CSR)(nil),
		"not made by package hostcsr": &hostcsr.Matrix[float64]{},
	} {
		_, err := gonumconv.FromMatrix[float32](m)
		wantError(t, err, handle.ErrArgument, text)
	}
	_, err := gonumconv.FromMatrix[float32](sparse.NewCSR(1, 1, ints{0, 1}, ints{0}, nil))
	wantError(t, err, handle.ErrShape, "values has 0 elements for 1 entries")
	_, err = gonumconv.ToCSR[float32](nil)
	wantError(t, err, handle.ErrArgument, "gonumconv.ToCSR: m is nil")
	_, err = gonumconv.ToDense[float32](nil)
	wantError(t, err, handle.ErrArgument, "gonumconv.ToDense: m is nil")
}
