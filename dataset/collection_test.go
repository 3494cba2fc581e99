package dataset_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

func loadCollection(t *testing.T, changes files, options dataset.Options) (*dataset.Collection, error) {
	return dataset.LoadCollection(changed(t, "collection", changes), options)
}

func rows(cols int, values ...float32) *dataset.Dense {
	return &dataset.Dense{Rows: len(values) / cols, Cols: cols, Values: values}
}

func TestLoadCollection(t *testing.T) {
	want := dataset.Collection{
		Task:      dataset.Classify,
		Adjacency: adjacency(6, []int{0, 1, 2, 3, 3, 4}, []int{1, 0, 3, 2, 4, 3}),
		GraphOf:   []int32{0, 0, 1, 1, 1, 2},
		Features:  rows(3, 0.5, 0, 1, 1, 1, 0, 2, 1, 0, 3, 0, 1, 4, 0, 1, 5, 1, 0), NodeLabelNames: []string{"2", "5"},
		EdgeFeatures: rows(2, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0), EdgeLabelNames: []string{"0", "1"},
		Labels: []int32{1, 0, 1}, Classes: 2, LabelNames: []string{"-1", "1"},
	}
	expect(t, "undirected", *must(loadCollection(t, nil, dataset.Options{})), want)

	want.Adjacency, want.EdgeLabelNames = adjacency(6, []int{0, 1, 2, 3}, []int{1, 0, 3, 4}), []string{"1", "9", "0"}
	want.EdgeFeatures = rows(3, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1)
	windows := files{"TINY_A.txt": "\ufeff1,2\r\n2,1\r\n\r\n3,4\r\n4,5"}
	expect(t, "directed, with given kinds", *must(loadCollection(t, windows, dataset.Options{Directed: true, EdgeLabelNames: want.EdgeLabelNames})), want)

	bare := files{"TINY_graph_labels.txt": "", "TINY_node_labels.txt": "", "TINY_node_attributes.txt": "", "TINY_edge_labels.txt": ""}
	want = dataset.Collection{Task: dataset.Classify, Adjacency: want.Adjacency, GraphOf: want.GraphOf, Labels: []int32{-1, -1, -1}}
	expect(t, "bare", *must(loadCollection(t, bare, dataset.Options{Directed: true})), want)
}

func TestBrokenCollectionsAreExplained(t *testing.T) {
	for _, c := range []struct {
		part, text string
		kind       error
		want       string
	}{
		{"graph_indicator", "", errs.ErrArgument, "has no TINY_graph_indicator.txt"},
		{"graph_indicator", "0\n", errs.ErrArgument, `TINY_graph_indicator.txt: line 1: the graph is "0"`},
		{"graph_indicator", "1\n2\n1\n", errs.ErrArgument, `line 3: the graph is "1" after 2`},
		{"graph_indicator", "1\n3000000000\n", errs.ErrArgument, `the graph is "3000000000"`},
		{"A", "1, 2\n0, 1\n", errs.ErrArgument, `TINY_A.txt: line 2: the source is "0"`},
		{"A", "1, 7\n", errs.ErrShape, "line 1: there is no node 7"},
		{"A", "2, 3\n", errs.ErrArgument, "line 1: the edge joins graph 1 to graph 2"},
		{"A", "1\n", errs.ErrArgument, "line 1: the line has 1 values, want 2"},
		{"graph_labels", "1\n1\n", errs.ErrShape, "TINY_graph_labels.txt: it has 2 lines, want one for each of the 3 graphs"},
		{"graph_labels", "0.25\nlow\n1\n", errs.ErrArgument, `line 2: the label is "low"`},
		{"edge_labels", "0\n0\n0\n0\n0\n", errs.ErrShape, "TINY_edge_labels.txt: line 5: there are more lines than the 4 edges"},
		{"node_attributes", "1, 2\n3\n", errs.ErrArgument, "TINY_node_attributes.txt: line 2: the feature is missing"},
		{"node_attributes", "nan\n", errs.ErrArgument, `line 1: the feature is "nan"`},
	} {
		_, err := loadCollection(t, files{"TINY_" + c.part + ".txt": c.text}, dataset.Options{})
		expectError(t, err, c.kind, c.want)
	}
	_, err := loadCollection(t, nil, dataset.Options{NodeLabelNames: []string{"5"}})
	expectError(t, err, errs.ErrArgument, `TINY_node_labels.txt: line 2: the label "2" is none of the 1`)
	_, err = loadCollection(t, nil, dataset.Options{MemoryLimit: 50})
	expectError(t, err, errs.ErrOutOfMemory, "TINY_node_labels.txt: a one-hot matrix")
}

func TestBatch(t *testing.T) {
	c := must(loadCollection(t, nil, dataset.Options{Directed: true}))
	want := *c
	want.Adjacency = adjacency(7, []int{1, 2, 4, 5}, []int{2, 3, 5, 6})
	want.GraphOf, want.Labels = []int32{0, 1, 1, 1, 2, 2, 2}, []int32{1, 0, 0}
	want.Features = rows(3, 5, 1, 0, 2, 1, 0, 3, 0, 1, 4, 0, 1, 2, 1, 0, 3, 0, 1, 4, 0, 1)
	want.EdgeFeatures = rows(2, 0, 1, 1, 0, 0, 1, 1, 0)
	expect(t, "batch", *must(c.Batch([]int32{2, 1, 1})), want)
	expect(t, "no graphs", must(c.Batch(nil)).Graphs(), 0)

	c.Adjacency = must(c.Adjacency.NormalizeRows())
	expect(t, "all, with weights", must(c.Batch([]int32{0, 1, 2})), c)

	_, err := c.Batch([]int32{3})
	expectError(t, err, errs.ErrArgument, "Collection.Batch: there is no graph 3")
	c.GraphOf[1] = 1
	_, err = c.Batch([]int32{0})
	expectError(t, err, errs.ErrArgument, "has an edge from node 1 of another")
	c.Features.Rows--
	_, err = c.Batch(nil)
	expectError(t, err, errs.ErrShape, "Features is 5x3")
	_, err = (*dataset.Collection)(nil).Batch(nil)
	expectError(t, err, errs.ErrArgument, "is nil")
}

func TestFoldsAreStratified(t *testing.T) {
	c := &dataset.Collection{Labels: slices.Repeat([]int32{0, 1, 0, dataset.NoLabel, 0, 2}, 7)}
	folds := must(c.Folds(4, 1))
	var tested []int32
	for _, fold := range folds {
		counts := make([]int, 3)
		for _, graph := range fold.Test {
			counts[c.Labels[graph]]++
		}
		for class, total := range []int{21, 7, 7} {
			if counts[class] != total/4 && counts[class] != total/4+1 || len(fold.Test) < 8 || len(fold.Test) > 9 {
				t.Errorf("a fold tests %v of each class", counts)
			}
		}
		tested = append(tested, fold.Test...)
	}
	if slices.Sort(tested); len(tested) != 35 || len(slices.Compact(slices.Clone(tested))) != 35 {
		t.Errorf("tested %v", tested)
	}
	for _, fold := range folds {
		expect(t, "train and test", slices.Sorted(slices.Values(slices.Concat(fold.Train, fold.Test))), tested)
	}
	if !reflect.DeepEqual(folds, must(c.Folds(4, 1))) || reflect.DeepEqual(folds, must(c.Folds(4, 2))) {
		t.Error("the folds are not a function of the seed")
	}
	for _, k := range []int{1, 36} {
		_, err := c.Folds(k, 1)
		expectError(t, err, errs.ErrArgument, "want from 2 to the 35 graphs")
	}
}

func TestGeneratedClassesShowOnlyInTheEdges(t *testing.T) {
	c := must(dataset.GenerateCollection(1))
	if !reflect.DeepEqual(c, must(dataset.GenerateCollection(1))) || reflect.DeepEqual(c, must(dataset.GenerateCollection(2))) {
		t.Error("the collection is not a function of the seed")
	}
	right := 0
	for graph, label := range c.Labels {
		b := must(c.Batch([]int32{int32(graph)}))
		kind := func(node int32) int { return slices.Index(b.Features.Values[4*node:], 1) }
		kinds, apart := make([]int, 4), make([]int, 4)
		rowPtr, colIdx, _ := b.Adjacency.Raw()
		for node := range int32(len(b.GraphOf)) {
			kinds[kind(node)]++
			for _, other := range colIdx[rowPtr[node]:rowPtr[node+1]] {
				d := (kind(node) - kind(other) + 4) % 4
				apart[min(d, 4-d)]++
			}
		}
		expect(t, "the commonest kind", slices.Max(kinds), slices.Min(kinds))
		if slices.Index(apart, slices.Max(apart)) == int(label) {
			right++
		}
	}
	if right < c.Graphs()*9/10 {
		t.Errorf("the edges tell the class of %d graphs of %d", right, c.Graphs())
	}
}

func TestMUTAGHasItsPublishedSizes(t *testing.T) {
	c := must(dataset.LoadCollection(datadir.Path(t, "tu", "MUTAG"), dataset.Options{}))
	positive := 0
	for _, label := range c.Labels {
		positive += int(label)
	}
	expect(t, "sizes", []int{c.Graphs(), positive, c.Features.Rows, c.Features.Cols, c.EdgeFeatures.Rows, c.EdgeFeatures.Cols}, []int{188, 125, 3371, 7, 2 * 3721, 4})
	expect(t, "names", c.LabelNames, []string{"-1", "1"})
}
