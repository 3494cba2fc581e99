package dataset

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

// chanceNodes is from how many labelled nodes on a feature does not equal the label by chance.
const chanceNodes = 20

// checkNoCopy refuses a feature of a file that gives the answer away.
func (l *labelColumn) checkNoCopy(g *Graph, file *nodeFile, f *feature) error {
	switch {
	case l == nil:
		return nil
	case f.Kind == Matrix:
		return errs.In(file.path, checkNoLabelColumn(g.Labels, numbers(g.LabelNames), f.matrix, f.rows))
	}
	named := role.MayBeLabel(f.Name) || slices.Contains(role.Words(f.Name), role.Lower(l.sheet.Name(l.column)))
	if !f.followsLabel(g, named) {
		return nil
	}
	return errs.In(file.path, file.sheet.Doubt(fmt.Sprintf("the column %s is a copy of the label, and would give the answer away", fileio.Quote(f.Name)),
		role.Given{Ignore: []string{f.Name}}))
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

// checkNoLabelColumn refuses a matrix with a column that equals the labels. classes has the
// number that stands for each label. rows has the row of each node or -1, and is nil if they are in order.
func checkNoLabelColumn(labels []int32, classes []int64, x *Features, rows []int32) error {
	if len(classes) < 2 {
		return nil
	}
	_, width := x.Dims()
	equal := make([]int, width) // the number of nodes whose label a column has
	labelled, zeros := 0, 0
	for node, class := range labels {
		row := node
		if rows != nil {
			row = int(rows[node])
		}
		if class == NoLabel || row < 0 {
			continue
		}
		// A sparse matrix leaves zeros out, so those count as equal until an entry says otherwise.
		label := float32(classes[class])
		if labelled++; label == 0 {
			zeros++
		}
		x.eachInRow(row, func(j int, v float32) {
			if v != 0 && v == label {
				equal[j]++
			} else if v != 0 && label == 0 {
				equal[j]--
			}
		})
		if labelled&(labelled-1) == 0 && !slices.Contains(equal, labelled-zeros) {
			return nil // Most matrices are cleared by a few rows, which matters if they are mapped.
		}
	}
	if j := slices.Index(equal, labelled-zeros); j >= 0 && labelled >= chanceNodes && zeros < labelled {
		return errs.Argument("column %d of the features, counted from 1, is a copy of the label, and would give the answer away: take it out", j+1)
	}
	return nil
}
