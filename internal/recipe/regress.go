package recipe

import (
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/metrics"
)

// regress gives each node or graph one or more numbers.
var regress = Task{
	Name: dataset.Regress, Baseline: "the mean", standardizes: true,
	Outputs: func(p Prior, outputs []float64, logits []float32) {
		for k, logit := range logits {
			outputs[k] = p.Mean[k] + p.Deviation[k]*float64(logit)
		}
	},
	metrics: table[scorer]{
		{"rmse", scorer{Lower: true, score: meanOverColumns(metrics.RMSE[float64])}},
		{"mae", scorer{Lower: true, score: meanOverColumns(metrics.MAE[float64])}},
	},
	preferred: func(Prior) []string { return []string{"rmse"} },
	loss:      losses{meanSquaredError[float32], meanSquaredError[half.BFloat16]},
}

func meanSquaredError[T dense.Float](t *autograd.Tape, l *Learner[T], b *Batch[T]) *autograd.Var[T] {
	return meanOverTargets(t, l, b, autograd.MeanSquaredError)
}

var isKnown = formula.MustParse(`func(target) { return where(abs(target) >= 0, 1, 0) }`)

// meanOverTargets returns a loss on b's targets, which keep their float32.
func meanOverTargets[T dense.Float](t *autograd.Tape, l *Learner[T], b *Batch[T],
	loss func(*autograd.Tape, *autograd.Var[float32], *dense.Tensor[float32], autograd.LossOptions) *autograd.Var[float32],
) *autograd.Var[T] {
	options := autograd.LossOptions{Rows: b.Rows, ClassWeights: l.classWeights, IgnoreNaN: b.partial}
	mean := loss(t, autograd.Convert[float32](t, l.Logits(t, b)), b.Targets, options)
	if b.partial { // Dividing by all the cells, known or not, makes the ranks' shares add up to the whole.
		targets := autograd.Const(t, b.Targets)
		if b.Rows != nil {
			targets = autograd.Gather(t, targets, 0, b.Rows)
		}
		mean = autograd.Mul(t, mean, autograd.Mean(t, autograd.Map(t, isKnown, targets)))
	}
	return autograd.Convert[T](t, mean)
}
