package metrics

import "github.com/edgewise-go/edgewise/internal/errs"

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
	r.descend(func(tied, seen tally) { sum += tied.positives * seen.positives / seen.all() })
	return sum / r.total().positives, nil
}

// ranking is the scores of each class, in ascending order once sorted.
type ranking struct{ positives, negatives []key }

// tally is numbers of examples.
type tally struct{ positives, negatives float64 }

func (t tally) all() float64 { return t.positives + t.negatives }

func rank[T float32 | float64](scores []T, labels []int32) (ranking, error) {
	positives, err := countPositives(scores, labels)
	if err != nil {
		return ranking{}, err
	}
	if positives == 0 || positives == len(labels) {
		return ranking{}, errs.Argument("all the labels are %d, and both classes must occur", labels[0])
	}
	r := ranking{make([]key, 0, positives), make([]key, 0, len(labels)-positives)}
	for i, label := range labels {
		r.add(keyOf(scores[i]), label)
	}
	r.sort()
	return r, nil
}

func (r *ranking) add(score key, label int32) {
	if label == 1 {
		r.positives = append(r.positives, score)
	} else {
		r.negatives = append(r.negatives, score)
	}
}

func (r *ranking) sort() { r.positives, r.negatives = sortKeys(r.positives), sortKeys(r.negatives) }

func (r *ranking) total() tally { return tally{float64(len(r.positives)), float64(len(r.negatives))} }

// descend visits each distinct score of a positive, from the highest down, with the
// examples that have it, and those that have at least it.
func (r *ranking) descend(visit func(tied, seen tally)) {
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
