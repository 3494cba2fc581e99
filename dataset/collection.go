package dataset

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// Collection is graphs that each have a class or targets, held as one graph in which the
// nodes of each follow those of the one before.
type Collection struct {
	// Task is as in [Graph], and never [Link].
	Task Task

	// Adjacency is block-diagonal, and otherwise as in [Graph].
	Adjacency *hostcsr.Matrix[float32]

	// GraphOf holds the number of each node's graph, and never falls.
	GraphOf []int32

	// Features has a row for each node: its attributes, then a one-hot column for
	// each of NodeLabelNames. It is nil if there is neither.
	Features       *Dense
	NodeLabelNames []string

	// EdgeFeatures is the same for each entry of Adjacency.
	EdgeFeatures   *Dense
	EdgeLabelNames []string

	// Labels, Targets, Classes and LabelNames are as in [Graph], with a graph for each node.
	Labels     []int32
	Targets    *Dense
	Classes    int
	LabelNames []string

	// Train, Val and Test list the graphs of each split in rising order. All are nil
	// unless the files give a split.
	Train, Val, Test []int32
}

// Graphs returns the number of graphs.
func (c *Collection) Graphs() int {
	if c == nil {
		return 0
	}
	return len(c.Labels)
}

// Batch returns a collection of the given graphs, numbered in that order. They may
// repeat. It has no split. Its time grows with them, and not with c.
func (c *Collection) Batch(graphs []int32) (*Collection, error) {
	b, err := c.batch(graphs)
	if err != nil {
		return nil, errs.In("Collection.Batch", err)
	}
	return b, nil
}

func (c *Collection) batch(graphs []int32) (*Collection, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	nodes, entries, err := c.ranges(graphs)
	if err != nil {
		return nil, err
	}
	b := &Collection{
		Task: c.Task, Labels: ids.Pick(c.Labels, graphs), Targets: c.Targets.selectRows(graphs), Classes: c.Classes, LabelNames: c.LabelNames,
		Features: c.Features.selectRanges(nodes), NodeLabelNames: c.NodeLabelNames,
		EdgeFeatures: c.EdgeFeatures.selectRanges(entries), EdgeLabelNames: c.EdgeLabelNames,
		GraphOf: make([]int32, 0, nodes.length),
	}
	oldPtr, oldIdx, oldValues := c.Adjacency.Raw()
	rowPtr, colIdx := make([]int32, 1, nodes.length+1), make([]int32, 0, entries.length)
	for k, r := range nodes.ranges {
		first, end, shift := r[0], r[1], int32(len(b.GraphOf))-r[0]
		for node := first; node < end; node++ {
			for _, other := range oldIdx[oldPtr[node]:oldPtr[node+1]] {
				if other < first || other >= end {
					return nil, errs.Argument("node %d of graph %d has an edge from node %d of another", node, graphs[k], other)
				}
				colIdx = append(colIdx, other+shift)
			}
			rowPtr, b.GraphOf = append(rowPtr, int32(len(colIdx))), append(b.GraphOf, int32(k))
		}
	}
	b.Adjacency, err = hostcsr.New(nodes.length, nodes.length, rowPtr, colIdx, entries.gather(oldValues, 1))
	return b, err
}

// selection is ranges of rows, each from its first up to its end.
type selection struct {
	ranges [][2]int32
	length int
}

func (s *selection) add(first, end int32) {
	s.ranges, s.length = append(s.ranges, [2]int32{first, end}), s.length+int(end-first)
}

// gather returns nil for nil values.
func (s selection) gather(values []float32, width int) []float32 {
	if values == nil {
		return nil
	}
	gathered := make([]float32, 0, s.length*width)
	for _, r := range s.ranges {
		gathered = append(gathered, values[int(r[0])*width:int(r[1])*width]...)
	}
	return gathered
}

// selectRanges returns nil for a nil d.
func (d *Dense) selectRanges(s selection) *Dense {
	if d == nil {
		return nil
	}
	return &Dense{s.length, d.Cols, s.gather(d.Values, d.Cols)}
}

// span returns the range of a graph's nodes.
func (c *Collection) span(graph int32) (first, end int32) {
	lo, _ := slices.BinarySearch(c.GraphOf, graph)
	n, _ := slices.BinarySearch(c.GraphOf[lo:], graph+1)
	return int32(lo), int32(lo + n)
}

func (c *Collection) check() error {
	if c == nil || c.Adjacency == nil {
		return errs.Argument("the collection or its Adjacency is nil")
	}
	rows, cols := c.Adjacency.Dims()
	if rowPtr, _, _ := c.Adjacency.Raw(); rowPtr == nil || rows != cols || rows != len(c.GraphOf) {
		return errs.Shape("Adjacency is %dx%d, and GraphOf has %d nodes", rows, cols, len(c.GraphOf))
	}
	return cmp.Or(checkRows("Targets", c.Targets, c.Graphs()), checkRows("Features", c.Features, rows), checkRows("EdgeFeatures", c.EdgeFeatures, c.Adjacency.Entries()))
}

func checkRows(name string, d *Dense, rows int) error {
	if d != nil && (d.Rows != rows || len(d.Values) != rows*d.Cols) {
		return errs.Shape("%s is %dx%d with %d values, want %d full rows", name, d.Rows, d.Cols, len(d.Values), rows)
	}
	return nil
}

// ranges returns the nodes of the graphs, and their entries of Adjacency.
func (c *Collection) ranges(graphs []int32) (nodes, entries selection, err error) {
	rowPtr, _, _ := c.Adjacency.Raw()
	nodes.ranges, entries.ranges = make([][2]int32, 0, len(graphs)), make([][2]int32, 0, len(graphs))
	for _, graph := range graphs {
		if graph < 0 || int(graph) >= c.Graphs() {
			return nodes, entries, errs.Argument("there is no graph %d: the collection has %d, counted from 0", graph, c.Graphs())
		}
		first, end := c.span(graph)
		nodes.add(first, end)
		entries.add(rowPtr[first], rowPtr[end])
	}
	return nodes, entries, coo.Size{Rows: int64(nodes.length), Cols: int64(nodes.length), Entries: int64(entries.length), EntryBytes: 16}.Check(0)
}

// Fold is one round of cross-validation. It lists graphs in rising order.
type Fold struct{ Train, Test []int32 }

// Folds parts the graphs that have a label into k test sets, whose sizes differ by
// at most one, as do their shares of each class. With Targets it parts those that have
// a known one, whatever its value. A fold trains on the other sets.
// The same seed gives the same folds.
func (c *Collection) Folds(k int, seed uint64) ([]Fold, error) {
	var deck []int32
	if c != nil {
		if err := checkRows("Targets", c.Targets, c.Graphs()); err != nil {
			return nil, errs.In("Collection.Folds", err)
		}
		deck = shuffleByClass(strata(c.Labels, c.Targets), seed)
	}
	labelled := slices.Sorted(slices.Values(deck))
	if k < 2 || k > len(labelled) {
		return nil, errs.In("Collection.Folds", errs.Argument("k is %d, want from 2 to the %d graphs that have a label", k, len(labelled)))
	}
	// Shuffled within its class, each graph is dealt to the next fold in turn.
	testedIn := make([]int, c.Graphs())
	for i, graph := range deck {
		testedIn[graph] = i % k
	}
	folds := make([]Fold, k)
	for i := range folds {
		for _, graph := range labelled {
			if testedIn[graph] == i {
				folds[i].Test = append(folds[i].Test, graph)
			} else {
				folds[i].Train = append(folds[i].Train, graph)
			}
		}
	}
	return folds, nil
}
