package dataset

import (
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// LoadCollection reads the folder dir in the TU layout. An edge that is listed
// twice keeps its last features, and an undirected one that is listed in one
// direction has them in both.
func LoadCollection(dir string, options Options) (*Collection, error) {
	c, err := loadTU(dir, options)
	if err != nil {
		return nil, errs.In("dataset.LoadCollection", err)
	}
	return c, nil
}

// tuReader reads the files of one collection.
type tuReader struct {
	*folder
	Options
}

// path returns that of NAME_part.txt, or "".
func (r *tuReader) path(part string) string { return r.find(r.set + "_" + part + ".txt") }

func loadTU(dir string, options Options) (*Collection, error) {
	f, err := options.open(dir, true)
	if err != nil {
		return nil, err
	}
	r, c := &tuReader{f, options}, &Collection{}
	indicator, edges := r.need(r.set+"_graph_indicator.txt"), r.need(r.set+"_A.txt")
	if r.err != nil {
		return nil, r.err
	}
	graphs, err := r.readIndicator(c, indicator)
	if err != nil {
		return nil, err
	}
	if c.Labels, c.LabelNames, err = r.readLabels("graph", graphs, nil); err != nil {
		return nil, err
	}
	if c.Classes = len(c.LabelNames); c.Labels == nil {
		c.Labels = slices.Repeat([]int32{NoLabel}, graphs)
	}
	for graph := range int32(graphs) {
		if first, end := c.span(graph); first == end {
			c.Labels[graph] = NoLabel
		}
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
		if err := edges.add(known, cells[0], cells[1], 1); err != nil {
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
	if c.Adjacency, err = connect(known.nodes, edges.source, edges.target, nil, r.Options); err != nil {
		return errs.In(path, err)
	}
	listed, names, err := r.readFeatures("edge", len(edges.source), r.EdgeLabelNames)
	if err != nil || listed == nil {
		return err
	}
	lines, err := entryLines(c.Adjacency, edges, r.Directed)
	c.EdgeFeatures, c.EdgeLabelNames = listed.selectRows(lines), names
	return err
}

// entryLines returns, for each entry of a, which of the edges gives it its features.
func entryLines(a *hostcsr.Matrix[float32], edges edgeList, directed bool) ([]int32, error) {
	// An edge that is listed comes last, and so wins over the mirror image of another.
	directions := [][2][]int32{{edges.source, edges.target}, {edges.target, edges.source}}
	if directed {
		directions = directions[1:]
	}
	lines := make([]int32, a.Entries())
	for _, d := range directions {
		entries, err := hostcsr.EntryIndices(a, d[0], d[1])
		if err != nil {
			return nil, err
		}
		for line, e := range entries {
			lines[e] = int32(line)
		}
	}
	return lines, nil
}

// readFeatures reads the attributes and the labels of the nodes or the edges.
func (r *tuReader) readFeatures(item string, count int, fixed []string) (*Dense, []string, error) {
	var attributes *Dense
	if path := r.path(item + "_attributes"); path != "" {
		var err error
		if attributes, err = readNumbers(path, item, count, r.Options); err != nil {
			return nil, nil, err
		}
	}
	kinds, names, err := r.readLabels(item, count, fixed)
	if err != nil {
		return nil, nil, err
	}
	features, err := encode(count, attributes, kinds, len(names), r.MemoryLimit)
	return features, names, errs.In(r.path(item+"_labels"), err)
}

// readLabels returns nil if there is no such file. Unless fixed is nil, it is the names.
func (r *tuReader) readLabels(item string, count int, fixed []string) (labels []int32, names []string, err error) {
	path := r.path(item + "_labels")
	if path == "" {
		if len(fixed) > 0 {
			err = errs.Argument("%s has no *_%s_labels.txt file, and %d kinds are expected", r.dir, item, len(fixed))
		}
		return nil, nil, err
	}
	var v vocabulary
	for _, name := range fixed {
		v.add(name)
	}
	known := len(v.names)
	memory := newBudget(r.Options)
	err = readItems(path, item, count, 0, func(_ *table.Table, cells []string) error {
		if item == "graph" && len(cells) > 1 {
			return errs.Argument("a graph has %d labels, and can be in only one class", len(cells))
		}
		for column, cell := range cells {
			name, err := canonical("label", cell)
			if err != nil {
				return err
			}
			if len(cells) > 1 {
				name = strconv.Itoa(column+1) + ":" + name
			}
			if labels = append(labels, v.add(name)); fixed != nil && len(v.names) > known {
				return errs.Argument("the label %s is none of the %d that are expected", fileio.Quote(name), known)
			}
		}
		return memory.take(4 * len(cells))
	})
	if err != nil {
		return nil, nil, err
	}
	if names = slices.Clone(fixed); fixed == nil {
		names = v.sorted()
	}
	v.renumber(labels, names)
	return labels, names, nil
}
