package dataset

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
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
	folder
	Options
}

// path returns that of NAME_part.txt, or "".
func (r *tuReader) path(part string) string { return r.find("*_" + part + ".txt") }

func loadTU(dir string, options Options) (*Collection, error) {
	f, err := options.open(dir, TU)
	if err != nil {
		return nil, err
	}
	r, c := &tuReader{f, options}, &Collection{}
	indicator := r.path("graph_indicator")
	if indicator == "" {
		return nil, errs.Argument("%s has no *_graph_indicator.txt file, which gives each node its graph", dir)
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
	if c.Features, c.NodeLabelNames, err = r.readFeatures("node", len(c.GraphOf), r.NodeLabelNames); err != nil {
		return nil, err
	}
	if err := r.readEdges(c, nodeCount{len(c.GraphOf), indicator}); err != nil {
		return nil, err
	}
	return c, r.err
}

func (r *tuReader) readIndicator(c *Collection, path string) (graphs int, err error) {
	memory := newBudget(r.Options)
	err = readLines(path, 1, func(cells []string) error {
		graph, ok := wholeNumber(cells[0])
		if !ok || graph < max(graphs, 1) || graph > graphs+1 {
			return errs.Argument("the graph is %s after %d; they count from 1, in order and without gaps", fileio.Quote(cells[0]), graphs)
		}
		graphs, c.GraphOf = graph, append(c.GraphOf, int32(graph-1))
		return memory.take(4)
	})
	return graphs, err
}

func (r *tuReader) readEdges(c *Collection, known nodeCount) error {
	edges := edgeList{budget: newBudget(r.Options)}
	err := readLines(r.edges, 2, func(cells []string) error {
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
	if c.Adjacency, err = connect(known.nodes, edges.source, edges.target, r.Options); err != nil {
		return errs.In(r.edges, err)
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
	attributes, err := r.readAttributes(item, count)
	if err != nil {
		return nil, nil, err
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
	err = readItems(path, item, count, 1, func(cells []string) error {
		label, err := v.number("label", cells[0])
		if labels = append(labels, label); err == nil && fixed != nil && int(label) >= known {
			return errs.Argument("the label %s is none of the %d that are expected", fileio.Quote(cells[0]), known)
		}
		return err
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

// readAttributes returns nil if there is no such file.
func (r *tuReader) readAttributes(item string, count int) (*Dense, error) {
	path := r.path(item + "_attributes")
	if path == "" {
		return nil, nil
	}
	d, memory := &Dense{Rows: count}, newBudget(r.Options)
	return d, readItems(path, item, count, 0, func(cells []string) error {
		d.Cols = len(cells)
		for _, cell := range cells {
			v, err := strconv.ParseFloat(cell, 32)
			if err != nil || notFinite(float32(v)) {
				return errs.Argument("the attribute %s is not a finite float32", fileio.Quote(cell))
			}
			d.Values = append(d.Values, float32(v))
		}
		return memory.take(4 * len(cells))
	})
}

// readItems is readLines for a file with a line for each of count items.
func readItems(path, item string, count, width int, visit func(cells []string) error) error {
	seen := 0
	err := readLines(path, width, func(cells []string) error {
		if seen++; seen > count {
			return errs.Shape("there are more lines than the %d %ss", count, item)
		}
		return visit(cells)
	})
	if err == nil && seen < count {
		return errs.Shape("%s has %d lines, want one for each of the %d %ss", path, seen, count, item)
	}
	return err
}

// readLines calls visit with the cells of each line that is not blank. There are
// width of them, or if that is 0 as many as on the first line.
func readLines(path string, width int, visit func(cells []string) error) error {
	return withFile(path, func(r io.Reader) error {
		text, err := fileio.Text(r)
		if err != nil {
			return errs.In(path, err)
		}
		lines := bufio.NewReader(text)
		for line, end := 1, false; !end; line++ {
			text, err := lines.ReadString('\n')
			if end = errors.Is(err, io.EOF); err == nil || end {
				err = visitLine(text, &width, visit)
			}
			if err != nil {
				return errs.In(path, fileio.AtLine(line, err))
			}
		}
		return nil
	})
}

func visitLine(text string, width *int, visit func(cells []string) error) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	cells := strings.Split(text, ",")
	if *width == 0 {
		*width = len(cells)
	}
	if len(cells) != *width {
		return errs.Argument("the line has %d values, want %d, parted by commas", len(cells), *width)
	}
	for k := range cells {
		cells[k] = strings.TrimSpace(cells[k])
	}
	return visit(cells)
}
