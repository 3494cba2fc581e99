package train

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// labelled is the answers and the splits of a graph's nodes or of a collection's graphs.
type labelled struct {
	task             dataset.Task
	labels           []int32
	targets          *dataset.Dense
	classes          int
	names            []string
	train, val, test []int32

	unit  string // "node" or "graph"
	count int
	name  func(row int) string
}

func labelledNodes(g *dataset.Graph) labelled {
	nodes := g.Nodes()
	name := func(node int) string { return nodeName(g, node) }
	return labelled{cmp.Or(g.Task, dataset.Classify), g.Labels, g.Targets, g.Classes, g.LabelNames, g.Train, g.Val, g.Test, "node", nodes, name}
}

// labelledGraphs takes all the graphs that have an answer to train on, unless c has a split.
func labelledGraphs(c *dataset.Collection) labelled {
	l := labelled{cmp.Or(c.Task, dataset.Classify), c.Labels, c.Targets, c.Classes, c.LabelNames, c.Train, c.Val, c.Test, "graph", c.Graphs(), strconv.Itoa}
	if !hasSplit(c) && l.checkSizes() == nil {
		for graph := range l.count {
			if l.known(graph) {
				l.train = append(l.train, int32(graph))
			}
		}
	}
	return l
}

func hasSplit(c *dataset.Collection) bool { return len(c.Train)+len(c.Val)+len(c.Test) > 0 }

func (l labelled) answers() recipe.Answers {
	if l.task == dataset.Classify {
		return recipe.Answers{Labels: l.labels, Width: l.classes}
	}
	return recipe.Answers{Targets: l.targets.Values, Width: l.targets.Cols}
}

func (l labelled) known(row int) bool {
	if l.task == dataset.Classify {
		return l.labels[row] != dataset.NoLabel
	}
	return slices.ContainsFunc(l.answers().Row(row), func(v float32) bool { return !math.IsNaN(float64(v)) })
}

func (l labelled) checkSizes() error {
	switch t := l.targets; {
	case recipe.TaskNamed(l.task) == nil:
		return errs.Argument("there is no task %.100q", l.task)
	case l.task == dataset.Link:
		return errs.Argument("the task link needs one graph, and the data has many")
	case l.task == dataset.Classify && len(l.labels) != l.count:
		return errs.Shape("there are %d %ss and %d labels", l.count, l.unit, len(l.labels))
	case l.task == dataset.Classify:
	case t == nil:
		return errs.Argument("there are no %ss with labels to train on, which for the task %s are the Targets", l.unit, l.task)
	case t.Rows != l.count || t.Cols < 1 || len(t.Values) != t.Rows*t.Cols:
		return errs.Shape("there are %d %ss, and Targets is %dx%d with %d values", l.count, l.unit, t.Rows, t.Cols, len(t.Values))
	}
	return nil
}

func (l labelled) check() error {
	if err := l.checkSizes(); err != nil {
		return err
	}
	if len(l.train) == 0 {
		return errs.Argument("there are no %ss with labels to train on", l.unit)
	}
	names := []string{1: "Train", 2: "Val", 3: "Test"}
	splitOf := make([]uint8, l.count)
	for split, list := range [][]int32{1: l.train, 2: l.val, 3: l.test} {
		for _, row := range list {
			if row < 0 || int(row) >= l.count {
				return errs.Argument("a split has %s %d, and there are %d %[1]ss", l.unit, row, l.count)
			}
			switch other := int(splitOf[row]); {
			case other == split:
				return errs.Argument("%s %s is twice in %s", l.unit, l.name(int(row)), names[split])
			case other != 0:
				return errs.Argument("%[1]s %[2]s is in both %[3]s and %[4]s, and the splits must share no %[1]s", l.unit, l.name(int(row)), names[other], names[split])
			}
			if err := l.checkAnswer(int(row)); err != nil {
				return err
			}
			splitOf[row] = uint8(split)
		}
	}
	return nil
}

func (l labelled) checkAnswer(row int) error {
	if l.task == dataset.Classify {
		if label := l.labels[row]; label < 0 || int(label) >= l.classes {
			return errs.Argument("%s %s is in a split with label %d, and there are %d classes", l.unit, l.name(row), label, l.classes)
		}
		return nil
	}
	for _, v := range l.answers().Row(row) {
		if v := float64(v); math.IsInf(v, 0) || l.task == dataset.Multilabel && v != 0 && v != 1 && !math.IsNaN(v) {
			return errs.Argument("%s %s has the target %v, which the task %s cannot learn", l.unit, l.name(row), v, l.task)
		}
	}
	if !l.known(row) {
		return errs.Argument("%s %s is in a split, and none of its targets is known", l.unit, l.name(row))
	}
	return nil
}

// describeAnswers checks that l is for one of the tasks, and fits to it the prior and the metric.
func (d *description) describeAnswers(l labelled, tasks []dataset.Task) (err error) {
	if !slices.Contains(tasks, l.task) {
		return errs.Argument("the data was read for the task %.100q, and this call is for %q: see dataset.Options.Task", l.task, tasks)
	}
	if err := l.check(); err != nil {
		return err
	}
	answers := l.answers()
	if d.Labels, err = labelNames(l.names, answers.Width); err != nil {
		return err
	}
	if d.Sizes.Classes = answers.Width; l.task != dataset.Classify {
		d.Sizes.Task = l.task
	}
	if err := d.task().Check(d.Settings); err != nil {
		return err
	}
	d.Prior = answers.Select(l.train).Prior()
	if err := d.checkPrecision(); err != nil {
		return err
	}
	metric, err := d.task().ChooseMetric(d.Settings, d.Prior, answers.Select(l.val))
	d.Metric = metric.Name
	return err
}

// validates tells whether the run's metric can score these rows, and so pick an epoch by them.
func (d *description) validates(l labelled, val []int32) bool {
	return d.metric().Judges(d.Prior, l.answers().Select(val))
}

// checkPrecision refuses a target whose values lie so close, for their size, that rounding to
// float32 has blurred them. A model would seem to predict it well.
func (d *description) checkPrecision() error {
	for k, deviation := range d.Prior.Deviation {
		if mean := d.Prior.Mean[k]; deviation < 1e-5*math.Abs(mean) {
			return errs.Argument("the target %s varies too little around %.7g for the 7 digits of float32: subtract that number from it", shown(d.Labels[k]), mean)
		}
	}
	return nil
}

// labelNames returns the names of so many classes or targets, which without any are their numbers.
func labelNames(names []string, classes int) ([]string, error) {
	if err := memlimit.Check(32*int64(classes), 0, "naming %d classes", classes); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		for class := range classes {
			names = append(names, strconv.Itoa(class))
		}
	}
	if len(names) != classes {
		return nil, errs.Shape("there are %d classes or targets and %d LabelNames", classes, len(names))
	}
	return names, nil
}

// outputs returns the probabilities or the targets that some rows of logits stand for.
func (d *description) outputs(logits []float32) []float64 {
	width, outputs, task := d.Sizes.Classes, make([]float64, len(logits)), d.task()
	parallel.For(len(logits)/width, 1+1<<14/width, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			task.Outputs(d.Prior, outputs[row*width:][:width], logits[row*width:][:width])
		}
	})
	return outputs
}
