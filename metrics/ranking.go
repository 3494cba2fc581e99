package metrics

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// AUC returns the area under the ROC curve: the chance that a positive example has
// a higher score than a negative one, where a tie counts half.
//
// A label is 1 for a positive and 0 for a negative, and both must occur. No score
// may be NaN. Only their order matters, so logits will do.
func AUC[T float32 | float64](scores []T, labels []int32) (float64, error) {
	r, err := rank(scores, labels)
	if err != nil {
		return 0, errs.In("metrics.AUC", err)
	}
	var wins float64
	r.descend(func(tied, seen tally) {
		wins += tied.positives * (r.total().negatives - seen.negatives + tied.negatives/2)
	})
	return wins / (r.total().positives * r.total().negatives), nil
}

// AveragePrecision returns the mean over the positive examples of the precision
// among those that score at least as high. So ties share one threshold, and nothing
// is interpolated. It takes what [AUC] takes.
func AveragePrecision[T float32 | float64](scores []T, labels []int32) (float64, error) {
	r, err := rank(scores, labels)
	if err != nil {
		return 0, errs.In("metrics.AveragePrecision", err)
	}
	var sum float64
	r.descend(func(tied, seen tally) { sum += tied.positives * seen.positives / (seen.positives + seen.negatives) })
	return sum / r.total().positives, nil
}

// ranking is the scores of each class, in ascending order.
type ranking struct{ positives, negatives []float64 }

// tally is numbers of examples.
type tally struct{ positives, negatives float64 }

func rank[T float32 | float64](scores []T, labels []int32) (r ranking, err error) {
	if err := checkLengths("scores", len(scores), len(labels)); err != nil {
		return r, err
	}
	for i, label := range labels {
		switch score := float64(scores[i]); {
		case math.IsNaN(score):
			return r, errs.Argument("score %d is NaN", i)
		case label == 1:
			r.positives = append(r.positives, score)
		case label == 0:
			r.negatives = append(r.negatives, score)
		default:
			return r, errs.Argument("label %d is %d, which is neither 0 nor 1", i, label)
		}
	}
	if r.positives == nil || r.negatives == nil {
		return r, errs.Argument("all the labels are %d, and both classes must occur", labels[0])
	}
	slices.Sort(r.positives)
	slices.Sort(r.negatives)
	return r, nil
}

func (r ranking) total() tally { return tally{float64(len(r.positives)), float64(len(r.negatives))} }

// descend visits each distinct score of a positive, from the highest down, with the
// examples that have it, and those that have at least it.
func (r ranking) descend(visit func(tied, seen tally)) {
	p, n := len(r.positives), len(r.negatives)
	for p > 0 {
		score := r.positives[p-1]
		var tied tally
		for ; p > 0 && r.positives[p-1] == score; p-- {
			tied.positives++
		}
		for ; n > 0 && r.negatives[n-1] >= score; n-- {
			if r.negatives[n-1] == score {
				tied.negatives++
			}
		}
		visit(tied, tally{float64(len(r.positives) - p), float64(len(r.negatives) - n)})
	}
}
