package train

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Settings are all that decides the outcome of a run, besides its data and device.
// Start from a [Recipe], and change what you need: a zero means zero. A field that
// the model does not have must stay zero.
type Settings struct {
	// Model is one of [Models].
	Model string
	// DType is "f32", or "bf16" for bfloat16 with float32 master weights.
	DType string
	// Seed decides the first weights, the dropout, the folds and batches, and the
	// sampled neighbours.
	Seed uint64
	// Scaling is that of the features. With "rows" each node's have absolute values
	// that sum to 1. With "columns" each feature has a root mean square of 1, and
	// unless they are sparse a mean of 0. "none" leaves them. "auto" is "rows" for a
	// bag of words, and else standardises numbers and dates, and leaves columns of 0 and 1.
	// Features count as sparse when under a quarter of them are not 0.
	Scaling string

	// Fanout, unless it is empty, trains on batches of sampled neighbours in place of
	// the whole graph. It lists how many are drawn for each of the Layers, those of the
	// batch's own nodes first, such as "15,10,5". "all" or -1 takes every one. "rgcn"
	// and "gin" have none.
	Fanout string
	// Layers is the number of graph layers.
	Layers int
	// Hidden is the width between the layers, or with Heads that of each head.
	Hidden int
	// Heads is the number of heads in all but the last layer of "gat", "gatv2" and
	// "transformer". The last has one.
	Heads int
	// Bases is the number of matrices that the relations of "rgcn" share. With 0
	// each relation has its own.
	Bases int
	// Aggregator is "mean" or "max", for "sage".
	Aggregator string
	// Dropout applies to the input of every layer, and to attention. In "gin" it
	// applies only to the input of the head.
	Dropout float64

	// Optimizer is "adam", "adamw", or "sgd", which has a momentum of 0.9.
	Optimizer string
	// Rate is the first learning rate.
	Rate float64
	// WeightDecay applies to every weight, but in "gcn" not to a last layer that
	// follows others.
	WeightDecay float64
	// Schedule is "constant"; "step", which halves the rate after every 50 epochs;
	// or "cosine", which lowers it towards 0 over Epochs.
	Schedule string
	// Clip is the greatest norm of all the gradients together, or 0 for no limit.
	Clip float64

	// Epochs is the number of passes over the training data.
	Epochs int
	// Patience, unless it is 0, ends the run after so many epochs without a better
	// validation accuracy. "gin" has none.
	Patience int
	// Batch is the number of graphs in a step of "gin", or with a Fanout that of the
	// training nodes in a step, over all the ranks.
	Batch int
	// Folds is the number of models that "gin" trains, each without a fold of the
	// graphs that then tests it. With 1 it trains on all graphs, and tests on none.
	Folds int
}

// Models lists the names that [Recipe] takes. "gin" is for [ClassifyGraphs], and the
// others are for [ClassifyNodes].
func Models() []string { return slices.Clone(recipe.Choices["model"]) }

// Recipe returns the default settings of a model, with the seed 1.
func Recipe(model string) (Settings, error) {
	s, err := recipe.Recipe(model)
	return Settings(s), errs.In("train.Recipe", err)
}

// checkResumable refuses s unless it goes on as saved began. Only where the run ends
// can change.
func checkResumable(s, saved recipe.Settings) error {
	saved.Epochs, saved.Patience = s.Epochs, s.Patience
	shown := func(v reflect.Value) string { return cmp.Or(fmt.Sprint(v), "none") }
	now, then := reflect.ValueOf(s), reflect.ValueOf(saved)
	for i := range now.NumField() {
		if !now.Field(i).Equal(then.Field(i)) {
			name, _, _ := strings.Cut(now.Type().Field(i).Tag.Get("json"), ",")
			return errs.Argument("%s is %v, and the checkpoint was trained with %v", name, shown(now.Field(i)), shown(then.Field(i)))
		}
	}
	return nil
}
