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

// ClassifyGraphs cross-validates "gin" on the graphs of c that have labels. It trains
// a model for each of the stratified folds, on batches that are drawn anew in each
// epoch, and reports their means. No fold is held out for validation, so the best
// epoch is the last. Several ranks deal out the folds, and give the bits of one process.
// Otherwise it is like [ClassifyNodes].
func ClassifyGraphs(ctx context.Context, h *handle.Handle, c *dataset.Collection, settings Settings, options Options) (Result, error) {
	classify := classifyGraphs[float32]
	if settings.DType == "bf16" {
		classify = classifyGraphs[half.BFloat16]
	}
	result, err := classify(ctx, h, c, recipe.Settings(settings), options)
	return result, errs.In("train.ClassifyGraphs", err)
}

func classifyGraphs[T dense.Float](ctx context.Context, h *handle.Handle, c *dataset.Collection, s recipe.Settings, options Options) (Result, error) {
	d, err := describeCollection(c, s)
	if err = cmp.Or(err, checkPlace(options.Place, false, "gin has no fanout")); err != nil {
		return Result{}, err
	}
	splits, err := splitCollection(c, s)
	if err != nil {
		return Result{}, err
	}
	r := &run[T]{h: h, description: d, options: options}
	r.matchData = func(saved *description) error {
		if saved.Data != d.Data {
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
	if err := s.Check(); err != nil {
		return d, err
	}
	if s.Model != "gin" {
		return d, errs.Argument("%s classifies nodes, not graphs", s.Model)
	}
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
	sum := newDigest()
	sum.addMatrix(c.Adjacency)
	sum.addFeatures(x)
	sum.addNames(slices.Concat(d.Labels, d.Kinds))
	addNumbers(sum, c.GraphOf, c.Labels)
	d.Data = sum.String()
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

// applyToCollection returns a copy of c with only the features that "gin" reads. Its kinds of
// node must be in the columns of training.
func (p preparation) applyToCollection(c *dataset.Collection) (*dataset.Collection, error) {
	g := &dataset.Graph{Adjacency: c.Adjacency, Directed: p.directed()} // A collection cannot say so itself.
	if c.Features != nil {
		g.Features = &dataset.Features{Dense: c.Features}
	}
	g, err := p.apply(g)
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
			loss, err := stepOn(r.h, l, c, graphs)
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
		if err := uploadGraphs(r.h, b, c, split.Test); err != nil {
			return err
		}
		f.evaluate, err = r.evaluator(l.Network, b, nil, ids.Range(0, len(split.Test)))
	}
	r.folds = append(r.folds, f)
	return err
}

// stepOn takes a step on a batch of graphs.
func stepOn[T dense.Float](h *handle.Handle, l *recipe.Learner[T], c *dataset.Collection, graphs []int32) (loss float64, err error) {
	var b recipe.Batch[T]
	defer b.Close()
	if err := uploadGraphs(h, &b, c, graphs); err != nil {
		return 0, err
	}
	if err := l.Step(h, &b); err != nil {
		return 0, err
	}
	return l.ReadLoss(h)
}

// uploadGraphs gives b some graphs of c, with their labels.
func uploadGraphs[T dense.Float](h *handle.Handle, b *recipe.Batch[T], c *dataset.Collection, graphs []int32) error {
	part, err := c.Batch(graphs)
	if err != nil {
		return err
	}
	if b.Labels, err = dense.FromSlice(h, part.Labels, len(graphs)); err != nil {
		return err
	}
	return b.UploadGraphs(h, part)
}
