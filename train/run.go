package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/optim"
)

// fold is a model with its share of the data. What it does in an epoch depends only
// on the epoch's number and the learner's state, so a checkpoint needs no more.
type fold[T dense.Float] struct {
	*recipe.Learner[T]
	train    func(epoch int) (loss float64, err error)
	evaluate func() (scores, error)
	baseline float64
}

// run is a call that trains. Its folds take each epoch in turn, so that it can be
// stopped, and given more epochs, as a whole.
type run[T dense.Float] struct {
	h *handle.Handle
	description
	options   Options
	validates bool // whether a validation split picks the epoch
	// matchData refuses data that is not that of a run to resume, and else readies it for that.
	matchData func(saved *description) error
	// sharesEvaluation tells that all ranks call the evaluate of a fold.
	sharesEvaluation bool

	folds []fold[T]
	owned []io.Closer

	epochs       []Epoch
	stopping     optim.EarlyStopping
	checkpointer checkpointer

	timed    int // epochs of this call
	training time.Duration
}

// execute has prepare add the folds, trains them, and frees everything.
func (r *run[T]) execute(ctx context.Context, prepare func() error) (Result, error) {
	defer r.close()
	switch {
	case ctx == nil:
		return Result{}, errs.Argument("the context is nil")
	case r.Settings.Patience > 0 && !r.validates:
		return Result{}, errs.Argument("patience is %d, and there is no validation split to judge by", r.Settings.Patience)
	}
	if err := r.checkRanks(); err != nil {
		return Result{}, err
	}
	from, err := r.fetchCheckpoint(r.openDir)
	if err == nil && from != nil {
		err = r.adopt(from)
	}
	if err == nil {
		err = prepare()
	}
	if err == nil {
		err = r.begin(from)
	}
	if err != nil {
		return Result{}, err
	}
	switch err = r.loop(ctx); {
	case errors.Is(err, ErrDiverged):
		err = r.saveLastGood(err)
	case err == nil || errors.As(err, new(stopError)):
		err = cmp.Or(r.save(), err)
	}
	return r.result(), err
}

func (r *run[T]) loop(ctx context.Context) error {
	for len(r.epochs) < r.Settings.Epochs && !r.stopping.Stop() {
		if err := r.stopped(ctx); err != nil {
			return err
		}
		if err := r.epoch(); err != nil {
			return err
		}
		if err := r.saveIfDue(); err != nil {
			return err
		}
		if r.options.Progress != nil {
			r.options.Progress(r.epochs[len(r.epochs)-1])
		}
	}
	return nil
}

func (r *run[T]) epoch() error {
	e, outcomes := Epoch{Number: len(r.epochs) + 1}, make([]outcome, len(r.folds))
	for i, f := range r.folds {
		if !r.trains(i) {
			continue
		}
		var err error
		if outcomes[i], err = r.advance(f, e.Number); err != nil {
			return err
		}
	}
	if err := r.shareOutcomes(outcomes); err != nil {
		return err
	}
	for _, o := range outcomes {
		switch {
		case !finite(o.Loss):
			return diverged(fmt.Sprint("the loss is ", o.Loss), e.Number)
		case o.Diverged:
			return diverged("the outputs are NaN or infinite", e.Number)
		}
		e.Loss, e.ValScore, e.TestScore = e.Loss+o.Loss, e.ValScore+o.Scores.Val, e.TestScore+o.Scores.Test
		e.ValAccuracy, e.TestAccuracy = e.ValAccuracy+o.Scores.ValAccuracy, e.TestAccuracy+o.Scores.TestAccuracy
	}
	for _, sum := range e.figures() {
		*sum /= float64(len(r.folds))
	}
	if r.record(e) {
		return r.keepBest()
	}
	return nil
}

// outcome is that of one fold in one epoch.
type outcome struct {
	Loss     float64
	Scores   scores
	Diverged bool // in the outputs
}

// advance trains f for an epoch, and evaluates it if its loss is finite.
func (r *run[T]) advance(f fold[T], epoch int) (o outcome, err error) {
	start := time.Now()
	if o.Loss, err = f.train(epoch); err != nil {
		return o, err
	}
	r.training, r.timed = r.training+time.Since(start), r.timed+1
	if !finite(o.Loss) {
		return o, nil
	}
	o.Scores, err = r.evaluate(f)
	if o.Diverged = errors.Is(err, ErrDiverged); o.Diverged {
		return o, nil
	}
	return o, err
}

func diverged(symptom string, epoch int) error {
	return fmt.Errorf("%w: %s in epoch %d; try a lower rate or clipping, and look for huge features or edge weights", ErrDiverged, symptom, epoch)
}

// record adds an epoch, and tells whether its validation score is the best so far.
func (r *run[T]) record(e Epoch) (best bool) {
	r.epochs = append(r.epochs, e)
	return r.stopping.Observe(e.ValScore)
}

func (r *run[T]) result() Result {
	if len(r.epochs) == 0 {
		return Result{}
	}
	var baseline float64
	for _, f := range r.folds {
		baseline += f.baseline
	}
	return Result{
		Metric:    r.Metric,
		Baseline:  baseline / float64(len(r.folds)),
		Epochs:    r.epochs,
		Best:      r.epochs[cmp.Or(r.stopping.BestAt, len(r.epochs))-1],
		Last:      r.epochs[len(r.epochs)-1],
		EpochTime: r.training / time.Duration(max(r.timed, 1)),
	}
}

// own makes r close c when it ends.
func (r *run[T]) own(c io.Closer) { r.owned = append(r.owned, c) }

// close can fail only on a failed device, which the handle goes on reporting.
func (r *run[T]) close() {
	for _, c := range slices.Backward(r.owned) {
		_ = c.Close()
	}
}

func (r *run[T]) newLearner(s recipe.Settings, stepsPerEpoch int) (*recipe.Learner[T], error) {
	sizes := r.Sizes
	if r.options.ShardEmbeddings && r.options.Group.Size() > 1 {
		sizes.ShardOver = r.options.Group
	}
	l, err := recipe.NewLearner[T](r.h, s, sizes, stepsPerEpoch)
	r.own(l)
	if err == nil && s.ClassWeights {
		err = l.Balance(r.h, r.task(), r.Prior)
	}
	if err != nil {
		return nil, err
	}
	return l, l.Distribute(r.h, r.stepGroup())
}
