// Package train trains the library's models with their published recipes.
//
// [ClassifyNodes] learns the classes of a graph's nodes from the whole graph at
// once. It captures one step and replays it, on either back end, so a warm epoch
// allocates no device memory. The same graph, options and device give the same
// bits.
//
// # The recipe of "gcn"
//
// Two [nn.GCN] layers with 16 hidden features and a ReLU between them, on the
// graph with self-loops added and normalised symmetrically. Each row of the
// features is scaled to sum to 1, unless some feature is negative. Both layers'
// inputs have dropout 0.5. Adam runs at a rate of 0.01 for 200 epochs, with a
// weight decay of 5e-4 on the first layer.
package train
