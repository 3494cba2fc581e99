package sample

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// pipeline makes batches ahead of their use.
//
// Each batch that is open has a stream to itself. Closing the batch has that stream wait
// for the work which used it, so that its memory can be taken again. That wait must not
// hold up the batches which come next, and it keeps the program from running further
// ahead of the device.
type pipeline[T dense.Float] struct {
	name     string
	h        *handle.Handle
	graph    *Graph[T]
	features *Features[T] // may be nil
	streams  []*core.Stream
	room     int64 // on the device, at the start of a run
	// transposes tells for each of a batch's matrices whether the model has needed its
	// transpose. Making one waits for the device, which is better done ahead.
	transposes []atomic.Bool
}

// made is a batch that waits for its turn.
type made[T dense.Float] struct {
	batch *Batch[T]
	// features, unless nil, gives the batch's, if those are to come only at its turn.
	features func(c *core.Call) core.Array
	err      error
	escape   *parallel.Escape // of the reader of the features
}

// newPipeline prepares for so many batches at once. One alone needs no stream but h.
func newPipeline[T dense.Float](name string, h *handle.Handle, g *Graph[T], x *Features[T], layers, atOnce int) (*pipeline[T], error) {
	p := &pipeline[T]{name: name, h: h, graph: g, features: x, transposes: make([]atomic.Bool, layers+1)}
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		c.Immediate("sampling")
		if x != nil {
			x.checkFor(c, g)
		}
		c.In("the graph", g.onGPU.rowPtr)
		for atOnce > 1 && len(p.streams) < atOnce && c.Err() == nil {
			p.streams = append(p.streams, c.Side())
		}
		return nil
	})
	if err != nil {
		return nil, cmp.Or(err, p.close())
	}
	return p, nil
}

func (p *pipeline[T]) close() (err error) {
	for _, s := range p.streams {
		err = cmp.Or(err, s.Close())
	}
	return err
}

// run passes n batches to use, until that returns false, and closes each afterwards.
// A panic in making a batch goes on here, at that batch's turn or when the loop is left.
func (p *pipeline[T]) run(n int, requestOf func(i int) request, use func(*Batch[T]) bool) error {
	if err := p.followHandle(); err != nil {
		return err
	}
	p.room = room(p.h)
	atOnce := max(len(p.streams), 1)
	var coming []chan made[T]
	drain := func() (escape *parallel.Escape) {
		for ; len(coming) > 0; coming = coming[1:] {
			m := <-coming[0]
			_ = m.batch.Close() // It cannot fail.
			escape = cmp.Or(escape, m.escape)
		}
		return escape
	}
	defer drain()
	for i := range n {
		for ahead := i + len(coming); ahead < min(i+atOnce, n); ahead++ {
			next := make(chan made[T], 1)
			var m made[T]
			go parallel.Guard(func() { p.make(&m, ahead, requestOf(ahead)) }, func(e *parallel.Escape) {
				m.escape = e
				next <- m
			})
			coming = append(coming, next)
		}
		m := <-coming[0]
		coming = coming[1:]
		if more, err := p.handOver(m, use); !more {
			drain().Resume()
			return err
		}
	}
	return nil
}

// followHandle has the streams wait for what h has queued, which may write the features.
func (p *pipeline[T]) followHandle() error {
	queued, err := p.h.Event()
	if err != nil {
		return errs.In(p.name, err)
	}
	defer queued.Close()
	for _, s := range p.streams {
		err = cmp.Or(err, (*handle.Handle)(s).WaitFor(queued))
	}
	return errs.In(p.name, err)
}

// make returns once batch i is complete on the device, so any stream can use it.
func (p *pipeline[T]) make(m *made[T], i int, r request) {
	s := (*core.Stream)(p.h)
	if len(p.streams) > 0 {
		s = p.streams[i%len(p.streams)]
	}
	m.err = core.Do(s, p.name, func(c *core.Call) error {
		b, nodes := p.graph.draw(c, &r)
		if c.Err() != nil {
			return nil
		}
		x := p.features
		if x != nil && x.tensor == nil && nodes == nil {
			nodes = make([]int32, b.Nodes.Len())
			core.Download(c, nodes, core.In(c, "the nodes", b.Nodes))
		}
		if x != nil && x.matrix != nil {
			b.SparseFeatures, b.FeatureEntries = x.fetchSparse(c, nodes)
		}
		for k, matrix := range b.matrices() {
			a := sparse.In(c, "a block", matrix)
			if a.Structure(c); p.transposes[k].Load() {
				a.T().Structure(c)
			}
		}
		if m.batch = b; x != nil && x.matrix == nil {
			p.addFeatures(c, m, nodes)
		}
		c.Wait()
		return nil
	})
}

// addFeatures is for dense ones. It needs the batch's nodes only if those are on the host.
func (p *pipeline[T]) addFeatures(c *core.Call, m *made[T], nodes []int32) {
	x, index := p.features, m.batch.Nodes
	switch {
	case x.types != nil:
		m.features = func(c *core.Call) core.Array {
			x.addTo(c, m.batch.Types)
			return core.Array{}
		}
		if slices.ContainsFunc(x.types, func(part *Features[T]) bool { return part != nil && part.bring != nil }) {
			return
		}
	case x.bring != nil: // Never ahead: it may be a collective, which must keep its place among the caller's.
		m.features = func(c *core.Call) core.Array { return x.take(c, nodes) }
		return
	case x.tensor != nil:
		m.features = func(c *core.Call) core.Array { return x.gather(c, core.In(c, "the nodes", index)) }
	case c.GPU() == nil || len(p.streams) == 0:
		m.features = func(c *core.Call) core.Array { return x.fetch(c, nodes) }
	default:
		m.features = x.pin(c, nodes).send
	}
	// The batches that are open may take a quarter of the room.
	if c.Err() == nil && int64(x.bytes(index.Len())*len(p.streams)) <= p.room/4 {
		m.batch.Features, m.features = tensor[T](m.features(c)), nil
	}
}

func (p *pipeline[T]) handOver(m made[T], use func(*Batch[T]) bool) (more bool, err error) {
	b := m.batch
	defer b.Close()
	m.escape.Resume()
	if m.err == nil && m.features != nil {
		m.err = core.Do((*core.Stream)(p.h), p.name, func(c *core.Call) error {
			b.Features = tensor[T](m.features(c))
			return nil
		})
	}
	if m.err != nil {
		return false, m.err
	}
	given := *b // The caller may change the fields.
	given.Blocks, given.Types = slices.Clone(b.Blocks), slices.Clone(b.Types)
	more = use(&given)
	for k, matrix := range b.matrices() {
		if sparse.Unwrap(matrix).Pattern.HasTranspose() {
			p.transposes[k].Store(true)
		}
	}
	return more, nil
}
