package metrics_test

import (
	"fmt"

	"github.com/edgewise-go/edgewise/metrics"
)

// Of the four pairs of a positive and a negative, three are in the right order.
func ExampleAUC() {
	fmt.Println(metrics.AUC([]float32{-2, 0.5, 0, 3}, []int32{0, 0, 1, 1}))
	// Output: 0.75 <nil>
}
