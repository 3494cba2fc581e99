// Package dataset loads and generates graphs with features and labels, in Go
// memory: a [Graph] whose nodes or links are to be predicted, or a [Collection] of
// graphs that are. A [Task] says what of them.
//
// [Detect] tells the layout of a folder, or else of its folder raw, and
// [Layout.IsCollection] whether it is for [LoadCollection] or for [Load]. Where a folder holds
// several sets, or an OGB set has several splits, the last element of the path names
// one, as in "planetoid/cora". Files may be named in any case, and all but pickles
// may be compressed with gzip.
//
// # A data folder
//
// A file's name says what it holds by its last word, as in "node_features.csv", and
// graph.yaml can name any other. Only the edges must be there.
//
//	edges     a table with an edge in each row; a 2×E or E×2 array of integers; or a
//	          square matrix, whose entry (i, j) is an edge from i to j. Also edgelist,
//	          edge_index, relationships, adj, and LINQS's .cites
//	nodes     a table with a row for each node; also vertices, and LINQS's .content
//	labels    the same, or an array of classes, which may be one-hot; also y
//	split     the same, or arrays such as train_mask.npy
//	features  the same, or a matrix; also x
//
// Features in a .npy may be cut into pieces, whose names have their first row and the number
// of all rows: features.from-0-of-9000.npy and features.from-4500-of-9000.npy.
//
// A table is delimited text or Parquet, and a .graphml file has both the nodes and the
// edges, so it can stand for a folder. Without graph.yaml, any other data file in the
// folder is an error.
//
// The zeros of a dense matrix are no edges. Edges are undirected unless [Options] says
// otherwise. An edge without a weight counts once however often it is listed. Weights
// that are listed twice for one direction are summed, and an undirected edge whose two
// directions differ takes the greater weight.
//
// # Roles
//
// A column's role comes from graph.yaml, from its name, or from values that prove it.
// Where these leave a doubt, the error shows the lines of graph.yaml that settle it.
// [Graph.Columns] tells what was read. Names match in any case and with any punctuation,
// and Neo4j's headers are understood.
//
//	source, target  a pair of names such as src and dst, from_node and to_node, or
//	                user_a and user_b; or else the only two columns that can be,
//	                which a time or a quantity such as rating or amount cannot
//	weight          weight, w or value; without a header, a third column
//	relation        relation, rel, predicate or edge_type: a word or a whole number
//	time            for [Link], numbers or dates under a name such as time, timestamp,
//	                date, created_at or year
//	id              the column that holds the ids of the other files; or node, node_id,
//	                vertex, id or name
//	label           label; or the one column beside the ids in labels.*; or the one
//	                named class, target, category or y
//	split           the column that holds train, val (valid, validation, dev) and test;
//	                or train_mask, val_mask and test_mask
//
// Without a header, a table of nodes is the id, the label and perhaps the split. An index
// that pandas or R wrote is left out. Every other column is a feature, of the [Kind] that
// most of its cells have. A cell that is empty or has NA, NaN, null, None, #DIV/0! or the
// like is missing, but in a column that graph.yaml calls categorical only an empty one is.
//
// Those marks, and unknown and -1, stand for no label, unless the nodes that have them
// are in a split or the other labels suggest a class, as 0 and 1 do for -1. That is an
// error, as are classes that are quantities, lists or names, and a feature that copies the
// label. A label that graph.yaml calls categorical is always a class. A node in a split
// needs a label. Without a split, a fifth of each class is drawn for Val, a fifth for
// Test and the rest for Train, and [Graph.RandomSplit] is set.
//
// # Targets
//
// For [Regress] and [Multilabel] the labels are the columns that graph.yaml lists, or the
// one that is found as above, or every column of labels.* beside the ids. They keep the
// order of the files. A missing cell is a target that is not known. A given split leaves out
// the nodes that have none, and otherwise one is drawn from the rest, in the same shares.
//
// For Multilabel each column holds 0 and 1, or booleans. Or else one column holds lists
// of classes, as a|b, a;b, "a,b" or ['a', 'b']. An empty cell is then a list of none if
// its node is in a split, and otherwise not known.
//
// # Links
//
// For [Link] the labels and the split of the nodes are not read, and are no features. The
// split of the edges is found as that of nodes is, and none is drawn. A line may be in no
// part of it. A column of 0 and 1 named label is refused, as it may mark pairs that are no
// edges. A matrix, a .npz, and a set of Planetoid or of OGB's nodes give one [EdgeType],
// which lists each pair once unless it is directed.
//
// # Ids
//
// An id is any text, compared as bytes; in a file whose ids are all whole numbers, 7.0 is
// 7. Ids that differ only in case, in leading zeros or in how accents are composed are
// refused, unless a table of nodes lists both. If every file has ids, the nodes are all
// that any of them has, in the order of names. The features' own file must have every
// node. One that another table lacks has no label, and its features there are missing.
//
// A matrix, or a table without ids, has only rows. These are the nodes, and the other
// files must leave only one way to tell which is which: their ids are the numbers of the
// rows, from 0 or from 1, or else the table of nodes has a line for each row, in the same
// order. With a matrix of edges, the table of nodes must have every node.
//
// # Types
//
// graph.yaml may have several types of node, which follow each other in the order of their
// names. Each has its own ids and files, and is read as above. Several types of edge are
// also [Graph.Relations]. A file that graph.yaml does not name belongs to the only type
// with files, or if it has labels or a split, to the only one with a label.
//
// Only the labels of one type are read. A column such as class or category is a feature of
// its type, and no label, once the task is Link, or graph.yaml or [Options.On] shows that
// another is to be predicted. For Link a lone table whose ends have names such as user_id
// and item_id, and no id in common, has two types of node.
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
// node-feat.csv, edge-feat.csv, node-label.csv and ../split/NAME/{train,valid,test}.csv.
// In the binary form it reads data.npz and node-label.npz in their place, and for
// [Options.MapFeatures] a node_feat.npy that has been unpacked beside them.
// With num-node-dict.csv it reads the CSV files from the folders of each type. Labels may be
// unknown, and a split is drawn, as in a data folder. The set's own task is Multilabel
// for several columns of 0 and 1, Regress for other columns or for fractions, and else
// Classify. A split leaves out what has no known target.
//
// A split of train.pt, valid.pt and test.pt makes the task Link. These are decoded as data,
// and hold NumPy arrays: edge and edge_neg, or source_node, target_node and
// target_node_neg, and perhaps weight and year. Other sets of links are refused, as are
// sets in the binary form.
//
// [LoadCollection] reads the same files for a set of graphs, with graph-label.csv. A file
// of features that are integers holds kinds, which are named as in the TU layout.
//
// # The TU layout
//
// [LoadCollection] reads these files, of which the first two must be there. Nodes
// and graphs count from 1, and each graph's nodes follow those of the one before.
// A graph without nodes has no label. The own task follows from the labels as for OGB,
// and is Regress if the graphs have only attributes.
//
//	NAME_A.txt                source, target: a line for each edge
//	NAME_graph_indicator.txt  a line for each node, with its graph
//	NAME_graph_labels.txt     a line for each graph, with its class
//	NAME_graph_attributes.txt the same with its targets, which are read for Regress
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
