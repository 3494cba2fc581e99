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

// ogbRefusals are files that show an OGB set of a kind that a Graph cannot hold.
var ogbRefusals = []struct{ file, kind string }{
	{"data.npz", "in the binary form"},
	{"num-node-dict.csv", "with several types of node"},
	{"graph-label.csv", "of graphs to classify"},
}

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

func loadOGB(f *folder, options Options) (*Graph, error) {
	for _, r := range ogbRefusals {
		if path := f.find(r.file); path != "" {
			return nil, errs.Argument("%s shows an OGB set %s; only CSV sets with one graph, one type of node and a class for each node can be loaded", path, r.kind)
		}
	}
	known, edgesPath := nodeCount{file: f.need("num-node-list.csv")}, f.need("edge.csv")
	labelsPath, featuresPath, edgeCountPath := f.find("node-label.csv"), f.find("node-feat.csv"), f.find("num-edge-list.csv")
	err := f.err
	if err == nil {
		known.nodes, err = readOGBCount(known.file)
	}
	if err == nil {
		err = errs.In(known.file, coo.Size{Rows: int64(known.nodes), Cols: int64(known.nodes)}.Check(options.MemoryLimit))
	}
	if err != nil {
		return nil, err
	}
	g := &Graph{Labels: slices.Repeat([]int32{NoLabel}, known.nodes)}
	if labelsPath != "" {
		if err := g.readOGBLabels(labelsPath); err != nil {
			return nil, err
		}
		if f.set == "" {
			g.drawSplit(options.SplitSeed)
		} else if err := g.readOGBSplit(filepath.Join(f.ogbSplitDir(), f.set), known); err != nil {
			return nil, err
		}
	}
	if featuresPath != "" {
		g.Features = &Features{}
		if g.Features.Dense, err = readNumbers(featuresPath, "node", known.nodes, options); err != nil {
			return nil, err
		}
	}
	return g, g.readOGBEdges(edgesPath, edgeCountPath, known, options)
}

// readOGBCount reads a file that has a count for each graph.
func readOGBCount(path string) (n int, err error) {
	graphs := 0
	err = readLines(path, 1, func(_ *table.Table, cells []string) error {
		var ok bool
		if n, ok = wholeNumber(cells[0]); !ok || n < 0 {
			return errs.Argument("the count is %s, want a whole number from 0", fileio.Quote(cells[0]))
		}
		graphs++
		return nil
	})
	if err == nil && graphs != 1 {
		err = errs.Argument("%s counts %d graphs; only OGB sets with one graph can be loaded", path, graphs)
	}
	return n, err
}

// readOGBLabels goes by the numbers of the lines: pandas writes NaN as an empty one.
func (g *Graph) readOGBLabels(path string) error {
	var names vocabulary
	err := withTable(path, nil, func(t *table.Table) error {
		err := t.Each(func(cells []string) (err error) {
			switch {
			case len(cells) > 1:
				return errs.Argument("a node has %d labels; only OGB sets with one class for each node can be loaded", len(cells))
			case t.Line > g.Nodes():
				return errs.Shape("there are more lines than the %d nodes", g.Nodes())
			case !mayBeMissing(cells[0]):
				g.Labels[t.Line-1], err = names.number("label", cells[0])
			}
			return err
		})
		if err == nil && t.Line < g.Nodes() {
			return errs.Shape("it has %d lines, want one for each of the %d nodes", t.Line, g.Nodes())
		}
		return err
	})
	if err == nil {
		g.LabelNames, g.Classes = names.sorted(), len(names.names)
		names.renumber(g.Labels, g.LabelNames)
	}
	return err
}

func (g *Graph) readOGBSplit(dir string, known nodeCount) error {
	f, err := list(dir)
	paths := []string{f.need("train.csv"), f.need("valid.csv"), f.need("test.csv")}
	if err := cmp.Or(err, f.err); err != nil {
		return err
	}
	taken := make([]bool, known.nodes)
	for k, split := range g.splits() {
		err := readLines(paths[k], 1, func(_ *table.Table, cells []string) error {
			node, err := known.parse("node", cells[0], 0)
			switch {
			case err != nil:
				return err
			case taken[node]:
				return errs.Argument("node %d is in a split already", node)
			case g.Labels[node] == NoLabel:
				return errs.Argument("node %d is in a split and has no label", node)
			}
			*split, taken[node] = append(*split, node), true
			return nil
		})
		if err != nil {
			return err
		}
		slices.Sort(*split)
	}
	return nil
}

func (g *Graph) readOGBEdges(path, countPath string, known nodeCount, options Options) error {
	edges := edgeList{budget: newBudget(options)}
	err := readLines(path, 2, func(_ *table.Table, cells []string) error { return edges.add(known, cells[0], cells[1], 0) })
	if err != nil {
		return err
	}
	if countPath != "" {
		want, err := readOGBCount(countPath)
		if err != nil {
			return err
		}
		if want != len(edges.source) {
			return errs.Shape("%s has %d edges, and %s says %d", path, len(edges.source), countPath, want)
		}
	}
	g.Adjacency, err = connect(known.nodes, edges.source, edges.target, nil, options)
	return errs.In(path, err)
}
