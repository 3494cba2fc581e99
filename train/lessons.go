package train

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// lessonsInEpoch is how often an epoch hides other links, and the number of its steps by default.
// So the time of an epoch on the whole graph grows with the edges, and not with their square.
const lessonsInEpoch = 8

// lesson is some steps on one graph.
type lesson struct {
	// links are those to predict. If they are hidden, so are all edges after the time until.
	links pairs
	until float64
}

// syllabus decides the pairs of every step, from the training edges alone. So a negative can
// be a held-out edge, since to avoid those would give them away.
type syllabus struct {
	*linkSplit
	seed                  uint64
	hide                  string
	ranked                bool
	known                 pairSet
	lessons, steps, batch int // steps are those of a lesson
}

func newSyllabus(split *linkSplit, s recipe.Settings, ranked bool) (_ *syllabus, err error) {
	y := &syllabus{linkSplit: split, seed: s.Seed, hide: s.Hide, ranked: ranked, lessons: min(lessonsInEpoch, split.train.len())}
	links := y.train.len()
	share := func(n, parts int) int { return (n + parts - 1) / parts }
	if y.batch = cmp.Or(s.Batch, share(links, y.lessons)); y.hide == recipe.HideNone && s.Fanout != "" {
		y.hide = recipe.HideRandom
	} else if y.hide == recipe.HideNone {
		y.lessons = 1
	}
	y.batch = min(y.batch, share(links, y.lessons))
	y.steps = share(share(links, y.lessons), y.batch)
	y.known, err = y.train.bothWays().set(y.nodes)
	return y, err
}

// epoch yields the lessons of an epoch, with the source of their random numbers.
func (y *syllabus) epoch(number int) iter.Seq2[lesson, *rand.Rand] {
	return func(yield func(lesson, *rand.Rand) bool) {
		random := rand.New(rand.NewPCG(y.seed, uint64(number)<<8))
		shuffled := func(lo int) pairs {
			order := ids.Range(lo, y.train.len())
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			return y.train.pick(order)
		}
		all, n := shuffled(0), y.train.len()
		for k := range y.lessons {
			l := lesson{all.slice(k*n/y.lessons, (k+1)*n/y.lessons), math.Inf(1)}
			if y.hide == recipe.HideLater { // The cuts are spread over the later half, but for its end.
				cut := y.since[int(float64(n)*(0.5+0.45*(float64(k)+random.Float64())/float64(y.lessons)))]
				first, _ := slices.BinarySearch(y.since, cut)
				l = lesson{shuffled(first), math.Nextafter(cut, math.Inf(-1))}
			}
			if !yield(l, random) {
				return
			}
		}
	}
}

// graph returns what the model of d sees in a lesson that hides its links. All is what it sees otherwise.
func (y *syllabus) graph(d *description, all *dataset.Graph, l lesson) (*dataset.Graph, error) {
	g, err := without(y.seen, l.links, l.until)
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
// The last step of a lesson is filled up with the first links.
func (y *syllabus) pairs(l lesson, step int, random *rand.Rand, rank, ranks int) pairs {
	var links pairs
	for i := step * y.batch; i < (step+1)*y.batch; i++ {
		source, target := l.links.source[i%l.links.len()], l.links.target[i%l.links.len()]
		if y.symmetric && random.IntN(2) == 0 {
			source, target = target, source
		}
		links.add(source, target)
	}
	own := ids.Share(ids.Range(0, y.batch), rank, ranks)
	all := links.pick(own)
	for range recipe.Negatives(y.ranked) {
		var negatives pairs
		for _, source := range links.source {
			negatives.add(y.negative(source, random))
		}
		all = all.and(negatives.pick(own))
	}
	return all
}

func oneOf(t dataset.NodeType, random *rand.Rand) int32 { return int32(t.First + random.IntN(t.Nodes)) }

// negative returns a pair that is no training edge, unless nearly all are. For a ranking it keeps the source.
func (y *syllabus) negative(source int32, random *rand.Rand) (_, target int32) {
	const tries = 32
	for range tries {
		if !y.ranked {
			source = oneOf(y.from, random)
		}
		if target = oneOf(y.to, random); source != target && !y.known.has(source, target) {
			break
		}
	}
	return source, target
}
