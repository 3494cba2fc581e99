package dataset

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// ogbSplitDir returns the folder split, which lies beside raw.
func (f *folder) ogbSplitDir() string {
	inside := filepath.Join(f.dir, "split")
	if _, err := os.Stat(inside); err == nil {
		return inside
	}
	return filepath.Join(f.dir, "..", "split")
}

func (f *folder) ogbSplits() (names []string) {
	listing, _ := os.ReadDir(f.ogbSplitDir()) // Without any, a split is drawn and reported.
	for _, entry := range listing {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// ogbSplit returns the folder of the chosen split, or "" if there is none.
func (f *folder) ogbSplit() string {
	if f.set == "" {
		return ""
	}
	return filepath.Join(f.ogbSplitDir(), f.set)
}

func loadOGB(f *folder, options Options) (*Graph, error) {
	if path := f.find("data.npz"); path != "" {
		return loadBinaryOGB(f, path, options)
	}
	if f.find("num-node-dict.csv") != "" {
		return loadTypedOGB(f, options)
	}
	known := nodeCount{file: f.need("num-node-list.csv")}
	files := ogbNodes{f.find("node-feat.csv"), f.find("node-label.csv"), f.ogbSplit()}
	err := f.err
	if err == nil {
		known.nodes, err = readOGBCount(known.file, options)
	}
	if err != nil {
		return nil, err
	}
	if f.hasOGBLinks() && options.Task != Link && !options.NoLabels {
		return nil, errs.Argument("%s is a set of links, %s", f.dir, needsTask(Link))
	}
	g, err := files.read(known, options)
	if err != nil {
		return nil, err
	}
	if f.hasOGBLinks() {
		return g, g.readOGBLinks(files.split, known, options)
	}
	t, err := readOGBEdges(f, known, known, options)
	if err != nil {
		return nil, err
	}
	if g.Adjacency, err = connect(known.nodes, t.Source, t.Target, nil, options); err == nil && t.Features != nil {
		g.EdgeFeatures, err = t.Features, t.Features.followEntries(known.nodes, t.Source, t.Target, options)
	}
	return g, errs.In(f.dir, err)
}

// ogbNodes is the paths of what there is about one type of node, or about the graphs of a collection.
type ogbNodes struct{ features, labels, split string }

// read returns the nodes alone.
func (n ogbNodes) read(known nodeCount, options Options) (*Graph, error) {
	if err := (coo.Size{Rows: int64(known.nodes), Cols: int64(known.nodes)}).Check(options.MemoryLimit); err != nil {
		return nil, errs.In(known.file, err)
	}
	g, err := n.readLabels("node", known, options)
	if err != nil {
		return nil, err
	}
	if n.split == "" && g.LabelNames != nil {
		g.drawSplit(options.SplitSeed)
	}
	if n.features == "" {
		return g, nil
	}
	g.Features = &Features{}
	if g.Features.Dense, err = readNumbers(n.features, "node", known.nodes, options); err != nil {
		return nil, err
	}
	return g, errs.In(n.features, checkNoLabelColumn(g.answers(numbers(g.LabelNames)), g.Features, nil))
}

// readLabels returns a graph with only the labels and the given split of the items.
func (n ogbNodes) readLabels(item string, known nodeCount, options Options) (*Graph, error) {
	if n.labels == "" || options.NoLabels {
		return &Graph{Labels: slices.Repeat([]int32{NoLabel}, known.nodes)}, nil
	}
	g, err := labelFile{path: n.labels, item: item, items: known.nodes, pandas: true}.read(options)
	if err != nil || n.split == "" {
		return g, err
	}
	return g, g.readOGBSplit(n.split, item, known)
}

// readOGBCounts reads a file that has a count for each graph.
func readOGBCounts(path string, options Options) (counts []int, err error) {
	memory := newBudget(options)
	err = readLines(path, 1, func(_ *table.Table, cells []string) error {
		n, err := parseCount(cells[0])
		counts = append(counts, n)
		return cmp.Or(err, memory.take(16))
	})
	return counts, err
}

func parseCount(cell string) (int, error) {
	n, ok := wholeNumber(cell)
	if !ok || n < 0 || n > coo.MaxCount {
		return 0, errs.Argument("the count is %s, want a whole number from 0, within int32", fileio.Quote(cell))
	}
	return n, nil
}

func readOGBCount(path string, options Options) (int, error) {
	counts, err := readOGBCounts(path, options)
	if err != nil {
		return 0, err
	}
	if len(counts) != 1 {
		return 0, errs.Argument("%s counts %d graphs, want one", path, len(counts))
	}
	return counts[0], nil
}

// readOGBSplit leaves out an item of which no target was measured, as some molecules are.
func (g *Graph) readOGBSplit(dir, item string, known nodeCount) error {
	f, err := list(dir)
	paths := []string{f.need("train.csv"), f.need("valid.csv"), f.need("test.csv")}
	if err := cmp.Or(err, f.err); err != nil {
		return err
	}
	taken := make([]bool, known.nodes)
	for k, split := range g.splits() {
		err := readLines(paths[k], 1, func(_ *table.Table, cells []string) error {
			i, ok := wholeNumber(cells[0])
			switch {
			case !ok || i < 0:
				return errs.Argument("the %s is %s, want a whole number from 0", item, fileio.Quote(cells[0]))
			case i >= known.nodes:
				return errs.Shape("there is no %s %d: %s has %d, counted from 0", item, i, known.file, known.nodes)
			case taken[i]:
				return errs.Argument("%s %d is in a split already", item, i)
			case isLabelled(g.Labels, g.Targets, i):
				*split = append(*split, int32(i))
			case g.Targets == nil:
				return errs.Argument("%s %d is in a split and has no label", item, i)
			}
			taken[i] = true
			return nil
		})
		if err != nil {
			return err
		}
		slices.Sort(*split)
	}
	return nil
}

// readOGBEdges reads those of one graph, with the sources and the targets each counted from 0.
func readOGBEdges(f *folder, sources, targets nodeCount, options Options) (t EdgeType, err error) {
	path, countPath, featuresPath := f.need("edge.csv"), f.find("num-edge-list.csv"), f.find("edge-feat.csv")
	if f.err != nil {
		return t, f.err
	}
	edges := edgeList{budget: newBudget(options)}
	if err := readLines(path, 2, func(_ *table.Table, cells []string) error { return edges.add(sources, targets, cells, 0) }); err != nil {
		return t, err
	}
	if t.Source, t.Target = edges.source, edges.target; countPath != "" {
		want, err := readOGBCount(countPath, options)
		if err != nil {
			return t, err
		}
		if want != len(t.Source) {
			return t, errs.Shape("%s has %d edges, and %s says %d", path, len(t.Source), countPath, want)
		}
	}
	if featuresPath != "" && options.EdgeFeatures {
		t.Features = &Features{}
		t.Features.Dense, err = readNumbers(featuresPath, "edge", len(t.Source), options)
	}
	return t, err
}
