package dataset_test

import (
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func TestGenerateFollowsItsSeed(t *testing.T) {
	g := must(dataset.Generate(1))
	if !reflect.DeepEqual(g, must(dataset.Generate(1))) || reflect.DeepEqual(g, must(dataset.Generate(2))) {
		t.Error("the graph is not a function of the seed")
	}
	if !reflect.DeepEqual(g.Adjacency, must(g.Adjacency.Transpose())) {
		t.Error("the graph is directed")
	}
	all := slices.Sorted(slices.Values(slices.Concat(g.Train, g.Val, g.Test)))
	if len(all) != g.Nodes() || len(slices.Compact(all)) != g.Nodes() {
		t.Error("the splits are not a partition of the nodes")
	}
}

// accuracy gives each test node the class whose mean training features are nearest.
func accuracy(g *dataset.Graph, features *hostcsr.Matrix[float32]) float64 {
	x := mat.DenseCopyOf(must(features.NormalizeRows()))
	_, width := x.Dims()
	means := mat.NewDense(g.Classes, width, nil)
	for _, node := range g.Train {
		floats.AddScaled(means.RawRowView(int(g.Labels[node])), float64(g.Classes)/float64(len(g.Train)), x.RawRowView(int(node)))
	}
	right, distances := 0, make([]float64, g.Classes)
	for _, node := range g.Test {
		for class := range distances {
			distances[class] = floats.Distance(x.RawRowView(int(node)), means.RawRowView(class), 2)
		}
		if floats.MinIdx(distances) == int(g.Labels[node]) {
			right++
		}
	}
	return float64(right) / float64(len(g.Test))
}

func TestGeneratedEdgesHelp(t *testing.T) {
	g := must(dataset.Generate(1))
	a := must(must(g.Adjacency.AddSelfLoops()).NormalizeSymmetric())
	alone, propagated := accuracy(g, g.Features.Sparse), accuracy(g, must(hostcsr.Mul(a, must(hostcsr.Mul(a, g.Features.Sparse)))))
	t.Logf("accuracy: %.3f from features alone, %.3f after two hops", alone, propagated)
	if alone < 0.3 || alone > 0.6 || propagated < 0.85 {
		t.Error("want 0.3 to 0.6 from features alone, and at least 0.85 after two hops")
	}
}
