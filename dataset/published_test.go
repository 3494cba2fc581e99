package dataset_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

func toy(part string) string {
	return string(must(os.ReadFile("testdata/planetoid/raw/ind.toy." + part)))
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(text)))
	return must(&b, w.Close()).String()
}

// The set has a repeated edge, self loops, test nodes out of order, and between them
// a node that only the graph knows.
func TestPlanetoid(t *testing.T) {
	want := &dataset.Graph{
		Task:      dataset.Classify,
		Adjacency: adjacency(6, []int{0, 1, 1, 5, 2, 3}, []int{1, 0, 5, 1, 3, 2}),
		Features:  &dataset.Features{Sparse: must(hostcsr.FromCOO(6, 3, []int{0, 1, 2, 3, 5}, []int{0, 1, 2, 1, 0}, []float32{1, 2, 3, 4, 5}))},
		Labels:    []int32{1, 0, 1, 1, dataset.NoLabel, 0}, Classes: 2, LabelNames: []string{"0", "1"},
		Train: []int32{0, 1}, Val: []int32{2}, Test: []int32{3, 5},
	}
	for _, name := range []string{"", "/raw", "/Toy", "/raw/toy/", "/raw/ind.toy", "/raw/ind.toy."} {
		expect(t, name, must(dataset.Detect("testdata/planetoid"+name)), dataset.Planetoid)
		expect(t, name, must(dataset.Load("testdata/planetoid"+name, dataset.Options{})), want)
	}
}

func TestOneOfSeveralSetsMustBeNamed(t *testing.T) {
	dir := changed(t, "planetoid/raw", files{"ind.other.graph": "junk"})
	_, err := dataset.Detect(dir)
	expectError(t, err, errs.ErrArgument, "holds other and toy; name one, as in "+filepath.Join(dir, "other"))
	_, err = dataset.Detect(filepath.Join(dir, "tyo"))
	expectError(t, err, errs.ErrArgument, "holds other and toy, and no set named tyo")
	expect(t, "toy", must(dataset.Load(filepath.Join(dir, "toy"), dataset.Options{})).Nodes(), 6)
	if _, err := dataset.Detect("testdata/tiny/typo"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("below a data folder: %v", err)
	}

	dir = changed(t, "collection", files{"OTHER_A.txt": "junk", "OTHER_graph_labels.txt": "junk"})
	expect(t, "TU", must(dataset.LoadCollection(filepath.Join(dir, "TINY"), dataset.Options{})).Graphs(), 3)

	dir = changed(t, "ogb", files{"split/size/train.csv": "0\n", "split/size/valid.csv": "1\n", "split/size/test.csv": "3\n"})
	_, err = dataset.Detect(dir)
	expectError(t, err, errs.ErrArgument, "holds size and time; name one")
	expect(t, "OGB", must(dataset.Load(filepath.Join(dir, "size"), dataset.Options{})).Val, []int32{1})
}

func TestBrokenPlanetoidIsExplained(t *testing.T) {
	for _, c := range []struct {
		part, text string
		kind       error
		want       string
	}{
		{"ty", "", errs.ErrArgument, "has no ind.toy.ty"},
		{"allx", toy("allx")[:100], errs.ErrArgument, "ind.toy.allx: at byte"},
		{"allx", "<!DOCTYPE html>", errs.ErrArgument, `ind.toy.allx: it starts with "<!DOCTYPE html>"`},
		{"allx", toy("y"), errs.ErrArgument, "lacks a csr_matrix"},
		{"allx", strings.Replace(toy("allx"), "\x80?", "\xc0\x7f", 1), errs.ErrArgument, "ind.toy.allx has NaN at row 1, column 1"},
		{"tx", strings.Replace(toy("tx"), "K\x02K\x03\x86", "K\x02K\x04\x86", 1), errs.ErrShape, "ind.toy.tx has 4"},
		{"ally", toy("y"), errs.ErrShape, "ind.toy.ally is not 3x2"},
		{"ty", toy("ally"), errs.ErrShape, "ind.toy.ty is not 2x2"},
		{"ty", strings.Replace(toy("ty"), "\x01\x00\x00\x00\x00", "\x01\x00\x00\x00\x01", 1), errs.ErrArgument, "ind.toy.ty: row 1, counted from 1, is not one-hot"},
		{"y", toy("ty"), errs.ErrArgument, "ind.toy.y is not the first rows"},
		{"graph", "\x80\x02}K\x00]K\x09as.", errs.ErrShape, "line 1: there is no node 5"},
		{"graph", strings.Replace(toy("graph"), "(K\x03e", "(K\x09e", 1), errs.ErrShape, "ind.toy.graph: there is an edge from node 2 to node 9"},
		{"test.index", "5\n", errs.ErrShape, "has 1 lines, want one for each of the 2 test nodes"},
		{"test.index", "5\n5\n", errs.ErrArgument, "line 2: node 5 is listed twice"},
		{"test.index", "5\n2\n", errs.ErrArgument, "line 2: node 2 is listed twice, or has a row of allx"},
	} {
		_, err := dataset.Load(changed(t, "planetoid/raw", files{"ind.toy." + c.part: c.text}), dataset.Options{})
		expectError(t, err, c.kind, c.want)
	}
	_, err := dataset.Load("testdata/planetoid", dataset.Options{MemoryLimit: 100})
	expectError(t, err, errs.ErrOutOfMemory, "ind.toy.allx: the pickle needs")
}

func TestPublishedPlanetoidEqualsItsConversion(t *testing.T) {
	for _, name := range []string{"cora", "citeseer"} {
		got := must(dataset.Load(filepath.Join(datadir.Path(t, "planetoid-raw"), name), dataset.Options{}))
		if !reflect.DeepEqual(got, bare(must(dataset.Load(datadir.Path(t, "planetoid", name), dataset.Options{})))) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestOGB(t *testing.T) {
	want := &dataset.Graph{
		Task:      dataset.Classify,
		Adjacency: adjacency(4, []int{0, 3}, []int{1, 1}), Directed: true,
		Features: &dataset.Features{Dense: rows(2, 0.5, 1, -0.1, 2, 0, 3, 4, 4)},
		Labels:   []int32{1, 0, dataset.NoLabel, 1}, Classes: 2, LabelNames: []string{"0", "3"},
		Train: []int32{1, 3}, Test: []int32{0},
	}
	compressed := changed(t, "ogb", files{
		"raw/edge.csv": "", "raw/edge.csv.gz": zipped("0,1\n3,1\n"),
		"raw/num-node-list.csv": "", "raw/num-node-list.csv.gz": zipped("4\n"),
		"raw/node-label.csv": "", "raw/node-label.csv.gz": zipped("3\n0\n\"\"\n3\n"), // as pandas writes NaN
		"split/time/test.csv": "", "split/time/test.csv.gz": zipped("0\n"),
	})
	for _, dir := range []string{"testdata/ogb", "testdata/ogb/raw", "testdata/ogb/time", compressed} {
		expect(t, dir, must(dataset.Detect(dir)), dataset.OGB)
		expect(t, dir, must(dataset.Load(dir, dataset.Options{Directed: true})), want)
	}
	g := must(dataset.Load(changed(t, "ogb/raw", nil), dataset.Options{}))
	expect(t, "without splits", []any{g.RandomSplit, len(g.Train), g.Adjacency.Entries()}, []any{true, 2, 4})
}

func TestBrokenOGBIsExplained(t *testing.T) {
	for _, c := range []struct {
		file, text string
		kind       error
		want       string
	}{
		{"raw/node-label.csv", "0,1,0\n0,1\n", errs.ErrArgument, "node-label.csv: line 2: the line has 2 values, want 3"},
		{"raw/graph-label.csv.gz", "1\n", errs.ErrArgument, "is a collection of graphs"},
		{"raw/num-node-dict.csv.gz", "1\n", errs.ErrArgument, "has no triplet-type-list.csv"},
		{"raw/data.npz", "PK", errs.ErrArgument, "data.npz: the file is cut short or corrupt"},
		{"raw/num-node-list.csv", "2\n2\n", errs.ErrArgument, "is a collection of graphs"},
		{"raw/num-node-list.csv", "2000000000\n", errs.ErrOutOfMemory, "num-node-list.csv: a 2000000000x"},
		{"raw/node-label.csv", "0\n1\n", errs.ErrShape, "has 2 lines, want one for each of the 4 nodes"},
		{"raw/node-label.csv", "0.37\ninf\n1\n1\n", errs.ErrArgument, "line 2: the label is +Inf"},
		{"raw/node-feat.csv", "1,2\n", errs.ErrShape, "node-feat.csv has 1 lines"},
		{"raw/edge.csv", "", errs.ErrArgument, "has no edge.csv"},
		{"raw/edge.csv", "0,1\n", errs.ErrShape, "edge.csv has 1 edges, and "},
		{"raw/edge.csv", "0,1\n1,4\n", errs.ErrShape, "line 2: there is no node 4"},
		{"split/time/valid.csv", "", errs.ErrArgument, "has no valid.csv"},
		{"split/time/test.csv", "1\n", errs.ErrArgument, "test.csv: line 1: node 1 is in a split already"},
		{"split/time/test.csv", "2\n", errs.ErrArgument, "node 2 is in a split and has no label"},
	} {
		_, err := dataset.Load(changed(t, "ogb", files{c.file: c.text}), dataset.Options{MemoryLimit: 1 << 20})
		expectError(t, err, c.kind, c.want)
	}
}

func TestVariantsOfTU(t *testing.T) {
	// Cuneiform has two labels for each node.
	c := must(loadCollection(t, files{"TINY_node_attributes.txt": "", "TINY_node_labels.txt": "0, 1\n1, 1\n0, 0\n0, 0\n0, 0\n1, 0\n"}, dataset.Options{}))
	expect(t, "names", c.NodeLabelNames, []string{"1:0", "1:1", "2:0", "2:1"})
	expect(t, "columns", c.Features.Values[:12], []float32{1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0})

	// Fingerprint has graphs without nodes.
	c = must(loadCollection(t, files{"TINY_graph_indicator.txt": "1\n1\n3\n3\n3\n4\n", "TINY_graph_labels.txt": "0\n0\n1\n1\n"}, dataset.Options{}))
	expect(t, "gaps", [][]int32{c.GraphOf, c.Labels}, [][]int32{{0, 0, 2, 2, 2, 3}, {0, dataset.NoLabel, 1, 1}})

	_, err := loadCollection(t, files{"TINY_graph_indicator.txt": "1\n2000000000\n"}, dataset.Options{MemoryLimit: 1 << 20})
	expectError(t, err, errs.ErrOutOfMemory, "TINY_graph_indicator.txt: line 2")
	_, err = loadCollection(t, files{"TINY_graph_labels.txt": "0, 1\n1, 1\n0, 0\n"}, dataset.Options{Task: dataset.Classify})
	expectError(t, err, errs.ErrArgument, "a graph has 2 labels, which needs -task multilabel")
}
