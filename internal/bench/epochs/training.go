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
	h     *handle.Handle
	width int
	steps *recipe.SampledSteps[T]
}

// sampledSAGE returns the network of the large graphs.
func sampledSAGE[T dense.Float]() recipe.Settings {
	s := network("sage", large)
	s.DType, s.Fanout, s.Batch = num.TypeOf[T]().String(), "15,10,5", 1024
	return s
}

// newTraining puts the data in their place. It returns nil if c fails.
func newTraining[T dense.Float](c *measure.Case, h *handle.Handle, s recipe.Settings, load func() (*data, error), place sample.Place) *training[T] {
	d, err := load()
	if !c.Check(err) {
		return nil
	}
	g, err := recipe.NewGraph[T](h, s, d.adjacency, place)
	c.Check(err)
	c.Defer(g.Close)
	return trainingOn(c, h, s, g, placeFeatures[T](c, h, d, place), d)
}

func placeFeatures[T dense.Float](c *measure.Case, h *handle.Handle, d *data, place sample.Place) *sample.Features[T] {
	source, err := sampledFeatures[T](d)
	c.Check(err)
	x, err := source.To(h, place)
	c.Check(err)
	c.Defer(x.Close)
	return x
}

func sampledFeatures[T dense.Float](d *data) (*sample.Features[T], error) {
	if d.sparse != nil {
		return recipe.NewSparseFeatures[T](d.sparse)
	}
	return sample.FromSlice(num.Rounded[T](d.features), len(d.labels), d.Features)
}

// trainingOn takes only the sizes, the labels and the rows of d. It returns nil if c fails.
func trainingOn[T dense.Float](c *measure.Case, h *handle.Handle, s recipe.Settings, g *sample.Graph[T], x *sample.Features[T], d *data) *training[T] {
	labels, err := dense.FromSlice(h, d.labels, len(d.labels))
	c.Check(err)
	c.Defer(labels.Close)
	learner, err := recipe.NewLearner[T](h, s, d.Sizes, s.BatchesOf(len(d.rows)))
	if c.Defer(learner.Close); !c.Check(err) {
		return nil
	}
	steps, err := recipe.NewSampledSteps(h, learner, g, x, d.rows, recipe.Truth{Labels: labels})
	if c.Defer(steps.Close); !c.Check(err) {
		return nil
	}
	return &training[T]{Case: c, h: h, width: d.Features, steps: steps}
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

// epoch trains on all the batches of an epoch.
func (t *training[T]) epoch(number int) float64 {
	return t.wall(func() error { return t.train(number) })
}

func (t *training[T]) train(epoch int) error {
	loss, err := t.steps.Epoch(epoch, func() error { return nil })
	if trained := loss > 0 && loss < math.MaxFloat32; err == nil && !trained {
		return fmt.Errorf("the loss is %v", loss)
	}
	return err
}

// warmUp trains on at most so many batches.
func (t *training[T]) warmUp(batches int) {
	enough := errors.New("enough")
	_, err := t.steps.Epoch(0, func() error {
		if batches--; batches < 0 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		t.Check(err)
	}
}

// loaderAlone makes the batches of an epoch, and drops them.
func (t *training[T]) loaderAlone(number int) float64 {
	return t.wall(func() error {
		for _, err := range t.steps.Loader.Epoch(number) {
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
	for b, err := range t.steps.Loader.Epoch(number) {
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
	step, err := t.h.Capture(func(c *handle.Handle) error { return t.steps.Step(c, b) })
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
