package dataset_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

func expect[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func expectError(t *testing.T, err, kind error, want string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q and %v", err, want, kind)
	}
}

// adjacency has an edge from each source to its target.
func adjacency(nodes int, source, target []int) *hostcsr.Matrix[float32] {
	return must(hostcsr.FromCOO[float32](nodes, nodes, target, source, nil))
}

func TestLabelNames(t *testing.T) {
	for text, want := range map[string]dataset.Graph{
		header + "0,pear,\n1,Fig,\n2,pear,\n":      {Labels: []int32{1, 0, 1}, LabelNames: []string{"Fig", "pear"}},
		header + "0,2000000000,\n1,9.0,\n2,-7,\n":  {Labels: []int32{2, 1, 0}, LabelNames: []string{"-7", "9", "2000000000"}},
		header + "0,1a,\n1,10,\n2,2,\n":            {Labels: []int32{2, 1, 0}, LabelNames: []string{"2", "10", "1a"}},
		header + "0,007,\n1,@a,\n2,'@a,\n":         {Labels: []int32{0, 1, 1}, LabelNames: []string{"007", "@a"}},
		"0 -1\n1 1\n2 1\n":                         {Labels: []int32{0, 1, 1}, LabelNames: []string{"-1", "1"}, Train: []int32{0, 2}, Test: []int32{1}, RandomSplit: true},
		header + "0,-1,test\n1,0,test\n2,1,test\n": {Labels: []int32{0, 1, 2}, LabelNames: []string{"-1", "0", "1"}, Test: []int32{0, 1, 2}},
		"node,label\n0,b\n1,unknown\n2,NA\n":       {Labels: []int32{0, -1, -1}, LabelNames: []string{"b"}, Train: []int32{0}, RandomSplit: true},
		header + "0,-1,\n1,NA,\n2,4,test\n":        {Labels: []int32{-1, -1, 0}, LabelNames: []string{"4"}, Test: []int32{2}},
		header + "0,-1,\n1,1,\n2,-1,test\n":        {Labels: []int32{0, 1, 0}, LabelNames: []string{"-1", "1"}, Test: []int32{2}},
		"node,label\n0,b\n1,\n2,a\n":               {Labels: []int32{1, -1, 0}, LabelNames: []string{"a", "b"}, Train: []int32{0, 2}, RandomSplit: true},
		"node,split\n0,test\n1,\n2,test\n":         {Labels: []int32{-1, -1, -1}},
		"":                                         {Labels: []int32{-1, -1, -1}}, // no file
	} {
		g := must(load(t, files{"nodes.csv": text}, dataset.Options{}))
		bare(g).Adjacency, g.Features, want.Classes, want.Task = nil, nil, len(want.LabelNames), dataset.Classify
		expect(t, text, *g, want)
	}
}

func TestFormsOfFeatures(t *testing.T) {
	dense := func(values ...float32) *dataset.Features {
		return &dataset.Features{Dense: &dataset.Dense{Rows: 3, Cols: len(values) / 3, Values: values}}
	}
	for text, want := range map[string]*dataset.Features{
		"":                                nil, // no file
		array + "3 2\n1\n2\n3\n4\n5\n6\n": dense(1, 4, 2, 5, 3, 6),
		array + "3 1\n0\n0\n0\n":          dense(0, 0, 0),
		weighted + "3 2 3\n3 1 2\n1 2 5\n3 1 1\n":                         dense(0, 5, 0, 0, 3, 0),
		pattern + "3 1 1\n2 1\n":                                          dense(0, 1, 0),
		pattern + "3 2 1\n2 1\n":                                          {Sparse: must(hostcsr.FromCOO(3, 2, []int{1}, []int{0}, []float32{1}))},
		"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n": dense(0, -1, -2, 1, 0, -3, 2, 3, 0),
	} {
		expect(t, text, must(load(t, files{"features.mtx": text}, dataset.Options{})).Features, want)
	}
}

func TestDenseFeaturesCostNoIndices(t *testing.T) {
	const values = 3000
	text := array + "3 1000\n" + strings.Repeat("1\n", values)
	if _, err := load(t, files{"features.mtx": text}, dataset.Options{MemoryLimit: 8 * values}); err != nil {
		t.Error(err)
	}
}

func TestRelations(t *testing.T) {
	const edges = "Relation,source,target\nwrites,0,1\ncites,1,0\ncites,0,1\nwrites,0,1\n"
	want := &dataset.Relations{Relations: 2, Source: []int32{1, 0, 0}, Target: []int32{0, 1, 1}, Relation: []int32{0, 0, 1}, Names: []string{"cites", "writes"}}
	for _, c := range []struct {
		without []string
		nodes   int
	}{{nil, 3}, {[]string{"features.mtx"}, 3}, {[]string{"nodes.csv"}, 3}, {[]string{"features.mtx", "nodes.csv"}, 2}} {
		changes := files{"edges.mtx": "", "edges.csv": edges}
		for _, name := range c.without {
			changes[name] = ""
		}
		g := must(load(t, changes, dataset.Options{}))
		want.Sources, want.Targets = g.Nodes(), g.Nodes()
		expect(t, "relations", g.Relations, want)
		expect(t, "adjacency", g.Adjacency, adjacency(c.nodes, []int{0, 1}, []int{1, 0}))
		expect(t, "nodes", g.Nodes(), c.nodes)
	}
	const start = "source,target,relation\n"
	g := must(load(t, files{"edges.mtx": "", "edges.csv": start + "0,2,7\n"}, dataset.Options{Directed: true}))
	expect(t, "directed", g.Adjacency, adjacency(3, []int{0}, []int{2}))

	for _, c := range []struct {
		text string
		kind error
		want string
	}{
		{"from,to\n", errs.ErrArgument, "edges.csv: it lists no edges"},
		{start + "0,1,a\n-1,1,a\n", errs.ErrShape, `edges.csv: line 3: there is no node "-1"`},
		{start + "0,1\n", errs.ErrArgument, `line 2: the relation is missing`},
		{start + "0,3,a\n", errs.ErrShape, `line 2: there is no node "3"`},
		{start + "0,1,0.5\n", errs.ErrArgument, `edges.csv: the relation is "0.5"`},
	} {
		_, err := load(t, files{"edges.mtx": "", "edges.csv": c.text}, dataset.Options{})
		expectError(t, err, c.kind, c.want)
	}
	alone := files{"edges.mtx": "", "features.mtx": "", "nodes.csv": "", "edges.csv": start + "0,2000000000,a\n"}
	expect(t, "a gap", must(load(t, alone, dataset.Options{MemoryLimit: 1000})).NodeNames, []string{"0", "2000000000"})
	alone["edges.csv"] += strings.Repeat("0,1,a\n", 99)
	_, err := load(t, alone, dataset.Options{MemoryLimit: 1000})
	expectError(t, err, errs.ErrOutOfMemory, "edges.csv: line ")
}

func TestAIFBHasItsPublishedSizes(t *testing.T) {
	g := must(dataset.Load(datadir.Path(t, "relational", "aifb"), dataset.Options{}))
	got := []int{g.Nodes(), len(g.Relations.Source), len(g.Relations.Names), g.Classes, len(g.Train), len(g.Val), len(g.Test)}
	if want := []int{8285, 29043, 45, 4, 140, 0, 36}; !slices.Equal(got, want) || g.Features != nil {
		t.Errorf("got %v and features %v, want %v", got, g.Features, want)
	}
}

func TestLayouts(t *testing.T) {
	expect(t, "tiny", must(dataset.Detect("testdata/tiny")), dataset.DataFolder)
	expect(t, "TINY", must(dataset.Detect(changed(t, "collection", files{"._TINY_A.txt": "junk"}))), dataset.TU)
	_, err := dataset.Detect("testdata")
	expectError(t, err, errs.ErrArgument, "testdata has no edges.* file")
	_, err = dataset.Load("testdata/collection", dataset.Options{})
	expectError(t, err, errs.ErrArgument, "is a collection of graphs")
	_, err = dataset.LoadCollection("testdata/tiny", dataset.Options{})
	expectError(t, err, errs.ErrArgument, "is a data folder")
}
