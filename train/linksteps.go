package train

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// linkTrainer takes steps on the pairs of a sampler.
type linkTrainer[T dense.Float] struct {
	*run[T]
	learner *recipe.Learner[T]
	sampler *pairSampler
	abandon func() error
}

// readyGraph is a graph that is ready for steps: whole in a batch, or with a Fanout placed to be
// sampled. It must be closed even if opening it fails.
type readyGraph[T dense.Float] struct {
	batch  recipe.Batch[T]
	step   *handle.Recording // on the batch, if that serves all steps
	placed placedGraph[T]
}

func (s *readyGraph[T]) Close() error {
	return errors.Join(s.step.Close(), s.batch.Close(), s.placed.Close())
}

func (t linkTrainer[T]) open(g *dataset.Graph, capture bool) (s *readyGraph[T], err error) {
	s = new(readyGraph[T])
	if t.Settings.Fanout != "" {
		return s, s.placed.open(t.h, t.description, g, t.options.Place)
	}
	b, ps, group := &s.batch, t.sampler, t.options.Group
	if err := uploadGraph(t.h, b, t.description, g); err != nil {
		return s, err
	}
	b.Total, b.Pairs.Ranked = ps.batch, ps.ranked
	b.Pairs.Ends, err = dense.Zeros[int32](t.h, 2, (1+recipe.Negatives(ps.ranked))*len(ids.Share(ids.Range(0, ps.batch), group.Rank(), group.Size())))
	if err == nil && capture {
		s.step, err = t.h.Capture(func(c *handle.Handle) error { return t.learner.Step(c, b) })
	}
	return s, err
}

// epoch returns the mean loss of its steps. g has all the training edges, and is open as whole.
func (t linkTrainer[T]) epoch(number int, g *dataset.Graph, whole *readyGraph[T]) (mean float64, err error) {
	ps := t.sampler
	for r, random := range ps.epoch(number) {
		on := whole
		if ps.hide != recipe.HideNone {
			rest, err := ps.graph(&t.description, g, r)
			if err != nil {
				return 0, err
			}
			if on, err = t.open(rest, false); err != nil {
				return 0, errors.Join(err, on.Close())
			}
		}
		loss, err := t.trainRound(on, r, random)
		if on != whole {
			err = cmp.Or(err, on.Close())
		}
		if mean += loss / float64(ps.rounds); err != nil {
			return 0, err
		}
	}
	return mean, nil
}

// trainRound returns the mean loss of the steps of a round.
func (t linkTrainer[T]) trainRound(on *readyGraph[T], r round, random *rand.Rand) (mean float64, err error) {
	ps, group := t.sampler, t.options.Group
	for step := range ps.steps {
		p := ps.pairs(r, step, random, group.Rank(), group.Size())
		if ends := slices.Concat(p.source, p.target); t.Settings.Fanout != "" {
			err = t.stepOnSample(on.placed, ends, random.Uint64())
		} else {
			err = t.stepOnWhole(on, ends)
		}
		if err != nil {
			return 0, err
		}
		loss, err := t.learner.ReadLoss(t.h)
		if mean += loss / float64(ps.steps); err != nil {
			return 0, err
		}
	}
	return mean, nil
}

func (t linkTrainer[T]) stepOnWhole(on *readyGraph[T], ends []int32) error {
	if err := on.batch.Pairs.Ends.SetSlice(t.h, ends); err != nil {
		return err
	}
	if on.step != nil {
		return on.step.Replay()
	}
	return t.learner.Step(t.h, &on.batch)
}

// stepOnSample draws the neighbours of the ends, and overwrites those with their places among the seeds.
func (t linkTrainer[T]) stepOnSample(from placedGraph[T], ends []int32, seed uint64) error {
	if err := t.abandon(); err != nil {
		return err
	}
	seeds := distinct(append(ends, 0)) // A rank without pairs needs a batch too.
	for k, node := range ends {
		place, _ := slices.BinarySearch(seeds, node)
		ends[k] = int32(place)
	}
	fanout, _ := recipe.ParseFanout(t.Settings.Fanout) // The settings have been checked.
	loader, err := sample.NewLoader(t.h, from.edges, from.features, seeds, sample.LoaderOptions{Fanout: fanout, Batch: len(seeds), Seed: seed, InOrder: true})
	if err != nil {
		return err
	}
	defer loader.Close()
	for batch, err := range loader.Epoch(0) {
		p := recipe.Pairs{Ranked: t.sampler.ranked}
		if err == nil {
			p.Ends, err = dense.FromSlice(t.h, ends, 2, len(ends)/2)
		}
		if err == nil {
			err = t.learner.StepOnPairs(t.h, batch, p, t.sampler.batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// evaluate has a judge score the embeddings that all the neighbours give. It can return ErrDiverged.
func (t linkTrainer[T]) evaluate(whole *readyGraph[T], judge linkJudge) (scores [2]float64, err error) {
	tape := autograd.NewTape(t.h, autograd.Options{Inference: true})
	defer tape.Close()
	var embeddings *autograd.Var[T]
	if p := whole.placed; t.Settings.Fanout == "" {
		embeddings = t.learner.Logits(tape, &whole.batch)
	} else {
		inferred, err := t.learner.Infer(t.h, p.edges, p.features, t.learner.PlanEveryNode(recipe.ResultPlace(t.options.Place)), t.abandon)
		if err != nil {
			return scores, err
		}
		defer inferred.Close()
		all, err := inferred.Gather(t.h, ids.Range(0, t.Sizes.Nodes))
		if err != nil {
			return scores, err
		}
		defer all.Close()
		embeddings = autograd.Const(tape, all)
	}
	sources, targets := t.learner.Towers(tape, embeddings)
	greatest := autograd.Mul(tape, autograd.Norm(tape, sources.Reshape(-1)), autograd.Norm(tape, targets.Reshape(-1))) // No logit exceeds it.
	if err := tape.Err(); err != nil {
		return scores, err
	}
	if bound, err := greatest.Value().At(t.h); err != nil || !finite(float64(bound)) {
		return scores, cmp.Or(err, ErrDiverged)
	}
	return judge(t.h, towers{sources.Value(), targets.Value()})
}
