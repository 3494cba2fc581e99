package train

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// ClassifyGraphs trains a model such as GIN on the classes or the several labels of the graphs
// of c, in batches that are drawn anew in each epoch. With one of Folds it takes the split that c
// has. With more it cross-validates: it trains a model for each fold of the graphs that have
// labels, and reports their means. No fold is held out for validation, so the best
// epoch is the last. Several ranks divide the folds among them, and give the bits of one process.
// Otherwise it is like [ClassifyNodes].
func ClassifyGraphs(ctx context.Context, h *handle.Handle, c *dataset.Collection, settings Settings, options Options) (Result, error) {
	return onGraphs.call(ctx, "train.ClassifyGraphs", h, c, settings, options, dataset.Classify, dataset.Multilabel)
}

// RegressGraphs is [ClassifyGraphs] for a collection whose Targets are numbers, which it
// learns as [RegressNodes] does.
func RegressGraphs(ctx context.Context, h *handle.Handle, c *dataset.Collection, settings Settings, options Options) (Result, error) {
	return onGraphs.call(ctx, "train.RegressGraphs", h, c, settings, options, dataset.Regress)
}

var onGraphs = trainer[*dataset.Collection]{recipe.Graphs, trainOnGraphs[float32], trainOnGraphs[half.BFloat16]}

// split lists the graphs of one fold's model.
type split struct{ train, val, test []int32 }

func trainOnGraphs[T dense.Float](ctx context.Context, h *handle.Handle, c *dataset.Collection, s recipe.Settings, options Options, tasks []dataset.Task) (Result, error) {
	d, err := describeCollection(c, s, tasks)
	if err = cmp.Or(err, checkPlace(options.Place, false, s.Model+" has no fanout")); err != nil {
		return Result{}, err
	}
	splits, err := splitCollection(c, s)
	if err != nil {
		return Result{}, err
	}
	r := &run[T]{h: h, description: d, options: options, validates: d.validates(labelledGraphs(c), splits[0].val)}
	r.matchData = func(saved *description) error {
		sum := func(add featureHash) string { return saved.digestCollection(c, add) }
		if !saved.sameNames(d.Labels, saved.Labels) || !saved.sameNames(d.Kinds, saved.Kinds) || d.Sizes.Task != saved.Sizes.Task || !saved.hasData(sum) {
			return errOtherData
		}
		return nil
	}
	return r.execute(ctx, func() error {
		scaled, err := r.prepareCollection(c)
		if err != nil {
			return err
		}
		batches, err := recipe.NewGraphBatches[T](h, r.Settings, scaled, r.task(), r.Prior, labelledGraphs(scaled).answers())
		r.own(batches)
		for i := 0; i < len(splits) && err == nil; i++ {
			err = r.addFold(scaled, batches, splits[i])
		}
		return err
	})
}

func describeCollection(c *dataset.Collection, s recipe.Settings, tasks []dataset.Task) (d description, err error) {
	x, err := checkCollection(c)
	if err != nil {
		return d, err
	}
	d.Settings = s
	if err := d.describeAnswers(labelledGraphs(c), tasks); err != nil {
		return d, err
	}
	_, d.Sizes.Features = x.Dims()
	d.Sizes.MeanNodes, d.Kinds = float64(len(c.GraphOf))/float64(c.Graphs()), c.NodeLabelNames
	if d.Preparation, err = fitPreparation(&dataset.Graph{Task: c.Task, Adjacency: c.Adjacency, Features: x}, s.Scaling, false); err != nil {
		return d, err
	}
	if e := c.EdgeFeatures; s.EdgeFeatures {
		if e == nil {
			return d, errNoEdgeFeatures
		}
		edges, err := fitEncoding(asFeatures(e), scalingOfEdges(s.Scaling))
		if err != nil {
			return d, err
		}
		d.Sizes.EdgeFeatures, d.EdgeKinds, d.EdgeScaling = e.Cols, c.EdgeLabelNames, edges.Scaling
	}
	d.Data = d.digestCollection(c, digest.addFeatures)
	return d, nil
}

func splitCollection(c *dataset.Collection, s recipe.Settings) (splits []split, err error) {
	if s.Folds == 1 {
		l := labelledGraphs(c)
		return []split{{l.train, l.val, l.test}}, nil
	}
	folds, err := c.Folds(s.Folds, s.Seed)
	for _, f := range folds {
		splits = append(splits, split{train: f.Train, test: f.Test})
	}
	return splits, err
}

// prepareCollection returns a copy of c with only the features that the model reads. Its kinds
// must be in the columns of training.
func (d *description) prepareCollection(c *dataset.Collection) (*dataset.Collection, error) {
	// A collection cannot say whether it is directed.
	g, err := d.Preparation.apply(&dataset.Graph{Adjacency: c.Adjacency, Features: asFeatures(c.Features), Directed: d.Preparation.directed()})
	if err != nil {
		return nil, err
	}
	prepared := *c
	if prepared.Adjacency, prepared.EdgeFeatures = g.Adjacency, nil; g.Features != nil {
		prepared.Features = g.Features.Dense
	}
	if d.Sizes.EdgeFeatures > 0 {
		edges, err := d.EdgeScaling.apply(asFeatures(c.EdgeFeatures))
		if err != nil {
			return nil, err
		}
		prepared.EdgeFeatures = edges.Dense
	}
	return &prepared, nil
}

// addFold adds a model that trains in batches.
func (r *run[T]) addFold(c *dataset.Collection, batches recipe.GraphBatches[T], split split) error {
	s := r.Settings
	s.Seed = rand.NewPCG(s.Seed, uint64(len(r.folds))).Uint64()
	l, err := r.newLearner(s, num.CeilDiv(len(split.train), s.Batch))
	if err != nil {
		return err
	}
	steps, err := recipe.NewGraphSteps(r.h, l, batches)
	if err != nil {
		return err
	}
	r.own(steps)
	answers := labelledGraphs(c).answers()
	j := r.newJudge(answers, split.val, split.test)
	f := fold[T]{Learner: l, evaluate: func() (scores, error) { return unscored, nil }, baseline: j.baseline(answers.Select(split.train).Prior())}
	f.train = func(epoch int) (float64, error) { return steps.Epoch(split.train, epoch) }
	if held := slices.Concat(split.val, split.test); len(held) > 0 && r.trains(len(r.folds)) {
		b := new(recipe.Batch[T])
		r.own(b)
		if err := r.uploadGraphs(b, c, held); err != nil {
			return err
		}
		f.evaluate, err = r.evaluator(l.Network, b, j, ids.Range(0, len(held)))
	}
	r.folds = append(r.folds, f)
	return err
}

// uploadGraphs gives b some graphs of c.
func (r *run[T]) uploadGraphs(b *recipe.Batch[T], c *dataset.Collection, graphs []int32) error {
	part, err := c.Batch(graphs)
	if err != nil {
		return err
	}
	return b.UploadGraphs(r.h, r.Settings, part)
}
