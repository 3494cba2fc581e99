package ids_test

import (
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

func TestTop(t *testing.T) {
	scores := []float64{1, 3, math.Inf(-1), 3, 0, 2, 5, 3, -4, 4}
	all := []int32{6, 9, 1, 3, 7, 5, 0, 4, 8}
	for _, k := range []int{0, 1, 2, 3, 4, 5, 9, 10, math.MaxInt} {
		if got := ids.Top(scores, k); !slices.Equal(got, all[:min(k, len(all))]) {
			t.Errorf("the top %d are %v", k, got)
		}
	}
}
