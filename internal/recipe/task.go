package recipe

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Tasks are what a model can learn.
var Tasks = []*Task{&classify, &multilabel, &regress, &link}

// Task is all that sets one kind of prediction apart from the others.
type Task struct {
	Name dataset.Task
	// Baseline says what is predicted without a model.
	Baseline string
	// Outputs turns a row of logits into probabilities, or into targets in their own units.
	Outputs func(p Prior, outputs []float64, logits []float32)

	// standardizes tells that the network learns targets with a mean of 0 and a variance of 1.
	standardizes bool
	// metrics are those that apply, and preferred lists the defaults, of which a run takes
	// the first that its validation split has a score for.
	metrics   table[scorer]
	preferred func(Prior) []string
	// classWeights is nil if there are no classes.
	classWeights func(Prior) []float32
	// skewed tells that a model could do well by ignoring all classes but one.
	skewed func(Prior) bool
	loss   losses
}

// lossFunc returns the mean loss of l's network on the rows of b.
type lossFunc[T dense.Float] func(t *autograd.Tape, l *Learner[T], b *Batch[T]) *autograd.Var[T]

// losses has one generic loss in each type of weights, as [builders] does.
type losses struct {
	float32  lossFunc[float32]
	bfloat16 lossFunc[half.BFloat16]
}

// TaskNamed returns nil for an unknown name. An empty one stands for classes.
func TaskNamed(name dataset.Task) *Task {
	name = cmp.Or(name, dataset.Classify)
	if i := slices.IndexFunc(Tasks, func(t *Task) bool { return t.Name == name }); i >= 0 {
		return Tasks[i]
	}
	return nil
}

// Check refuses the settings that do not apply to t.
func (t *Task) Check(s Settings) (err error) {
	if s.ClassWeights && t.classWeights == nil {
		return errs.Argument("class-weights is set, and the task %s has no classes", t.Name)
	}
	if s.Metric != "" {
		_, err = t.Metric(s.Metric)
	}
	return err
}

// ClassWeights returns those of a loss in which every class weighs the same.
func (t *Task) ClassWeights(p Prior) []float32 { return t.classWeights(p) }

// Skewed tells that one answer is so common that a model could do well by giving no other.
func (t *Task) Skewed(p Prior) bool { return t.skewed != nil && t.skewed(p) }

// dominant is the share above which the commonest answer makes a set skewed.
const dominant = 0.7
