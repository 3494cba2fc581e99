package epochs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// training is the loop of package train on sampled batches. Its methods return
// milliseconds, and leave their errors with the case.
type training[T dense.Float] struct {
	*measure.Case
	h       *handle.Handle
	width   int
	learner *recipe.Learner[T]
	loader  *sample.Loader[T]
	labels  *dense.Tensor[int32]
}

// newTraining returns nil if c fails.
func newTraining[T dense.Float](c *measure.Case, h *handle.Handle, load func() (*data, error), place sample.Place) *training[T] {
	d, err := load()
	if !c.Check(err) {
		return nil
	}
	s := network("sage", large)
	s.DType, s.Fanout, s.Batch = num.TypeOf[T]().String(), "15,10,5", 1024
	fanout, _ := recipe.ParseFanout(s.Fanout)
	t := &training[T]{Case: c, h: h, width: d.Features}

	g, err := recipe.NewGraph[T](h, s, d.adjacency, place)
	c.Check(err)
	c.Defer(g.Close)
	source, err := sample.FromSlice(num.Rounded[T](d.features), len(d.labels), d.Features)
	c.Check(err)
	x, err := source.To(h, place)
	c.Check(err)
	c.Defer(x.Close)
	t.labels, err = dense.FromSlice(h, d.labels, len(d.labels))
	c.Check(err)
	c.Defer(t.labels.Close)
	t.loader, err = sample.NewLoader(h, g, x, d.rows, sample.LoaderOptions{Fanout: fanout, Batch: s.Batch, Seed: s.Seed})
	c.Check(err)
	c.Defer(t.loader.Close)
	t.learner, err = recipe.NewLearner[T](h, s, d.Sizes, t.loader.Len())
	c.Defer(t.learner.Close)
	if !c.Check(err) {
		return nil
	}
	return t
}

// wall times work on an idle device, until that is idle again.
func (t *training[T]) wall(work func() error) float64 {
	if !t.Check(t.h.Sync()) {
		return 0
	}
	start := time.Now()
	t.Check(cmp.Or(work(), t.h.Sync()))
	return result.MS(time.Since(start))
}

// epoch trains on the first so many batches of an epoch.
func (t *training[T]) epoch(number, batches int) float64 {
	return t.wall(func() error {
		loss, err := t.learner.Epoch(t.h, func(yield func(*sample.Batch[T], error) bool) {
			t.loader.Epoch(number)(func(b *sample.Batch[T], err error) bool {
				batches--
				return yield(b, err) && batches > 0
			})
		}, recipe.Truth{Labels: t.labels})
		if trained := loss > 0 && loss < math.MaxFloat32; err == nil && !trained {
			return fmt.Errorf("the loss is %v", loss)
		}
		return err
	})
}

// loaderAlone makes the batches of an epoch, and drops them.
func (t *training[T]) loaderAlone(number int) float64 {
	return t.wall(func() error {
		for _, err := range t.loader.Epoch(number) {
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// stepsAlone adds up the device's time for the step on each batch of an epoch.
func (t *training[T]) stepsAlone(number int) float64 {
	var total time.Duration
	for b, err := range t.loader.Epoch(number) {
		if !t.Check(err) {
			break
		}
		step, err := t.stepAlone(b)
		t.Check(err)
		total += step
	}
	return result.MS(total)
}

// stepAlone replays a recording, which has no gaps between its launches, and leaves out
// the plans and transposes. The fastest of a few counts, since the loader makes one more
// batch during the first.
func (t *training[T]) stepAlone(b *sample.Batch[T]) (fastest time.Duration, err error) {
	const replays = 3
	step, err := t.h.Capture(func(c *handle.Handle) error { return t.learner.StepOn(c, b, recipe.Truth{Labels: t.labels}) })
	if err != nil {
		return 0, err
	}
	defer step.Close()
	var marks [replays + 1]*handle.Event
	for i := range marks {
		var markErr error
		if marks[i], markErr = t.h.Event(); i < replays {
			err = cmp.Or(err, step.Replay())
		}
		err = cmp.Or(err, markErr)
	}
	fastest = math.MaxInt64
	for i := range replays {
		elapsed, sinceErr := marks[i+1].Since(marks[i])
		fastest, err = min(fastest, elapsed), cmp.Or(err, sinceErr)
	}
	for _, mark := range marks {
		err = errors.Join(err, mark.Close())
	}
	return fastest, err
}
