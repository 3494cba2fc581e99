package sample

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// NewLinkLoader makes a loader of the links from source[i] to target[i], which need not be edges
// of g. The seeds of a batch of n links are their n sources, then their n targets, and then
// n negative targets for each of so many negatives. So a model's result is (2+negatives)×n×width.
// A negative is any node of the target's type but the target, and may be a neighbour of the source.
//
// No block has an edge, of any relation and in either direction, between the two ends of a link of
// the batch, on whichever rank. With [LoaderOptions.Times] a link sees its past instead: its own
// edge, whose time it must have, is not before it, and only the edges without a time are left out.
func NewLinkLoader[T dense.Float](h *handle.Handle, g *Graph[T], x *Features[T], source, target []int32, negatives int, options LoaderOptions) (*Loader[T], error) {
	const name = "sample.NewLinkLoader"
	options.Repeats = true
	l := &Loader[T]{nodes: slices.Clone(source), targets: append([]int32{}, target...), negatives: negatives}
	if err := l.checkLinks(g); err != nil {
		return nil, errs.In(name, err)
	}
	return l.start(name, h, g, x, options)
}

const mostNegatives = 1 << 16

func (l *Loader[T]) checkLinks(g *Graph[T]) error {
	if err := g.check(); err != nil {
		return err
	}
	switch {
	case len(l.nodes) != len(l.targets):
		return errs.Shape("there are %d sources and %d targets", len(l.nodes), len(l.targets))
	case l.negatives < 0 || l.negatives > mostNegatives:
		return errs.Argument("negatives is %d, and must be from 0 to %d", l.negatives, mostNegatives)
	}
	if err := checkRange(l.targets, g.nodes()); err != nil {
		return errs.In("the targets", err)
	}
	for _, target := range l.targets {
		if _, count := g.likeNodes(target); count < 2 && l.negatives > 0 {
			return errs.Argument("the target %d is the only node of its type, so it has no negative", target)
		}
	}
	return nil
}

// likeNodes returns the range of the nodes of a node's type.
func (a *adjacency[T]) likeNodes(node int32) (first, count int32) {
	if a.firsts == nil {
		return 0, int32(a.nodes())
	}
	kind := a.typeOf(node)
	return a.firsts[kind], a.firsts[kind+1] - a.firsts[kind]
}

// addLinks completes a request that has the sources of its links. All lists those of all ranks.
func (l *Loader[T]) addLinks(r *request, all []int32, key uint64) {
	if r.seeds = append(r.seeds, ids.Pick(l.targets, r.examples)...); r.times != nil {
		r.times = slices.Repeat(r.times, 2+l.negatives)
	}
	for k := range l.negatives {
		for _, link := range r.examples {
			target := l.targets[link]
			first, count := l.pipeline.graph.likeNodes(target)
			negative := first + below(count-1, scramble(key, ^uint64(link)), k) // The hops take the first words of key.
			if negative >= target {
				negative++
			}
			r.seeds = append(r.seeds, negative)
		}
	}
	r.links = make([]int64, 0, 2*len(all))
	for _, link := range all {
		source, target := int64(l.nodes[link]), int64(l.targets[link])
		r.links = append(r.links, source<<32|target, target<<32|source)
	}
	slices.Sort(r.links)
	r.links = slices.Compact(r.links)
}

// hide finds the entries that join the ends of a request's links.
func (g *Graph[T]) hide(r *request) {
	var partners []int32
	for i, link := range r.links {
		node := link >> 32
		if partners = append(partners, int32(link)); i+1 < len(r.links) && r.links[i+1]>>32 == node {
			continue
		}
		for lo, last := g.offsets[node], g.offsets[node+1]; lo < last; {
			_, end := g.relationAt(lo, last)
			hi := end
			if r.times != nil { // A link's own edge is not before its time, unless it has none.
				hi = g.before(lo, end, -math.MaxFloat64)
			}
			r.hidden, lo = g.from(r.hidden, lo, hi, partners), end
		}
		partners = partners[:0]
	}
}
