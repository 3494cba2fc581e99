package train

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// roundsInEpoch is how often an epoch hides other links, and the number of its steps by default.
// So the time of an epoch on the whole graph grows with the edges, and not with their square.
const roundsInEpoch = 8

// round is some steps on one graph.
type round struct {
	// links are those to predict. If they are hidden, so are all edges after the time until.
	links pairs
	until float64
}

// pairSampler decides the pairs of every step, from the training edges alone. So a negative can
// be a held-out edge, since to avoid those would give them away.
type pairSampler struct {
	*linkSplit
	seed                 uint64
	hide                 string
	ranked               bool
	known                pairSet
	rounds, steps, batch int // steps are those of a round
}

func newPairSampler(split *linkSplit, s recipe.Settings, ranked bool) (_ *pairSampler, err error) {
	ps := &pairSampler{linkSplit: split, seed: s.Seed, hide: s.Hide, ranked: ranked, rounds: min(roundsInEpoch, split.train.len())}
	links := ps.train.len()
	if ps.batch = cmp.Or(s.Batch, num.CeilDiv(links, ps.rounds)); ps.hide == recipe.HideNone && s.Fanout != "" {
		ps.hide = recipe.HideRandom
	} else if ps.hide == recipe.HideNone {
		ps.rounds = 1
	}
	ps.batch = min(ps.batch, num.CeilDiv(links, ps.rounds))
	ps.steps = num.CeilDiv(num.CeilDiv(links, ps.rounds), ps.batch)
	ps.known, err = ps.train.bothWays().set(ps.nodes)
	return ps, err
}

// epoch yields the rounds of an epoch, with the source of their random numbers.
func (ps *pairSampler) epoch(number int) iter.Seq2[round, *rand.Rand] {
	return func(yield func(round, *rand.Rand) bool) {
		random := rand.New(rand.NewPCG(ps.seed, uint64(number)<<8))
		shuffled := func(lo int) pairs {
			order := ids.Range(lo, ps.train.len())
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			return ps.train.pick(order)
		}
		all, n := shuffled(0), ps.train.len()
		for k := range ps.rounds {
			r := round{all.slice(k*n/ps.rounds, (k+1)*n/ps.rounds), math.Inf(1)}
			if ps.hide == recipe.HideLater { // The cuts are spread over the later half, but for its end.
				cut := ps.since[int(float64(n)*(0.5+0.45*(float64(k)+random.Float64())/float64(ps.rounds)))]
				first, _ := slices.BinarySearch(ps.since, cut)
				r = round{shuffled(first), math.Nextafter(cut, math.Inf(-1))}
			}
			if !yield(r, random) {
				return
			}
		}
	}
}

// graph returns what the model of d sees in a round that hides its links. All is what it sees otherwise.
func (ps *pairSampler) graph(d *description, all *dataset.Graph, r round) (*dataset.Graph, error) {
	g, err := without(ps.seen, r.links, r.until)
	switch {
	case err != nil:
		return nil, err
	case d.Settings.Degrees:
		return d.inputsOf(g)
	}
	g.Features = all.Features
	return connected(g)
}

// pairs returns a rank's share of the links of a step, and after them the negatives.
// The last step of a round is filled up with the first links.
func (ps *pairSampler) pairs(r round, step int, random *rand.Rand, rank, ranks int) pairs {
	var links pairs
	for i := step * ps.batch; i < (step+1)*ps.batch; i++ {
		source, target := r.links.source[i%r.links.len()], r.links.target[i%r.links.len()]
		if ps.symmetric && random.IntN(2) == 0 {
			source, target = target, source
		}
		links.add(source, target)
	}
	own := ids.Share(ids.Range(0, ps.batch), rank, ranks)
	all := links.pick(own)
	for range recipe.Negatives(ps.ranked) {
		var negatives pairs
		for _, source := range links.source {
			negatives.add(ps.negative(source, random))
		}
		all = all.and(negatives.pick(own))
	}
	return all
}

func oneOf(t dataset.NodeType, random *rand.Rand) int32 { return int32(t.First + random.IntN(t.Nodes)) }

// negative returns a pair that is no training edge, unless nearly all are. For a ranking it keeps the source.
func (ps *pairSampler) negative(source int32, random *rand.Rand) (_, target int32) {
	const tries = 32
	for range tries {
		if !ps.ranked {
			source = oneOf(ps.from, random)
		}
		if target = oneOf(ps.to, random); source != target && !ps.known.has(source, target) {
			break
		}
	}
	return source, target
}
