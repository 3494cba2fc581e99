package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
)

// folderReport is a folder as train reads it, with the default scaling.
type folderReport struct {
	Task       dataset.Task     `json:"task"`
	On         rawjson.String   `json:"on,omitempty"`
	Graphs     int              `json:"graphs,omitempty"`
	Nodes      int              `json:"nodes"`
	Edges      int              `json:"edges"`
	Features   int              `json:"features"`
	Classes    int              `json:"classes"`
	Targets    int              `json:"targets,omitempty"`
	Train      int              `json:"train"`
	Val        int              `json:"val"`
	Test       int              `json:"test"`
	WeightUnit float64          `json:"weight_unit"`
	NodeTypes  []nodeTypeReport `json:"node_types,omitempty"`
	EdgeTypes  []edgeTypeReport `json:"edge_types,omitempty"`
	Columns    []columnReport   `json:"columns"`
	Notes      rawjson.Strings  `json:"notes"`
}

// sizesOf counts the features of all the types together.
func sizesOf(g *dataset.Graph) folderReport {
	r := folderReport{
		Task: g.Task, Nodes: g.Nodes(), Edges: g.Entries(), Classes: g.Classes, Targets: widthOf(g.Targets),
		Train: len(g.Train), Val: len(g.Val), Test: len(g.Test),
	}
	for _, t := range nodeTypesOf(g) {
		_, features := t.Features.Dims()
		r.Features += features
	}
	return r
}

func sizesOfCollection(c *dataset.Collection) folderReport {
	return folderReport{
		Task: c.Task, Graphs: c.Graphs(), Nodes: len(c.GraphOf), Edges: c.Adjacency.Entries(), Features: widthOf(c.Features),
		Classes: c.Classes, Targets: widthOf(c.Targets), Train: len(c.Train), Val: len(c.Val), Test: len(c.Test),
	}
}

func widthOf(d *dataset.Dense) int { return cmp.Or(d, new(dataset.Dense)).Cols }

// splitSizes is empty without a split.
func splitSizes(train, val, test int) string {
	if train+val+test == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d train, %d val, %d test)", train, val, test)
}

func (r folderReport) sizes() string {
	split := splitSizes(r.Train, r.Val, r.Test)
	text := fmt.Sprintf("%d nodes%s", r.Nodes, split)
	if r.Graphs > 0 {
		text = fmt.Sprintf("%d graphs%s, %d nodes", r.Graphs, split, r.Nodes)
	}
	if text += fmt.Sprintf(", %d directed edges, %d features", r.Edges, r.Features); r.Classes > 0 {
		text += fmt.Sprintf(", %d classes", r.Classes)
	}
	if r.Targets == 1 {
		text += ", 1 target"
	} else if r.Targets > 1 {
		text += fmt.Sprintf(", %d targets", r.Targets)
	}
	return text
}

// isFolder also takes the name of a set after its folder, as in planetoid/cora.
func isFolder(path string) bool {
	if info, err := os.Stat(path); err == nil {
		return info.IsDir()
	}
	return isSet(path)
}

func isSet(path string) bool {
	_, err := dataset.Detect(path)
	return err == nil
}

// describeMatrixOrSet takes a file for a matrix, unless it is an .npz that holds a whole set.
func describeMatrixOrSet(file *input, path string, p *picture) (printer, error) {
	report, err := describeFile(file, path, p)
	if layout, _ := dataset.Detect(path); errors.Is(err, matrixfile.ErrNotOneArray) && layout == dataset.NPZ && p.path == "" && !file.given() {
		return describeFolder(path, asTrainLoads)
	}
	return report, err
}

func describeFolder(dir string, options dataset.Options) (r folderReport, err error) {
	layout, err := dataset.Detect(dir)
	if err != nil {
		return r, err
	}
	var g *dataset.Graph
	if layout.IsCollection() {
		c, err := dataset.LoadCollection(dir, options)
		if err != nil {
			return r, err
		}
		r, g = sizesOfCollection(c), asGraph(c)
	} else {
		if g, err = dataset.Load(dir, options); err != nil {
			return r, err
		}
		defer g.Close()
		r = sizesOf(g)
		if r.addTypes(g); g.RandomSplit {
			g.Notes = append(g.Notes, "the files have no split, so train draws one from its -seed")
		}
	}
	r.Notes = g.Notes
	r.Columns, r.WeightUnit, err = reportColumns(g)
	return r, err
}

var asTrainLoads = dataset.Options{SplitSeed: 1, MapFeatures: true, HalfFeatures: true}

// asGraph returns what a preparation is fitted to in a collection, with names for its columns.
func asGraph(c *dataset.Collection) *dataset.Graph {
	g := &dataset.Graph{Adjacency: c.Adjacency}
	if c.Features == nil {
		return g
	}
	var columns []dataset.Column
	for name, size := range []int{c.Features.Cols - len(c.NodeLabelNames), len(c.NodeLabelNames)} {
		if size > 0 {
			columns = append(columns, dataset.Column{Name: []string{"attributes", "kinds"}[name], Role: dataset.Feature, Kind: dataset.Matrix, Size: size})
		}
	}
	g.Features = &dataset.Features{Dense: c.Features, Columns: columns}
	return g
}

func (r folderReport) print(c *cli.Call) {
	const fewest = 6 // like columns that share a line
	c.Printf("%s\n", r.sizes())
	r.printTypes(c)
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, file := range runs(r.Columns, columnReport.heading) {
		_, _ = fmt.Fprintf(w, "\n%s\n", file[0].heading()) // A builder takes every write.
		describe := func(c columnReport) string { return fmt.Sprintf("%s\t%s\t%s", c.Role, c.holds(), c.Scaling) }
		for _, like := range runs(file, describe) {
			if len(like) >= fewest {
				_, _ = fmt.Fprintf(w, "  %s to %s (%d columns)\t%s\n", nameOf(string(like[0].Name)), nameOf(string(like[len(like)-1].Name)), len(like), describe(like[0]))
				continue
			}
			for _, c := range like {
				_, _ = fmt.Fprintf(w, "  %s\t%s\n", nameOf(string(c.Name)), describe(c))
			}
		}
	}
	_ = w.Flush()
	for line := range strings.Lines(table.String()) {
		c.Printf("%s\n", strings.TrimRight(line, " \n"))
	}
	if len(r.Notes) > 0 {
		c.Printf("\n")
	}
	for _, note := range r.Notes {
		c.Printf("note: %s\n", printable(note))
	}
}

// runs cuts a list wherever the key changes.
func runs[E any, K comparable](list []E, key func(E) K) (parts [][]E) {
	for start, end := 0, 1; end <= len(list); end++ {
		if end == len(list) || key(list[end]) != key(list[start]) {
			parts, start = append(parts, list[start:end]), end
		}
	}
	return parts
}
