package ids

import (
	"cmp"
	"math"
	"slices"
)

// Top returns the places of the k greatest scores, from the greatest down. In a tie the lower
// place comes first, and −Inf is never taken.
func Top[F float32 | float64](scores []F, k int) (best []int32) {
	k = min(k, len(scores))
	cut := func() {
		slices.SortStableFunc(best, func(a, b int32) int { return cmp.Compare(scores[b], scores[a]) })
		best = best[:min(k, len(best))]
	}
	least := F(math.Inf(-1))
	for i, score := range scores {
		if k == 0 || score <= least {
			continue
		}
		if best = append(best, int32(i)); len(best) == 2*k {
			cut()
			least = scores[best[k-1]]
		}
	}
	cut()
	return best
}
