package train

import (
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// pairs is a list of pairs of nodes.
type pairs struct{ source, target []int32 }

func (p pairs) len() int { return len(p.source) }

func (p *pairs) add(source, target int32) {
	p.source, p.target = append(p.source, source), append(p.target, target)
}

func (p pairs) slice(lo, hi int) pairs { return pairs{p.source[lo:hi], p.target[lo:hi]} }

func (p pairs) pick(places []int32) pairs {
	return pairs{ids.Pick(p.source, places), ids.Pick(p.target, places)}
}

func (p pairs) and(q pairs) pairs {
	return pairs{slices.Concat(p.source, q.source), slices.Concat(p.target, q.target)}
}

func (p pairs) reversed() pairs { return pairs{p.target, p.source} }

func (p pairs) bothWays() pairs { return p.and(p.reversed()) }

// distinct returns some nodes in rising order, once each.
func distinct(nodes []int32) []int32 { return slices.Compact(slices.Sorted(slices.Values(nodes))) }

// ofSomeSources returns the pairs of up to so many sources, which a seed decides.
func (p pairs) ofSomeSources(most int, seed uint64) (some pairs) {
	sources := distinct(p.source)
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(sources), func(i, j int) { sources[i], sources[j] = sources[j], sources[i] })
	sources = distinct(sources[:min(len(sources), most)])
	for k, source := range p.source {
		if _, found := slices.BinarySearch(sources, source); found {
			some.add(source, p.target[k])
		}
	}
	return some
}

// matrix has a row for each source.
func (p pairs) matrix(nodes int) (*hostcsr.Matrix[float32], error) {
	return hostcsr.FromCOO[float32](nodes, nodes, p.source, p.target, nil)
}

// pairSet finds the targets of a source.
type pairSet struct{ starts, targets []int32 }

func (p pairs) set(nodes int) (s pairSet, err error) {
	m, err := p.matrix(nodes)
	s.starts, s.targets, _ = m.Raw()
	return s, err
}

func (s pairSet) of(source int32) []int32 { return s.targets[s.starts[source]:s.starts[source+1]] }

func (s pairSet) has(source, target int32) bool {
	_, found := slices.BinarySearch(s.of(source), target)
	return found
}
