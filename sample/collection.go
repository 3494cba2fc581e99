package sample

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
)

// CollectionOptions configure a [CollectionLoader]. Batch must be set.
type CollectionOptions struct {
	// Batch is the number of graphs in a batch of all ranks together. The last batch
	// of a list has those that are left.
	Batch int
	// Rank and Ranks are as in [LoaderOptions].
	Rank, Ranks int
	// Ahead is how many batches are made beyond the one in use, up to 64. Zero stands for 2 on
	// a GPU, and for none on the CPU, whose threads are busy with the step.
	Ahead int
}

// CollectionLoader goes through lists of small graphs in batches. One serves all the splits
// and folds of a collection, with one loop at a time.
//
// The batches that it makes ahead are uploaded and planned on streams of its own, whose
// memory counts as the handle's. So a loop on a GPU need not wait for the device.
type CollectionLoader[T dense.Float] struct {
	h          *handle.Handle
	collection *dataset.Collection
	options    CollectionOptions
	largest    extent // of this rank's batches
	streams    sideStreams
	transposes transposes[T]
	loop
}

// NewCollectionLoader makes a loader of the graphs of c, which it borrows, and which must
// not change during a loop. The caller closes it.
func NewCollectionLoader[T dense.Float](h *handle.Handle, c *dataset.Collection, options CollectionOptions) (*CollectionLoader[T], error) {
	options.Ranks = cmp.Or(options.Ranks, 1)
	l := &CollectionLoader[T]{h: h, collection: c, options: options, transposes: make(transposes[T], 2)}
	_, err := c.Batch(nil) // It checks the sizes.
	err = core.Do((*core.Stream)(h), "sample.NewCollectionLoader", func(call *core.Call) error {
		call.Immediate("loading graphs")
		call.Fail(cmp.Or(err, checkBatches(options.Batch, options.Rank, options.Ranks, options.Ahead)))
		if call.GPU() != nil {
			options.Ahead = cmp.Or(options.Ahead, defaultAhead)
		}
		l.streams = newSideStreams(call, options.Ahead+1)
		return nil
	})
	if err != nil {
		return nil, cmp.Or(err, l.streams.close())
	}
	l.largest = largestBatch(c, num.CeilDiv(options.Batch, options.Ranks))
	return l, nil
}

// InOrder yields the batches of a list of graphs, which may repeat. Every rank gets the same number
// of them. An error comes last, and without a batch. Each batch is closed when the loop's body
// ends; the work that the body has queued goes on.
func (l *CollectionLoader[T]) InOrder(graphs []int32) iter.Seq2[*Graphs[T], error] {
	return l.batches("CollectionLoader.InOrder", slices.Clone(graphs))
}

// Shuffled is [CollectionLoader.InOrder] in an order that the seed and the number of the epoch decide.
func (l *CollectionLoader[T]) Shuffled(graphs []int32, seed uint64, epoch int) iter.Seq2[*Graphs[T], error] {
	order := slices.Clone(graphs)
	rand.New(rand.NewPCG(seed, uint64(epoch))).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return l.batches("CollectionLoader.Shuffled", order)
}

func (l *CollectionLoader[T]) batches(name string, order []int32) iter.Seq2[*Graphs[T], error] {
	return func(yield func(*Graphs[T], error) bool) {
		if err := l.run(name, order, func(g *Graphs[T]) bool { return yield(g, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

// madeGraphs is a batch that waits for its turn.
type madeGraphs[T dense.Float] struct {
	Graphs[T]
	err error
}

func (l *CollectionLoader[T]) run(name string, order []int32, use func(*Graphs[T]) bool) error {
	if l == nil || l.collection == nil {
		return errs.In(name, errs.Argument("the loader is nil, or was not made by NewCollectionLoader"))
	}
	// Every rank refuses a bad list, and before any step.
	if i := slices.IndexFunc(order, func(graph int32) bool { return graph < 0 || int(graph) >= l.collection.Graphs() }); i >= 0 {
		return errs.In(name, errs.Argument("there is no graph %d: the collection has %d, counted from 0", order[i], l.collection.Graphs()))
	}
	if err := l.enter(); err != nil {
		return errs.In(name, err)
	}
	defer l.leave()
	lists := slices.Collect(slices.Chunk(order, l.options.Batch))
	return runAhead(l.streams, len(lists), func(m *madeGraphs[T], i int) {
		m.err = errs.In(name, l.build(&m.Graphs, l.streams.of(i, l.h), lists[i]))
	}, func(m *madeGraphs[T]) (bool, error) {
		if m.err != nil {
			return false, m.err
		}
		given := m.Graphs // The caller may change the fields.
		defer l.transposes.note(m.matrices())
		return use(&given), nil
	}, func(m *madeGraphs[T]) { _ = m.Close() }) // It cannot fail.
}

// build returns once this rank's part of a batch is complete on the device, so any stream can use it.
func (l *CollectionLoader[T]) build(g *Graphs[T], s *core.Stream, all []int32) error {
	g.IDs, g.Total = slices.Clone(ids.Share(all, l.options.Rank, l.options.Ranks)), len(all)
	g.Share, g.largest, g.onCPU = float64(len(g.IDs))/float64(g.Total), l.largest, l.h.Backend() == handle.CPU
	part, err := l.collection.Batch(g.IDs)
	if err != nil {
		return err
	}
	if err := g.upload(s, part); err != nil || len(l.streams) == 0 {
		return err
	}
	return core.Do(s, "planning", func(c *core.Call) error {
		l.transposes.plan(c, g.matrices())
		c.Wait()
		return nil
	})
}

// Close frees l. It is safe twice, and on nil.
func (l *CollectionLoader[T]) Close() error {
	if l == nil {
		return nil
	}
	l.closed.Store(true)
	return errs.In("CollectionLoader.Close", l.streams.close())
}
