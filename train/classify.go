package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// ErrDiverged is wrapped by the error of a run whose loss is NaN or infinite.
var ErrDiverged = errors.New("training diverged")

// Options configure a run. The zero value trains a GCN by its recipe.
type Options struct {
	// Model is one of [Models]. Empty stands for "gcn".
	Model string
	// Epochs is the number of steps. Zero stands for the recipe's.
	Epochs int
	// Seed decides the first weights and the dropout.
	Seed uint64
	// Progress, if not nil, is called after each of the epochs, on the caller's
	// goroutine.
	Progress func(e Epoch, epochs int)
}

// Epoch is the outcome of one step.
type Epoch struct {
	// Number counts from 1.
	Number int
	// Loss is on the training nodes, with dropout and before the update.
	Loss float64
	// The accuracies are after the update, and from 0 to 1. That of a split
	// without nodes is NaN.
	ValAccuracy, TestAccuracy float64
}

// Result is the outcome of a run.
type Result struct {
	// Best is the first epoch with the best validation accuracy, or the last if
	// there are no validation nodes. Its TestAccuracy is the one to report.
	Best Epoch
	// Last is the last epoch that was completed.
	Last Epoch
	// EpochTime is the mean wall time of a step, until its loss has been read.
	// It leaves out the evaluation.
	EpochTime time.Duration
}

// ClassifyNodes trains a model on g's training nodes, and evaluates it after each
// epoch. It frees all that it allocates.
//
// If ctx ends, it stops after the epoch in progress, and its error wraps that of
// ctx. With any error the result covers the epochs that were completed.
func ClassifyNodes(ctx context.Context, h *handle.Handle, g *dataset.Graph, options Options) (Result, error) {
	r := &run{h: h, data: g}
	defer r.close()
	err := r.train(ctx, options)
	return r.result, errs.In("train.ClassifyNodes", err)
}

// run is a call of ClassifyNodes.
type run struct {
	h              *handle.Handle
	data           *dataset.Graph
	learner        learner
	step, evaluate *handle.Recording
	stepping       time.Duration
	result         Result
}

func (r *run) train(ctx context.Context, options Options) error {
	recipe, ok := recipes[cmp.Or(options.Model, "gcn")]
	switch {
	case ctx == nil:
		return errs.Argument("the context is nil")
	case !ok:
		return errs.Argument("Model is %q, which is not one of %q", options.Model, Models())
	case options.Epochs < 0:
		return errs.Argument("Epochs is %d", options.Epochs)
	}
	if err := r.prepare(recipe, options.Seed); err != nil {
		return err
	}
	epochs := cmp.Or(options.Epochs, recipe.epochs)
	for done := range epochs {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("stopped after %d of %d epochs: %w", done, epochs, err)
		}
		if err := r.epoch(done + 1); err != nil {
			return err
		}
		if options.Progress != nil {
			options.Progress(r.result.Last, epochs)
		}
	}
	return nil
}

func (r *run) prepare(recipe recipe, seed uint64) (err error) {
	if err := checkGraph(r.data); err != nil {
		return err
	}
	if err := r.learner.build(r.h, r.data, recipe, seed); err != nil {
		return err
	}
	if r.step, err = r.h.Capture(r.learner.step); err != nil {
		return err
	}
	if r.evaluate, err = r.h.Capture(r.learner.evaluate); err != nil {
		return err
	}
	return r.h.Sync() // Or the uploads would count as time of the first step.
}

func (r *run) epoch(number int) error {
	start := time.Now()
	loss, err := replay(r.h, r.step, r.learner.loss)
	if err != nil {
		return err
	}
	r.stepping += time.Since(start)
	e := Epoch{Number: number, Loss: float64(loss[0]), ValAccuracy: math.NaN(), TestAccuracy: math.NaN()}
	if math.IsNaN(e.Loss) || math.IsInf(e.Loss, 0) {
		return fmt.Errorf("the loss is %v in epoch %d; look for NaN or huge values in the features and the edge weights: %w", e.Loss, number, ErrDiverged)
	}

	accuracies, err := replay(r.h, r.evaluate, r.learner.accuracies)
	if err != nil {
		return err
	}
	if len(r.data.Val) > 0 {
		e.ValAccuracy = accuracies[0]
	}
	if len(r.data.Test) > 0 {
		e.TestAccuracy = accuracies[1]
	}
	if number == 1 || len(r.data.Val) == 0 || e.ValAccuracy > r.result.Best.ValAccuracy {
		r.result.Best = e
	}
	r.result.Last, r.result.EpochTime = e, r.stepping/time.Duration(number)
	return nil
}

// replay runs work, and returns what it leaves in result.
func replay[T dense.Elem](h *handle.Handle, work *handle.Recording, result *dense.Tensor[T]) ([]T, error) {
	if err := work.Replay(); err != nil {
		return nil, err
	}
	return result.ToSlice(h)
}

// close can fail only on a failed device, which the handle goes on reporting.
func (r *run) close() { _ = errors.Join(r.step.Close(), r.evaluate.Close(), r.learner.close()) }
