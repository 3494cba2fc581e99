package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/learn"
	"github.com/edgewise-go/edgewise/sample"
)

// placedGraph is a graph and its features, ready to be drawn from. It must be closed
// even if opening it fails.
type placedGraph[T dense.Float] struct {
	edges            *sample.Graph[T]
	features, source *sample.Features[T] // nil if there are none; the first may borrow the second
}

// open gives p the edges and the features of g, as the model of d takes them.
func (p *placedGraph[T]) open(h *handle.Handle, d description, g *dataset.Graph, place sample.Place) (err error) {
	if p.edges, err = learn.NewGraph[T](h, d.Settings.Model, g.Adjacency, place); err != nil || g.Features == nil {
		return err
	}
	if p.source, err = scaledFeatures[T](d.Scaling, g.Features); err != nil {
		return err
	}
	p.features, err = p.source.Place(h, place)
	return err
}

func (p *placedGraph[T]) Close() error {
	return errors.Join(p.features.Close(), p.source.Close(), p.edges.Close())
}

// scaledFeatures scales x once if it is dense and in memory. Otherwise a dense copy
// may not fit, so each row is made as it is fetched.
func scaledFeatures[T dense.Float](s scaling, x *dataset.Features) (*sample.Features[T], error) {
	rows, cols := x.Dims()
	if values, same := any(storedValues(x)).([]T); same && x.Dense != nil && s.changesNothing() {
		return sample.FromSlice(values, rows, cols)
	}
	if x.Sparse != nil || x.Mapped() {
		read := rowReader[T](s, x)
		return sample.FromFunc(rows, cols, func(row []T, node int) error {
			read(row, node)
			return nil
		})
	}
	values, err := scaleAll[T](s, x)
	if err != nil {
		return nil, err
	}
	return sample.FromSlice(values, rows, cols)
}

// addSampled adds the only fold, which trains on batches of sampled neighbours.
func (r *run[T]) addSampled(ctx context.Context, g *dataset.Graph) error {
	s, group, p := r.Settings, r.options.Group, new(placedGraph[T])
	r.own(p)
	if err := p.open(r.h, r.description, g, r.options.Place); err != nil {
		return err
	}
	labels, err := dense.FromSlice(r.h, g.Labels, len(g.Labels))
	if r.own(labels); err != nil {
		return err
	}
	fanout, _ := learn.ParseFanout(s.Fanout) // The settings have been checked.
	loader, err := sample.NewLoader(r.h, p.edges, p.features, g.Train,
		sample.LoaderOptions{Fanout: fanout, Batch: s.Batch, Seed: s.Seed, Rank: group.Rank(), Ranks: group.Size()})
	if r.own(loader); err != nil {
		return err
	}
	l, err := r.newLearner(s, loader.Len())
	if err != nil {
		return err
	}
	abandon := func() error { return r.abandonEpoch(ctx) }
	train := func(epoch int) (float64, error) {
		return l.Epoch(r.h, func(yield func(*sample.Batch[T], error) bool) {
			loader.Epoch(epoch)(func(b *sample.Batch[T], err error) bool { return yield(b, cmp.Or(err, abandon())) })
		}, labels)
	}
	evaluate := func() (val, test float64, err error) {
		if len(g.Val)+len(g.Test) == 0 {
			return math.NaN(), math.NaN(), nil
		}
		logits, err := l.Infer(r.h, p.edges, p.features, resultPlace(r.options.Place), abandon)
		if err != nil {
			return 0, 0, err
		}
		defer logits.Close()
		val, valErr := accuracyOf(r.h, logits, g.Val, g.Labels)
		test, err = accuracyOf(r.h, logits, g.Test, g.Labels)
		return val, test, cmp.Or(valErr, err)
	}
	r.folds = append(r.folds, fold[T]{l, train, evaluate})
	return nil
}

// checkPlace refuses the host unless the work goes in pieces, for the given reason.
func checkPlace(place sample.Place, inPieces bool, reason string) error {
	switch {
	case place != sample.Auto && place != sample.Device && place != sample.Host:
		return errs.Argument("Place is %d, which is none of Auto, Device and Host", int(place))
	case place == sample.Host && !inPieces:
		return errs.Argument("the data cannot stay on the host: %s", reason)
	}
	return nil
}

// resultPlace is where the layers' results go. Only the data is forced onto the device.
func resultPlace(data sample.Place) sample.Place {
	if data == sample.Host {
		return sample.Host
	}
	return sample.Auto
}

// abandonEpoch returns an error if ctx has ended, and giving up the epoch in progress
// loses no other. A long epoch follows a save, so it does not hold up a stop. Several
// ranks could not agree on that without waiting for each other in every step.
func (r *run[T]) abandonEpoch(ctx context.Context) error {
	if ctx.Err() == nil || r.options.Group.Size() > 1 || r.options.Dir != "" && r.keeper.epochs != len(r.epochs) {
		return nil
	}
	return fmt.Errorf("stopped in epoch %d of %d: %w", len(r.epochs)+1, r.Settings.Epochs, ctx.Err())
}

// accuracyOf returns that of some nodes, which is NaN for none, or ErrDiverged.
func accuracyOf[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes, labels []int32) (float64, error) {
	right := 0
	asTheyAre := func(_ *autograd.Tape, x *autograd.Var[float32]) *autograd.Var[float32] { return x }
	err := eachRow(h, logits, nodes, asTheyAre, func(node int32, row []float32) error {
		if slices.ContainsFunc(row, func(v float32) bool { return !finite(float64(v)) }) {
			return ErrDiverged
		}
		if slices.Index(row, slices.Max(row)) == int(labels[node]) {
			right++
		}
		return nil
	})
	return float64(right) / float64(len(nodes)), err
}

// eachRow visits what f makes of the logits of some nodes, of which the device holds
// only a few at a time.
func eachRow[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes []int32,
	f func(*autograd.Tape, *autograd.Var[float32]) *autograd.Var[float32], visit func(node int32, row []float32) error) error {
	_, classes := logits.Dims()
	elements := int(min(h.Info().MemoryLimit/256, 1<<22))
	for some := range slices.Chunk(nodes, max(elements/classes, 1)) {
		rows, err := logits.Gather(h, some)
		if err != nil {
			return err
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		values, err := f(t, autograd.Convert[float32](t, autograd.Const(t, rows))).Value().ToSlice(h)
		if err = cmp.Or(t.Err(), err, t.Close(), rows.Close()); err != nil {
			return err
		}
		for i, node := range some {
			if err := visit(node, values[i*classes:][:classes]); err != nil {
				return err
			}
		}
	}
	return nil
}

// predictByLayers is [classify] for a graph that need not fit the device.
func predictByLayers[T dense.Float](h *handle.Handle, c *checkpoint, g *dataset.Graph, place sample.Place) ([]Prediction, error) {
	var p placedGraph[T]
	defer p.Close()
	n, err := learn.NewNetwork[T](h, c.Settings, c.Sizes)
	if err != nil {
		return nil, err
	}
	defer n.Model.Close()
	if err := restoreBest(h, n, c, 0); err != nil {
		return nil, err
	}
	if err := p.open(h, c.description, g, place); err != nil {
		return nil, err
	}
	logits, err := n.Infer(h, p.edges, p.features, resultPlace(place), nil)
	if err != nil {
		return nil, err
	}
	defer logits.Close()
	nodes, _ := logits.Dims()
	predictions := make([]Prediction, nodes)
	softmax := func(t *autograd.Tape, x *autograd.Var[float32]) *autograd.Var[float32] {
		return autograd.SoftmaxAlong(t, x, 1)
	}
	err = eachRow(h, logits, upTo(nodes), softmax, func(node int32, row []float32) (err error) {
		predictions[node], err = c.likeliest(row, int(node))
		return err
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}
