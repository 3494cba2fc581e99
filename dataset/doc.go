// Package dataset loads and generates graphs with features and labels, in Go
// memory: a [Graph] whose nodes are to be classified, or a [Collection] of graphs
// that are.
//
// [Detect] tells the layout of a folder, or else of its folder raw. Where that holds
// several sets, or an OGB set has several splits, the last element of the path names
// one, as in "planetoid/cora". Files may be named in any case, and all but pickles
// may be compressed with gzip.
//
// # A data folder
//
// [Load] reads these files, of which only the first must be there:
//
//	edges.*     a list of edges as text, or a square matrix in any other format of
//	            [hostcsr.ReadFile], whose entry (i, j) is an edge from i to j
//	features.*  a table of numbers as text, or a matrix, with a row for each node
//	nodes.*     a table with a line for each node; or labels.*
//
// A list of edges has the columns source, target and perhaps weight. With a header it
// can have relation too, a word or a whole number. The zeros of a dense matrix are no
// edges. Edges are undirected unless [Options] says otherwise. An edge without a
// weight counts once however often it is listed. Weights that are listed twice for
// one direction are summed, and an undirected edge whose two directions differ takes
// the greater weight.
//
// The table of nodes has these columns, in any order and any case. It needs a header
// unless they are in this order and one of them holds numbers.
//
//	node   its id; or node_id, id, vertex, name, or else the first column
//	label  its class, a word or a whole number; or class, category, target, y
//	split  train, val (valid, validation, dev), test or empty; or set, subset
//
// Only node must be there, and without label the split is ignored. A node in a split
// needs a label. An empty label is unknown. So are -1, NA, N/A, NaN, null, None and ?,
// unless a node in a split has them, or there is no split and the labels are -1 and 1.
// Without a column split, a fifth of each class is drawn for Val, a fifth for Test and
// the rest for Train, and [Graph.RandomSplit] is set.
//
// A table of features has ids if a column is named as for node, or if its first holds
// words or nearly all the ids of the other files. It must then have every node. An
// unnamed first column that only counts the rows is skipped. No cell may be empty.
//
// # Ids
//
// An id is any text, with its accents composed; in a file whose ids are all whole numbers, 7.0 is 7. Ids that
// differ only in case or in leading zeros are refused, unless the nodes or the features
// list both. If every file has ids, the nodes are all that any of them has, in the order
// of names. One that the table of nodes lacks has no label.
//
// A matrix, or features without ids, has only rows. These are the nodes, and the other
// files must show which is which: their ids are the numbers of the rows, from 0 or from
// 1, or else the table of nodes has a line for each row, in the same order. With a matrix
// of edges, every file must have every node.
//
// # Planetoid
//
// [Load] reads ind.NAME.allx, tx, y, ally, ty, graph and test.index. The pickles are
// decoded as data, and nothing in them is run. The graph is that of PyG, without self
// loops and with the public split, except that a node which only the edges know has no
// label, where PyG gives it class 0.
//
// # OGB
//
// [Load] reads edge.csv, num-node-list.csv and, if they are there, num-edge-list.csv,
// node-feat.csv, node-label.csv and ../split/NAME/{train,valid,test}.csv. Labels may be
// unknown, and a split is drawn, as in a data folder. It refuses sets with several
// graphs, types of node or labels for a node, and those in the binary form.
//
// # The TU layout
//
// [LoadCollection] reads these files, of which the first two must be there. Nodes
// and graphs count from 1, and each graph's nodes follow those of the one before.
// A graph without nodes has no label.
//
//	NAME_A.txt                source, target: a line for each edge
//	NAME_graph_indicator.txt  a line for each node, with its graph
//	NAME_graph_labels.txt     a line for each graph, with its class
//	NAME_node_labels.txt      a line for each node, with its kind; if it has
//	                          several, kind 5 in column 2 is named "2:5"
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
// disagree in size or in their nodes, handle.ErrOutOfMemory past the memory limit, and
// otherwise handle.ErrArgument.
package dataset
