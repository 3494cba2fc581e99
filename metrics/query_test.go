package metrics_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/edgewise-go/edgewise/metrics"
)

// overAllOrders returns the means of the three metrics over every way to break the ties.
func overAllOrders(scores []float64, labels []int32, k int) (recall, ndcg, mrr float64) {
	var relevant, ideal float64
	for _, label := range labels {
		if relevant += float64(label); label == 1 && int(relevant) <= k {
			ideal += 1 / math.Log2(1+relevant)
		}
	}
	orders := combin.Permutations(len(scores), len(scores))
	for _, order := range orders {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
		var reciprocal float64
		for i, item := range order {
			if labels[item] == 0 || math.IsInf(scores[item], -1) {
				continue
			}
			if reciprocal = max(reciprocal, 1/float64(i+1)); i < k {
				recall, ndcg = recall+1, ndcg+1/math.Log2(float64(i+2))
			}
		}
		mrr += reciprocal
	}
	n := float64(len(orders))
	return recall / relevant / n, ndcg / ideal / n, mrr / n
}

func TestQueriesAverageOverTheOrdersOfTies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{math.Inf(-1), -1, math.Copysign(0, -1), 0, 2.5, math.Inf(1)}
	for range 500 {
		n, k := 1+random.IntN(6), 1+random.IntN(7)
		scores, labels := make([]float64, n), make([]int32, n)
		for i := range n {
			scores[i], labels[i] = values[random.IntN(len(values))], random.Int32N(2)
		}
		labels[random.IntN(n)] = 1
		recall, ndcg, mrr := overAllOrders(scores, labels, k)
		near(t, recall)(metrics.RecallAt(scores, labels, k))
		near(t, ndcg)(metrics.NDCGAt(scores, labels, k))
		near(t, mrr)(metrics.MRR(scores, labels))
		if t.Failed() {
			t.Fatalf("with scores %v, labels %v and k = %d", scores, labels, k)
		}
	}
}
