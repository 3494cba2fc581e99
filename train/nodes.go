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

// ClassifyNodes trains a model on g's training nodes, with one step on the whole
// graph in each epoch or with a [Settings.Fanout] in batches, and evaluates it after each
// with all the neighbours. Where g has no features, each node learns its own. A node
// may be in one split at most, and only once. It frees all that it allocates.
//
// If ctx ends, it stops after the epoch in progress, and its error wraps that of
// ctx. In batches, one process gives that epoch up if the one before is saved or there is
// no folder. With any error the result covers the epochs that were completed.
func ClassifyNodes(ctx context.Context, h *handle.Handle, g *dataset.Graph, settings Settings, options Options) (Result, error) {
	classify := classifyNodes[float32]
	if settings.DType == "bf16" {
		classify = classifyNodes[half.BFloat16]
	}
	result, err := classify(ctx, h, g, recipe.Settings(settings), options)
	return result, errs.In("train.ClassifyNodes", err)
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
	if err := s.Check(); err != nil {
		return d, err
	}
	if s.Model == "gin" {
		return d, errs.Argument("gin classifies graphs, not nodes")
	}
	if d.Sizes.Nodes, err = checkGraph(g); err != nil {
		return d, err
	}
	if err := checkSplits(g, d.Sizes.Nodes); err != nil {
		return d, err
	}
	if d.Labels, err = labelNames(g.LabelNames, g.Classes); err != nil {
		return d, err
	}
	if s.Model == "rgcn" {
		d.Relations = relationNames(g)
	}
	_, d.Sizes.Features = g.Features.Dims()
	d.Settings, d.Sizes.Classes, d.Sizes.Relations = s, g.Classes, len(d.Relations)
	if withDigests {
		d.Graph, d.Data = d.digests(g)
		if g.Features == nil {
			d.Nodes = digestNodes(g)
		}
	}
	d.Preparation, err = fitPreparation(g, s.Scaling)
	return d, err
}

// digests returns that of g's edges, and that of all its data.
func (d *description) digests(g *dataset.Graph) (edges, data string) {
	sum := digestEdges(g)
	if edges = sum.String(); d.Settings.Fanout == "" {
		sum.addFeatures(g.Features)
	} else {
		sum.addLargeFeatures(g.Features)
	}
	sum.addNames(d.Labels)
	addNumbers(sum, g.Labels, g.Train, g.Val, g.Test)
	return edges, sum.String()
}

// matchTrainingGraph returns g, which own describes, as the run of d had it.
func (d *description) matchTrainingGraph(g *dataset.Graph, own description) (*dataset.Graph, error) {
	matched, err := d.Preparation.match(g)
	if err = cmp.Or(err, d.checkFormerWeight(g), d.checkIDs(g)); err != nil {
		return nil, err
	}
	isIt := func(g *dataset.Graph) bool { _, data := d.digests(g); return data == d.Data }
	switch {
	case !slices.EqualFunc(own.Labels, d.Labels, func(a, b string) bool { return a == b || d.beganInVersion1() && plain(a) == plain(b) }):
	case matched.Features == g.Features && own.Data == d.Data || isIt(matched):
		return matched, nil
	case d.beganInVersion1() && own.Graph == d.Graph && matched.Features != nil && !matched.Features.Mapped():
		if other, err := inOtherForm(matched); err == nil && isIt(other) {
			return other, nil
		}
	}
	return nil, errOtherData
}

// checkIDs refuses other nodes than those that have learned an embedding.
func (d *description) checkIDs(g *dataset.Graph) error {
	if d.Nodes != "" && digestNodes(g) != d.Nodes {
		return errs.Argument("the model had no features and learned an embedding for each of the %d nodes of its own graph, and the nodes of this one have other ids", d.Sizes.Nodes)
	}
	return nil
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
	if r.own(step); err != nil {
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
	if d.Settings.Model != "rgcn" {
		if err := b.UploadEdges(h, d.Settings.Model, a); err != nil || d.Settings.Aggregator != "max" {
			return err
		}
		return b.PlanMaximum(h)
	}
	edges, err := typedEdges(&dataset.Graph{Adjacency: a, Relations: g.Relations}, d.Relations)
	if err != nil {
		return err
	}
	return b.UploadRelations(h, edges)
}

// relationNames counts the edges of a graph without relations as one, with no name.
func relationNames(g *dataset.Graph) []string {
	if g.Relations == nil {
		return []string{""}
	}
	return g.Relations.Names
}

// typedEdges returns g's edges, with their relations numbered as they are in known.
func typedEdges(g *dataset.Graph, known []string) (nn.TypedEdges, error) {
	nodes, _ := g.Adjacency.Dims()
	e := nn.TypedEdges{Sources: nodes, Targets: nodes, Relations: len(known)}
	if (g.Relations == nil) != slices.Equal(known, []string{""}) {
		return e, errs.Argument("of this graph and the model's own, only one has relations")
	}
	if g.Relations == nil {
		rowPtr, colIdx, values := g.Adjacency.Raw()
		e.Source, e.Relation = colIdx, make([]int32, len(colIdx))
		for i := range int32(nodes) {
			for range rowPtr[i+1] - rowPtr[i] {
				e.Target = append(e.Target, i)
			}
		}
		for _, v := range values {
			e.Weight = append(e.Weight, float64(v))
		}
		return e, nil
	}
	numbers, err := numberAs(known, g.Relations.Names, "relation")
	if err != nil {
		return e, err
	}
	e.Source, e.Target = g.Relations.Source, g.Relations.Target
	for k, relation := range g.Relations.Relation {
		if relation < 0 || int(relation) >= len(numbers) {
			return e, errs.Argument("edge %d has relation %d, and there are %d Names", k, relation, len(numbers))
		}
		e.Relation = append(e.Relation, int32(numbers[relation]))
	}
	return e, nil
}

// numberAs returns the index in known of each of the names.
func numberAs(known, names []string, what string) ([]int, error) {
	index := make(map[string]int, len(known))
	for i, name := range known {
		index[name] = i
	}
	numbers := make([]int, len(names))
	for i, name := range names {
		var ok bool
		if numbers[i], ok = index[name]; !ok {
			return nil, errs.Argument("the model was not trained on the %s %.100q", what, name)
		}
	}
	return numbers, nil
}
