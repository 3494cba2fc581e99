// Package dataset loads and generates graphs with features and labels, in Go
// memory, for node classification.
//
// # A data folder
//
// [Load] reads three files. Each may be compressed with gzip.
//
//	edges.*     a square matrix in any format of [hostcsr.ReadFile]; the entry
//	            (i, j) is an edge from node i to node j, and its value the weight
//	features.*  a matrix with a row for each node
//	nodes.csv   a header, then a line for each node, in any order
//
// nodes.csv has these columns, in any order and any case, and may have others:
//
//	node   the node's row in the two matrices, counted from 0
//	label  its class, counted from 0; empty or -1 if unknown
//	split  train, val, test or empty; a node in a split needs a label
//
// Edges are undirected unless [Options] says otherwise. An edge without a weight
// counts once however often it is listed. Weights that are listed twice for one
// direction are summed, and an undirected edge whose two directions differ takes
// the greater weight.
//
// Errors name the file and the line. They wrap handle.ErrShape where the files
// disagree in size, handle.ErrOutOfMemory past the memory limit, and otherwise
// handle.ErrArgument.
package dataset
