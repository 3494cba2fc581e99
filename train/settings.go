package train

import (
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Settings are all that decides the outcome of a run, besides its data and device.
// Start from a [Recipe], and change what you need: a zero means zero. A field that
// the model does not have must stay zero. It is a comparable struct with these fields.
//
// The run and its data:
//
//   - Model (string) is one of [Models].
//   - DType (string) is "f32", or "bf16" for bfloat16 with float32 master weights.
//   - Seed (uint64) decides the initial weights, the dropout, the folds and batches, and the
//     sampled neighbours.
//   - Scaling (string) is that of the features. With "rows" each node's have absolute values
//     that sum to 1. With "columns" each feature has a root mean square of 1, and
//     unless they are sparse a mean of 0. "none" leaves them. "auto" is "rows" for a
//     bag of words, and else standardises numbers and dates, and leaves columns of 0 and 1.
//     Features count as sparse when under a quarter of them are not 0.
//   - Fanout (string), unless it is empty, trains on batches of sampled neighbours in place of
//     the whole graph. It lists how many are drawn for each of the Layers, those of the
//     batch's own nodes first, such as "15,10,5". "all" or -1 takes every one. R-GCN
//     and GIN have none.
//
// The network:
//
//   - Layers (int) is the number of graph layers.
//   - Hidden (int) is the width between the layers, or with Heads that of each head.
//   - Heads (int) is the number of attention heads in all but the last layer, which has one.
//     Only the models with attention have it.
//   - Bases (int) is the number of basis matrices that the relations of R-GCN share. With 0
//     each relation has its own matrix.
//   - Aggregator (string) is "mean" or "max", for GraphSAGE.
//   - Dropout (float64) applies to the input of every layer, and to the attention weights. In
//     GIN it applies only to the input of the head.
//
// The optimiser:
//
//   - Optimizer (string) is "adam", "adamw", or "sgd", which has a momentum of 0.9.
//   - Rate (float64) is the initial learning rate.
//   - WeightDecay (float64) applies to every weight, but in GCN not to a last layer that
//     follows others.
//   - Schedule (string) is "constant"; "step", which halves the rate after every 50 epochs;
//     or "cosine", which lowers it towards 0 over Epochs.
//   - Clip (float64) is the greatest norm of all the gradients together, or 0 for no limit.
//
// The loop:
//
//   - Epochs (int) is the number of passes over the training data.
//   - Patience (int), unless it is 0, ends the run after so many epochs without a better
//     validation accuracy. [ClassifyGraphs] has none.
//   - Batch (int) is the number of graphs in a step of [ClassifyGraphs], or with a Fanout that
//     of the training nodes in a step, over all the ranks.
//   - Folds (int) is the number of models that [ClassifyGraphs] trains, each without a fold of
//     the graphs that then tests it. With 1 it trains on all graphs, and tests on none.
type Settings recipe.Settings

// Models lists the names that [Recipe] takes. Those whose recipe has Folds are for
// [ClassifyGraphs], and the others are for [ClassifyNodes].
func Models() []string { return recipe.Names(recipe.Any) }

// Recipe returns the default settings of a model, with the seed 1.
func Recipe(model string) (Settings, error) {
	s, err := recipe.Defaults(model)
	return Settings(s), errs.In("train.Recipe", err)
}

// instanceFor checks s, and returns the instance of a generic function for its DType.
func instanceFor[F any](s recipe.Settings, target recipe.Target, f32, bf16 F) (none F, err error) {
	if err := s.Check(); err != nil {
		return none, err
	}
	if own := recipe.ModelNamed(s.Model).Classifies; own != target {
		return none, errs.Argument("%s classifies %s, not %s", s.Model, own, target)
	}
	switch s.DType {
	case recipe.Float32:
		return f32, nil
	case recipe.BFloat16:
		return bf16, nil
	}
	return none, errs.Argument("there is no dtype %s", s.DType)
}
