package recipe

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/metrics"
)

// Accuracy is the name of the metric that every run on classes reports.
const Accuracy = "accuracy"

// classify gives each node or graph one class. Of two, the rarer is the one to find.
var classify = Task{
	Name: dataset.Classify, Baseline: "the commonest class", Outputs: softmax,
	metrics: table[scorer]{
		{Accuracy, scorer{ByClass: true, score: func(_ Prior, e Estimates, a Answers) float64 { return orNaN(metrics.Accuracy(e.Classes, a.Labels)) }}},
		{"f1", scorer{ByClass: true, score: classF1}},
		{"auc", scorer{score: rankClasses(metrics.AUC[float64])}},
		{"ap", scorer{score: rankClasses(metrics.AveragePrecision[float64])}},
	},
	preferred: func(p Prior) []string {
		switch {
		case !oneClassDominates(p):
			return []string{Accuracy}
		case len(p.Mean) == 2:
			return []string{"auc", Accuracy}
		}
		return []string{"f1", Accuracy}
	},
	classWeights: inverseShares,
	skewed:       oneClassDominates,
	loss:         losses{crossEntropy[float32], crossEntropy[half.BFloat16]},
}

func oneClassDominates(p Prior) bool { return slices.Max(p.Mean) > dominant && slices.Max(p.Mean) < 1 }

func softmax(_ Prior, outputs []float64, logits []float32) {
	most, sum := float64(slices.Max(logits)), 0.0
	for k, logit := range logits {
		outputs[k] = math.Exp(float64(logit) - most)
		sum += outputs[k]
	}
	for k := range logits {
		outputs[k] /= sum
	}
}

// rarer returns the less common of two classes, which in a tie is the second.
func rarer(p Prior) int {
	if p.Mean[0] < p.Mean[1] {
		return 0
	}
	return 1
}

func classF1(p Prior, e Estimates, a Answers) float64 {
	if !slices.ContainsFunc(a.Labels, func(class int32) bool { return class != a.Labels[0] }) {
		return math.NaN() // As for a ranking, one class alone says nothing of telling it from others.
	}
	if a.Width != 2 {
		return orNaN(metrics.F1(e.Classes, a.Labels, metrics.Macro))
	}
	isRarer := func(classes []int32) []int32 {
		marks := make([]int32, len(classes))
		for i, class := range classes {
			marks[i] = class ^ int32(1-rarer(p))
		}
		return marks
	}
	return orNaN(metrics.F1(isRarer(e.Classes), isRarer(a.Labels), metrics.Binary))
}

// rankClasses ranks each class against the rest.
func rankClasses(rank func([]float64, []int32) (float64, error)) func(Prior, Estimates, Answers) float64 {
	return func(p Prior, e Estimates, a Answers) float64 {
		if a.Width != 2 {
			return meanOverColumns(yesOrNo(rank))(p, e, a)
		}
		return orNaN(yesOrNo(rank)(a.column(rarer(p), e.Outputs)))
	}
}

// inverseShares gives every class the same weight in all, and the rows a mean weight of 1.
func inverseShares(p Prior) []float32 {
	present := len(slices.DeleteFunc(slices.Clone(p.Mean), func(share float64) bool { return share == 0 }))
	weights := make([]float32, len(p.Mean))
	for k, share := range p.Mean {
		if share > 0 {
			weights[k] = float32(1 / (share * float64(present)))
		}
	}
	return weights
}

func crossEntropy[T dense.Float](t *autograd.Tape, l *Learner[T], b *Batch[T]) *autograd.Var[T] {
	loss := autograd.CrossEntropy(t, l.Logits(t, b), b.Labels, autograd.LossOptions{Rows: b.Rows, ClassWeights: l.classWeights})
	if l.classWeights == nil {
		return loss
	}
	// Dividing by the rows, and not by their weights, makes the ranks' shares add up to the whole.
	labels := b.Labels
	if b.Rows != nil {
		pick := func(h *handle.Handle, y *dense.Tensor[int32]) error { return dense.Gather(h, y, b.Labels, 0, b.Rows) }
		labels = autograd.Apply(t, "the labels", b.Rows.Shape(), pick).Value()
	}
	weight := autograd.Mean(t, autograd.Gather(t, autograd.Const(t, l.classWeights), 0, labels))
	return autograd.Mul(t, loss, autograd.Convert[T](t, weight))
}
