package dataset

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// Task is what is to be predicted.
type Task string

// The tasks.
const (
	Classify   Task = "classify"   // one class for each node or graph
	Multilabel Task = "multilabel" // any number of classes for each
	Regress    Task = "regress"    // one or more numbers for each
	Link       Task = "link"       // which nodes an edge joins
)

// needsTask ends a sentence about labels that the task at hand cannot take.
func needsTask(task Task) string { return "which needs -task " + string(task) }

// hasTargets tells whether the labels of a task are a matrix of targets.
func (t Task) hasTargets() bool { return t == Multilabel || t == Regress }

func (t Task) check() error {
	if !slices.Contains([]Task{"", Classify, Multilabel, Regress, Link}, t) {
		return errs.Argument("the task is %s, want classify, multilabel, regress or link", fileio.Quote(string(t)))
	}
	return nil
}

// choose returns the place among names of the type to predict: the one that on names, or
// else the only one of the candidates, which are places too.
func choose(item, on string, names []string, candidates []int) (int, error) {
	switch k := slices.Index(names, on); {
	case on != "" && k < 0:
		return 0, errs.Argument("-on names the type of %s %s, and there are only %q", item, fileio.Quote(on), names)
	case on != "":
		return k, nil
	case len(candidates) == 1:
		return candidates[0], nil
	}
	choices := make([]string, len(candidates))
	for i, k := range candidates {
		choices[i] = "-on " + names[k]
	}
	return 0, errs.Argument("several types of %s could be predicted: choose one with %s", item, strings.Join(choices, " or "))
}

// chooseNodes returns the place among names of the type of node whose labels are read, given
// those that have any, and the one to take if none has.
func (o Options) chooseNodes(names []string, labelled []int, otherwise int) (int, error) {
	switch {
	case o.Task == Link:
		return 0, nil
	case labelled == nil:
		labelled = []int{otherwise}
	case o.NoLabels:
		labelled = labelled[:1]
	}
	return choose("node", o.On, names, labelled)
}
