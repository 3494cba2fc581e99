package metrics_test

import (
	"errors"
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/metrics"
)

// near allows for the rounding of a long sum.
func near(t *testing.T, want float64) func(float64, error) { return within(t, 1e-13, want) }

func within(t *testing.T, tolerance, want float64) func(float64, error) {
	return func(got float64, err error) {
		if t.Helper(); err != nil || math.IsNaN(got) || math.Abs(got-want) > tolerance {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
}

func TestScores(t *testing.T) {
	scores, labels := []float32{0.5, 0.9, 0.5, 0.1, 0.5, 0.7}, []int32{1, 1, 0, 0, 1, 0}
	within(t, 1e-15, 6.0/9)(metrics.AUC(scores, labels))
	within(t, 1e-15, (1+2*0.6)/3)(metrics.AveragePrecision(scores, labels))
	within(t, 1e-15, 0.4)(metrics.F1([]int32{1, 0, 1, 0, 0, 0}, labels, metrics.Binary))
	within(t, 1e-15, 0.5)(metrics.F1([]int32{1, 1, 7, 0, 0, 1}, labels, metrics.Micro))
	within(t, 1e-15, (0.4+2.0/3+0)/3)(metrics.F1([]int32{1, 1, 7, 0, 0, 1}, labels, metrics.Macro))
}

func TestRefusals(t *testing.T) {
	refused := func(kind error) func(float64, error) {
		return func(_ float64, err error) {
			if t.Helper(); !errors.Is(err, kind) {
				t.Errorf("got %v, want %v", err, kind)
			}
		}
	}
	refused(handle.ErrShape)(metrics.AUC([]float64{1}, []int32{0, 1}))
	refused(handle.ErrArgument)(metrics.AUC([]float64{1, math.NaN()}, []int32{0, 1}))
	refused(handle.ErrArgument)(metrics.AUC([]float64{1, 2}, []int32{0, 2}))
	refused(handle.ErrArgument)(metrics.AveragePrecision([]float64{1, 2}, []int32{1, 1}))
	refused(handle.ErrArgument)(metrics.F1(nil, nil, metrics.Macro))
	refused(handle.ErrArgument)(metrics.F1([]int32{2}, []int32{1}, metrics.Binary))
	refused(handle.ErrArgument)(metrics.Accuracy([]int32{0}, []int32{-1}))
	refused(handle.ErrShape)(metrics.RMSE([]float32{1}, nil))
	refused(handle.ErrArgument)(metrics.MAE([]float64{1}, []float64{math.NaN()}))
	refused(handle.ErrArgument)(metrics.RecallAt([]float64{1}, []int32{1}, 0))
	refused(handle.ErrArgument)(metrics.NDCGAt([]float64{1}, []int32{0}, 1))
	refused(handle.ErrArgument)(metrics.MRR([]float64{1, 2}, []int32{1, -1}))
}
