package recipe

import (
	"math"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/metrics"
)

// multilabel decides for each node or graph whether it has each of several labels.
var multilabel = Task{
	Name: dataset.Multilabel, Baseline: "each label's share", Outputs: sigmoid,
	metrics: table[scorer]{
		{"auc", scorer{score: meanOverColumns(yesOrNo(metrics.AUC[float64]))}},
		{"ap", scorer{score: meanOverColumns(yesOrNo(metrics.AveragePrecision[float64]))}},
		{"f1", scorer{score: pooled(func(predicted, known []int32) (float64, error) { return metrics.F1(predicted, known, metrics.Binary) })}},
		{Accuracy, scorer{score: pooled(metrics.Accuracy)}},
	},
	preferred:    func(Prior) []string { return []string{"auc", "f1"} },
	classWeights: oddsAgainst,
	skewed: func(p Prior) bool {
		var commoner float64
		for _, share := range p.Mean {
			commoner += max(share, 1-share)
		}
		return commoner > dominant*float64(len(p.Mean))
	},
	loss: losses{binaryCrossEntropy[float32], binaryCrossEntropy[half.BFloat16]},
}

func sigmoid(_ Prior, outputs []float64, logits []float32) {
	for k, logit := range logits {
		outputs[k] = 1 / (1 + math.Exp(-float64(logit)))
	}
}

// pooled scores the decisions on all labels together.
func pooled(score func(predicted, known []int32) (float64, error)) func(Prior, Estimates, Answers) float64 {
	return func(_ Prior, e Estimates, a Answers) float64 {
		var predictions, labels []int32
		for k := range a.Width {
			predicted, known := a.column(k, e.Outputs)
			predictions, labels = append(predictions, decided(predicted)...), append(labels, decided(known)...)
		}
		return orNaN(score(predictions, labels))
	}
}

// oddsAgainst gives the rows that have a label as much weight in all as those without it.
func oddsAgainst(p Prior) []float32 {
	weights := make([]float32, len(p.Mean))
	for k, share := range p.Mean {
		if weights[k] = 1; share > 0 && share < 1 {
			weights[k] = float32((1 - share) / share)
		}
	}
	return weights
}

func binaryCrossEntropy[T dense.Float](t *autograd.Tape, l *Learner[T], b *Batch[T]) *autograd.Var[T] {
	return meanOverTargets(t, l, b, autograd.BinaryCrossEntropy)
}
