package dataset

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// unknown is a target that is not known.
var unknown = float32(math.NaN())

func isUnknown(v float32) bool { return math.IsNaN(float64(v)) }

func unknownTargets(rows, cols int, memoryLimit int64) (*Dense, error) {
	if err := memlimit.Check(4*int64(rows)*int64(cols), memoryLimit, "%d rows of %d targets", rows, cols); err != nil {
		return nil, err
	}
	return &Dense{rows, cols, slices.Repeat([]float32{unknown}, rows*cols)}, nil
}

// isLabelled tells whether a node or a graph has a class, or any target that is known.
func isLabelled(labels []int32, targets *Dense, item int) bool {
	if targets == nil {
		return labels[item] != NoLabel
	}
	return slices.ContainsFunc(targets.row(item), func(v float32) bool { return !isUnknown(v) })
}

// strata returns the groups that a split shares out evenly: the classes, or else one group
// of all that have a target.
func strata(labels []int32, targets *Dense) []int32 {
	if targets == nil {
		return labels
	}
	groups := make([]int32, len(labels))
	for item := range groups {
		if !isLabelled(labels, targets, item) {
			groups[item] = NoLabel
		}
	}
	return groups
}

// fits tells whether a value can be a target of the task.
func (t Task) fits(v float32) bool {
	return isUnknown(v) || v == 0 || v == 1 || t == Regress && !notFinite(v)
}

// wanted says what fits.
func (t Task) wanted() string {
	if t == Regress {
		return "want a finite number"
	}
	return "want 0 or 1, as other numbers are classes or else a quantity, " + needsTask(Regress)
}

// taskOf returns the task for several labels that have these values.
func taskOf(values []float32) Task {
	if slices.ContainsFunc(values, func(v float32) bool { return !Multilabel.fits(v) }) {
		return Regress
	}
	return Multilabel
}
