package metrics

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// RecallAt returns the share of a query's relevant items that are among its first k.
// It takes time linear in the items, for a small k.
func RecallAt[T float32 | float64](scores []T, labels []int32, k int) (float64, error) {
	hits, relevant, err := gainAt(scores, labels, k, func(int) float64 { return 1 })
	if err != nil {
		return 0, errs.In("metrics.RecallAt", err)
	}
	return hits / float64(relevant), nil
}

// NDCGAt returns the normalised discounted cumulative gain of a query's first k items: the sum
// of 1/log₂(1 + rank) over the relevant ones, divided by that of a perfect ranking. Ranks start
// at 1. It takes time linear in the items, for a small k.
func NDCGAt[T float32 | float64](scores []T, labels []int32, k int) (float64, error) {
	discount := func(rank int) float64 { return 1 / math.Log2(float64(1+rank)) }
	gain, relevant, err := gainAt(scores, labels, k, discount)
	if err != nil {
		return 0, errs.In("metrics.NDCGAt", err)
	}
	return gain / sumOfRanks(1, min(k, relevant), discount), nil
}

// MRR returns the reciprocal of the rank of a query's first relevant item, or 0 if none is
// retrieved. Its mean over the queries is the mean reciprocal rank. It takes linear time.
func MRR[T float32 | float64](scores []T, labels []int32) (float64, error) {
	if _, err := countRelevant(scores, labels); err != nil {
		return 0, errs.In("metrics.MRR", err)
	}
	best := T(math.Inf(-1))
	for i, label := range labels {
		if label == 1 {
			best = max(best, scores[i])
		}
	}
	if math.IsInf(float64(best), -1) {
		return 0, nil
	}
	var above, tied, relevant int
	for i, score := range scores {
		if score > best {
			above++
		}
		if score == best {
			tied, relevant = tied+1, relevant+int(labels[i])
		}
	}
	mean, noneYet := 0.0, 1.0 // the chance that the first i of the tied items are all irrelevant
	for i := 0; noneYet > 0; i++ {
		hit := float64(relevant) / float64(tied-i)
		mean += noneYet * hit / float64(above+i+1)
		noneYet *= 1 - hit
	}
	return mean, nil
}

func countRelevant[T float32 | float64](scores []T, labels []int32) (int, error) {
	relevant, err := countPositives(scores, labels)
	if err == nil && relevant == 0 {
		err = errs.Argument("all the labels are 0, and a query needs a relevant item")
	}
	return relevant, err
}

// gainAt returns the sum of worth(rank) over the relevant items among the first k. Tied items
// share the worth of their ranks evenly.
func gainAt[T float32 | float64](scores []T, labels []int32, k int, worth func(rank int) float64) (gain float64, relevant int, err error) {
	if k < 1 {
		return 0, 0, errs.Argument("k is %d, and must be at least 1", k)
	}
	if relevant, err = countRelevant(scores, labels); err != nil {
		return 0, 0, err
	}
	var r ranking
	least := kthHighest(scores, min(k, len(scores)))
	for i, score := range scores {
		if score >= least && !math.IsInf(float64(score), -1) {
			r.add(keyOf(score), labels[i])
		}
	}
	r.sort()
	r.descend(func(tied, seen tally) {
		first, last := int(seen.all()-tied.all())+1, int(seen.all())
		gain += tied.positives / tied.all() * sumOfRanks(first, min(last, k), worth)
	})
	return gain, relevant, nil
}

func sumOfRanks(first, last int, worth func(rank int) float64) (sum float64) {
	for rank := first; rank <= last; rank++ {
		sum += worth(rank)
	}
	return sum
}

// kthHighest keeps the scores that may be among the k highest, and drops half of them whenever
// there are 2k. So most scores cost one comparison.
func kthHighest[T float32 | float64](scores []T, k int) T {
	kept := append(make([]T, 0, 2*k), scores[:k]...)
	trim := func() T {
		slices.Sort(kept)
		kept = slices.Delete(kept, 0, len(kept)-k)
		return kept[0]
	}
	least := trim()
	for _, score := range scores[k:] {
		if score > least {
			if kept = append(kept, score); len(kept) == 2*k {
				least = trim()
			}
		}
	}
	return trim()
}
