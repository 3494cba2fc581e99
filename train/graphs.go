package train

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// ClassifyGraphs cross-validates a model such as GIN on the graphs of c that have labels. It trains
// a model for each of the stratified folds, on batches that are drawn anew in each
// epoch, and reports their means. No fold is held out for validation, so the best
// epoch is the last. Several ranks divide the folds among them, and give the bits of one process.
// Otherwise it is like [ClassifyNodes].
func ClassifyGraphs(ctx context.Context, h *handle.Handle, c *dataset.Collection, settings Settings, options Options) (Result, error) {
	const call = "train.ClassifyGraphs"
	classify, err := instanceFor(recipe.Settings(settings), recipe.Graphs, classifyGraphs[float32], classifyGraphs[half.BFloat16])
	if err != nil {
		return Result{}, errs.In(call, err)
	}
	result, err := classify(ctx, h, c, recipe.Settings(settings), options)
	return result, errs.In(call, err)
}

func classifyGraphs[T dense.Float](ctx context.Context, h *handle.Handle, c *dataset.Collection, s recipe.Settings, options Options) (Result, error) {
	d, err := describeCollection(c, s)
	if err = cmp.Or(err, checkPlace(options.Place, false, s.Model+" has no fanout")); err != nil {
		return Result{}, err
	}
	splits, err := splitCollection(c, s)
	if err != nil {
		return Result{}, err
	}
	r := &run[T]{h: h, description: d, options: options}
	r.matchData = func(saved *description) error {
		sum := func(add featureHash) string { return saved.digestCollection(c, add) }
		if !saved.sameNames(d.Labels, saved.Labels) || !saved.sameNames(d.Kinds, saved.Kinds) || !saved.hasData(sum) {
			return errOtherData
		}
		return nil
	}
	return r.execute(ctx, func() error {
		scaled, err := r.Preparation.applyToCollection(c)
		for i := 0; i < len(splits) && err == nil; i++ {
			err = r.addFold(scaled, splits[i])
		}
		return err
	})
}

func describeCollection(c *dataset.Collection, s recipe.Settings) (d description, err error) {
	x, err := checkCollection(c)
	if err != nil {
		return d, err
	}
	for graph, label := range c.Labels {
		if label < dataset.NoLabel || int(label) >= c.Classes {
			return d, errs.Argument("graph %d has label %d, and there are %d classes", graph, label, c.Classes)
		}
	}
	if d.Labels, err = labelNames(c.LabelNames, c.Classes); err != nil {
		return d, err
	}
	_, d.Sizes.Features = x.Dims()
	d.Settings, d.Sizes.Classes, d.Kinds = s, c.Classes, c.NodeLabelNames
	if d.Preparation, err = fitPreparation(&dataset.Graph{Adjacency: c.Adjacency, Features: x}, s.Scaling); err != nil {
		return d, err
	}
	d.Data = d.digestCollection(c, digest.addFeatures)
	return d, nil
}

func splitCollection(c *dataset.Collection, s recipe.Settings) ([]dataset.Fold, error) {
	var all dataset.Fold
	for graph, label := range c.Labels {
		if label != dataset.NoLabel {
			all.Train = append(all.Train, int32(graph))
		}
	}
	switch {
	case len(all.Train) == 0:
		return nil, errs.Argument("no graph has a label to train on")
	case s.Folds == 1:
		return []dataset.Fold{all}, nil
	}
	return c.Folds(s.Folds, s.Seed)
}

// applyToCollection returns a copy of c with only the features that a model reads. Its kinds of
// node must be in the columns of training.
func (p preparation) applyToCollection(c *dataset.Collection) (*dataset.Collection, error) {
	// A collection cannot say whether it is directed.
	g, err := p.apply(&dataset.Graph{Adjacency: c.Adjacency, Features: featuresOf(c), Directed: p.directed()})
	if err != nil {
		return nil, err
	}
	prepared := *c
	if prepared.Adjacency, prepared.EdgeFeatures = g.Adjacency, nil; g.Features != nil {
		prepared.Features = g.Features.Dense
	}
	return &prepared, nil
}

// addFold adds a model that trains in batches, which differ too much to be captured.
func (r *run[T]) addFold(c *dataset.Collection, split dataset.Fold) error {
	s := r.Settings
	s.Seed = rand.NewPCG(s.Seed, uint64(len(r.folds))).Uint64()
	l, err := r.newLearner(s, (len(split.Train)+s.Batch-1)/s.Batch)
	if err != nil {
		return err
	}
	f := fold[T]{Learner: l, evaluate: func() (float64, float64, error) { return math.NaN(), math.NaN(), nil }}
	f.train = func(epoch int) (mean float64, err error) {
		order := slices.Clone(split.Train)
		rand.New(rand.NewPCG(s.Seed, uint64(epoch))).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for graphs := range slices.Chunk(order, s.Batch) {
			loss, err := r.stepOn(l, c, graphs)
			if err != nil {
				return 0, err
			}
			mean += loss * float64(len(graphs)) / float64(len(order))
		}
		return mean, nil
	}
	if len(split.Test) > 0 && r.trains(len(r.folds)) {
		b := new(recipe.Batch[T])
		r.own(b)
		if err := r.uploadGraphs(b, c, split.Test); err != nil {
			return err
		}
		f.evaluate, err = r.evaluator(l.Network, b, nil, ids.Range(0, len(split.Test)))
	}
	r.folds = append(r.folds, f)
	return err
}

// stepOn takes a step on a batch of graphs.
func (r *run[T]) stepOn(l *recipe.Learner[T], c *dataset.Collection, graphs []int32) (loss float64, err error) {
	var b recipe.Batch[T]
	defer b.Close()
	if err := r.uploadGraphs(&b, c, graphs); err != nil {
		return 0, err
	}
	if err := l.Step(r.h, &b); err != nil {
		return 0, err
	}
	return l.ReadLoss(r.h)
}

// uploadGraphs gives b some graphs of c, with their labels.
func (r *run[T]) uploadGraphs(b *recipe.Batch[T], c *dataset.Collection, graphs []int32) error {
	part, err := c.Batch(graphs)
	if err != nil {
		return err
	}
	if b.Labels, err = dense.FromSlice(r.h, part.Labels, len(graphs)); err != nil {
		return err
	}
	return b.UploadGraphs(r.h, r.Settings, part)
}
