package metrics_test

import (
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/metrics"
)

// Of the four pairs of a positive and a negative, three are in the right order.
func ExampleAUC() {
	fmt.Println(metrics.AUC([]float32{-2, 0.5, 0, 3}, []int32{0, 0, 1, 1}))
	// Output: 0.75 <nil>
}

// The first item was seen in training. Of the two relevant ones, the second ties for the last place that counts.
func ExampleRecallAt() {
	seen := math.Inf(-1)
	fmt.Println(metrics.RecallAt([]float64{seen, 0.9, 0.4, 0.4}, []int32{0, 1, 1, 0}, 2))
	// Output: 0.75 <nil>
}
