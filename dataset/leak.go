package dataset

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

// A feature does not equal a label by chance from chanceNodes labelled nodes on. One of many
// targets may be so rare that it also needs chanceValues that are not zero.
const (
	chanceNodes  = 20
	chanceValues = 5
)

// checkNoCopy refuses a feature that gives the answer away.
func (n *nodeSet) checkNoCopy(g *Graph) error {
	if g.LabelNames == nil {
		return nil
	}
	labels, answers := n.labelColumns(), g.answers(numbers(g.LabelNames))
	for _, file := range n.files {
		for _, f := range file.features {
			if f.Role != Feature {
				continue
			}
			if f.Kind == Matrix {
				if err := checkNoLabelColumn(answers, f.matrix, f.rows); err != nil {
					return errs.In(file.path, err)
				}
			} else if f.copies(g, labels, answers) {
				return errs.In(file.path, file.sheet.Doubt(fmt.Sprintf("the column %s is a copy of the label, and would give the answer away", fileio.Quote(f.Name)),
					role.Given{Ignore: []string{f.Name}}))
			}
		}
	}
	return nil
}

func (f *feature) copies(g *Graph, labels []*labelColumn, answers []answer) bool {
	words := role.Words(f.Name)
	named := role.MayBeLabel(f.Name) || slices.ContainsFunc(labels, func(l *labelColumn) bool { return slices.Contains(words, role.Lower(l.name())) })
	if g.Targets == nil {
		return f.followsLabel(g, named)
	}
	if f.Kind == Category {
		return slices.ContainsFunc(labels, func(l *labelColumn) bool { return f.repeats(l, named) })
	}
	return slices.ContainsFunc(answers, func(a answer) bool {
		return a.equals(named, func(node int) (float32, bool) { v, _, present := f.at(node); return v, present })
	})
}

// repeats tells whether a category has the same cells as a column of labels.
func (f *feature) repeats(l *labelColumn, named bool) bool {
	if l.sheet.fractions[l.column] != nil {
		return false
	}
	row, equal := 0, 0
	for cell := range l.sheet.cells(l.column) {
		if _, code, present := f.at(int(l.nodeOf(row))); present && cell != "" {
			if f.Categories[code] != tidy(cell) {
				return false
			}
			equal++
		}
		row++
	}
	return len(f.Categories) > 1 && (named && equal > 1 || equal >= chanceNodes)
}

// followsLabel tells whether f equals the label. If it is named like the label, it is enough
// that the class decides its value, as for a code or a one-hot column.
func (f *feature) followsLabel(g *Graph, named bool) bool {
	equal, labelled := true, 0
	valueOf, values := map[int32]string{}, map[string]bool{}
	for node, class := range g.Labels {
		v, code, present := f.at(node)
		if class == NoLabel || !present {
			continue
		}
		value := strconv.FormatFloat(float64(v), 'f', -1, 32)
		if f.Kind == Category {
			value = f.Categories[code]
		}
		equal = equal && value == g.classAsFeature(class, f.Kind)
		if before, met := valueOf[class]; !equal && (!named || met && before != value) {
			return false
		}
		valueOf[class], values[value], labelled = value, true, labelled+1
	}
	return len(values) > 1 && (equal && (named || labelled >= chanceNodes) || named && labelled > len(valueOf))
}

// classAsFeature returns the name of a class, as a feature of a kind would have it.
func (g *Graph) classAsFeature(class int32, kind Kind) string {
	if set, ok := role.ParseFlag(g.LabelNames[class]); ok && kind != Category {
		return map[bool]string{false: "0", true: "1"}[set]
	}
	return g.LabelNames[class]
}

// answer is the class as a number, or one of the targets.
type answer struct {
	at      func(node int) float32 // unknown without a label
	nonzero []int32                // the first nodes where it is known and not zero
	nodes   int
	least   int // values that are not zero, for a copy to be no chance
}

// answers takes the number that stands for each class, and gives none for classes without.
func (g *Graph) answers(classes []int64) (answers []answer) {
	add := func(least int, at func(node int) float32) {
		a := answer{at: at, nodes: g.Nodes(), least: least}
		for node := 0; node < a.nodes && len(a.nonzero) < chanceNodes; node++ {
			if v := at(node); v != 0 && !isUnknown(v) {
				a.nonzero = append(a.nonzero, int32(node))
			}
		}
		answers = append(answers, a)
	}
	if g.Targets != nil {
		for j := range g.Targets.Cols {
			add(chanceValues, func(node int) float32 { return g.Targets.row(node)[j] })
		}
	} else if len(classes) > 1 {
		add(1, func(node int) float32 {
			if g.Labels[node] == NoLabel {
				return unknown
			}
			return float32(classes[g.Labels[node]])
		})
	}
	return answers
}

// equals tells whether a feature has the answer wherever both are known, and not by chance.
func (a answer) equals(named bool, feature func(node int) (v float32, present bool)) bool {
	// Most features are cleared by these few rows, which matters if they are mapped or sparse.
	for _, node := range a.nonzero {
		if v, present := feature(int(node)); present && v != a.at(int(node)) {
			return false
		}
	}
	if !named && len(a.nonzero) < a.least {
		return false
	}
	equal, varies, last := 0, false, float32(0)
	for node := range a.nodes {
		want := a.at(node)
		if isUnknown(want) {
			continue
		}
		if v, present := feature(node); present {
			if v != want {
				return false
			}
			equal, varies, last = equal+1, varies || equal > 0 && v != last, v
		}
	}
	return varies && (named || equal >= chanceNodes)
}

// checkNoLabelColumn refuses a matrix with a column that equals an answer. rows has the row of
// each node or -1, and is nil if they are in order.
func checkNoLabelColumn(answers []answer, x *Features, rows []int32) error {
	held, width := x.Dims()
	first, _ := x.nodes()
	var j int
	column := func(node int) (float32, bool) {
		if rows != nil {
			node = int(rows[node])
		}
		if node < first || node >= first+held {
			return 0, false
		}
		return x.at(node-first, j), true
	}
	for _, a := range answers {
		for j = range width {
			if a.equals(false, column) {
				return errs.Argument("column %d of the features, counted from 1, is a copy of the label, and would give the answer away: take it out", j+1)
			}
		}
	}
	return nil
}
