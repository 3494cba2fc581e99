package half_test

import (
	"fmt"

	"github.com/edgewise-go/edgewise/half"
)

// Float16 keeps more digits, and BFloat16 more range.
func Example() {
	for _, v := range []float64{1.01, 100000} {
		fmt.Println(half.NewFloat16(v), half.NewBFloat16(v))
	}
	// Output:
	// 1.0097656 1.0078125
	// +Inf 99840
}
