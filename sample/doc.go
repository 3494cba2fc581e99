// Package sample trains on graphs that are too large for one step, or for the device.
//
// A [Graph] draws a [Batch] for some seed nodes: their neighbours, those nodes'
// neighbours, and so on, with a [Block] of edges for each layer. A [Loader] goes through
// the training nodes, and makes the next batches, with their [Features], while the
// model trains on this one. [Infer] applies a layer to some or all nodes, with all their edges.
//
// A [Recorder] pads small batches, so that one recording of a step serves many.
//
// [NewTypedGraph] takes edges with relations or times, and [NewLinkLoader] goes through links.
// [BuildGraph] takes more edges than a matrix holds, and [MapGraph] shares them among processes.
//
// A [CollectionLoader] goes through many small graphs, and yields several at a time as [Graphs].
//
// # Blocks
//
// As everywhere, a row receives and a column sends. Row or column i of any block of a
// batch is the node Nodes[i], so a block's targets are its first sources, which is how
// the layers of package nn take a bipartite graph. Nodes has the seeds in their order,
// then the nodes that each hop adds, by rising id.
//
// # Draws
//
// A fan-out has a number for each hop, starting from the seeds, as in PyG. So its last
// number is for the first layer. A node draws that many of its neighbours without
// replacement, each set with the same probability, or takes all if it has no more. It
// does so in each relation. [GraphOptions.Method] has other ways.
//
// What a node draws from the edges that it may see depends only on the random seed, the
// hop, the node and the relation. So the blocks are the same on every device, wherever
// the graph is, and a part of a batch gives its seeds the results that the whole batch
// gives them.
//
// # Places
//
// The graph and the features are each on the device or on the host. A graph on a GPU is
// sampled there, whatever its kind and its method, and any other by CPU threads. Neither
// the graph nor the features may change while they are in use.
// A GPU gathers features on the host by itself, from pinned memory, and keeps the most
// used rows in memory that nothing else needs.
// With [FromShards] each rank of a job holds only a part of the features.
package sample
