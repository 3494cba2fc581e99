// Package dataset loads and generates graphs with features and labels, in Go
// memory: a [Graph] whose nodes are to be classified, or a [Collection] of graphs
// that are. [Detect] tells which of the two a folder holds. Each file may be
// compressed with gzip.
//
// # A data folder
//
// [Load] reads these files, of which only the first must be there:
//
//	edges.*     a square matrix in any format of [hostcsr.ReadFile]; the entry
//	            (i, j) is an edge from node i to node j, and its value the weight
//	features.*  a matrix with a row for each node
//	nodes.csv   a header, then a line for each node, in any order
//
// For relational data the first is edges.csv, with the columns source, target and
// relation. Nodes count from 0 there, and a relation is a word or a whole number.
//
// nodes.csv has these columns, in any order and any case, and may have others:
//
//	node   the node's row in the two matrices, counted from 0
//	label  its class, a word or a whole number; empty if unknown
//	split  train, val, test or empty; a node in a split needs a label
//
// Only node must be there, and without label the split is ignored. The labels -1,
// NA and NaN mean unknown too, unless a node in a split has them.
//
// Edges are undirected unless [Options] says otherwise. An edge without a weight
// counts once however often it is listed. Weights that are listed twice for one
// direction are summed, and an undirected edge whose two directions differ takes
// the greater weight.
//
// # The TU layout
//
// [LoadCollection] reads these files, of which the first two must be there. Nodes
// and graphs count from 1, and each graph's nodes follow those of the one before.
//
//	NAME_A.txt                source, target: a line for each edge
//	NAME_graph_indicator.txt  a line for each node, with its graph
//	NAME_graph_labels.txt     a line for each graph, with its class
//	NAME_node_labels.txt      a line for each node, with its kind
//	NAME_node_attributes.txt  a line for each node, with numbers
//	NAME_edge_labels.txt      as for the nodes, with a line for each of NAME_A.txt
//	NAME_edge_attributes.txt  likewise
//
// # Names
//
// The labels and relations that occur are numbered from 0 without gaps: whole
// numbers first, by value, then words, by their bytes. The order of the lines does
// not matter. Two folders that differ in which occur are numbered differently, so
// compare them by name.
//
// # Errors
//
// Errors name the file and the line. They wrap handle.ErrShape where the files
// disagree in size, handle.ErrOutOfMemory past the memory limit, and otherwise
// handle.ErrArgument.
package dataset
