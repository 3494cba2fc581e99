package dataset

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
)

// unlisted is the label of a node whose line has not come yet.
const unlisted = NoLabel - 1

// readNodes sets the labels and the splits of a graph with the given nodes.
func (g *Graph) readNodes(r io.Reader, nodes int) error {
	g.Labels = slices.Repeat([]int32{unlisted}, nodes)
	err := table.Read(r, []string{"node", "label", "split"}, func(cells []string) error {
		return g.addNode(cells[0], cells[1], cells[2])
	})
	if err != nil {
		return err
	}
	if node := slices.Index(g.Labels, unlisted); node >= 0 {
		return errs.Shape("node %d has no line, and the graph has %d nodes", node, nodes)
	}
	for _, split := range [][]int32{g.Train, g.Val, g.Test} {
		slices.Sort(split)
	}
	return nil
}

func (g *Graph) addNode(nodeText, labelText, splitText string) error {
	node, ok := wholeNumber(nodeText)
	switch {
	case !ok || node < 0:
		return errs.Argument("the node is %s, want a whole number from 0", fileio.Quote(nodeText))
	case node >= g.Nodes():
		return errs.Shape("there is no node %d: the graph has %d, counted from 0", node, g.Nodes())
	case g.Labels[node] != unlisted:
		return errs.Argument("node %d is listed twice", node)
	}
	label, err := g.parseLabel(labelText)
	if err != nil {
		return err
	}
	g.Labels[node], g.Classes = int32(label), max(g.Classes, label+1)

	if splitText == "" {
		return nil
	}
	split := g.split(splitText)
	switch {
	case split == nil:
		return errs.Argument("the split is %s, want train, val, test or nothing", fileio.Quote(splitText))
	case label == NoLabel:
		return errs.Argument("node %d is in the %s split and has no label", node, splitText)
	}
	*split = append(*split, int32(node))
	return nil
}

func (g *Graph) parseLabel(text string) (int, error) {
	// A model has an output for each class, so a stray id in this column would
	// cost memory without bound. A small graph may lack some of its classes.
	most := max(g.Nodes(), 1<<16) - 1
	if text == "" {
		return NoLabel, nil
	}
	label, ok := wholeNumber(text)
	if !ok || label < NoLabel || label > most {
		return 0, errs.Argument("the label is %s, want a whole number from 0 to %d, or nothing", fileio.Quote(text), most)
	}
	return label, nil
}

// split returns the list of nodes with the given name, or nil.
func (g *Graph) split(name string) *[]int32 {
	switch strings.ToLower(name) {
	case "train":
		return &g.Train
	case "val", "valid", "validation":
		return &g.Val
	case "test":
		return &g.Test
	}
	return nil
}

// wholeNumber also takes "3.0", which pandas writes in a column that has gaps,
// and NumPy's "3.000e+00". It refuses "3.000", which may mean three thousand.
func wholeNumber(text string) (int, bool) {
	if strings.ContainsAny(text, "eE") {
		v, err := strconv.ParseFloat(text, 64)
		return int(v), err == nil && v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
	}
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return n, err == nil
}
