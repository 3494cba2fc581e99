package dataset_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

// molecules turns testdata/ogb into four graphs, of which the second has no edges.
var molecules = files{
	"raw/node-label.csv": "", "raw/graph-label.csv": "0.5\n-1\n2\n3\n",
	"raw/num-node-list.csv": "2\n1\n3\n1\n", "raw/node-feat.csv": "5,0\n7,0\n5,1\n5,0\n5,0\n7,1\n5,0\n",
	"raw/num-edge-list.csv": "1\n0\n2\n0\n", "raw/edge.csv": "0,1\n0,1\n2,1\n", "raw/edge-feat.csv": "1\n0\n3\n",
}

func TestOGBGraphs(t *testing.T) {
	dir := changed(t, "ogb", molecules)
	expect(t, "layout", must(dataset.Detect(dir)).IsCollection(), true)
	c := must(dataset.LoadCollection(dir, dataset.Options{}))
	expect(t, "molecules", c, &dataset.Collection{
		Task: dataset.Regress, Adjacency: adjacency(7, []int{0, 1, 3, 4, 4, 5}, []int{1, 0, 4, 3, 5, 4}), GraphOf: []int32{0, 0, 1, 2, 2, 2, 3},
		Features:       rows(4, 1, 0, 1, 0, 0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 0),
		NodeLabelNames: []string{"1:5", "1:7", "2:0", "2:1"},
		EdgeFeatures:   rows(3, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1), EdgeLabelNames: []string{"0", "1", "3"},
		Labels: []int32{-1, -1, -1, -1}, Targets: rows(1, 0.5, -1, 2, 3), LabelNames: []string{"0"}, Train: []int32{1, 3}, Test: []int32{0},
	})

	one := files{"raw/node-label.csv": "", "raw/num-node-list.csv": "2\n", "raw/node-feat.csv": "5,0\n7,0\n", "raw/num-edge-list.csv": "1\n", "raw/edge.csv": "0,1\n", "raw/edge-feat.csv": "1\n"}
	got := must(dataset.LoadCollection(changed(t, "ogb", one), dataset.Options{NoLabels: true, NodeLabelNames: c.NodeLabelNames, EdgeLabelNames: c.EdgeLabelNames}))
	want := must(c.Batch([]int32{0}))
	expect(t, "a new molecule", []*dataset.Dense{got.Features, got.EdgeFeatures}, []*dataset.Dense{want.Features, want.EdgeFeatures})

	c = must(dataset.LoadCollection(changed(t, "ogb", molecules.with(files{"raw/edge-feat.csv": "1.0\n0.5\n3.0\n"})), dataset.Options{}))
	expect(t, "real features", c.EdgeFeatures, rows(1, 1, 1, 0.5, 0.5, 3, 3))

	for _, c := range []struct {
		file, text string
		want       string
	}{
		{"raw/edge.csv", "0,2\n0,1\n2,1\n", "line 1: there is no node 2: its graph has 2"},
		{"raw/edge.csv", "0,1\n", "want one for each of the 3 edges"},
		{"raw/num-edge-list.csv", "1\n2\n", "want one for each of the 4 graphs"},
		{"split/time/test.csv", "4\n", "there is no graph 4"},
	} {
		_, err := dataset.LoadCollection(changed(t, "ogb", molecules.with(files{c.file: c.text})), dataset.Options{})
		expectError(t, err, errs.ErrShape, c.want)
	}
}

func TestOGBLabelsTellTheirTask(t *testing.T) {
	for text, want := range map[string]string{
		"1\n0\n\n1\n":               "classify [1 0 -1 1] <nil> [1 3]",
		",\n1.0,\n,0.0\n0.0,1.0\n":  "multilabel [-1 -1 -1 -1] &{4 2 [NaN NaN 1 NaN NaN 0 0 1]} [1 3]",
		"0.5\n\"\"\nnan\n-1\n":      "regress [-1 -1 -1 -1] &{4 1 [0.5 NaN NaN -1]} [3]",
		"1,2\n3,4\r\n5,6\n7,8\n\n ": "regress [-1 -1 -1 -1] &{4 2 [1 2 3 4 5 6 7 8]} [1 3]",
	} {
		c := must(dataset.LoadCollection(changed(t, "ogb", molecules.with(files{"raw/graph-label.csv": text})), dataset.Options{}))
		expect(t, "graphs", fmt.Sprint(c.Task, " ", c.Labels, c.Targets, c.Train), want)
		g := must(dataset.Load(changed(t, "ogb", files{"raw/node-label.csv": text}), dataset.Options{}))
		expect(t, "nodes", fmt.Sprint(g.Task, " ", g.Labels, g.Targets, g.Train), want)
	}
	must(dataset.Load(changed(t, "ogb", files{"raw/node-label.csv": "junk"}), dataset.Options{NoLabels: true}))
}

func TestTypedOGB(t *testing.T) {
	g := must(dataset.Load(changed(t, "ogb", files{
		"raw/num-node-dict.csv": "paper,author\n3,2\n", "raw/triplet-type-list.csv": "author,writes,paper\npaper,cites,paper\n",
		"raw/relations/author___writes___paper/edge.csv": "0,2\n1,0\n", "raw/relations/paper___cites___paper/edge.csv.gz": zipped("1,2\n"),
		"raw/node-feat/paper/node-feat.csv": "0.5\n1.5\n2.5\n", "raw/node-label/paper/node-label.csv": "4\n9\n4\n",
		"split/time/paper/train.csv": "0\n", "split/time/paper/valid.csv": "1\n", "split/time/paper/test.csv": "2\n",
	}), dataset.Options{}))
	expect(t, "nodes", g.NodeTypes, []dataset.NodeType{{Name: "author", Nodes: 2}, {Name: "paper", First: 2, Nodes: 3, Features: &dataset.Features{Dense: rows(1, 0.5, 1.5, 2.5)}}})
	expect(t, "edges", g.EdgeTypes, []dataset.EdgeType{
		{Name: "cites", From: 1, To: 1, TypedEdges: hostcsr.TypedEdges{Sources: 5, Targets: 5, NodeType: []int32{0, 0, 1, 1, 1}, Source: []int32{3}, Target: []int32{4}}},
		{Name: "writes", To: 1, TypedEdges: hostcsr.TypedEdges{Sources: 5, Targets: 5, NodeType: []int32{0, 0, 1, 1, 1}, Source: []int32{0, 1}, Target: []int32{4, 2}}},
	})
	expect(t, "labels", fmt.Sprint(g.On, g.Labels, g.Train, g.Val, g.Test, g.Relations.Names, g.Adjacency.Entries()), "1 [-1 -1 0 1 0] [2] [3] [4] [cites writes] 6")
}

// torch.save wrote the files, in both of its forms, with arrays in both orders.
func TestOGBLinks(t *testing.T) {
	saved := func(name string) string { return string(must(os.ReadFile("testdata/links/" + name + ".pt"))) }
	set := func(train, valid, test string) string {
		return changed(t, "ogb", files{"raw/node-label.csv": "", "split/time/train.pt": train, "split/time/valid.pt": valid, "split/time/test.pt": test})
	}
	dir := set(saved("train"), saved("valid"), saved("valid"))
	g := must(dataset.Load(dir, dataset.Options{Directed: true}))
	negatives := &dataset.Negatives{Source: []int32{0, 2}, Target: []int32{2, 3}}
	expect(t, "pairs", g.EdgeTypes, []dataset.EdgeType{{
		Name: "edges", TypedEdges: hostcsr.TypedEdges{Sources: g.Nodes(), Targets: g.Nodes(),
			Source: []int32{0, 3, 1, 2, 2}, Target: []int32{1, 1, 2, 1, 1}, Weight: []float64{1, 2, 3, 200, 200}, Time: []float64{2001, 2002, 2003, 2004, 2004}},
		Train: []int32{0, 1, 2}, Val: []int32{3}, Test: []int32{4}, ValNegatives: negatives, TestNegatives: negatives,
	}})
	expect(t, "graph", fmt.Sprint(g.Task, " ", g.Adjacency.Entries(), g.Features.Dense.Rows), "link 2 4")
	_, err := dataset.Load(dir, dataset.Options{Task: dataset.Classify})
	expectError(t, err, errs.ErrArgument, "needs -task link")

	g = must(dataset.Load(set(saved("ranked"), saved("ranked"), saved("ranked")), dataset.Options{}))
	expect(t, "for each edge", g.EdgeTypes[0].TestNegatives, &dataset.Negatives{Source: []int32{0, 0, 3, 3}, Target: []int32{2, 3, 0, 2}, PerEdge: 2})

	for text, want := range map[string]string{
		"junk":               "test.pt: it is not a file of torch.save",
		saved("train")[:200]: "cut short",
		strings.ReplaceAll(saved("valid"), "edge", "head"):   "only sets of links with edge",
		strings.Replace(saved("valid"), "numpy", "torch", 1): "is not allowed",
	} {
		_, err := dataset.Load(set(saved("train"), saved("valid"), text), dataset.Options{})
		expectError(t, err, errs.ErrArgument, want)
	}
}

func TestMoleculesHaveTheirPublishedSizes(t *testing.T) {
	c := must(dataset.LoadCollection(datadir.Path(t, "tasks", "ogbg_molesol"), dataset.Options{}))
	expect(t, "sizes", fmt.Sprint(c.Task, " ", c.Graphs(), len(c.Train), len(c.Val), len(c.Test), c.Targets.Values[:2]), "regress 1128 902 113 113 [-0.77 -3.3]")
	expect(t, "the first", must(c.Batch([]int32{0})).EdgeFeatures.Rows, 2*34)
}
