package dataset_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

const (
	pattern  = "%%MatrixMarket matrix coordinate pattern general\n"
	weighted = "%%MatrixMarket matrix coordinate real general\n"
	array    = "%%MatrixMarket matrix array real general\n"
	header   = "node,label,split\n"
)

type files map[string]string

// load reads testdata/tiny with some files replaced, or removed if given as "".
func load(t *testing.T, changes files, options dataset.Options) (*dataset.Graph, error) {
	t.Helper()
	return dataset.Load(changed(t, "tiny", changes), options)
}

// changed returns a changed copy of a folder of testdata.
func changed(t *testing.T, name string, changes files) string {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name)))
	for name, text := range changes {
		path := filepath.Join(dir, name)
		if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); text == "" {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestMessagesGoFromSourceToTarget(t *testing.T) {
	for _, c := range []struct {
		name, edges string
		directed    bool
		want        []float64
	}{
		{"directed", pattern + "3 3 3\n1 2\n1 3\n2 3\n", true, []float64{0, 1, 11}},
		{"undirected", pattern + "3 3 3\n1 2\n1 3\n2 3\n", false, []float64{110, 101, 11}},
		{"listed twice", pattern + "3 3 3\n1 2\n1 2\n2 1\n", false, []float64{10, 1, 0}},
		{"listed twice, directed", pattern + "3 3 2\n1 2\n1 2\n", true, []float64{0, 1, 0}},
		{"weighted", weighted + "3 3 3\n1 2 2\n2 1 2\n1 3 3\n", false, []float64{320, 2, 3}},
	} {
		g, err := load(t, files{"edges.mtx": c.edges}, dataset.Options{Directed: c.directed})
		if err != nil {
			t.Fatal(err)
		}
		var y mat.VecDense
		y.MulVec(g.Adjacency, mat.NewVecDense(3, []float64{1, 10, 100}))
		if got := y.RawVector().Data; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestNodesAsPeopleSaveThem(t *testing.T) {
	want := &dataset.Graph{Task: dataset.Classify, Labels: []int32{1, dataset.NoLabel, 0}, Classes: 2, LabelNames: []string{"0", "2"}, Val: []int32{0, 2}}
	for name, text := range map[string]string{
		"clean":       header + "0,2,val\n1,,\n2,0,val\n",
		"Windows":     "\ufeffNODE,Label,SPLIT\r\n0,2,VAL\r\n1,,\r\n2,0,Val",
		"spreadsheet": "My \"nodes\";;\n\nnode;label;split;\n\"0\";\"2\";\"val\";\n;;\n1\n2; 0 ;val\n",
		"pandas":      ",split,node,label\n0,valid,0,2.0\n1,,1,\n2,valid,2,0.0\n",
		"exponents":   header + "0e+00,2.000e+00,val\n1E0,,\n2,0,val\n",
		"tabs":        "# nodes\nnode\tsplit\tlabel\n0\tval\t2\n# unknown\n1\t\t-1\n2\tval\t0\n",
	} {
		g, err := load(t, files{"nodes.csv": text}, dataset.Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if bare(g).Adjacency, g.Features = nil, nil; !reflect.DeepEqual(g, want) {
			t.Errorf("%s: got %+v", name, g)
		}
	}
}

func TestBrokenFoldersAreExplained(t *testing.T) {
	for _, c := range []struct {
		file, text string
		kind       error
		want       string
	}{
		{"edges.mtx", "", errs.ErrArgument, "has no edges.* file"},
		{"edges.txt", "0 1\n", errs.ErrArgument, "edges.mtx and edges.txt; keep only one"},
		{"edges.mtx", pattern + "3 4 0\n", errs.ErrShape, "edges.mtx is 3x4, not square"},
		{"edges.mtx", pattern + "3 3 1\n1 4\n", errs.ErrArgument, "edges.mtx: line 3: the column"},
		{"features.mtx", pattern + "2 5 0\n", errs.ErrShape, "features.mtx has 2 rows, want one for each of the 3 nodes"},
		{"features.mtx", weighted + "3 2 1\n2 1 nan\n", errs.ErrArgument, "features.mtx has NaN at row 2, column 1"},
		{"features.mtx", weighted + "3 9 1\n3 2 inf\n", errs.ErrArgument, "features.mtx has +Inf at row 3, column 2"},
		{"features.mtx", array + "3 2\n1\n2\n3\n4\nnan\n6\n", errs.ErrArgument, "features.mtx has NaN at row 2, column 2"},
		{"features.mtx", array + "3 100000\n1\n", errs.ErrArgument, "features.mtx: line 2: the size line promises 300000 entries"},
		{"features.mtx", array + "2000000000 2000000000\n1\n", errs.ErrOutOfMemory, "features.mtx: line 2: a dense 2000000000x2000000000 matrix"},
		{"nodes.csv", "node,label,split,label\n", errs.ErrArgument, `two columns are named "label"`},
		{"nodes.csv", header + "0,1,\n2,1,\n", errs.ErrShape, "node 1 has no line"},
		{"nodes.csv", header + "\n3,1,\n", errs.ErrShape, `nodes.csv: line 3: there is no node "3"`},
		{"nodes.csv", header + "a,1,\n", errs.ErrShape, `line 2: there is no node "a"`},
		{"nodes.csv", header + "0,,\n0,1,\n", errs.ErrArgument, `line 3: node "0" is listed twice`},
		{"nodes.csv", header + "0,1.5,\n1,,\n2,,\n", errs.ErrArgument, `line 2: the label is "1.5"`},
		{"nodes.csv", header + "0,1.5e0,\n1,,\n2,,\n", errs.ErrArgument, `the label is "1.5e0"`},
		{"nodes.csv", header + "1.000,1,\n", errs.ErrShape, `there is no node "1.000"`},
		{"nodes.csv", header + "0,1,tset\n1,,\n2,,\n", errs.ErrArgument, `line 2: the split is "tset"`},
		{"nodes.csv", header + "0,,train\n1,,\n2,,\n", errs.ErrArgument, `node "0" is in the train split and has no label`},
		{"nodes.csv", header + "0,1,5,train\n", errs.ErrArgument, "line 2: the row has 4 cells"},
		{"nodes.csv", header + "0,\"1,train\n1,1,\n", errs.ErrArgument, `line 2: extraneous or missing "`},
	} {
		g, err := load(t, files{c.file: c.text}, dataset.Options{})
		if g != nil || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q and %v", err, c.want, c.kind)
		}
	}
	if _, err := load(t, nil, dataset.Options{MemoryLimit: 10}); !errors.Is(err, errs.ErrOutOfMemory) {
		t.Errorf("with 10 bytes: %v", err)
	}
	if _, err := dataset.Load(filepath.Join(t.TempDir(), "missing"), dataset.Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a folder: %v", err)
	}
}

func TestPlanetoidHasItsPublishedSizes(t *testing.T) {
	sizes := map[string][]int{
		"cora":     {2708, 2 * 5278, 1433, 7, 140, 500, 1000},
		"citeseer": {3327, 2 * 4552, 3703, 6, 120, 500, 1000},
	}
	for name, want := range sizes {
		g, err := dataset.Load(datadir.Path(t, "planetoid", name), dataset.Options{})
		if err != nil {
			t.Fatal(err)
		}
		_, features := g.Features.Dims()
		got := []int{g.Nodes(), g.Adjacency.Entries(), features, g.Classes, len(g.Train), len(g.Val), len(g.Test)}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}
