package products

import (
	"cmp"
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// comparison is one product, ready to be computed by us and by the peers.
type comparison struct {
	line  result.Line // without the times
	ours  []measure.Work
	peers []peer
	// verify has us and an algorithm of a peer compute afresh, and compares.
	verify func(p peer, algorithm measure.Work) error
}

// role is what the peers of a comparison are for.
type role bool

const (
	allPeers      role = false // every peer, with every algorithm
	referenceOnly role = true  // one algorithm of one peer, to check our result
)

// product makes a comparison on g.
type product func(c *measure.Case, g graph, width int, peers role) comparison

func spmmComparison[T dense.Float](c *measure.Case, g graph, width int, peers role) comparison {
	shape := func(rows int) []int {
		if width == 1 {
			return []int{rows}
		}
		return []int{rows, width}
	}
	a, x := weighted[T](c, g.pattern), measure.Random[T](c, shape(g.cols)...)
	y, want := measure.Zeros[T](c, shape(g.rows)...), measure.Zeros[T](c, shape(g.rows)...)
	k := newComparison(c, y, want, func() error { return spmm.Mul(c.H, y, a, x) })
	k.line = describe[T](c, result.SpMM, g, width, g.rows+g.usedCols)
	k.peers = spmmPeers(c, peers, want, a, x)
	return k
}

func sddmmComparison(c *measure.Case, g graph, width int, peers role) comparison {
	q, keys := measure.Random[float32](c, g.rows, width), measure.Random[float32](c, g.cols, width)
	s, want, b := weighted[float32](c, g.pattern), weighted[float32](c, g.pattern), keys.T()
	k := newComparison(c, s.Values(), want.Values(), func() error { return sddmm.Mul(c.H, s, q, b) })
	k.line = describe[float32](c, result.SDDMM, g, width, g.usedRows+g.usedCols)
	k.peers = sddmmPeers(c, peers, want, q, keys)
	return k
}

// newComparison makes a comparison in which run writes got, and the peers write want.
func newComparison[T dense.Float](c *measure.Case, got, want *dense.Tensor[T], run func() error) comparison {
	return comparison{
		ours: []measure.Work{{Run: run}},
		verify: func(p peer, algorithm measure.Work) error {
			// A peer may multiply its destination by 0, which a NaN would survive.
			return cmp.Or(dense.Fill(c.H, got, math.NaN()), dense.Fill(c.H, want, 7),
				run(), algorithm.Run(), p.deliver(), measure.Compare(c.H, got, want))
		},
	}
}

// describe starts the line of a product that must move g and so many dense rows.
func describe[T dense.Float](c *measure.Case, op string, g graph, width, denseRows int) result.Line {
	const indexBytes = 4
	t, entries := num.TypeOf[T](), g.pattern.Entries()
	bytes := indexBytes*(g.rows+1+entries) + t.Size()*(entries+denseRows*width)
	return result.Line{
		Op: op, Case: caseName(g.name, width), DType: t.String(), Peer: result.NoPeer,
		Graph: g.name, Width: width, FloorMS: result.MS(c.Clock.Floor(bytes)),
	}
}

func caseName(graph string, width int) string { return fmt.Sprintf("%s/%d", graph, width) }

// check fails c unless our result is that of the algorithm.
func (k comparison) check(c *measure.Case, p peer, algorithm measure.Work) {
	if !c.OK() {
		return
	}
	if err := k.verify(p, algorithm); err != nil {
		c.Check(fmt.Errorf("against %s: %w", algorithmName(p.name, algorithm.Name), err))
	}
	if algorithm.Rest != nil {
		algorithm.Rest()
	}
}

// run times us and each peer's best algorithm, checks our result against that,
// and returns a line for each peer, or one line if there is none.
func (k comparison) run(c *measure.Case) (lines []result.Line) {
	groups := [][]measure.Work{k.ours}
	for _, p := range k.peers {
		groups = append(groups, p.algorithms)
	}
	timings := c.Fastest(groups...)
	k.line.MS = result.MS(timings[0].Time)
	if len(k.peers) == 0 {
		return []result.Line{k.line}
	}
	for i, p := range k.peers {
		line, best := k.line, timings[1+i]
		k.check(c, p, best.Work)
		line.Peer, line.Algorithm, line.PeerMS = p.name, best.Name, result.MS(best.Time)
		lines = append(lines, line)
	}
	return lines
}

// against checks our results in two comparisons, and returns k's line with our time
// in the other as its peer.
func (k comparison) against(c *measure.Case, other comparison, name string) result.Line {
	for _, each := range []comparison{k, other} {
		for _, p := range each.peers {
			each.check(c, p, p.algorithms[0])
		}
	}
	timings := c.Fastest(k.ours, other.ours)
	k.line.MS, k.line.Peer, k.line.PeerMS = result.MS(timings[0].Time), name, result.MS(timings[1].Time)
	return k.line
}
