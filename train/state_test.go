package train_test

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/train"
)

// ownModel has one weight, and a captured step whose gradient depends on dropout.
type ownModel[T dense.Float] struct {
	*nn.Model[T]
	weight *nn.Param[T]
	adam   *optim.Optimizer
	step   *handle.Recording
}

func newOwnModel[T dense.Float](c *gputest.Case, seed uint64, width int) *ownModel[T] {
	m := &ownModel[T]{Model: nn.NewModel[T](c.H, seed)}
	m.weight = m.NewParam("w", nn.Glorot[T], 4, width)
	drop := nn.NewDropout(m.Model, 0.5)
	m.adam = must(optim.NewAdam(c.H, []optim.Group[T]{{Params: m.Params()}}, optim.AdamOptions{Rate: 0.01, Schedule: optim.Schedule{Cosine: 10}}))
	m.step = must(c.H.Capture(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		return errors.Join(t.Backward(autograd.Sum(t, autograd.Exp(t, drop.Forward(t, m.weight.Var(t))))), m.adam.Step(h))
	}))
	c.Cleanup(func() { c.Must(errors.Join(m.step.Close(), m.adam.Close(), m.Close())) })
	return m
}

func (m *ownModel[T]) weightsAfter(c *gputest.Case, steps int) []float64 {
	for range steps {
		c.Must(m.step.Replay())
	}
	return gputest.Values(c, m.weight.Value)
}

func TestSaveAndRestore(t *testing.T) {
	gputest.RunFloats(t, saveAndRestore[float32], saveAndRestore[float64], saveAndRestore[half.Float16], saveAndRestore[half.BFloat16])
}

// Each file is from after three steps, and is never made again.
func TestAStoredStateGoesOn(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, version := range []string{"v1", "v2"} {
			stored, fresh := newOwnModel[float32](c, 2, 5), newOwnModel[float32](c, 1, 5)
			c.Must(dense.Fill(c.H, stored.adam.State().Int32["idle_steps"], 2))
			metadata := must(train.Restore(c.H, filepath.Join("testdata", version, "own.safetensors"), stored.Model, stored.adam))
			if got, want := stored.weightsAfter(c, 4), fresh.weightsAfter(c, 7); !floats.EqualApprox(got, want, 1e-5) || metadata["epoch"] != "3" {
				c.Errorf("%s gives %v and %v, want %v", version, metadata, got, want)
			}
		}
	})
}

func saveAndRestore[T dense.Float](c *gputest.Case) {
	path := filepath.Join(c.TempDir(), "own.safetensors")
	first, second, wider := newOwnModel[T](c, 1, 5), newOwnModel[T](c, 2, 5), newOwnModel[T](c, 1, 6)
	first.weightsAfter(c, 3)
	c.Must(train.Save(c.H, path, first.Model, first.adam, map[string]string{"epoch": "3"}))
	want := first.weightsAfter(c, 4)

	c.Must(dense.Fill(c.H, first.weight.Value.Index(0, 1), math.NaN()))
	wantError(c, train.Save(c.H, path, first.Model, first.adam, nil), train.ErrDiverged, "model.w holds NaN")
	wantError(c, train.Save(c.H, path, first.Model, nil, nil), handle.ErrArgument, "optimiser is nil")
	_, err := train.Restore(c.H, path, wider.Model, wider.adam)
	wantError(c, err, handle.ErrShape, "model.w")

	metadata := must(train.Restore(c.H, path, second.Model, second.adam))
	if got := second.weightsAfter(c, 4); !slices.Equal(got, want) || len(metadata) != 1 || metadata["epoch"] != "3" {
		c.Errorf("got %v and %v, want %v", metadata, got, want)
	}
}
