package dataset

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
)

// unlisted is the label of a node whose line has not come yet.
const unlisted = NoLabel - 1

// unknownMarks are what programs write for a missing label. They can be classes too.
var unknownMarks = []string{"-1", "NA", "NaN", "nan"}

func countNodes(path string) (nodes int, err error) {
	err = readTable(path, []string{"node"}, nil, func(table.Row) error {
		nodes++
		return nil
	})
	return nodes, err
}

// readNodes sets the labels, of which g has one for each node, and the splits.
func (g *Graph) readNodes(path string) error {
	for node := range g.Labels {
		g.Labels[node] = unlisted
	}
	var labels vocabulary
	err := readTable(path, []string{"node"}, []string{"label", "split"}, func(row table.Row) error {
		if !row.Has(1) {
			return g.addNode(&labels, row.Cells[0], "", "")
		}
		return g.addNode(&labels, row.Cells[0], row.Cells[1], row.Cells[2])
	})
	if err != nil {
		return err
	}
	if node := slices.Index(g.Labels, unlisted); node >= 0 {
		return errs.Shape("%s: node %d has no line, and the graph has %d nodes", path, node, g.Nodes())
	}
	inSplit := make([]bool, len(labels.names))
	for _, split := range [][]int32{g.Train, g.Val, g.Test} {
		slices.Sort(split)
		for _, node := range split {
			inSplit[g.Labels[node]] = true
		}
	}
	g.LabelNames = slices.DeleteFunc(labels.sorted(), func(name string) bool {
		return slices.Contains(unknownMarks, name) && !inSplit[labels.numbers[name]]
	})
	labels.renumber(g.Labels, g.LabelNames)
	g.Classes = len(g.LabelNames)
	return nil
}

func (g *Graph) addNode(labels *vocabulary, nodeText, labelText, splitText string) (err error) {
	node, ok := wholeNumber(nodeText)
	switch {
	case !ok || node < 0:
		return errs.Argument("the node is %s, want a whole number from 0", fileio.Quote(nodeText))
	case node >= g.Nodes():
		return errs.Shape("there is no node %d: the graph has %d, counted from 0", node, g.Nodes())
	case g.Labels[node] != unlisted:
		return errs.Argument("node %d is listed twice", node)
	}
	if g.Labels[node] = NoLabel; labelText != "" {
		g.Labels[node], err = labels.number("label", labelText)
	}
	if err != nil || splitText == "" {
		return err
	}
	split := g.split(splitText)
	switch {
	case split == nil:
		return errs.Argument("the split is %s, want train, val, test or nothing", fileio.Quote(splitText))
	case labelText == "":
		return errs.Argument("node %d is in the %s split and has no label", node, splitText)
	}
	*split = append(*split, int32(node))
	return nil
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
