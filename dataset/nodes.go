package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
)

// What a header may call each column, in order of preference, without punctuation.
var (
	nodeColumn  = strings.Fields("node nodeid id vertex vertexid nodename name")
	labelColumn = strings.Fields("label labels class category target y")
	splitColumn = strings.Fields("split set subset partition")

	punctuation = strings.NewReplacer(" ", "", "_", "", "-", "", ":", "", ".", "")
)

// noSplit is the split of a node that is in none. The others are places in Graph.splits.
const noSplit = -1

var splitNames = map[string]int8{
	"train": 0, "training": 0, "val": 1, "valid": 1, "validation": 1, "dev": 1, "test": 2, "testing": 2,
	"": noSplit, "none": noSplit, "na": noSplit, "nan": noSplit, "null": noSplit, "unlabeled": noSplit, "unlabelled": noSplit,
}

// unknownMarks are what programs write for a missing label. They can be classes too.
var unknownMarks = strings.Fields("-1 NA N/A #N/A NaN nan null NULL None ?")

// findColumn returns the column with the first of the names that any has, or -1.
func findColumn(header, names []string) int {
	for _, name := range names {
		if k := slices.IndexFunc(header, func(h string) bool { return punctuation.Replace(h) == name }); k >= 0 {
			return k
		}
	}
	return -1
}

// isUnnamed tells whether a column is the index that pandas or R writes.
func isUnnamed(name string) bool { return name == "" || strings.HasPrefix(name, "unnamed") }

// nodeTable is the file of labels and splits, with an element for each line.
type nodeTable struct {
	idList
	labels []int32 // as names numbers them
	names  vocabulary
	splits []int8 // nil if there is no such column
	notes  []string
}

func isNodeHeader(names []string) bool {
	// A row of data can have one of these words, but hardly in the column of another.
	return findColumn(names, nodeColumn[:3]) >= 0 || findColumn(names, labelColumn[:3]) >= 0 || findColumn(names, splitColumn[:1]) >= 0 ||
		findColumn(names, nodeColumn) >= 0 && findColumn(names, labelColumn) >= 0
}

// columns returns those of the node, the label and the split, or -1.
func (n *nodeTable) columns(t *table.Table) (node, label, split int, err error) {
	switch {
	case t.Header == nil && slices.Contains(t.Numeric, true) && t.Width == 2:
		return 0, 1, -1, nil
	case t.Header == nil && slices.Contains(t.Numeric, true) && t.Width == 3:
		return 0, 1, 2, nil
	case t.Header == nil || findColumn(t.Header, slices.Concat(nodeColumn, labelColumn, splitColumn)) < 0:
		return 0, 0, 0, errs.Argument("no header names the columns: start the file with one such as node,label,split")
	}
	node, label, split = findColumn(t.Header, nodeColumn), findColumn(t.Header, labelColumn), findColumn(t.Header, splitColumn)
	if label >= 0 && t.Header[label] == "y" && slices.Contains(t.Header, "x") {
		label = -1 // a coordinate
	}
	var others []string
	for k, name := range t.Header {
		switch {
		case k == node || k == label || k == split:
			_, twice := t.Column(name)
			err = cmp.Or(err, twice)
		case isUnnamed(name):
		case node < 0 && (k == 0 || k == 1 && isUnnamed(t.Header[0])):
			node = k
		default:
			others = append(others, fileio.Quote(name))
		}
	}
	if node < 0 && isUnnamed(t.Header[0]) {
		node = 0
	}
	if node < 0 {
		err = cmp.Or(err, errs.Argument("no column has the nodes' ids: add one named node"))
	}
	if others != nil {
		n.notes = append(n.notes, fmt.Sprintf("%s: these columns are not read: %.200s", n.path, strings.Join(others, ", ")))
	}
	return node, label, split, err
}

func (n *nodeTable) read(options Options) error {
	memory := newBudget(options)
	err := withTable(n.path, isNodeHeader, func(t *table.Table) error {
		node, label, split, err := n.columns(t)
		if err != nil {
			return err
		}
		return t.Each(func(cells []string) (err error) {
			n.add(cells[node], t.Line)
			if label >= 0 {
				err = n.addLabel(cells[label])
			}
			if label >= 0 && split >= 0 && err == nil {
				err = n.addSplit(cells[split])
			}
			return cmp.Or(err, memory.take(idBytes+len(cells[node])))
		})
	})
	if err != nil {
		return err
	}
	if n.ids == nil {
		return errs.Argument("%s lists no nodes", n.path)
	}
	return n.checkOneLineEach()
}

func (n *nodeTable) addLabel(text string) (err error) {
	label := int32(NoLabel)
	if text != "" {
		label, err = n.names.number("label", text)
	}
	n.labels = append(n.labels, label)
	return err
}

func (n *nodeTable) addSplit(text string) error {
	split, ok := splitNames[strings.ToLower(text)]
	switch last := len(n.splits); {
	case !ok:
		return errs.Argument("the split is %s, want train, val, test or nothing", fileio.Quote(text))
	case split != noSplit && n.labels[last] == NoLabel:
		return errs.Argument("node %s is in the %s split and has no label", fileio.Quote(n.ids[last]), text)
	}
	n.splits = append(n.splits, split)
	return nil
}

// apply gives g its labels and splits, once the nodes are matched.
func (n *nodeTable) apply(g *Graph, seed uint64) {
	for k, label := range n.labels {
		g.Labels[n.nodes[k]] = label
	}
	inSplit := make([]bool, len(n.names.names))
	for k, split := range n.splits {
		if split != noSplit {
			nodes := g.splits()[split]
			*nodes, inSplit[n.labels[k]] = append(*nodes, n.nodes[k]), true
		}
	}
	names := n.names.sorted()
	signs := n.splits == nil && slices.Equal(names, []string{"-1", "1"})
	for _, name := range names {
		switch {
		case signs || inSplit[n.names.numbers[name]] || !slices.Contains(unknownMarks, name):
			g.LabelNames = append(g.LabelNames, name)
		case n.splits == nil:
			g.Notes = append(g.Notes, fmt.Sprintf("%s: the label %s is taken for unknown; if it is a class, rename it", n.path, name))
		}
	}
	g.Notes = append(g.Notes, n.noteLookalikes(g.LabelNames)...)
	n.names.renumber(g.Labels, g.LabelNames)
	if g.Classes = len(g.LabelNames); n.splits == nil {
		g.drawSplit(seed)
	}
	for _, split := range g.splits() {
		slices.Sort(*split)
	}
}

// noteLookalikes tells of the first two classes that may be one.
func (n *nodeTable) noteLookalikes(names []string) []string {
	first := map[string]string{}
	for _, name := range names {
		if other, ok := first[plainName(name)]; ok {
			return []string{fmt.Sprintf("%s: the labels %s and %s are two classes", n.path, fileio.Quote(other), fileio.Quote(name))}
		}
		first[plainName(name)] = name
	}
	return nil
}
