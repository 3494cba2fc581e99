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

// needsTask ends a sentence about labels that are no classes.
func needsTask(task string) string {
	return "which needs -task " + task + ", and this version only classifies"
}

func likeQuantity(classes int) string {
	return fmt.Sprintf("the labels are %d different numbers, so they seem to be a quantity, %s", classes, needsTask("regress"))
}

func likeNames(classes, labelled int) string {
	return fmt.Sprintf("%d nodes have %d different labels, so these seem to be names; a graph without classes is one %s", labelled, classes, needsTask("link"))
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
	inSplit int // the first row that is in a split, or -1
}

// label gives g its labels and its split.
func (d *dataFolder) label(g *Graph) (*labelColumn, error) {
	i := slices.IndexFunc(d.nodeFiles, func(f *nodeFile) bool { return f.sheet != nil && f.sheet.Of(role.Label) >= 0 })
	if d.options.NoLabels {
		return nil, nil
	}
	if i < 0 {
		d.noteNoLabel()
		return nil, nil
	}
	parts, err := d.readSplit(g)
	if err != nil {
		return nil, err
	}
	l := &labelColumn{nodeFile: d.nodeFiles[i], column: d.nodeFiles[i].sheet.Of(role.Label)}
	l.read(g.Labels, parts)
	if g.LabelNames, err = l.classes(parts != nil); err != nil {
		return nil, errs.In(l.path, err)
	}
	l.names.renumber(g.Labels, g.LabelNames)
	if g.Classes = len(g.LabelNames); parts == nil {
		g.drawSplit(d.options.SplitSeed)
	}
	for node, part := range parts {
		if part == role.NoSplit {
			continue
		}
		if g.Labels[node] == NoLabel {
			return nil, errs.Argument("%s: node %s is in the %s split and has no label", l.path, fileio.Quote(g.nodeName(node)), splitNames[part])
		}
		*g.splits()[part] = append(*g.splits()[part], int32(node))
	}
	return l, nil
}

// noteNoLabel shows how to name the label, if a table has a column that could be it.
func (d *dataFolder) noteNoLabel() {
	for _, f := range d.nodeFiles {
		if name := f.likeliestLabel(); name != "" && f.holds != role.Feature {
			// Beside a lone file, a description counts only if it names that file.
			d.notef("no column is the label. To train, name one in %s, as in nodes: {%s: {file: %q, label: %q}}",
				descriptionFile, d.main, d.Nodes[d.main].File, name)
			return
		}
	}
}

// likeliestLabel returns the feature that is named like a label, or else the last category,
// or else the last of all. It is only for examples in messages.
func (f *nodeFile) likeliestLabel() string {
	for _, likely := range []func(c *feature) bool{
		func(c *feature) bool { return role.MayBeLabel(c.Name) },
		func(c *feature) bool { return c.Kind == Category },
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

func (l *labelColumn) read(labels []int32, parts []int8) {
	row := 0
	for cell := range l.sheet.cells(l.column) {
		if node := l.nodeOf(row); cell != "" {
			if labels[node] = l.names.add(tidy(cell)); len(l.uses) < len(l.names.names) {
				l.uses = append(l.uses, labelUse{first: row, inSplit: -1})
			}
			use := &l.uses[labels[node]]
			if use.nodes++; use.inSplit < 0 && parts != nil && parts[node] != role.NoSplit {
				use.inSplit = row
			}
		}
		row++
	}
}

// doubt is the error about a label that is a class only if the user says so.
func (l *labelColumn) doubt(row int, reason string, fixes ...role.Given) error {
	fixes = append(fixes, role.Given{Categorical: []string{l.sheet.Name(l.column)}})
	return l.sheet.At(l.sheet.lines[row], l.sheet.Doubt(reason, fixes...))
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
	labelled, lone, alike := 0, 0, map[string]string{}
	for _, name := range classes {
		use := l.use(name)
		_, whole := table.Whole(name)
		piece, _, hasComma := strings.Cut(name, ",")
		_, pieceIsLabel := l.names.numbers[piece]
		other, hasTwin := alike[plainName(name)]
		switch quoted := fileio.Quote(name); {
		case !whole && table.IsNumber(name) && strings.ContainsAny(name, "0123456789"):
			return l.doubt(use.first, fmt.Sprintf("the label is %s, a quantity, %s", quoted, needsTask("regress")))
		case strings.ContainsAny(name, "|;") || name[0] == '[' || hasComma && pieceIsLabel:
			return l.doubt(use.first, fmt.Sprintf("the label is %s, a list, %s", quoted, needsTask("multilabel")))
		case hasTwin:
			return l.doubt(use.first, fmt.Sprintf("the labels %s and %s may be one class or two%s; if one, write them alike",
				fileio.Quote(other), quoted, unseenDifference(other, name)))
		}
		if alike[plainName(name)], labelled = name, labelled+use.nodes; use.nodes == 1 {
			lone++
		}
	}
	n, values := len(classes), numbers(classes)
	gephi := len(l.sheet.Header) > 1 && l.sheet.Header[0] == "Id" && l.sheet.Name(l.column) == "Label"
	switch {
	case n < 2:
	case seemQuantity(values, labelled, lone):
		return l.doubt(0, likeQuantity(n))
	case values == nil && (scattered(n, labelled) || n == labelled && (n >= textRows || gephi)):
		return l.doubt(0, likeNames(n, labelled), role.Given{Label: l.likeliestLabel(), Ignore: []string{l.sheet.Name(l.column)}})
	}
	return nil
}

func scattered(classes, labelled int) bool { return labelled >= 20 && 2*classes > labelled }

// seemQuantity takes the sorted classes, and how many nodes have a label, and one that no other has.
func seemQuantity(values []int64, labelled, lone int) bool {
	n := len(values)
	return scattered(n, labelled) || n > 500 || n > 50 && (values[n-1]-values[0] >= int64(n+n/10) || values[0] > 1 || 10*lone > n)
}
