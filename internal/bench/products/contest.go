package products

import (
	"cmp"
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// graph is a graph on the device.
type graph struct {
	*hostGraph
	pattern    *csr.Pattern
	rows, cols int
}

// upload returns g on the device, for as long as c lasts.
func upload(c *measure.Case, g *hostGraph) graph {
	m, err := csr.Upload(c.H, g.matrix)
	c.Check(err)
	c.Defer(m.Close)
	rows, cols := m.Dims()
	return graph{g, m.Pattern(), rows, cols}
}

// weighted returns random values on a pattern, for as long as c lasts.
func weighted[T dense.Float](c *measure.Case, p *csr.Pattern) *csr.Matrix[T] {
	m, err := csr.New(p, measure.Random[T](c, p.Entries()))
	c.Check(err)
	c.Defer(m.Close)
	return m
}

// contest is one product, ready to be computed by us and by the peers.
type contest struct {
	line  result.Line // without the times
	ours  []measure.Work
	peers []peer
	// verify has us and an algorithm of a peer compute afresh, and compares.
	verify func(p peer, algorithm measure.Work) error
}

// role is what the peers of a contest are for.
type role bool

const (
	rivals role = false // every peer, with every algorithm
	judge  role = true  // one algorithm of one peer, to check our result
)

// product makes a contest on g.
type product func(c *measure.Case, g graph, width int, peers role) contest

func spmmContest[T dense.Float](c *measure.Case, g graph, width int, peers role) contest {
	shape := func(rows int) []int {
		if width == 1 {
			return []int{rows}
		}
		return []int{rows, width}
	}
	a, x := weighted[T](c, g.pattern), measure.Random[T](c, shape(g.cols)...)
	y, want := measure.Zeros[T](c, shape(g.rows)...), measure.Zeros[T](c, shape(g.rows)...)
	k := newContest(c, y, want, func() error { return spmm.Mul(c.H, y, a, x) })
	k.line = describe[T](c, result.SpMM, g, width, g.rows+g.usedCols)
	k.peers = spmmPeers(c, peers, want, a, x)
	return k
}

func sddmmContest(c *measure.Case, g graph, width int, peers role) contest {
	q, keys := measure.Random[float32](c, g.rows, width), measure.Random[float32](c, g.cols, width)
	s, want, b := weighted[float32](c, g.pattern), weighted[float32](c, g.pattern), keys.T()
	k := newContest(c, s.Values(), want.Values(), func() error { return sddmm.Mul(c.H, s, q, b) })
	k.line = describe[float32](c, result.SDDMM, g, width, g.usedRows+g.usedCols)
	k.peers = sddmmPeers(c, peers, want, q, keys)
	return k
}

// newContest makes a contest in which run writes got, and the peers write want.
func newContest[T dense.Float](c *measure.Case, got, want *dense.Tensor[T], run func() error) contest {
	return contest{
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
func (k contest) check(c *measure.Case, p peer, algorithm measure.Work) {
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

// race times us and each peer's best algorithm, checks our result against that,
// and returns a line for each peer, or one line if there is none.
func (k contest) race(c *measure.Case) (lines []result.Line) {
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

// beside checks our results in two contests, and returns k's line with our time
// in the other as its peer.
func (k contest) beside(c *measure.Case, other contest, name string) result.Line {
	for _, each := range []contest{k, other} {
		for _, p := range each.peers {
			each.check(c, p, p.algorithms[0])
		}
	}
	timings := c.Fastest(k.ours, other.ours)
	k.line.MS, k.line.Peer, k.line.PeerMS = result.MS(timings[0].Time), name, result.MS(timings[1].Time)
	return k.line
}
