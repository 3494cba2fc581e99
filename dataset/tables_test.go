package dataset_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

func TestEachKindOfColumnIsEncoded(t *testing.T) {
	const nodes = "node,city,income,paid,joined,empty\n" +
		"0,Oslo,\"1,250.5\",yes,1970-01-03,\n1,Lima,NA,no,1970-01-02T12:00:00Z,\n2,,749.5,yes,,\n"
	g := must(dataset.Load(write(t, files{"edges.csv": "0 1\n1 2\n", "nodes.csv": nodes, "features.csv": "node,f\n2,9\n1,8\n0,7\n"}), dataset.Options{}))
	expect(t, "names", strings.Join(g.Features.Names, ","), "f,city=lima,city=oslo,city missing,income,income missing,paid,joined,joined missing")
	expect(t, "values", g.Features.Dense, rows(9,
		7, 0, 1, 0, 1250.5, 0, 1, 2, 0,
		8, 1, 0, 0, 1000, 1, 0, 1.5, 0,
		9, 0, 0, 1, 749.5, 0, 1, 1.75, 1))
	var read []string
	for _, c := range g.Columns {
		read = append(read, strings.TrimSpace(fmt.Sprint(c.Name, " ", c.Role, " ", c.Kind)))
	}
	expect(t, "columns", strings.Join(read, ", "), "1 source, 2 target, node id, city feature category, income feature number, "+
		"paid feature boolean, joined feature date, empty ignored, node id, f feature number")
}

func TestIDsStandAnywhere(t *testing.T) {
	g := must(dataset.Load(write(t, files{"edges.csv": "0 1\n1 2\n", "nodes.csv": "", "features.csv": ",user_id,age\n0,2,30\n1,0,10\n2,1,20\n"}), dataset.Options{}))
	expect(t, "ages", g.Features.Dense, rows(1, 10, 20, 30))

	// Under any name, and beside a column named id that has other numbers.
	const n = 10
	folder := ring(n, "node,label", func(i int) string { return fmt.Sprint(i % 2) })
	folder["features.csv"] = lines("age,id,who", n, func(i int) string { return fmt.Sprint(20+i*3%n, ",", 500+i, ",", i*3%n) })
	g = must(dataset.Load(write(t, folder), dataset.Options{}))
	expect(t, "names", g.Features.Names, []string{"age"})
	expect(t, "ages", g.Features.Dense, rows(1, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29))
}

func TestARankIsNoID(t *testing.T) {
	const n = 10
	folder := ring(n, "node,label", func(i int) string { return fmt.Sprint(i % 2) })
	folder["features.csv"] = lines("rank,age", n, func(i int) string { return fmt.Sprint(i*3%n, ",", 20+i) })
	g := must(dataset.Load(write(t, folder), dataset.Options{}))
	expect(t, "the first nodes", g.Features.Dense.Values[:4], []float32{0, 20, 3, 21})
}

func TestLabelsAsPandasAndNumPySaveThem(t *testing.T) {
	for _, text := range []string{",0\n0,5\n1,7\n2,5\n", "0\na\nb\na\n", "a\nb\na\n", "0,1\n1,b\n0,a\n2,a\n", "account,club\n1,b\n0,a\n2,a\n", "0\n1\n0\n"} {
		g, err := dataset.Load(write(t, files{"edges.csv": "0 1\n1 2\n", "nodes.csv": "", "features.csv": "", "labels.csv": text}), dataset.Options{})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		expect(t, text, []any{g.Labels, g.Features == nil}, []any{[]int32{0, 1, 0}, true})
	}
}

func TestAMatrixHoldsNoCopyOfTheLabel(t *testing.T) {
	const n = 24
	values, labels := make([]float32, 8*n), make([]int64, n)
	for i := range n {
		values[8*i+5], labels[i] = float32(i%3), int64(i%3)
	}
	load := func() (failures []error) {
		sparse := lines(fmt.Sprintf("%s%d 8 %d", weighted, n, n), n, func(i int) string { return fmt.Sprint(i+1, " 6 ", values[8*i+5]) })
		folder := func(name, content string) string {
			all := ring(n, "node,label", func(i int) string { return fmt.Sprint(i % 3) })
			all[name] = content
			return write(t, all)
		}
		for _, path := range []string{
			folder("features.npy", npyFile(values, n, 8)), folder("features.mtx", sparse),
			geometric.with(noSplit).with(arrays{"x": npyFile(values, n, 8), "y": integers(labels...)}).save(t),
		} {
			_, err := dataset.Load(path, dataset.Options{})
			failures = append(failures, err)
		}
		return failures
	}
	for _, err := range load() {
		expectError(t, err, errs.ErrArgument, "column 6 of the features, counted from 1, is a copy of the label")
	}
	values[8*21+5] = 1 // Its label is 0.
	expect(t, "with one difference", load(), make([]error, 3))
}

func TestNamesAsClassesAreNoCopyOfAFeature(t *testing.T) {
	folder := ring(30, "node,label,class_size", func(i int) string { return fmt.Sprint("n", i, ",", i%3) })
	folder["graph.yaml"] = "nodes: {node: {categorical: label}}"
	expect(t, "classes", must(dataset.Load(write(t, folder), dataset.Options{})).Classes, 30)
}

func TestPredictionsBesideTheLabelsStopNoPrediction(t *testing.T) {
	dir := write(t, files{"labels.csv": "node,label,probability\nAnn,dog,0.5\n"})
	expect(t, "features", must(dataset.Load(dir, dataset.Options{NoLabels: true})).Features.Names, []string{"a", "b"})
	_, err := dataset.Load(dir, dataset.Options{})
	expectError(t, err, errs.ErrArgument, `labels.csv have the column "label"`)
}

func TestALoneGraphMLFile(t *testing.T) {
	dir := write(t, files{"people.graphml": graphML, "graph.yaml": "nodes:\n  node: {file: nodes.csv, label: split}\n"})
	want, path := peopleGraph("Ann", "Bo", "Cy", "Dee"), filepath.Join(dir, "people.graphml")
	want.Features = nil
	expect(t, "beside other files", bare(must(dataset.Load(path, dataset.Options{Directed: true}))), want)
	describe(t, dir, "nodes:\n  node: {file: people.graphml, ignore: split}\n")
	expect(t, "described", must(dataset.Load(path, dataset.Options{})).RandomSplit, true)
	_, err := dataset.Load(filepath.Join(dir, "edges.csv"), dataset.Options{})
	expectError(t, err, errs.ErrArgument, "give the folder")
}

func TestTheNoteOnALoneFileNamesItsLabel(t *testing.T) {
	dir := write(t, files{"people.graphml": strings.Replace(graphML, `"label"`, `"pet"`, 1)})
	path := filepath.Join(dir, "people.graphml")
	_, shown, _ := strings.Cut(strings.Join(must(dataset.Load(path, dataset.Options{})).Notes, "\n"), "as in ")
	describe(t, dir, shown)
	expect(t, shown, must(dataset.Load(path, dataset.Options{})).LabelNames, []string{"cat", "dog"})
}

func TestWordsThatNeverRepeatAreNoCategories(t *testing.T) {
	folder := ring(10, "node,email,zip", func(i int) string { return fmt.Sprint("user", i, "@example.com,", 100+i%2) })
	folder["graph.yaml"] = "nodes:\n  user: {categorical: zip}\n"
	g := must(dataset.Load(write(t, folder), dataset.Options{}))
	expect(t, "names", g.Features.Names, []string{"zip=100", "zip=101"})
	expect(t, "email", g.Columns[3], dataset.Column{File: "nodes.csv", Name: "email", Role: dataset.Ignored, Kind: dataset.Text})

	// What a model was trained on keeps its kind.
	folder["graph.yaml"] = ""
	g = must(dataset.Load(write(t, folder), dataset.Options{Columns: []dataset.Column{{Name: "Email", Kind: dataset.Category}, {Name: "zip", Kind: dataset.Category}}}))
	expect(t, "width", len(g.Features.Names), 12)
	g = must(dataset.Load(write(t, ring(3, "node,size", func(i int) string { return []string{"1", "2", "big"}[i] })), dataset.Options{Columns: []dataset.Column{}}))
	expect(t, "a column that it was not trained on", g.Features, nil)
}

func TestManyCategoriesStaySparse(t *testing.T) {
	const n = 4000
	folder := ring(n, "node,shop", func(i int) string { return fmt.Sprint("s", i/2) })
	folder["edges.csv"] = lines("source,target,shop", n, func(i int) string { return fmt.Sprint(i, ",", (i+1)%n, ",s", i/2) })
	g := must(dataset.Load(write(t, folder), dataset.Options{EdgeFeatures: true, MemoryLimit: 4 << 20}))
	expect(t, "entries", []int{g.Features.Sparse.Entries(), g.EdgeFeatures.Sparse.Entries()}, []int{n, 2 * n})
	expect(t, "node 7", g.Features.Sparse.At(7, slices.Index(g.Features.Names, "shop=s3")), 1)
	expect(t, "the edge from 3999 to 0", g.EdgeFeatures.Sparse.At(1, slices.Index(g.EdgeFeatures.Names, "shop=s1999")), 1)
}

func TestEdgeFeaturesFollowTheEntries(t *testing.T) {
	dir := write(t, edgesAlone("source,target,km,mode\n1,2,6,bus\n0,1,1,bus\n1,0,2,rail\n"))
	g := must(dataset.Load(dir, dataset.Options{EdgeFeatures: true, Directed: true}))
	expect(t, "directed", g.EdgeFeatures.Dense, rows(3, 2, 0, 1, 1, 1, 0, 6, 1, 0))
	g = must(dataset.Load(dir, dataset.Options{EdgeFeatures: true}))
	expect(t, "undirected", g.EdgeFeatures.Dense, rows(3, 1.5, 0.5, 0.5, 1.5, 0.5, 0.5, 6, 1, 0, 6, 1, 0))
	expect(t, "names", g.EdgeFeatures.Names, []string{"km", "mode=bus", "mode=rail"})
	g = must(dataset.Load(dir, dataset.Options{}))
	expect(t, "unread", []any{g.EdgeFeatures == nil, g.Columns[2].Role, g.Columns[2].Kind}, []any{true, dataset.EdgeFeature, dataset.Number})
}

func integerFile(values []int32, shape ...int) string {
	var b bytes.Buffer
	return must(&b, npy.Write(&b, values, shape...)).String()
}

func TestArraysAsPyGHasThem(t *testing.T) {
	// Nodes 0 and 4 have no edges.
	want := &dataset.Graph{
		Task:      dataset.Classify,
		Adjacency: adjacency(5, []int{1, 2, 1}, []int{2, 3, 3}), Features: &dataset.Features{Dense: rows(1, 1, 2, 3, 4, 5)},
		Labels: []int32{0, 1, 0, 1, dataset.NoLabel}, Classes: 2, LabelNames: []string{"0", "1"}, Train: []int32{0, 1}, Test: []int32{3},
	}
	for name, changes := range map[string]files{
		"2xE":     {"edge_index.npy": integerFile([]int32{1, 2, 1, 2, 3, 3}, 2, 3), "labels.npy": integerFile([]int32{0, 1, 0, 1, -1}, 5)},
		"Ex2":     {"edges.npy": integerFile([]int32{1, 2, 2, 3, 1, 3}, 3, 2), "labels.txt": "0\n1\n0\n1\n-1\n"},
		"one-hot": {"edge_index.npy": integerFile([]int32{1, 2, 2, 3, 1, 3}, 3, 2), "y.npy": integerFile([]int32{1, 0, 0, 1, 1, 0, 0, 1, 0, 0}, 5, 2)},
	} {
		changes["edges.csv"], changes["nodes.csv"], changes["features.csv"] = "", "", ""
		changes["x.npy"] = npyFile(want.Features.Dense.Values, 5, 1)
		changes["train_mask.npy"], changes["test_mask.npy"] = integerFile([]int32{1, 1, 0, 0, 0}, 5), integerFile([]int32{0, 0, 0, 1, 0}, 5)
		g, err := dataset.Load(write(t, changes), dataset.Options{Directed: true})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		expect(t, name, bare(g), want)
	}
}

func TestLINQS(t *testing.T) {
	g := must(dataset.Load(write(t, files{
		"edges.csv": "", "nodes.csv": "", "features.csv": "", "README": "About",
		"tiny.cites": "35\t1033\n35\t40\n", "tiny.content": "1033\t0\t1\t1\tTheory\n35\t1\t0\t0\tRules\n40\t0\t0\t1\tTheory\n",
	}), dataset.Options{Directed: true}))
	expect(t, "names", g.NodeNames, []string{"35", "40", "1033"})
	expect(t, "citations", g.Adjacency, adjacency(3, []int{1, 2}, []int{0, 0}))
	expect(t, "words", g.Features, &dataset.Features{Dense: rows(3, 1, 0, 0, 0, 0, 1, 0, 1, 1)})
	expect(t, "labels", g.Labels, []int32{0, 1, 1})
}

func TestGephi(t *testing.T) {
	g := must(dataset.Load(write(t, files{
		"edges.csv":    "Source,Target,Type,Id,Label,timeset,Weight\n0,1,Undirected,7,,,2\n1,2,Directed,8,,,3\n",
		"nodes.csv":    "Id,Label,timeset,modularity_class\n0,Ann,,4\n1,Bo,,5\n2,Cy,,4\n",
		"features.csv": "", "graph.yaml": "nodes:\n  node: {label: modularity_class, ignore: Label}\n",
	}), dataset.Options{Directed: true}))
	_, _, weights := g.Adjacency.Raw()
	expect(t, "graph", []any{weights, g.Labels, g.Features == nil}, []any{[]float32{2, 2, 3}, []int32{0, 1, 0}, true})
}

func BenchmarkWideTable(b *testing.B) {
	for _, width := range []int{10_000, 100_000} {
		row := func(cell func(j int) string) string {
			return strings.ReplaceAll(strings.TrimSpace(lines("", width, cell)), "\n", ",")
		}
		folder := ring(20, "node,"+row(func(j int) string { return fmt.Sprint("word", j) }), func(i int) string {
			return row(func(j int) string { return fmt.Sprint((i + j) % 3) })
		})
		dir := write(b, folder)
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			for b.Loop() {
				must(dataset.Load(dir, dataset.Options{}))
			}
		})
	}
}
