// Package train trains the library's models by recipes that suit the data, keeps
// checkpoints, and predicts from them.
//
// [RecipeFor] gives [Settings] for some data, and [Recipe] a model's published ones.
// [ClassifyNodes] and [RegressNodes] learn from the whole graph at once: they capture one step and
// replay it, on either back end, so a warm epoch allocates no device memory. With a Fanout in the
// settings they learn from batches of sampled neighbours, and neither the graph nor its features need
// fit the device. [ClassifyGraphs] and [RegressGraphs] learn from many graphs, in batches, and
// [LinkNodes] learns which nodes an edge joins. The same data, settings and device give the same bits.
//
// # Preparation
//
// A [Preparation] is fitted to the training graph: its columns, their scaling and the values
// of missing cells, the direction of its edges and the unit of their weights. Prediction
// applies the same one, and refuses a graph that does not fit it.
//
// # Checkpoints
//
// Given [Options.Dir], a run keeps a checkpoint and a table of its metrics there. Each
// file replaces the last only once it is complete. A run that is stopped or killed
// and then resumed on the same device ends with the same files, byte for byte, as one
// that was not. A run that diverges stops, and leaves the last good epoch. Only one
// run at a time may use a folder.
//
// A [Predictor] needs only the folder and the data to score. It serves any task to many
// goroutines, and takes new nodes and edges. [PredictNodes] and [PredictGraphs] give the
// likeliest classes in one call.
//
// [Save] and [Restore] keep the state of a model and a loop of your own.
//
// # Several ranks
//
// The size of [Options.Group] changes only the rounding. In [ClassifyNodes] each rank takes
// a share of every batch, all apply the gradient of the whole, and with a Fanout all share the
// evaluation. In [ClassifyGraphs] each rank trains a share of the folds. Rank 0 alone uses
// [Options.Dir], which on the others must only be set or empty alike. All get the same epochs, and all
// stop if the context of any ends. A run can be resumed on another number of ranks.
//
// With a Fanout the features can be sharded, as [dataset.Options.ShardOver] loads them. All ranks
// then call [RecipeFor] together too.
package train
