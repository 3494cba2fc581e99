package cpupeer

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

var problem = Problem{
	Rows: 4, Cols: 3, Width: 2,
	RowPtr: []int32{0, 2, 2, 3, 5},
	ColIdx: []int32{0, 2, 1, 0, 1},
	Values: []float32{1, 2, 3, -4, 5},
	X:      []float32{1, 2, 10, 20, 100, 200},
}

type peer interface {
	Mul() error
	Result() []float32
}

// checkProduct multiplies twice, since the second must not add to the first.
func checkProduct(t *testing.T, p peer) {
	t.Helper()
	for range 2 {
		if err := p.Mul(); err != nil {
			t.Fatal(err)
		}
		if got, want := p.Result(), []float32{201, 402, 0, 0, 30, 60, 46, 92}; !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestBowman(t *testing.T) { checkProduct(t, NewBowman(problem)) }

func TestBowmanKeepsItsDestination(t *testing.T) {
	b := NewBowman(problem)
	room := &b.y.RawMatrix().Data[:1][0]
	checkProduct(t, b)
	if &b.y.RawMatrix().Data[0] != room {
		t.Error("Mul allocated a result, which would count against the peer")
	}
}

func TestMKL(t *testing.T) {
	m, err := NewMKL(problem, slices.Repeat([]float32{7}, problem.Rows*problem.Width))
	if errors.Is(err, ErrNoMKL) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	checkProduct(t, m)
	if v := m.Version(); !strings.Contains(v, "Math Kernel Library") {
		t.Errorf("the version is %q", v)
	}
}
