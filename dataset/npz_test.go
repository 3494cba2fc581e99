package dataset_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
)

// arrays maps the name of an array to its .npy file, or to "" to leave it out.
type arrays map[string]string

// arrayOf returns a .npy file, of a vector unless a shape is given.
func arrayOf[T any](descr string, values []T, shape ...int) string {
	if shape == nil {
		shape = []int{len(values)}
	}
	sizes := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ",")
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s,)}", descr, sizes)
	return npy.Magic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + string(must(binary.Append(nil, binary.LittleEndian, values)))
}

func integers(values ...int64) string { return arrayOf("<i8", values) }
func reals(values ...float64) string  { return arrayOf("<f8", values) }
func letters(text string) string      { return arrayOf("|S1", []byte(text)) }

func bits(text string, shape ...int) string {
	return arrayOf("|b1", []byte(strings.NewReplacer("0", "\x00", "1", "\x01", " ", "").Replace(text)), shape...)
}

var (
	pickled = arrayOf("|O", []byte{0x80}, 4)

	// geometric has the edges 0→1, 0→2 and 1→2, and node 3 has none.
	geometric = arrays{
		"x": arrayOf("<f4", []float32{1, 0, 0, 2, 3, 0, 0, 0}, 4, 2), "y": integers(0, 1, 1, 0),
		"edge_index": arrayOf("<i8", []int64{0, 0, 1, 1, 2, 2}, 2, 3),
		"train_mask": bits("1100"), "val_mask": bits("0010"), "test_mask": bits("0001"),
	}
	noSplit = arrays{"train_mask": "", "val_mask": "", "test_mask": ""}
)

func (a arrays) with(changes arrays) arrays {
	all := maps.Clone(a)
	maps.Copy(all, changes)
	return all
}

func (a arrays) save(t *testing.T) string {
	t.Helper()
	var content bytes.Buffer
	z := zip.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a[name] != "" {
			must(must(z.Create(name + ".npy")).Write([]byte(a[name])))
		}
	}
	path := filepath.Join(must(t.TempDir(), z.Close()), "set.npz")
	return must(path, os.WriteFile(path, content.Bytes(), 0o600))
}

// outline shows a graph as its edges, features, labels and split, and the rest.
func outline(g *dataset.Graph) string {
	rowPtr, colIdx, weights := g.Adjacency.Raw()
	var x []float32
	rows, cols := g.Features.Dims()
	for k := range rows * cols {
		if g.Features.Dense != nil {
			x = append(x, g.Features.Dense.Values[k])
		} else {
			x = append(x, float32(g.Features.Sparse.At(k/cols, k%cols)))
		}
	}
	return fmt.Sprintln(rowPtr, colIdx, weights, "x", x, "y", g.Labels, g.LabelNames, g.Classes, "split", g.Train, g.Val, g.Test, g.RandomSplit, g.NodeNames, g.Notes)
}

func TestNPZ(t *testing.T) {
	const clean = "[0 0 1 3 3] [0 0 1] [] x [1 0 0 2 3 0 0 0] y [0 1 1 0] [0 1] 2 split [0 1] [2] [3] false [] []"
	benchmark := func(adj, attr string) arrays {
		return arrays{
			"edge_index": "", "x": "", "y": "", "labels": geometric["y"],
			adj + "data": reals(1, 1, 1), adj + "indices": integers(1, 2, 2), adj + "indptr": integers(0, 2, 3, 3, 3), adj + "shape": integers(4, 4),
			attr + "data": reals(1, 2, 3), attr + "indices": integers(0, 1, 0), attr + "indptr": integers(0, 1, 2, 3, 3), attr + "shape": integers(4, 2),
		}
	}
	for _, c := range []struct {
		changes arrays
		want    string
	}{
		{nil, clean},
		{benchmark("adj_", "attr_"), clean},
		{benchmark("adj_matrix.", "attr_matrix."), clean},
		{arrays{"edge_index": "", "edges": arrayOf("<i4", []int32{0, 1, 0, 2, 1, 2}, 3, 2)}, clean},
		{arrays{"y": arrayOf("<f8", []float64{math.Copysign(0, -1), 1, 1, 0}, 4, 1), "num_nodes": integers(4)}, clean},
		{arrays{"y": bits("10 01 01 10", 4, 2)}, clean},
		{noSplit.with(arrays{"train_idx": integers(1, 0), "valid_idx": integers(2), "idx_test": bits("0001")}), clean},
		{arrays{"edge_index": arrayOf("<i8", []int64{0, 1, 2, 3}, 2, 2)}, "[0 0 0 1 2] [0 1] []"},
		{arrays{"edge_index": "", "edges": arrayOf("<i8", []int64{0, 1, 2, 3}, 2, 2)}, "[0 0 1 1 2] [0 2] []"},
		{arrays{"edge_weight": reals(2, 3, 4)}, "[0 0 1] [2 3 4] x"},
		{arrays{"y": letters("baab")}, "y [1 0 0 1] [a b] 2"},
		{arrays{"y": integers(0, 2, 2, -1), "class_names": letters("pqr"), "test_mask": ""}, "y [0 1 1 -1] [p r] 2"},
		{arrays{"y": integers(0, 1, 1, -1), "test_mask": ""}, "y [0 1 1 -1] [0 1] 2"},
		{arrays{"y": integers(0, 1, 1, -1)}, "y [1 2 2 0] [-1 0 1] 3"},
		{arrays{"y": integers(-1, 1, 1, -1)}, "y [0 1 1 0] [-1 1] 2"},
		{noSplit.with(arrays{"y": reals(5, math.NaN(), math.NaN(), 7)}), "y [0 -1 -1 1] [5 7] 2 split [0 3] [] [] true"},
		{arrays{"x": "", "y": ""}, "[0 0 1 3] [0 0 1] [] x [] y [-1 -1 -1] [] 0 split [] [] [] false"},
		{arrays{"node_names": letters("wxyz")}, "[w x y z] []"},
		{arrays{"node_names": letters("wxyw")}, "the nodes go by their numbers"},
		{arrays{"metadata": pickled, "node_names": pickled, "year": integers(1, 2, 3, 4)}, `not read: ["metadata" "node_names" "year"]`},
	} {
		g, err := dataset.Load(geometric.with(c.changes).save(t), dataset.Options{Directed: true})
		if err != nil {
			t.Errorf("got %v, want %s", err, c.want)
		} else if got := outline(g); !strings.Contains(got, c.want) {
			t.Errorf("got %swant %s", got, c.want)
		}
	}
}

func TestNPZHasFeaturesOfEdges(t *testing.T) {
	path := geometric.with(arrays{"edge_attr": arrayOf("<f4", []float32{1, 2, 3, 4, 5, 6}, 3, 2)}).save(t)
	expect(t, "undirected", must(dataset.Load(path, dataset.Options{EdgeFeatures: true})).EdgeFeatures.Dense, rows(2, 1, 2, 3, 4, 1, 2, 5, 6, 3, 4, 5, 6))
	_, err := dataset.Load(geometric.with(arrays{"edge_attr": reals(1, 2)}).save(t), dataset.Options{EdgeFeatures: true})
	expectError(t, err, errs.ErrShape, "edge_attr has 2 rows, want one for each of the 3 edges")
}

func TestNPZWithSeveralSplits(t *testing.T) {
	for _, changes := range []arrays{
		noSplit.with(arrays{"train_masks": bits("1000 0100", 2, 4), "val_masks": bits("0100 0010", 2, 4), "test_masks": bits("0001 0001", 2, 4)}),
		{"train_mask": bits("10 01 00 00", 4, 2), "val_mask": bits("00 10 01 00", 4, 2)},
	} {
		path := geometric.with(changes).save(t)
		must(0, os.WriteFile(filepath.Join(filepath.Dir(path), "README.txt"), nil, 0o600))
		for _, place := range []string{path, filepath.Dir(path)} {
			expect(t, "the layout", must(dataset.Detect(place)), dataset.NPZ)
			first, second := must(dataset.Load(place, dataset.Options{})), must(dataset.Load(filepath.Join(place, "1"), dataset.Options{}))
			expect(t, "the splits", fmt.Sprint(first.Train, first.Val, first.Test, second.Train, second.Val, second.Test), "[0] [1] [3] [1] [2] [3]")
			expect(t, "the notes", fmt.Sprint(len(first.Notes), len(second.Notes)), "1 0")
		}
		for split, want := range map[string]string{"2": "it has 2 splits", "last": "want the number of a split"} {
			_, err := dataset.Load(filepath.Join(path, split), dataset.Options{})
			expectError(t, err, errs.ErrArgument, want)
		}
		must(0, os.WriteFile(filepath.Join(filepath.Dir(path), "split.csv"), nil, 0o600))
		_, err := dataset.Detect(filepath.Dir(path))
		expectError(t, err, errs.ErrArgument, "no lone .npz")
	}
}

func TestBrokenNPZIsExplained(t *testing.T) {
	distinct := make([]int64, 100)
	for k := range distinct {
		distinct[k] = int64(k)
	}
	for want, changes := range map[string]arrays{
		"and no edges":                             {"edge_index": ""},
		"both y and labels":                        {"labels": geometric["y"]},
		"want 2×E or E×2":                          {"edge_index": integers(0, 1)},
		"from 1 to 4, and the 4 nodes":             {"edge_index": arrayOf("<i8", []int64{1, 4}, 2, 1)},
		"from 0 to 2 has the weight NaN":           {"edge_weight": reals(1, math.NaN(), 1)},
		"y is for 3 nodes, and x is for 4":         {"y": integers(0, 1, 0)},
		"x has +Inf at row 2":                      {"x": reals(0, math.Inf(1), 0, 0)},
		"pickled":                                  {"x": pickled},
		"several labels a node":                    {"y": "", "labels_indptr": integers(0)},
		"class_names has 1 names":                  {"class_names": letters("a")},
		`"?" may be a class`:                       {"y": letters("abb?")},
		`"-1" may be a class`:                      noSplit.with(arrays{"y": integers(0, 1, -1, 1)}),
		"test_mask has node 3, which has no label": {"y": reals(0, 1, 1, math.NaN())},
		"in a split already":                       {"val_mask": bits("0110")},
		"a mask has only 0 and 1":                  {"val_mask": integers(0, 0, 2, 0)},
		"val_mask has the shape [3]":               {"val_mask": bits("001")},
		"test_idx has node 9":                      {"test_mask": "", "test_idx": integers(9)},
		"the features, if called x":                {"x": "", "embedding": geometric["x"]},
		"the labels, if called y":                  {"y": "", "topic": geometric["y"]},
		"a split, if called":                       noSplit.with(arrays{"tr": integers(0, 1)}),
		"the weights, if called edge_weight":       {"edge_attr": reals(2, 3, 4)},

		"node 1 several labels, which needs -task multilabel":                             {"y": bits("10 11 01 10", 4, 2)},
		"100 different numbers, so they seem to be a quantity, which needs -task regress": noSplit.with(arrays{"x": "", "y": integers(distinct...)}),
		"0.5, a quantity, which needs -task regress":                                      {"y": reals(0, 1, 0.5, 0)},
	} {
		path := geometric.with(changes).save(t)
		if _, err := dataset.Load(path, dataset.Options{}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	_, err := dataset.Load(geometric.with(arrays{"x": "", "y": "", "num_nodes": integers(2e9)}).save(t), dataset.Options{MemoryLimit: 1 << 20})
	expectError(t, err, errs.ErrOutOfMemory, "2000000000")
	g := must(dataset.Load(geometric.with(arrays{"y": reals(0, 1, 0.5, 0)}).save(t), dataset.Options{NoLabels: true}))
	expect(t, "without labels", fmt.Sprint(g.Labels, g.Train, g.Notes), "[-1 -1 -1 -1] [] []")
}

func TestNPZWithNamedClassesHasNoCopyOfTheirNumbers(t *testing.T) {
	y := slices.Repeat([]int64{0, 2, 2}, 10)
	set := geometric.with(noSplit).with(arrays{"x": integers(y...), "y": integers(y...), "class_names": letters("pqr")})
	_, err := dataset.Load(set.save(t), dataset.Options{})
	expectError(t, err, errs.ErrArgument, "column 1 of the features, counted from 1, is a copy of the label")
	y[7] = 0
	expect(t, "with one difference", must(dataset.Load(set.with(arrays{"x": integers(y...)}).save(t), dataset.Options{})).LabelNames, []string{"p", "r"})
}

func TestMinesweeperHasItsPublishedSizes(t *testing.T) {
	g := must(dataset.Load(datadir.Path(t, "tasks", "minesweeper.npz"), dataset.Options{}))
	rows, cols := g.Features.Dims()
	expect(t, "the sizes", []int{rows, cols, g.Adjacency.Entries(), g.Classes, len(g.Train), len(g.Val), len(g.Test)}, []int{10000, 7, 2 * 39402, 2, 5000, 2500, 2500})
}

func TestTargetsOfNPZ(t *testing.T) {
	sparse := arrays{"y": "", "labels_indptr": integers(0, 2, 2, 3, 3), "labels_indices": integers(0, 1, 1), "labels_data": reals(1, 1, 1), "labels_shape": integers(4, 2)}
	for want, changes := range map[string]arrays{
		"multilabel [a b] [1 0 1 1 0 1 0 0] [0 1]": {"y": bits("10 11 01 00", 4, 2), "class_names": letters("ab")},
		"multilabel [0 1] [1 1 0 0 0 1 0 0] [0 1]": sparse,
		"regress [0] [0.5 1 -1 2] [0 1]":           {"y": reals(0.5, 1, -1, 2)},
		"regress [0 1] [2 1 0 0 0 1 0 NaN] [0 1]":  {"y": arrayOf("<f4", []float32{2, 1, 0, 0, 0, 1, 0, nan}, 4, 2)},
	} {
		path := geometric.with(changes).save(t)
		_, err := dataset.Load(path, dataset.Options{})
		task, _, _ := strings.Cut(want, " ")
		expectError(t, err, errs.ErrArgument, "needs -task "+task)
		g := must(dataset.Load(path, dataset.Options{Task: dataset.Task(task)}))
		expect(t, want, fmt.Sprint(g.Task, " ", g.LabelNames, g.Targets.Values, g.Train), want)
		expect(t, "links", len(must(dataset.Load(path, links)).EdgeTypes[0].Source), 3)
	}
	_, err := dataset.Load(geometric.with(arrays{"y": integers(0, 1, 2, 0)}).save(t), dataset.Options{Task: dataset.Multilabel})
	expectError(t, err, errs.ErrArgument, "y gives node 2 the label 2, want 0 or 1")
	_, err = dataset.Load(geometric.with(arrays{"test_mask": bits("001")}).save(t), links)
	expectError(t, err, errs.ErrShape, "a split of the edges is read only from a data folder")
}
