package metrics

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// RMSE returns the root of the mean of (prediction − target)².
func RMSE[T float32 | float64](predictions, targets []T) (float64, error) {
	mean, err := meanError(predictions, targets, func(d float64) float64 { return d * d })
	return math.Sqrt(mean), errs.In("metrics.RMSE", err)
}

// MAE returns the mean of |prediction − target|.
func MAE[T float32 | float64](predictions, targets []T) (float64, error) {
	mean, err := meanError(predictions, targets, math.Abs)
	return mean, errs.In("metrics.MAE", err)
}

func meanError[T float32 | float64](predictions, targets []T, cost func(difference float64) float64) (float64, error) {
	if err := checkLengths("predictions", len(predictions), "targets", len(targets)); err != nil {
		return 0, err
	}
	var sum float64
	for i, target := range targets {
		difference := float64(predictions[i]) - float64(target)
		if math.IsNaN(difference) {
			return 0, errs.Argument("example %d has prediction %v and target %v", i, predictions[i], target)
		}
		sum += cost(difference)
	}
	return sum / float64(len(targets)), nil
}
