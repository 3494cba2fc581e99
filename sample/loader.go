package sample

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// LoaderOptions configure a loader. Fanout and Batch must be set.
type LoaderOptions struct {
	// Fanout has a number of neighbours, or [All], for each hop from the seeds.
	// In a graph with relations a node draws so many in each.
	Fanout []int
	// FanoutOf takes the place of Fanout for some relations.
	FanoutOf map[int][]int
	// Times is nil, or has a time for each seed, which then may repeat. Every hop from a seed takes only
	// edges before its time, so a batch has a node once for each time at which it is reached.
	Times []float64
	// Repeats lets the list have a node more than once. It is a seed, with a row of its own, each time.
	Repeats bool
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
// It makes them on streams of its own, whose memory counts as the handle's. On a GPU it pins
// features that are on the host until it is closed, or if it cannot, keeps pinned memory for
// Ahead+1 batches of them. If so many would take over a quarter of the memory that is free at
// the start of an epoch, the device gets a batch's features only at its turn.
type Loader[T dense.Float] struct {
	pipeline *pipeline[T]
	nodes    []int32
	options  LoaderOptions
	// A loader of links has their sources as its nodes.
	targets   []int32
	negatives int

	loop
}

// loop lets one loop at a time use a loader.
type loop struct{ busy, closed atomic.Bool }

func (l *loop) enter() error { return l.enterAs("loader") }

func (l *loop) enterAs(what string) error {
	switch {
	case l.closed.Load():
		return errs.Closed("the %s is closed", what)
	case l.busy.Swap(true):
		return errs.Argument("another loop is using the %s", what)
	}
	return nil
}

func (l *loop) leave() { l.busy.Store(false) }

func checkBatches(batch, rank, ranks, ahead int) error {
	switch {
	case batch < 1:
		return errs.Argument("Batch is %d, and must be at least 1", batch)
	case rank < 0 || rank >= ranks || ranks > math.MaxInt32:
		return errs.Argument("Rank is %d, and Ranks is %d", rank, ranks)
	case ahead < 0 || ahead > mostAhead:
		return errs.Argument("Ahead is %d, and must be from 0 to %d", ahead, mostAhead)
	}
	return nil
}

// NewLoader makes a loader of nodes of g, which are distinct unless the options say otherwise.
// It borrows g and x, which may be nil. The caller closes it.
func NewLoader[T dense.Float](h *handle.Handle, g *Graph[T], x *Features[T], nodes []int32, options LoaderOptions) (*Loader[T], error) {
	l := &Loader[T]{nodes: slices.Clone(nodes)}
	return l.start("sample.NewLoader", h, g, x, options)
}

func (l *Loader[T]) start(name string, h *handle.Handle, g *Graph[T], x *Features[T], o LoaderOptions) (*Loader[T], error) {
	o.Fanout, o.Ranks, o.Ahead = slices.Clone(o.Fanout), cmp.Or(o.Ranks, 1), cmp.Or(o.Ahead, defaultAhead)
	o.FanoutOf, o.Times, o.Repeats = maps.Clone(o.FanoutOf), slices.Clone(o.Times), o.Repeats || o.Times != nil
	for relation, fanout := range o.FanoutOf {
		o.FanoutOf[relation] = slices.Clone(fanout)
	}
	err := g.checkRequest(l.nodes, o.Fanout, o.Repeats)
	if err == nil {
		err = g.checkOptions(o, len(l.nodes))
	}
	if err = cmp.Or(err, checkBatches(o.Batch, o.Rank, o.Ranks, o.Ahead)); err != nil {
		return nil, errs.In(name, err)
	}
	o.Batch = min(o.Batch, max(len(l.nodes), 1))
	const seedBytes = 32
	if err := memlimit.Check(seedBytes*int64(o.Batch)*int64(1+l.negatives), 0, "a batch of %d", o.Batch); err != nil {
		return nil, errs.In(name, err)
	}
	l.options = o
	if l.pipeline, err = newPipeline(name, h, g, x, len(o.Fanout), min(o.Ahead+1, l.Len())); err != nil {
		return nil, err
	}
	if err := l.pipeline.pin(math.MaxInt); err != nil {
		return nil, cmp.Or(err, l.pipeline.close())
	}
	l.pipeline.name = epochCall
	return l, nil
}

// checkOptions checks the fan-outs by relation and the times, for a list of so many seeds.
func (g *Graph[T]) checkOptions(o LoaderOptions, seeds int) error {
	for _, relation := range slices.Sorted(maps.Keys(o.FanoutOf)) {
		if fanout := o.FanoutOf[relation]; relation < 0 || relation >= g.relations {
			return errs.Argument("FanoutOf has the relation %d, and the graph has %d", relation, g.relations)
		} else if len(fanout) != len(o.Fanout) || slices.Min(fanout) < All {
			return errs.Argument("FanoutOf[%d] is %v, and needs for each of %d layers a number from 0, or All", relation, fanout, len(o.Fanout))
		}
	}
	switch bad := slices.IndexFunc(o.Times, func(t float64) bool { return !(t > math.Inf(-1)) }); {
	case seeds > math.MaxInt32:
		return errs.Shape("there are %d seeds, and the limit is %d", seeds, math.MaxInt32)
	case o.Times == nil:
	case g.time == nil && g.edges() > 0:
		return errs.Argument("the seeds have Times, and the edges of the graph have none")
	case len(o.Times) != seeds:
		return errs.Shape("Times has %d elements for a list of %d", len(o.Times), seeds)
	case bad >= 0:
		return errs.Argument("Times[%d] is %v", bad, o.Times[bad])
	}
	return nil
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
	if l == nil || l.pipeline == nil {
		return errs.In(epochCall, errs.Argument("the loader is nil, or was not made by NewLoader"))
	}
	if err := l.enter(); err != nil {
		return errs.In(epochCall, err)
	}
	defer l.leave()
	o, order := l.options, ids.Range(0, len(l.nodes))
	key := scramble(o.Seed, uint64(number))
	if !o.InOrder {
		rand.New(rand.NewPCG(key, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	return l.pipeline.run(l.Len(), func(i int) request {
		return l.request(order[i*o.Batch:min((i+1)*o.Batch, len(order))], scramble(key, uint64(i)))
	}, use)
}

// request returns this rank's part of the batch that has some places of l's list.
func (l *Loader[T]) request(all []int32, key uint64) request {
	o := l.options
	own := ids.Share(all, o.Rank, o.Ranks)
	r := request{seeds: ids.Pick(l.nodes, own), hops: l.pipeline.graph.hops(o.Fanout, key), total: len(all), fanoutOf: o.FanoutOf}
	if o.Repeats {
		r.examples = own
	}
	if o.Times != nil {
		r.times = ids.Pick(o.Times, own)
	}
	if l.targets != nil {
		l.addLinks(&r, all, key)
	}
	return r
}

// Close frees l. It is safe twice, and on nil.
func (l *Loader[T]) Close() error {
	if l == nil || l.pipeline == nil {
		return nil
	}
	l.closed.Store(true)
	return errs.In("Loader.Close", l.pipeline.close())
}
