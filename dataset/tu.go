package dataset

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// tuReader reads the files of one collection.
type tuReader struct {
	*folder
	Options
}

// path returns that of NAME_part.txt, or "".
func (r *tuReader) path(part string) string { return r.find(r.set + "_" + part + ".txt") }

func loadTU(f *folder, options Options) (*Collection, error) {
	r, c := &tuReader{f, options}, &Collection{}
	indicator, edges := r.need(r.set+"_graph_indicator.txt"), r.need(r.set+"_A.txt")
	if r.err != nil {
		return nil, r.err
	}
	graphs, err := r.readIndicator(c, indicator)
	if err != nil {
		return nil, err
	}
	if err := r.readLabels(c, graphs); err != nil {
		return nil, err
	}
	if c.Features, c.NodeLabelNames, err = r.readFeatures("node", len(c.GraphOf), r.NodeLabelNames); err != nil {
		return nil, err
	}
	if err := r.readEdges(c, edges, nodeCount{len(c.GraphOf), indicator}); err != nil {
		return nil, err
	}
	return c, r.err
}

func (r *tuReader) readIndicator(c *Collection, path string) (graphs int, err error) {
	memory := newBudget(r.Options)
	err = readLines(path, 1, func(_ *table.Table, cells []string) error {
		graph, ok := wholeNumber(cells[0])
		if !ok || graph < max(graphs, 1) || graph > coo.MaxCount {
			return errs.Argument("the graph is %s after %d; they count from 1, in order", fileio.Quote(cells[0]), graphs)
		}
		err := memory.take(4 + 4*(graph-graphs))
		graphs, c.GraphOf = graph, append(c.GraphOf, int32(graph-1))
		return err
	})
	return graphs, err
}

func (r *tuReader) readEdges(c *Collection, path string, known nodeCount) error {
	edges := edgeList{budget: newBudget(r.Options)}
	err := readLines(path, 2, func(_ *table.Table, cells []string) error {
		if err := edges.add(known, known, cells, 1); err != nil {
			return err
		}
		last := len(edges.source) - 1
		if from, to := c.GraphOf[edges.source[last]], c.GraphOf[edges.target[last]]; from != to {
			return errs.Argument("the edge joins graph %d to graph %d", from+1, to+1)
		}
		return nil
	})
	if err != nil {
		return err
	}
	listed, names, err := r.readFeatures("edge", len(edges.source), r.EdgeLabelNames)
	if err != nil {
		return err
	}
	return errs.In(path, c.connect(edges, listed, names, r.Options))
}

// readFeatures reads the attributes and the labels of the nodes or the edges.
func (r *tuReader) readFeatures(item string, count int, fixed []string) (*Dense, []string, error) {
	files := itemFiles{r.path(item + "_attributes"), r.path(item + "_labels"), r.dir + " has no *_" + item + "_labels.txt file"}
	return files.read(item, count, fixed, r.Options)
}

// readLabels takes the graphs' attributes as the targets of regression, which is the task if there are no labels.
func (r *tuReader) readLabels(c *Collection, graphs int) error {
	path, attributes, options := r.path("graph_labels"), r.path("graph_attributes"), r.Options
	if attributes != "" && (r.Task == Regress || path == "") {
		path, options.Task = attributes, cmp.Or(r.Task, Regress)
	}
	if path == "" || r.NoLabels {
		c.Task, c.Labels = options.Task, slices.Repeat([]int32{NoLabel}, graphs)
		return nil
	}
	labels, err := labelFile{path: path, item: "graph", items: graphs}.read(options)
	if err == nil {
		c.setLabels(labels)
	}
	return err
}
