package train

import (
	"context"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// Settings are all that decides the outcome of a run, besides its data and device.
// Start from [RecipeFor] or [Recipe], and change what you need: a zero means zero. A field that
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
//   - EdgeFeatures (bool) gives each node, for each type of edge that has features and for
//     each direction, the mean of its edges' features and their number. GIN adds them
//     to its messages instead.
//
// For [LinkNodes] alone:
//
//   - Hide (string) says which links a step predicts, and hides from the model. With "random" it
//     is an eighth of them, and with "later" all after a cut in time. With "none" the model sees
//     every training edge, but with a Fanout it is "random". The settings for other tasks leave it empty.
//   - Embeddings (bool) lets every node learn a vector of its own beside its features. Those
//     without features always do, unless they have Degrees.
//   - Degrees (bool) gives every node its degrees in each type of edge, whole and recent, beside
//     its features. They suit a Residual network, and links that are hidden.
//
// The network:
//
//   - Residual (bool) puts a linear encoder before the layers and a linear head after them, and
//     makes each layer a block x + layer(norm(x)). Otherwise the network is the published one.
//   - Layers (int) is the number of graph layers.
//   - Hidden (int) is the width between the layers, or with Heads that of each head.
//   - Heads (int) is the number of attention heads in all but the last layer, which has one.
//     Only the models with attention have it.
//   - Bases (int) is the number of basis matrices that the relations of R-GCN share. With 0
//     each relation has its own matrix.
//   - Aggregator (string) is "mean" or "max", for GraphSAGE.
//   - Dropout (float64) applies to the input of every layer, and to the attention weights. In
//     GIN it applies only to the input of the head, and in a Residual network to the output of
//     the encoder and of each layer.
//
// The optimiser:
//
//   - ClassWeights (bool) gives every class the same weight in the loss, however rare it is.
//     With several labels, those who have one then weigh as much as those who do not. Prediction
//     takes the weights out of the probabilities again: see [Predictor.TopClasses].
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
//   - Metric (string) is the score on the validation split that picks the best epoch. Classes
//     and labels have "accuracy", "f1", "auc" and "ap", and numbers "rmse" and "mae". Links
//     have "auc", "ap", "mrr", and with a number for K "recall@K" and "ndcg@K". If it is
//     empty, it is one that suits the task and the balance of the classes.
//   - Patience (int), unless it is 0, ends the run after so many epochs without a better score.
//   - Batch (int) is the number of graphs in a step of [ClassifyGraphs], or with a Fanout that
//     of the training nodes in a step, over all the ranks. For links it is the number of those
//     in a step, where 0 stands for an eighth of them, as does any more if they are hidden.
//   - Folds (int) is the number of models that [ClassifyGraphs] trains, each without a fold of
//     the graphs that then tests it. With 1 it takes the collection's own split, or without one
//     trains on all graphs and tests on none.
type Settings recipe.Settings

// Models lists the names that [Recipe] and [RecipeFor] take.
func Models() []string { return recipe.Names(recipe.Any) }

// Recipe returns the published settings of a model, with the seed 1. Those that have Folds
// are for a collection of graphs.
func Recipe(model string) (Settings, error) {
	s, err := recipe.Defaults(model)
	return Settings(s), errs.In("train.Recipe", err)
}

// trainer has a generic function that trains on data of one kind, in each type of weights.
type trainer[D Data] struct {
	target    recipe.Target
	f32, bf16 func(context.Context, *handle.Handle, D, recipe.Settings, Options, []dataset.Task) (Result, error)
}

// call is a public call of that name, which takes data for some tasks.
func (t trainer[D]) call(ctx context.Context, name string, h *handle.Handle, data D, s Settings, options Options, tasks ...dataset.Task) (Result, error) {
	train, err := instanceFor(recipe.Settings(s), t.target, t.f32, t.bf16)
	if err == nil && options.ShardEmbeddings && t.target != recipe.Nodes {
		err = errs.Argument("ShardEmbeddings is only for training on nodes, and not on links or graphs")
	}
	if err != nil {
		return Result{}, errs.In(name, err)
	}
	result, err := train(ctx, h, data, recipe.Settings(s), options, tasks)
	return result, errs.In(name, err)
}

// instanceFor checks s, and returns the instance of a generic function for its DType.
func instanceFor[F any](s recipe.Settings, target recipe.Target, f32, bf16 F) (none F, err error) {
	if err := s.CheckTarget(target); err != nil {
		return none, err
	}
	switch s.DType {
	case recipe.Float32:
		return f32, nil
	case recipe.BFloat16:
		return bf16, nil
	}
	return none, errs.Argument("there is no dtype %s", s.DType)
}
