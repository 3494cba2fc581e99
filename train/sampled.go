package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// addSampled adds the only fold, which trains on batches of sampled neighbours.
func (r *run[T]) addSampled(ctx context.Context, g *dataset.Graph) error {
	s, p := r.Settings, new(placedGraph[T])
	r.own(p)
	if err := p.open(r.h, r.description, g, r.options.Place); err != nil {
		return err
	}
	answers, truth := labelledNodes(g).answers(), new(recipe.Truth)
	r.own(truth)
	if err := truth.Upload(r.h, r.task(), r.Prior, answers); err != nil {
		return err
	}
	l, err := r.newLearner(s, s.BatchesOf(len(g.Train)))
	if err != nil {
		return err
	}
	steps, err := recipe.NewSampledSteps(r.h, l, p.edges, p.features, g.Train, *truth)
	r.own(steps)
	if err != nil {
		return err
	}
	abandon := func() error { return r.abandonEpoch(ctx) }
	train := func(epoch int) (float64, error) { return steps.Epoch(epoch, abandon) }
	j := r.newJudge(answers, g.Val, g.Test)
	evaluate, err := r.layerwiseEvaluator(l.Network, p, j, slices.Concat(g.Val, g.Test), abandon)
	r.folds, r.sharesEvaluation = append(r.folds, fold[T]{l, train, evaluate, j.baseline(r.Prior)}), true
	return err
}

// layerwiseEvaluator is [run.evaluator] for a graph that need not fit the device. It computes
// only what the rows that are held out need, and all ranks call its result.
func (r *run[T]) layerwiseEvaluator(n *recipe.Network[T], p *placedGraph[T], j judge, held []int32, stop func() error) (func() (scores, error), error) {
	if len(held) == 0 {
		return func() (scores, error) { return unscored, nil }, nil
	}
	plan, err := n.PlanInference(r.h, p.edges, held, recipe.ResultPlace(r.options.Place), r.options.Group)
	return func() (scores, error) {
		logits, err := n.Infer(r.h, p.edges, p.features, plan, stop)
		if err != nil {
			return scores{}, err
		}
		defer logits.Close()
		own, err := estimate(r.h, j, logits, plan[len(plan)-1].Nodes)
		if err != nil && !errors.Is(err, ErrDiverged) {
			return scores{}, err
		}
		e, err := r.collect(own)
		if err != nil {
			return scores{}, err
		}
		return r.decide(func() (scores, error) {
			if max(len(e.Classes), len(e.Outputs)/j.Sizes.Classes) < len(held) { // A rank has stopped at a NaN.
				return scores{}, ErrDiverged
			}
			return j.score(e), nil
		})
	}, err
}

// abandonEpoch returns an error if ctx has ended and all the completed epochs are saved, so that
// only the one in progress is lost. An epoch that takes long is always preceded by a save, so it
// does not delay a stop. Several ranks finish the epoch, since to agree on abandoning it they
// would have to synchronise in every step.
func (r *run[T]) abandonEpoch(ctx context.Context) error {
	if ctx.Err() == nil || r.options.Group.Size() > 1 || r.options.Dir != "" && r.checkpointer.epochs != len(r.epochs) {
		return nil
	}
	return fmt.Errorf("stopped in epoch %d of %d: %w", len(r.epochs)+1, r.Settings.Epochs, ctx.Err())
}
