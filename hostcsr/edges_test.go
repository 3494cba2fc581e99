package hostcsr_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

// rowOfEdges returns the data of each column that a row has, and whether an edge repeats.
func rowOfEdges(row int, i, j []int, data []float64, o hostcsr.EdgeOptions) (joined map[int]float64, repeats bool) {
	listed := map[int][]float64{}
	for k, v := range data {
		switch {
		case i[k] == j[k] && o.MeanLoops:
		case i[k] == row:
			listed[j[k]] = append(listed[j[k]], v)
		case j[k] == row && o.Undirected:
			listed[i[k]] = append(listed[i[k]], v)
		}
	}
	joined = map[int]float64{}
	var mean float64
	for col, values := range listed {
		if joined[col] = floats.Sum(values); o.Repeats == hostcsr.AverageRepeats {
			joined[col] = stat.Mean(values, nil)
		}
		mean, repeats = mean+joined[col]/float64(len(listed)), repeats || len(values) > 1
	}
	if o.MeanLoops {
		joined[row] = mean
	}
	return joined, repeats
}

func TestDataFollowsItsEdges(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		nodes, edges := rapid.IntRange(1, 5).Draw(t, "nodes"), rapid.IntRange(0, 8).Draw(t, "edges")
		ends := rapid.SliceOfN(rapid.IntRange(0, nodes-1), edges, edges)
		i, j, data := ends.Draw(t, "i"), ends.Draw(t, "j"), rapid.SliceOfN(rapid.Float64Range(-9, 9), edges, edges).Draw(t, "data")
		o := hostcsr.EdgeOptions{
			Undirected: rapid.Bool().Draw(t, "undirected"), MeanLoops: rapid.Bool().Draw(t, "loops"),
			Repeats: hostcsr.Repeats(rapid.IntRange(0, 2).Draw(t, "repeats")),
		}
		var wantColumns []int32
		var want []float64
		refused := false
		for row := range nodes {
			joined, repeats := rowOfEdges(row, i, j, data, o)
			refused = refused || repeats && o.Repeats == hostcsr.RefuseRepeats
			for col := range nodes {
				if v, ok := joined[col]; ok {
					wantColumns, want = append(wantColumns, int32(col)), append(want, v)
				}
			}
		}
		widened := func(values []float64) (pairs []float64) {
			for _, v := range values {
				pairs = append(pairs, v, -2*v)
			}
			return pairs
		}
		m, got, err := hostcsr.FromEdges(nodes, nodes, i, j, widened(data), 2, o)
		same, order, orderErr := hostcsr.EdgeOrder[float64](nodes, nodes, i, j, o)
		if errors.Is(err, handle.ErrArgument) != refused || errors.Is(orderErr, handle.ErrArgument) != refused {
			t.Fatalf("got %v and %v, where a refusal is %v", err, orderErr, refused)
		}
		if refused {
			return
		}
		for _, m := range []*hostcsr.Matrix[float64]{m, same} {
			if _, columns, values := m.Raw(); !slices.Equal(columns, wantColumns) || values != nil {
				t.Fatalf("the columns are %v with the values %v, want %v", columns, values, wantColumns)
			}
		}
		if product := times(order, data...); !floats.EqualApprox(got, widened(want), 1e-13) || !floats.EqualApprox(product, want, 1e-13) {
			t.Fatalf("got %v and %v, want %v", got, product, want)
		}
	})
}

func TestFromEdgesRefuses(t *testing.T) {
	for _, test := range []struct {
		want    string
		kind    error
		j       []int
		width   int
		options hostcsr.EdgeOptions
	}{
		{"edge 1 repeats the entry (0, 2)", handle.ErrArgument, []int{2, 2}, 1, hostcsr.EdgeOptions{}},
		{"j[1] is 3", handle.ErrArgument, []int{2, 3}, 1, hostcsr.EdgeOptions{}},
		{"j has 1", handle.ErrShape, []int{2}, 1, hostcsr.EdgeOptions{}},
		{"2 edges of width 2", handle.ErrShape, []int{1, 2}, 2, hostcsr.EdgeOptions{}},
		{"square", handle.ErrShape, []int{1, 2}, 1, hostcsr.EdgeOptions{Undirected: true}},
		{"Repeats is 3", handle.ErrArgument, []int{1, 2}, 1, hostcsr.EdgeOptions{Repeats: 3}},
	} {
		_, _, err := hostcsr.FromEdges(2, 3, []int{0, 0}, test.j, []float32{1, 2}, test.width, test.options)
		if !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q and %v", err, test.want, test.kind)
		}
	}
	if _, _, err := hostcsr.FromEdges[float64, int](1e5, 1e5, nil, nil, nil, math.MaxInt32, hostcsr.EdgeOptions{MeanLoops: true}); !errors.Is(err, handle.ErrOutOfMemory) {
		t.Errorf("loops of a huge width give %v", err)
	}
}
