package hostcsr_test

import (
	"maps"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/spatial"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

func TestDoNonZero(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows, cols := drawSize(t), drawSize(t)
		m := drawMatrix(t, rows, cols)
		want := entriesOf(t, m)
		maps.DeleteFunc(want, func(_ [2]int, v float64) bool { return v == 0 })
		var got [3]entries
		into := func(k int) func(i, j int, v float64) {
			got[k] = entries{}
			return func(i, j int, v float64) { got[k][[2]int{i, j}] += v }
		}
		m.DoNonZero(into(0))
		byRow, byColumn := into(1), into(2)
		for i := range rows {
			m.DoRowNonZero(i, byRow)
		}
		for j := range cols {
			m.DoColNonZero(j, byColumn)
		}
		for k := range got {
			if !maps.Equal(got[k], want) {
				t.Fatalf("way %d visits %v, want %v", k, got[k], want)
			}
		}
	})
}

// withoutAt fails a test if gonum reads it an element at a time.
type withoutAt struct {
	*matrix
	t *testing.T
}

func (m withoutAt) At(int, int) float64 {
	m.t.Fatal("gonum has called At")
	return 0
}

func TestGonumVisitsOnlyTheEntries(t *testing.T) {
	m, data := must(hostcsr.FromCOO(3, 3, []int{0, 1, 2}, []int{1, 2, 1}, []float64{2, 1, 3})), []float64{1, 5, 2}
	if got, want := spatial.GetisOrdGStar(2, data, nil, withoutAt{m, t}), spatial.GetisOrdGStar(2, data, nil, mat.DenseCopyOf(m)); got != want {
		t.Errorf("the statistic is %v, want %v", got, want)
	}
}

func TestMulVecTo(t *testing.T) {
	const n = 150 // several blocks of rows
	var i, j []int
	var values []float32
	for e := range 3 * n {
		i, j, values = append(i, e/3), append(j, e*e%(n-1)), append(values, float32(e%5))
	}
	for _, values := range [][]float32{nil, values} {
		m := must(hostcsr.FromCOO(n, n-1, i, j, values))
		for transposed, a := range map[bool]mat.Matrix{false: m, true: m.T()} {
			rows, cols := a.Dims()
			table := mat.NewDense(cols, 2, nil)
			table.Apply(func(i, j int, _ float64) float64 { return float64(i - j) }, table)
			var want mat.VecDense
			want.MulVec(a, table.ColView(1))
			for _, got := range []*mat.VecDense{{}, mat.NewVecDense(rows, slices.Repeat([]float64{7}, rows))} {
				if m.MulVecTo(got, transposed, table.ColView(1)); !mat.Equal(got, &want) {
					t.Errorf("transposed %v: the product is %v, want %v", transposed, got, want)
				}
			}
		}
	}

	swap, x := must(hostcsr.FromCOO(2, 2, []int{0, 1}, []int{1, 0}, []float64{2, 3})), mat.NewVecDense(2, []float64{1, 10})
	if swap.MulVecTo(x, false, x); !slices.Equal(x.RawVector().Data, []float64{20, 3}) {
		t.Errorf("in place the product is %v, want [20 3]", x.RawVector().Data)
	}
	for want, misuse := range map[mat.Error]func(){
		mat.ErrShape:     func() { swap.MulVecTo(x, false, mat.NewVecDense(3, nil)) },
		mat.ErrRowAccess: func() { swap.DoRowNonZero(2, nil) },
		mat.ErrColAccess: func() { swap.DoColNonZero(-1, nil) },
	} {
		if err := mat.Maybe(misuse); err == nil || err.Error() != want.Error() {
			t.Errorf("the panic is %v, want %v", err, want)
		}
	}
}
