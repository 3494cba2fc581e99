package dataset

import (
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// itemFiles is the paths of the features of a collection's nodes or edges. Either may be empty.
type itemFiles struct {
	attributes, kinds string
	lacking           string // says that there is no file of kinds
}

// read returns the attributes followed by the one-hot kinds, and the names of those. Unless fixed is nil, it is the names.
func (f itemFiles) read(item string, count int, fixed []string, options Options) (features *Dense, names []string, err error) {
	if f.attributes != "" {
		if features, err = readNumbers(f.attributes, item, count, options); err != nil {
			return nil, nil, err
		}
	}
	if f.kinds == "" {
		if len(fixed) > 0 {
			return nil, nil, errs.Argument("%s, and %d kinds are expected", f.lacking, len(fixed))
		}
		return features, nil, nil
	}
	kinds, names, err := readKinds(f.kinds, item, count, fixed, options)
	if err != nil {
		return nil, nil, err
	}
	features, err = encode(count, features, kinds, len(names), options.MemoryLimit)
	return features, names, errs.In(f.kinds, err)
}

func readKinds(path, item string, count int, fixed []string, options Options) (kinds []int32, names []string, err error) {
	type written struct {
		column int
		cell   string
	}
	var v vocabulary
	for _, name := range fixed {
		v.add(name)
	}
	known, met, memory := len(v.names), map[written]int32{}, newBudget(options)
	err = readItems(path, item, count, 0, func(_ *table.Table, cells []string) error {
		for column, cell := range cells {
			kind, ok := met[written{column, cell}]
			if !ok {
				name, err := canonical("label", cell)
				if err != nil {
					return err
				}
				if len(cells) > 1 {
					name = strconv.Itoa(column+1) + ":" + name
				}
				if kind = v.add(name); fixed != nil && len(v.names) > known {
					return errs.Argument("the label %s is none of the %d that are expected", fileio.Quote(name), known)
				}
				met[written{column, cell}] = kind
			}
			kinds = append(kinds, kind)
		}
		return memory.take(4 * len(cells))
	})
	if err != nil {
		return nil, nil, err
	}
	if names = slices.Clone(fixed); fixed == nil {
		names = v.sorted()
	}
	v.renumber(kinds, names)
	return kinds, names, nil
}

// connect gives c its edges, with the features of each as it is listed, which may be nil.
func (c *Collection) connect(edges edgeList, features *Dense, names []string, options Options) (err error) {
	if c.Adjacency, err = connect(len(c.GraphOf), edges.source, edges.target, nil, options); err != nil || features == nil {
		return err
	}
	lines, err := entryLines(c.Adjacency, edges, options.Directed)
	c.EdgeFeatures, c.EdgeLabelNames = features.selectRows(lines), names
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

// setLabels takes the labels and the split of g, which has a node for each graph. A graph without nodes gets neither.
func (c *Collection) setLabels(g *Graph) {
	for graph := range g.Labels {
		if first, end := c.span(int32(graph)); first < end {
			continue
		}
		if g.Labels[graph] = NoLabel; g.Targets != nil {
			copy(g.Targets.row(graph), slices.Repeat([]float32{unknown}, g.Targets.Cols))
		}
	}
	for _, split := range g.splits() {
		*split = slices.DeleteFunc(*split, func(graph int32) bool { return !isLabelled(g.Labels, g.Targets, int(graph)) })
	}
	c.Task, c.Labels, c.Targets, c.Classes, c.LabelNames = g.Task, g.Labels, g.Targets, g.Classes, g.LabelNames
	c.Train, c.Val, c.Test = g.Train, g.Val, g.Test
}
