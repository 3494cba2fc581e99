package train

import (
	"cmp"
	"context"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/nn"
)

// ClassifyNodes trains a model on the classes or the several labels of g's training nodes, with
// one step on the whole graph in each epoch or with a Fanout in batches, and evaluates it after each
// with all the neighbours. Where g has no features, each node learns its own. A node
// may be in one split at most, and only once. It frees all that it allocates.
//
// If ctx ends, it stops after the epoch in progress, and its error wraps that of
// ctx. With a Fanout, a single process abandons that epoch if the one before is saved or there
// is no folder. With any error the result covers the epochs that were completed.
func ClassifyNodes(ctx context.Context, h *handle.Handle, g *dataset.Graph, settings Settings, options Options) (Result, error) {
	return onNodes.call(ctx, "train.ClassifyNodes", h, g, settings, options, dataset.Classify, dataset.Multilabel)
}

// RegressNodes is [ClassifyNodes] for a graph whose Targets are numbers. The model learns them
// standardised, by their squared error, and the scores are in their own units.
func RegressNodes(ctx context.Context, h *handle.Handle, g *dataset.Graph, settings Settings, options Options) (Result, error) {
	return onNodes.call(ctx, "train.RegressNodes", h, g, settings, options, dataset.Regress)
}

var onNodes = trainer[*dataset.Graph]{recipe.Nodes, trainOnNodes[float32], trainOnNodes[half.BFloat16]}

func trainOnNodes[T dense.Float](ctx context.Context, h *handle.Handle, g *dataset.Graph, s recipe.Settings, options Options, tasks []dataset.Task) (Result, error) {
	if err := checkTakesShards(g, s, options); err != nil {
		return Result{}, err
	}
	d, joined, err := describeGraph(g, s, tasks, options.Dir != "" || options.Group.Size() > 1)
	if err = cmp.Or(err, checkPlace(options.Place, s.Fanout != "", "without a fanout each step takes the whole graph")); err != nil {
		return Result{}, err
	}
	r := &run[T]{h: h, description: d, options: options, validates: d.validates(labelledNodes(g), g.Val)}
	r.matchData = func(saved *description) (err error) {
		joined, err = saved.matchTrainingGraph(g, joined, d)
		return err
	}
	if s.Fanout != "" {
		return r.execute(ctx, func() error { return r.addSampled(ctx, joined) })
	}
	return r.execute(ctx, func() error { return r.addWholeGraph(joined) })
}

// describeGraph also returns g with its features in one matrix.
func describeGraph(g *dataset.Graph, s recipe.Settings, tasks []dataset.Task, withDigests bool) (d description, joined *dataset.Graph, err error) {
	d.Settings = s
	if d.Sizes.Nodes, err = checkShardedGraph(g); err != nil {
		return d, nil, err
	}
	if err := d.describeAnswers(labelledNodes(g), tasks); err != nil {
		return d, nil, err
	}
	joined, err = d.describeInputs(g, withDigests)
	return d, joined, err
}

var errNoEdgeFeatures = errs.Argument("edge-features is set, and the edges have none, or were loaded without dataset.Options.EdgeFeatures")

// describeInputs fits the preparation to g, and returns g with its features in one matrix.
func (d *description) describeInputs(g *dataset.Graph, withDigests bool) (_ *dataset.Graph, err error) {
	if d.Settings.EdgeFeatures && len(featuredEdges(g)) == 0 {
		return nil, errNoEdgeFeatures
	}
	if d.Preparation, err = fitPreparation(g, d.Settings.Scaling, d.Settings.EdgeFeatures); err == nil && d.Preparation.NodeTypes != nil {
		g, err = d.Preparation.match(g)
	}
	if err != nil {
		return nil, err
	}
	if d.model().Edges.Form == recipe.AsRelations {
		d.Relations, d.Symmetric = relationNames(g), symmetricRelations(g)
	}
	d.Sizes.Features, d.Sizes.Relations = d.Preparation.width(), len(d.Relations)
	if withDigests {
		hash, err := hashOf(g.Features)
		if err != nil {
			return nil, err
		}
		d.Graph, d.Data = d.digests(g, hash)
		if g.Features == nil {
			d.Nodes = digestNodes(g)
		}
	}
	return g, nil
}

// addWholeGraph adds the only fold, whose step is captured once.
func (r *run[T]) addWholeGraph(g *dataset.Graph) (err error) {
	b := new(recipe.Batch[T])
	r.own(b)
	if err := uploadGraph(r.h, b, r.description, g); err != nil {
		return err
	}
	answers := labelledNodes(g).answers()
	if err := b.Upload(r.h, r.task(), r.Prior, answers); err != nil {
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
	j := r.newJudge(answers, g.Val, g.Test)
	evaluate, err := r.evaluator(l.Network, b, j, slices.Concat(g.Val, g.Test))
	r.folds = append(r.folds, fold[T]{l, train, evaluate, j.baseline(r.Prior)})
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
	edges, err := d.relations(g, a)
	if err == nil {
		b.Relations, err = nn.NewRelations[T](h, edges)
	}
	return err
}
