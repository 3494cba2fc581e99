package train_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

// predict scores g, or with gin the paths.
func predict(c *gputest.Case, dir string, g *dataset.Graph) []train.Prediction {
	if must(train.Inspect(dir)).Settings.Model == "gin" {
		return must(train.PredictGraphs(c.H, dir, paths(), train.PredictOptions{}))
	}
	return must(train.PredictNodes(c.H, dir, g, train.PredictOptions{}))
}

func wantNear(t testing.TB, got, want []train.Prediction) {
	t.Helper()
	near := func(a, b train.Prediction) bool {
		return a.Label == b.Label && math.Abs(a.Probability-b.Probability) < 1e-5
	}
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPredictionsAreThoseOfTheBestEpoch(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g, dir := ring(), c.TempDir()
		result := classify(c, g, small("gcn", 30, func(s *train.Settings) { s.Rate = 0.1 }), train.Options{Dir: dir})
		got, right := predict(c, dir, g), 0
		for _, node := range g.Test {
			if got[node].Label == g.LabelNames[g.Labels[node]] {
				right++
			}
		}
		if result.Best.Number == 30 || float64(right)/float64(len(g.Test)) != result.Best.TestAccuracy {
			c.Errorf("%d are right, and the best epoch is %+v", right, result.Best)
		}
		g.Val = nil // Now the last epoch is the best.
		wantNear(c, got, predict(c, saved(c, g, small("gcn", result.Best.Number, func(s *train.Settings) { s.Rate = 0.1 })), g))

		cpu := must(handle.New(handle.Options{Device: handle.CPU}))
		defer cpu.Close()
		wantNear(c, must(train.PredictNodes(cpu, dir, g, train.PredictOptions{})), got)
	})
}

// Far-off nodes would shift a scaling that was fitted anew, and other numbers would
// mix the relations up.
func TestANewGraphIsTreatedAsInTraining(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for _, model := range []string{"gcn", "rgcn"} {
			g := measuredRing()
			dir := saved(c, g, small(model, 5))
			want := predict(c, dir, g)

			values := append(g.Features.Dense.Values, -5000, 7, 100)
			var rows, cols []int
			for e := range values {
				rows, cols = append(rows, e/3), append(cols, e%3)
			}
			r := g.Relations
			slices.Reverse(r.Names)
			for k := range r.Relation {
				r.Relation[k] = 1 - r.Relation[k]
			}
			larger := &dataset.Graph{
				Adjacency: must(hostcsr.FromCOO[float32](ringNodes+1, ringNodes+1, r.Target, r.Source, nil)),
				Features:  &dataset.Features{Sparse: must(hostcsr.FromCOO(ringNodes+1, 3, rows, cols, values))},
				Relations: r,
			}
			wantNear(c, predict(c, dir, larger)[:ringNodes], want)
		}
	})
}

func TestKindsOfNodeAreMatchedByName(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		dir := saved(c, nil, small("gin", 10))
		want := predict(c, dir, nil)[:1]
		first := must(paths().Batch([]int32{0}))
		first.Labels, first.NodeLabelNames = []int32{dataset.NoLabel}, []string{"O", "C"}
		first.Features = &dataset.Dense{Rows: 3, Cols: 2, Values: []float32{0, 1, 1, 0, 1, 0}}
		wantNear(c, must(train.PredictGraphs(c.H, dir, first, train.PredictOptions{})), want)
		_, onHost := train.PredictGraphs(c.H, dir, first, train.PredictOptions{Place: sample.Host})
		wantError(c, onHost, handle.ErrArgument, "cannot stay on the host")

		first.NodeLabelNames[0] = "Xe"
		_, err := train.PredictGraphs(c.H, dir, first, train.PredictOptions{})
		wantError(c, err, handle.ErrArgument, `not trained on the kind of node "Xe"`)
	})
}

func TestGraphsThatCannotBeScored(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		reversed, renamed, plain := bareRing(), ring(), ring()
		reversed.Adjacency, renamed.Relations.Names[0], plain.Relations = must(reversed.Adjacency.Transpose()), "new", nil
		for _, test := range []struct {
			model           string
			trained, scored *dataset.Graph
			kind            error
			want            string
		}{
			{"gcn", ring(), measuredRing(), handle.ErrShape, "has 3 features, and the model was trained on 8"},
			{"gcn", ring(), bareRing(), handle.ErrShape, "has 0 features"},
			{"gcn", bareRing(), reversed, handle.ErrArgument, "learned an embedding"},
			{"rgcn", bareRing(), reversed, handle.ErrArgument, "learned an embedding"},
			{"rgcn", ring(), renamed, handle.ErrArgument, `not trained on the relation "new"`},
			{"rgcn", ring(), plain, handle.ErrArgument, "only one has relations"},
			{"gin", nil, ring(), handle.ErrArgument, "is for graphs"},
		} {
			_, err := train.PredictNodes(c.H, saved(c, test.trained, small(test.model, 1)), test.scored, train.PredictOptions{})
			wantError(c, err, test.kind, test.want)
		}
	})
}
