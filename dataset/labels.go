package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

func likeQuantity(classes int) string {
	return fmt.Sprintf("the labels are %d different numbers, so they seem to be a quantity, %s", classes, needsTask(Regress))
}

func likeNames(classes, labelled int) string {
	return fmt.Sprintf("%d nodes have %d different labels, so these seem to be names; a graph without classes is one %s", labelled, classes, needsTask(Link))
}

// labelColumn is the column of labels, with what is known of each distinct one.
type labelColumn struct {
	*nodeFile
	column int
	names  vocabulary
	uses   []labelUse
}

type labelUse struct {
	nodes   int
	first   int // row
	last    int // the last row whose list has it, or -1
	inSplit int // the first row that is in a split, or -1
}

// labelColumns returns the columns of all the files that are labels.
func (n *nodeSet) labelColumns() (columns []*labelColumn) {
	for _, f := range n.files {
		if f.sheet != nil {
			for _, k := range f.sheet.All(role.Label) {
				columns = append(columns, &labelColumn{nodeFile: f, column: k})
			}
		}
	}
	return columns
}

func (l *labelColumn) name() string { return l.sheet.Name(l.column) }

// label gives g its labels and its split.
func (n *nodeSet) label(g *Graph) error {
	columns := n.labelColumns()
	switch {
	case n.options.Task == Link && columns != nil:
		n.notef("the column %s of %s is a label, so it is no feature", fileio.Quote(columns[0].name()), columns[0].path)
		return nil
	case n.options.NoLabels:
		return nil
	case columns == nil:
		n.noteNoLabel()
		return nil
	}
	parts, err := n.readSplit(g)
	switch {
	case err != nil:
	case n.options.Task.hasTargets():
		err = n.readTargets(g, columns, parts)
	case len(columns) > 1:
		err = refuseSeveral(columns)
	default:
		err = errs.In(columns[0].path, columns[0].readClasses(g, parts))
	}
	if err != nil {
		return err
	}
	unscored := 0
	for node, part := range parts {
		switch {
		case part == role.NoSplit || isLabelled(g.Labels, g.Targets, node):
		case g.Targets == nil:
			return errs.Argument("%s: node %s is in the %s split and has no label", columns[0].path, fileio.Quote(g.nodeName(node)), splitNames[part])
		default:
			parts[node], unscored = role.NoSplit, unscored+1
		}
	}
	if unscored > 0 {
		n.notef("no target is known for %d of the nodes in a split, so those are left out of it", unscored)
	}
	if deal(parts, g.splits()); parts == nil {
		g.drawSplit(n.options.SplitSeed)
	}
	return nil
}

// readSplit returns the part of each node, or nil if the files have no split.
func (n *nodeSet) readSplit(g *Graph) (parts []int8, err error) {
	name := func(node int32) string { return "node " + fileio.Quote(g.nodeName(int(node))) }
	for _, f := range n.files {
		if f.sheet == nil {
			continue
		}
		if parts, err = f.sheet.readSplit(parts, g.Nodes(), f.nodeOf, name); err != nil {
			return nil, errs.In(f.path, err)
		}
	}
	return parts, nil
}

// likeliestLabel returns the feature that is named like a label, or else the last of the kind
// that the task predicts, or else the last of all. It is only for examples in messages.
func (f *nodeFile) likeliestLabel(task Task) string {
	kind := Category
	if task == Regress {
		kind = Number
	}
	for _, likely := range []func(c *feature) bool{
		func(c *feature) bool {
			return role.MayBeLabel(c.Name) && (c.Kind == kind || task == "" || task == Classify)
		},
		func(c *feature) bool { return c.Kind == kind },
		func(c *feature) bool { return c.Kind != Matrix },
	} {
		for _, c := range slices.Backward(f.features) {
			if likely(c) {
				return c.Name
			}
		}
	}
	return ""
}

// add returns the number of a label that a row has.
func (l *labelColumn) add(name string, row int) int32 {
	label := l.names.add(name)
	if len(l.uses) < len(l.names.names) {
		l.uses = append(l.uses, labelUse{first: row, last: -1, inSplit: -1})
	}
	l.uses[label].nodes++
	return label
}

func (l *labelColumn) readClasses(g *Graph, parts []int8) (err error) {
	row := 0
	for cell := range l.sheet.cells(l.column) {
		if node := l.nodeOf(row); cell != "" {
			g.Labels[node] = l.add(tidy(cell), row)
			if use := &l.uses[g.Labels[node]]; use.inSplit < 0 && parts != nil && parts[node] != role.NoSplit {
				use.inSplit = row
			}
		}
		row++
	}
	g.LabelNames, err = l.classes(parts != nil)
	g.Classes = len(g.LabelNames)
	l.names.renumber(g.Labels, g.LabelNames)
	return err
}

// doubt is the error about a label that is a class only if the user says so.
func (l *labelColumn) doubt(row int, reason string, fixes ...role.Given) error {
	fixes = append(fixes, role.Given{Categorical: []string{l.name()}})
	return l.sheet.At(l.sheet.lines[row], l.sheet.Doubt(reason, fixes...))
}

// otherTask is the error about labels that seem to be for another task.
func (l *labelColumn) otherTask(row int, reason string) error {
	asClasses := l.sheet.Settle(role.Given{Categorical: []string{l.name()}})
	return l.sheet.At(l.sheet.lines[row], fileio.Failure(fmt.Errorf("%s. To take each different label as a class all the same, put %s", reason, asClasses)))
}

func (l *labelColumn) use(name string) labelUse { return l.uses[l.names.numbers[name]] }

// classes returns the labels that do not stand for a missing one, in their order.
func (l *labelColumn) classes(hasSplit bool) ([]string, error) {
	names := l.names.sorted()
	if l.sheet.Categorical[l.column] {
		return names, nil
	}
	others := slices.DeleteFunc(slices.Clone(names), mayBeMissing)
	var classes []string
	for _, name := range names {
		use := l.use(name)
		class, sure := !mayBeMissing(name), true
		if !class {
			class, sure = isClass(name, others, hasSplit, use.inSplit >= 0)
		}
		if !sure {
			return nil, l.doubt(max(use.first, use.inSplit), fmt.Sprintf("the label %s may be a class or stand for none; "+
				"if it is none, leave it and any split of its nodes empty", fileio.Quote(name)))
		}
		if class {
			classes = append(classes, name)
		}
	}
	return classes, l.checkClasses(classes)
}

func mayBeMissing(label string) bool {
	return table.IsMissing(label) || label == "-1" || slices.Contains([]string{"unknown", "unlabeled", "unlabelled", "missing"}, strings.ToLower(label))
}

// isClass decides about a label that may be missing, given those that cannot be.
func isClass(label string, others []string, hasSplit, inSplit bool) (class, sure bool) {
	values := numbers(others)
	switch {
	case hasSplit && !inSplit:
		return false, true
	case label == "-1" && len(values) > 0 && (values[0] < 0 || slices.Equal(values, []int64{1})):
		return true, true
	case label == "-1" && slices.Equal(values, []int64{0, 1}):
		return true, inSplit
	}
	return false, !inSplit && (label != "None" || values != nil) // as in None, Low, High
}

// checkClasses refuses labels that are quantities, lists or names.
func (l *labelColumn) checkClasses(classes []string) error {
	labelled, lone := 0, 0
	for _, name := range classes {
		use := l.use(name)
		piece, _, hasComma := strings.Cut(name, ",")
		_, pieceIsLabel := l.names.numbers[piece]
		switch quoted := fileio.Quote(name); {
		case isFraction(name):
			return l.otherTask(use.first, fmt.Sprintf("the label is %s, a quantity, %s", quoted, needsTask(Regress)))
		case strings.ContainsAny(name, "|;") || name[0] == '[' || hasComma && pieceIsLabel:
			return l.otherTask(use.first, fmt.Sprintf("the label is %s, a list, %s", quoted, needsTask(Multilabel)))
		}
		if labelled += use.nodes; use.nodes == 1 {
			lone++
		}
	}
	if err := l.checkNoTwins(classes); err != nil {
		return err
	}
	n, values := len(classes), numbers(classes)
	gephi := len(l.sheet.Header) > 1 && l.sheet.Header[0] == "Id" && l.name() == "Label"
	switch {
	case n < 2:
	case seemQuantity(values, labelled, lone):
		return l.otherTask(0, likeQuantity(n))
	case values == nil && (scattered(n, labelled) || n == labelled && (n >= textRows || gephi)):
		return l.doubt(0, likeNames(n, labelled), role.Given{Label: []string{l.likeliestLabel(Classify)}, Ignore: []string{l.name()}})
	}
	return nil
}

func (l *labelColumn) checkNoTwins(classes []string) error {
	alike := map[string]string{}
	for _, name := range classes {
		if other, ok := alike[plainName(name)]; ok {
			return l.doubt(l.use(name).first, fmt.Sprintf("the labels %s and %s may be one class or two%s; if one, write them alike",
				fileio.Quote(other), fileio.Quote(name), unseenDifference(other, name)))
		}
		alike[plainName(name)] = name
	}
	return nil
}

// isFraction tells a number that is not whole.
func isFraction(cell string) bool {
	_, whole := table.Whole(cell)
	return !whole && table.IsNumber(cell) && strings.ContainsAny(cell, "0123456789")
}

func scattered(classes, labelled int) bool { return labelled >= 20 && 2*classes > labelled }

// seemQuantity takes the sorted classes, and how many nodes have a label, and one that no other has.
func seemQuantity(values []int64, labelled, lone int) bool {
	n := len(values)
	return scattered(n, labelled) || n > 500 || n > 50 && (values[n-1]-values[0] >= int64(n+n/10) || values[0] > 1 || 10*lone > n)
}
