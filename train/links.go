package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// LinkNodes trains a model to tell which nodes of g an edge of the type g.On joins. Load g for
// [dataset.Link], and take the settings from [RecipeFor]. It stops as [ClassifyNodes] does.
//
// The edges are split by [SplitLinks]. The model sees no edge of any type between two nodes
// that a held-out edge joins, and if the split is by time none that is later than training.
// It uses neither the weights nor the features of edges. It gives each node an embedding,
// and a pair the dot product of theirs.
//
// The metrics "auc" and "ap" score a split's links among its given negatives, or else among as
// many random pairs that no edge joins, which the seed decides. The model then learns by the binary
// cross-entropy. For "recall@K", "ndcg@K" and "mrr" it learns by BPR, and each source with a link
// in the split ranks all the targets that it has no edge to in an earlier split. Where that would take
// over 2²⁶ scores, a seeded sample of at least 1,000 sources does. The default is "recall@20"
// between two types of node, and "auc" within one.
func LinkNodes(ctx context.Context, h *handle.Handle, g *dataset.Graph, settings Settings, options Options) (Result, error) {
	return onLinks.call(ctx, "train.LinkNodes", h, g, settings, options)
}

var onLinks = trainer[*dataset.Graph]{recipe.Links, trainOnLinks[float32], trainOnLinks[half.BFloat16]}

func trainOnLinks[T dense.Float](ctx context.Context, h *handle.Handle, g *dataset.Graph, s recipe.Settings, options Options, _ []dataset.Task) (Result, error) {
	split, err := splitLinks(g, s.Seed)
	if err = cmp.Or(err, checkPlace(options.Place, s.Fanout != "", "without a fanout each step takes the whole graph")); err != nil {
		return Result{}, err
	}
	d, inputs, err := describeLinks(split, s, options.Dir != "" || options.Group.Size() > 1)
	if err != nil {
		return Result{}, err
	}
	r := &run[T]{h: h, description: d, options: options, validates: split.val.len() > 0}
	r.matchData = func(saved *description) error {
		if saved.Data != d.Data {
			return errOtherData
		}
		return saved.checkIDs(g)
	}
	return r.execute(ctx, func() error { return r.addLinks(ctx, split, inputs) })
}

// describeLinks also returns the training edges and the nodes' inputs, as the model takes them.
func describeLinks(split *linkSplit, s recipe.Settings, withDigests bool) (d description, g *dataset.Graph, err error) {
	e := split.edges
	d = description{Settings: s, Labels: []string{e.Name}, Metric: cmp.Or(s.Metric, recipe.LinkMetric(e.From != e.To))}
	d.Sizes = recipe.Sizes{Task: dataset.Link, Nodes: split.nodes, Classes: 1, Ordered: e.From == e.To && !split.symmetric}
	if err := d.task().Check(s); err != nil {
		return d, nil, err
	}
	if s.Hide == recipe.HideLater && (e.Time == nil || split.since[0] == slices.Max(split.since)) {
		return d, nil, errs.Argument("hide is %q, and the training edges %s have no times that differ: name their column in graph.yaml with `time: NAME`", s.Hide, shown(e.Name))
	}
	if g, err = connected(split.seen); err == nil {
		d.Preparation, err = fitLinks(g, split, s)
	}
	if err == nil {
		g, err = d.Preparation.match(g)
	}
	if err != nil {
		return d, nil, err
	}
	if d.model().Edges.Form == recipe.AsRelations {
		d.Relations = relationNames(g)
	}
	if d.Sizes.Features, d.Sizes.Relations = d.Preparation.width(), len(d.Relations); withDigests {
		d.digestLinks(split, g)
	}
	return d, g, nil
}

func (d *description) digestLinks(split *linkSplit, g *dataset.Graph) {
	sum, e := digestEdges(g), split.edges
	d.Graph = sum.String()
	sum.addFeatures(g.Features)
	for _, p := range []pairs{split.train, split.val, split.test, {e.Source, e.Target}, pairsOf(e.ValNegatives), pairsOf(e.TestNegatives)} {
		addNumbers(sum, p.source, p.target)
	}
	for _, seen := range g.EdgeTypes {
		addNumbers(sum, seen.Time)
	}
	sum.addNames([]string{e.Name, fmt.Sprint(g.Directed)})
	if d.Data = sum.String(); d.Preparation.Links.Embedded != nil {
		d.Nodes = digestNodes(g)
	}
}

// addLinks adds the only fold. g has all the training edges.
func (r *run[T]) addLinks(ctx context.Context, split *linkSplit, g *dataset.Graph) error {
	ps, err := newPairSampler(split, r.Settings, r.metric().Ranks())
	if err != nil {
		return err
	}
	judge, err := split.newJudge(r.metric(), r.Settings.Seed)
	if err != nil {
		return err
	}
	baseline, err := split.baseline(r.h, judge)
	if err != nil {
		return err
	}
	l, err := r.newLearner(r.Settings, ps.rounds*ps.steps)
	if err != nil {
		return err
	}
	t := linkTrainer[T]{r, l, ps, func() error { return r.abandonEpoch(ctx) }}
	whole, err := t.open(g, ps.hide == recipe.HideNone)
	if r.own(whole); err != nil {
		return err
	}
	train := func(epoch int) (float64, error) { return t.epoch(epoch, g, whole) }
	evaluate := func() (scores, error) {
		both, err := t.evaluate(whole, judge)
		return scores{both[0], both[1], math.NaN(), math.NaN()}, err
	}
	r.folds = append(r.folds, fold[T]{l, train, evaluate, baseline})
	return nil
}
