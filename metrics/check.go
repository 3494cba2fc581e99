package metrics

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
)

func checkLengths(name string, n int, truth string, truths int) error {
	switch {
	case n != truths:
		return errs.Shape("%s has %d elements, %s has %d", name, n, truth, truths)
	case n == 0:
		return errs.Argument("there are no examples")
	}
	return nil
}

// countPositives checks scores and their labels of 0 and 1, and returns the number of ones.
func countPositives[T float32 | float64](scores []T, labels []int32) (positives int, err error) {
	if err := checkLengths("scores", len(scores), "labels", len(labels)); err != nil {
		return 0, err
	}
	for i, label := range labels {
		switch {
		case math.IsNaN(float64(scores[i])):
			return 0, errs.Argument("score %d is NaN", i)
		case uint32(label) > 1:
			return 0, errs.Argument("label %d is %d, which is neither 0 nor 1", i, label)
		}
		positives += int(label)
	}
	return positives, nil
}
