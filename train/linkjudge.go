package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/nn"
)

// towers are those of [recipe.Network.Towers], for all the nodes.
type towers struct{ sources, targets *dense.Tensor[float32] }

// linkJudge returns the scores on the validation and on the test split, or NaN for an empty one.
type linkJudge func(h *handle.Handle, t towers) ([2]float64, error)

// logitsInChunk bounds the memory of an evaluation.
const logitsInChunk = 1 << 20

func (s *linkSplit) newJudge(m recipe.Metric, seed uint64) (linkJudge, error) {
	if m.Ranks() {
		return s.judgeRankings(m, seed)
	}
	return s.judgePairs(m, seed)
}

// judgePairs scores each split's links among its given negatives, or else as many random ones.
func (s *linkSplit) judgePairs(m recipe.Metric, seed uint64) (linkJudge, error) {
	var lists [2]pairs
	var labels [2][]int32
	given := [2]*dataset.Negatives{s.edges.ValNegatives, s.edges.TestNegatives}
	for k, links := range [2]pairs{s.val, s.test} {
		negatives, err := pairsOf(given[k]), error(nil)
		if negatives.len() == 0 && links.len() > 0 {
			if negatives, err = s.drawNegatives(links.len(), 2*seed+uint64(k)); err != nil {
				return nil, err
			}
		}
		lists[k], labels[k] = links.and(negatives), append(slices.Repeat([]int32{1}, links.len()), make([]int32, negatives.len())...)
	}
	return func(h *handle.Handle, with towers) (scores [2]float64, err error) {
		for k, list := range lists {
			var logits []float32
			for lo, chunk := 0, max(logitsInChunk/with.sources.Size(1), 1); lo < list.len(); lo += chunk {
				some := list.slice(lo, min(lo+chunk, list.len()))
				more, err := with.logits(h, func(t *autograd.Tape, sources, targets *autograd.Var[float32]) *autograd.Var[float32] {
					return nn.PairScores(t, autograd.Indices(t, some.source), autograd.Indices(t, some.target), sources, targets)
				})
				if logits = append(logits, more...); err != nil {
					return scores, err
				}
			}
			scores[k] = m.ScoreLinks(logits, labels[k])
		}
		return scores, nil
	}, nil
}

// logits reads what a function makes of the towers.
func (with towers) logits(h *handle.Handle, f func(t *autograd.Tape, sources, targets *autograd.Var[float32]) *autograd.Var[float32]) ([]float32, error) {
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	y := f(t, autograd.Const(t, with.sources), autograd.Const(t, with.targets))
	if err := t.Err(); err != nil {
		return nil, err
	}
	return y.Value().ToSlice(h)
}

// drawNegatives returns up to so many pairs of two nodes that no edge of any split joins, either way.
func (s *linkSplit) drawNegatives(count int, seed uint64) (negatives pairs, err error) {
	var taken pairs
	for line, source := range s.edges.Source {
		taken.add(source-int32(s.from.First), s.edges.Target[line]-int32(s.to.First))
	}
	if all := ids.Range(0, s.from.Nodes); s.edges.From == s.edges.To {
		taken = taken.bothWays().and(pairs{all, all})
	}
	m, err := hostcsr.FromCOO[float32](s.from.Nodes, s.to.Nodes, taken.source, taken.target, nil)
	if err != nil {
		return negatives, err
	}
	free := s.from.Nodes*s.to.Nodes - m.Entries()
	if free == 0 {
		return negatives, errs.Argument("the edges %s join all pairs of nodes, so there are none to tell them from", shown(s.edges.Name))
	}
	if m, err = nn.SampleNegatives(m, min(count, free), seed, nn.NegativeOptions{SelfLoops: true}); err != nil {
		return negatives, err
	}
	targets, sources := endsOf(m)
	for k, source := range sources {
		negatives.add(source+int32(s.from.First), targets[k]+int32(s.to.First))
	}
	return negatives, nil
}

// ranker has each source rank all the targets that it has no known edge to.
type ranker struct {
	metric recipe.Metric
	to     dataset.NodeType
	// For the validation and the test split. The test also knows the edges of validation.
	known, relevant [2]pairSet
}

// An evaluation ranks for a sample of the sources where all would take more logits than this.
const mostLogits, leastSources = 1 << 26, 1000

func (s *linkSplit) judgeRankings(m recipe.Metric, seed uint64) (linkJudge, error) {
	r := ranker{metric: m, to: s.to}
	var sources []int32
	for k, links := range [2]pairs{s.val, s.test} {
		if s.symmetric {
			links = links.bothWays()
		}
		links = links.ofSomeSources(max(mostLogits/s.to.Nodes, leastSources), seed)
		var first, second error
		r.relevant[k], first = links.set(s.nodes)
		r.known[k], second = [2]pairs{s.train, s.val}[k].bothWays().set(s.nodes)
		if sources = append(sources, links.source...); first != nil || second != nil {
			return nil, cmp.Or(first, second)
		}
	}
	sources = distinct(sources)
	return func(h *handle.Handle, with towers) (means [2]float64, err error) {
		var counts [2]float64
		for chunk := range slices.Chunk(sources, max(logitsInChunk/s.to.Nodes, 16)) {
			logits, err := with.logits(h, func(t *autograd.Tape, sources, targets *autograd.Var[float32]) *autograd.Var[float32] {
				return autograd.MatMul(t, autograd.Gather(t, sources, 0, autograd.Indices(t, chunk)), targets.Slice(0, s.to.First, s.to.First+s.to.Nodes).T())
			})
			if err != nil {
				return means, err
			}
			for i, scores := range r.scoreAll(chunk, logits) {
				for k, score := range scores {
					means[k], counts[k] = means[k]+score, counts[k]+float64(min(len(r.relevant[k].of(chunk[i])), 1))
				}
			}
		}
		return [2]float64{means[0] / counts[0], means[1] / counts[1]}, nil
	}, nil
}

// scoreAll overwrites a row of logits for each source. A score is 0 where a source has no link to find.
func (r ranker) scoreAll(sources []int32, logits []float32) [][2]float64 {
	scores, first := make([][2]float64, len(sources)), int32(r.to.First)
	parallel.For(len(sources), 8, func(lo, hi int) {
		labels := make([]int32, r.to.Nodes)
		for i := lo; i < hi; i++ {
			source, row := sources[i], logits[i*r.to.Nodes:][:r.to.Nodes]
			if own := int(source - first); own >= 0 && own < len(row) {
				row[own] = float32(math.Inf(-1))
			}
			for k, relevant := range r.relevant {
				for _, target := range r.known[k].of(source) {
					row[target-first] = float32(math.Inf(-1))
				}
				for _, target := range relevant.of(source) {
					labels[target-first] = 1
				}
				if len(relevant.of(source)) > 0 {
					scores[i][k] = r.metric.ScoreLinks(row, labels)
					clear(labels)
				}
			}
		}
	})
	return scores
}

// baseline returns the score of popularity, on the test split if there is one. A pair scores the product of
// 1 + the degree of each end, in which by time an edge counts for less the older it is.
func (s *linkSplit) baseline(h *handle.Handle, judge linkJudge) (float64, error) {
	e := s.seen.EdgeTypes[s.seen.On]
	popularity := slices.Repeat([]float32{1}, 2*s.nodes)
	out, in := popularity[:s.nodes], popularity[s.nodes:]
	for line, source := range e.Source {
		weight := float32(1)
		if s.byTime {
			weight = float32(math.Exp2(min(e.Time[line]-s.since[len(s.since)-1], 0) / (s.halfLife() / 4)))
		}
		if out[source], in[e.Target[line]] = out[source]+weight, in[e.Target[line]]+weight; s.symmetric {
			in[source], out[e.Target[line]] = in[source]+weight, out[e.Target[line]]+weight
		}
	}
	both, err := dense.FromSlice(h, popularity, 2, s.nodes, 1)
	if err != nil {
		return 0, err
	}
	defer both.Close()
	scores, err := judge(h, towers{both.Index(0, 0), both.Index(0, 1)})
	return scores[min(s.test.len(), 1)], err
}
