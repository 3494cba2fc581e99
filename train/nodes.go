package train

import (
	"cmp"
	"context"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// ClassifyNodes trains a model on g's training nodes, with one step on the whole
// graph in each epoch or with a Fanout in batches, and evaluates it after each
// with all the neighbours. Where g has no features, each node learns its own. A node
// may be in one split at most, and only once. It frees all that it allocates.
//
// If ctx ends, it stops after the epoch in progress, and its error wraps that of
// ctx. With a Fanout, a single process abandons that epoch if the one before is saved or there
// is no folder. With any error the result covers the epochs that were completed.
func ClassifyNodes(ctx context.Context, h *handle.Handle, g *dataset.Graph, settings Settings, options Options) (Result, error) {
	const call = "train.ClassifyNodes"
	classify, err := instanceFor(recipe.Settings(settings), recipe.Nodes, classifyNodes[float32], classifyNodes[half.BFloat16])
	if err != nil {
		return Result{}, errs.In(call, err)
	}
	result, err := classify(ctx, h, g, recipe.Settings(settings), options)
	return result, errs.In(call, err)
}

func classifyNodes[T dense.Float](ctx context.Context, h *handle.Handle, g *dataset.Graph, s recipe.Settings, options Options) (Result, error) {
	d, err := describeGraph(g, s, options.Dir != "" || options.Group.Size() > 1)
	if err = cmp.Or(err, checkPlace(options.Place, s.Fanout != "", "without a fanout each step takes the whole graph")); err != nil {
		return Result{}, err
	}
	r := &run[T]{h: h, description: d, options: options, validates: len(g.Val) > 0}
	r.matchData = func(saved *description) (err error) {
		g, err = saved.matchTrainingGraph(g, d)
		return err
	}
	if s.Fanout != "" {
		return r.execute(ctx, func() error { return r.addSampled(ctx, g) })
	}
	return r.execute(ctx, func() error { return r.addWholeGraph(g) })
}

func describeGraph(g *dataset.Graph, s recipe.Settings, withDigests bool) (d description, err error) {
	d.Settings = s
	if d.Sizes.Nodes, err = checkGraph(g); err != nil {
		return d, err
	}
	if err := checkSplits(g, d.Sizes.Nodes); err != nil {
		return d, err
	}
	if d.Labels, err = labelNames(g.LabelNames, g.Classes); err != nil {
		return d, err
	}
	if d.model().Edges.Form == recipe.AsRelations {
		d.Relations = relationNames(g)
	}
	_, d.Sizes.Features = g.Features.Dims()
	d.Sizes.Classes, d.Sizes.Relations = g.Classes, len(d.Relations)
	if withDigests {
		d.Graph, d.Data = d.digests(g, digest.addFeatures)
		if g.Features == nil {
			d.Nodes = digestNodes(g)
		}
	}
	d.Preparation, err = fitPreparation(g, s.Scaling)
	return d, err
}

// addWholeGraph adds the only fold, whose step is captured once.
func (r *run[T]) addWholeGraph(g *dataset.Graph) (err error) {
	b := new(recipe.Batch[T])
	r.own(b)
	if err := uploadGraph(r.h, b, r.description, g); err != nil {
		return err
	}
	if b.Labels, err = dense.FromSlice(r.h, g.Labels, len(g.Labels)); err != nil {
		return err
	}
	rows := ids.Share(g.Train, r.options.Group.Rank(), r.options.Group.Size())
	b.Total = len(g.Train)
	if b.Rows, err = dense.FromSlice(r.h, rows, len(rows)); err != nil {
		return err
	}
	l, err := r.newLearner(r.Settings, 1)
	if err != nil {
		return err
	}
	step, err := r.h.Capture(func(c *handle.Handle) error { return l.Step(c, b) })
	r.own(step)
	if err != nil {
		return err
	}
	train := func(int) (float64, error) {
		if err := step.Replay(); err != nil {
			return 0, err
		}
		return l.ReadLoss(r.h)
	}
	evaluate, err := r.evaluator(l.Network, b, g.Val, g.Test)
	r.folds = append(r.folds, fold[T]{l, train, evaluate})
	return err
}

// uploadGraph gives b the edges and the features of g, as the model of d takes them.
func uploadGraph[T dense.Float](h *handle.Handle, b *recipe.Batch[T], d description, g *dataset.Graph) error {
	x, err := d.Preparation.Scaling.apply(g.Features)
	if err != nil {
		return err
	}
	if err := b.UploadFeatures(h, x); err != nil {
		return err
	}
	a, err := d.adjacency(g)
	if err != nil {
		return err
	}
	if d.model().Edges.Form != recipe.AsRelations {
		return b.UploadEdges(h, d.Settings, a)
	}
	edges, err := typedEdges(&dataset.Graph{Adjacency: a, Relations: g.Relations}, d.Relations)
	if err != nil {
		return err
	}
	return b.UploadRelations(h, edges)
}
