package train_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

// chain returns a path of so many training nodes, in runs of one class. Its two features are
// words, or numbers if they are scaled by another factor than 1, and with 0 there are none.
func chain(nodes, run int, factor float32) *dataset.Graph {
	g := &dataset.Graph{Classes: 2}
	x := &dataset.Dense{Rows: nodes, Cols: 2}
	for node := range nodes {
		g.Labels, g.Train = append(g.Labels, int32(node/run%2)), append(g.Train, int32(node))
		x.Values = append(x.Values, factor, factor*float32(node%3%2))
	}
	g.Adjacency = must(must(hostcsr.FromCOO[float32](nodes, nodes, g.Train[1:], g.Train[:nodes-1], nil)).Symmetrize())
	if factor != 0 {
		g.Features = &dataset.Features{Dense: x}
	}
	return g
}

func TestRecipesFollowTheData(t *testing.T) {
	summary := func(s train.Settings, err error) string {
		s = must(s, err)
		return fmt.Sprintf("%s residual=%v layers=%d weights=%v folds=%d", s.Model, s.Residual, s.Layers, s.ClassWeights, s.Folds)
	}
	for _, test := range []struct{ data, got, want string }{
		{"few words", summary(train.RecipeFor(chain(100, 10, 1), "")), "gcn residual=false layers=2 weights=false folds=0"},
		{"few words, unlike neighbours", summary(train.RecipeFor(chain(100, 1, 1), "")), "sage residual=false layers=2 weights=false folds=0"},
		{"few numbers", summary(train.RecipeFor(chain(100, 10, 2.5), "")), "gcn residual=false layers=2 weights=false folds=0"},
		{"few numbers, unlike neighbours", summary(train.RecipeFor(chain(100, 1, 2.5), "")), "sage residual=true layers=2 weights=false folds=0"},
		{"many numbers", summary(train.RecipeFor(chain(1000, 10, 2.5), "")), "sage residual=true layers=4 weights=false folds=0"},
		{"a rare class", summary(train.RecipeFor(chain(1000, 800, 2.5), "gat")), "gat residual=true layers=4 weights=true folds=0"},
		{"no features", summary(train.RecipeFor(chain(1000, 10, 0), "")), "gcn residual=false layers=2 weights=false folds=0"},
		{"few graphs", summary(train.RecipeFor(paths(), "")), "gin residual=false layers=4 weights=false folds=10"},
		{"graphs with a split", summary(train.RecipeFor(bonds(dataset.Classify), "mlp")), "mlp residual=false layers=2 weights=false folds=1"},
	} {
		if test.got != test.want {
			t.Errorf("%s get %s, want %s", test.data, test.got, test.want)
		}
	}
	if got := must(train.RecipeFor(must(dataset.Generate(1)), "")); got != must(train.Recipe("gcn")) {
		t.Errorf("a network of citations gets %+v", got)
	}
	if !must(train.RecipeFor(bonds(dataset.Classify), "")).EdgeFeatures || must(train.RecipeFor(paths(), "")).EdgeFeatures {
		t.Error("want the features of the edges where a collection has them")
	}
	_, err := train.RecipeFor(paths(), "gcn")
	wantError(t, err, handle.ErrArgument, "gcn is for nodes")
	_, err = train.RecipeFor((*dataset.Graph)(nil), "")
	wantError(t, err, handle.ErrArgument, "is nil")
}
