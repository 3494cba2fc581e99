package sample

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// LoaderOptions configure a loader. Fanout and Batch must be set.
type LoaderOptions struct {
	// Fanout has a number of neighbours, or [All], for each hop from the seeds.
	Fanout []int
	// Batch is the number of seeds in a batch of all ranks together. The last batch
	// of an epoch has those that are left.
	Batch int
	// Seed decides, with the epoch's number, the order of the nodes and their draws.
	Seed uint64
	// InOrder takes the nodes as they are listed.
	InOrder bool
	// Rank, of so many Ranks, chooses this process's part of each batch. The parts
	// differ by at most one seed, and can be empty. Zero Ranks stand for one.
	Rank, Ranks int
	// Ahead is how many batches are made beyond the one in use, up to 64. Zero stands for 2.
	Ahead int
}

const defaultAhead, mostAhead = 2, 64

// Loader goes through a list of nodes in batches.
//
// It makes them on streams of its own, whose memory counts as the handle's. Features
// on the host reach a GPU through pinned memory, of which it keeps enough for Ahead+1
// batches. If so many would take over a quarter of the memory that is free at the start
// of an epoch, the device gets a batch's features only at its turn.
type Loader[T dense.Float] struct {
	pipeline *pipeline[T]
	nodes    []int32
	options  LoaderOptions

	busy, closed atomic.Bool
}

// NewLoader makes a loader of distinct nodes of g. It borrows g and x, which may be
// nil. The caller closes it.
func NewLoader[T dense.Float](h *handle.Handle, g *Graph[T], x *Features[T], nodes []int32, options LoaderOptions) (*Loader[T], error) {
	const name = "sample.NewLoader"
	o := options
	o.Fanout, o.Ranks, o.Ahead = slices.Clone(o.Fanout), cmp.Or(o.Ranks, 1), cmp.Or(o.Ahead, defaultAhead)
	err := g.checkRequest(nodes, o.Fanout)
	switch {
	case err != nil:
	case o.Batch < 1:
		err = errs.Argument("Batch is %d, and must be at least 1", o.Batch)
	case o.Rank < 0 || o.Rank >= o.Ranks || o.Ranks > math.MaxInt32:
		err = errs.Argument("Rank is %d, and Ranks is %d", o.Rank, o.Ranks)
	case o.Ahead < 0 || o.Ahead > mostAhead:
		err = errs.Argument("Ahead is %d, and must be from 0 to %d", o.Ahead, mostAhead)
	}
	if err != nil {
		return nil, errs.In(name, err)
	}
	o.Batch = min(o.Batch, max(len(nodes), 1))
	l := &Loader[T]{nodes: slices.Clone(nodes), options: o}
	if l.pipeline, err = newPipeline(name, h, g, x, len(o.Fanout), min(o.Ahead+1, l.Len())); err != nil {
		return nil, err
	}
	l.pipeline.name = epochCall
	return l, nil
}

const epochCall = "Loader.Epoch"

// Len returns the number of batches in an epoch, which is the same on every rank.
func (l *Loader[T]) Len() int {
	if l == nil || len(l.nodes) == 0 {
		return 0
	}
	return (len(l.nodes)-1)/l.options.Batch + 1
}

// Epoch yields the batches of the epoch with the given number. An error comes last, and
// without a batch. Each batch is closed when the loop's body ends; the work that the body
// has queued goes on. A loop that does not wait for the device is fastest.
//
// One loop at a time may use l.
func (l *Loader[T]) Epoch(number int) iter.Seq2[*Batch[T], error] {
	return func(yield func(*Batch[T], error) bool) {
		if err := l.epoch(number, func(b *Batch[T]) bool { return yield(b, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (l *Loader[T]) epoch(number int, use func(*Batch[T]) bool) error {
	switch {
	case l == nil || l.pipeline == nil:
		return errs.In(epochCall, errs.Argument("the loader is nil, or was not made by NewLoader"))
	case l.closed.Load():
		return errs.In(epochCall, errs.Closed("the loader is closed"))
	case l.busy.Swap(true):
		return errs.In(epochCall, errs.Argument("another loop is using the loader"))
	}
	defer l.busy.Store(false)
	o, nodes := l.options, l.nodes
	key := scramble(o.Seed, uint64(number))
	if !o.InOrder {
		nodes = slices.Clone(nodes)
		rand.New(rand.NewPCG(key, 0)).Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
	}
	return l.pipeline.run(l.Len(), func(i int) request {
		all := nodes[i*o.Batch : min((i+1)*o.Batch, len(nodes))]
		return request{ids.Share(all, o.Rank, o.Ranks), l.pipeline.graph.hops(o.Fanout, scramble(key, uint64(i))), len(all)}
	}, use)
}

// Close frees l. It is safe twice, and on nil.
func (l *Loader[T]) Close() error {
	if l == nil || l.pipeline == nil {
		return nil
	}
	l.closed.Store(true)
	return errs.In("Loader.Close", l.pipeline.close())
}
