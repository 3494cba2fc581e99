package recipe

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Metric scores a task's predictions, and so picks the best epoch.
type Metric struct {
	Name string
	scorer
	k int // what the name has after an @
}

type scorer struct {
	// Lower tells that less is better, and ByClass that it reads only Estimates.Classes.
	Lower, ByClass bool
	score          func(p Prior, e Estimates, a Answers) float64
	// Links have these in place of score.
	links    func(logits []float32, labels []int32, k int) (float64, error)
	bySource bool
}

// Estimates are what a model predicts of some nodes or graphs.
type Estimates struct {
	// Classes has the likeliest of each, where there is one class for each.
	Classes []int32
	// Outputs has a row of [Task.Outputs] for each.
	Outputs []float64
}

// Cut returns the first rows of e, whose Outputs have the given width, and the rest.
func (e Estimates) Cut(rows, width int) (first, rest Estimates) {
	classes, outputs := min(rows, len(e.Classes)), min(rows*width, len(e.Outputs))
	return Estimates{e.Classes[:classes], e.Outputs[:outputs]}, Estimates{e.Classes[classes:], e.Outputs[outputs:]}
}

// Score returns NaN where the answers allow none, as when there are none.
func (m Metric) Score(p Prior, e Estimates, a Answers) float64 { return m.score(p, e, a) }

// Baseline returns the score of predicting the prior for every row.
func (m Metric) Baseline(p Prior, a Answers) float64 {
	e := Estimates{Classes: slices.Repeat([]int32{int32(slices.Index(p.Mean, slices.Max(p.Mean)))}, a.Len())}
	if !m.ByClass {
		e.Outputs = slices.Repeat(p.Mean, a.Len())
	}
	return m.score(p, e, a)
}

// Metric returns one of the task's by its name.
func (t *Task) Metric(name string) (Metric, error) {
	kind, number, hasK := strings.Cut(name, "@")
	k, _ := strconv.Atoi(number)
	if hasK {
		kind += "@K"
	}
	switch {
	case !slices.Contains(t.metrics.names(), kind):
		return Metric{}, errs.Argument("metric is %.100q, and the task %s has %q", name, t.Name, t.metrics.names())
	case hasK && (k < 1 || strconv.Itoa(k) != number):
		return Metric{}, errs.Argument("metric is %.100q, and its K must be a number from 1, such as 20", name)
	}
	return Metric{name, t.metrics.get(kind), k}, nil
}

// IsError tells a metric in the units of the targets from one that goes from 0 to 1.
func IsError(metric string) bool { return slices.Contains(regress.metrics.names(), metric) }

// checkMetric refuses a name that no task has.
func checkMetric(name string) error {
	var names []string
	for _, t := range Tasks {
		kind, _, _ := strings.Cut(name, "@")
		if _, err := t.Metric(name); err == nil || slices.Contains(t.metrics.names(), kind+"@K") {
			return err
		}
		names = append(names, t.metrics.names()...)
	}
	slices.Sort(names)
	return errs.Argument("metric is %.100q, which is not one of %q", name, slices.Compact(names))
}

// Judges tells whether m has a score for these answers.
func (m Metric) Judges(p Prior, a Answers) bool { return a.Len() > 0 && !math.IsNaN(m.Baseline(p, a)) }

// ChooseMetric returns the metric that s names, which must be able to score a validation split, or else
// one that suits the prior. Only for the sake of a patience does that give way to one that can: by
// accuracy, a split without the rare class would pick an epoch that finds none of it.
func (t *Task) ChooseMetric(s Settings, p Prior, val Answers) (m Metric, err error) {
	names := []string{s.Metric}
	if s.Metric == "" {
		names = t.preferred(p)
	}
	for _, name := range names {
		if m, err = t.Metric(name); err != nil || val.Len() == 0 || s.Metric == "" && s.Patience == 0 || m.Judges(p, val) {
			return m, err
		}
	}
	return m, errs.Argument("the validation split has no %s, for which it needs rows with a class and rows without it", m.Name)
}

// orNaN is for a function of package metrics, whose only error here is that there is no score.
func orNaN(score float64, err error) float64 {
	if err != nil {
		return math.NaN()
	}
	return score
}

// meanOverColumns leaves out the columns that have no score.
func meanOverColumns(score func(predicted, known []float64) (float64, error)) func(Prior, Estimates, Answers) float64 {
	return func(_ Prior, e Estimates, a Answers) float64 {
		var sum, scored float64
		for k := range a.Width {
			if v, err := score(a.column(k, e.Outputs)); err == nil {
				sum, scored = sum+v, scored+1
			}
		}
		return sum / scored
	}
}

// yesOrNo adapts a metric of rankings to targets of 0 and 1.
func yesOrNo(rank func([]float64, []int32) (float64, error)) func(predicted, known []float64) (float64, error) {
	return func(predicted, known []float64) (float64, error) { return rank(predicted, decided(known)) }
}

// decided returns 1 for each probability above a half, and else 0.
func decided(probabilities []float64) []int32 {
	classes := make([]int32, len(probabilities))
	for i, p := range probabilities {
		if p > 0.5 {
			classes[i] = 1
		}
	}
	return classes
}
