package sample

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/sample/internal/pinned"
)

// pipeline makes sampled batches ahead of their use.
type pipeline[T dense.Float] struct {
	name       string
	h          *handle.Handle
	graph      *Graph[T]
	features   *Features[T] // may be nil
	pins       pins[T]
	streams    sideStreams
	room       int64 // on the device, at the start of a run
	transposes transposes[T]
}

// made is a batch that waits for its turn.
type made[T dense.Float] struct {
	batch *Batch[T]
	// features, unless nil, gives the batch's, if those are to come only at its turn.
	features func(c *core.Call) core.Array
	err      error
}

// newPipeline prepares for so many batches at once.
func newPipeline[T dense.Float](name string, h *handle.Handle, g *Graph[T], x *Features[T], layers, atOnce int) (*pipeline[T], error) {
	p := &pipeline[T]{name: name, h: h, graph: g, features: x, transposes: make(transposes[T], layers+1)}
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		c.Immediate("sampling")
		if x != nil {
			x.checkFor(c, g)
		}
		c.In("the graph", g.onGPU.rowPtr)
		p.streams = newSideStreams(c, atOnce)
		return nil
	})
	if err != nil {
		return nil, cmp.Or(err, p.close())
	}
	return p, nil
}

func (p *pipeline[T]) close() error {
	return cmp.Or(p.streams.close(), p.pins.each((*pinned.Gatherer).Close))
}

// run passes n batches to use, until that returns false, and closes each afterwards.
func (p *pipeline[T]) run(n int, requestOf func(i int) request, use func(*Batch[T]) bool) (err error) {
	if err := cmp.Or(p.followHandle(), errs.In(p.name, p.pins.each((*pinned.Gatherer).Start))); err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, errs.In(p.name, p.pins.each((*pinned.Gatherer).Wait))) }()
	p.room = room(p.h)
	return runAhead(p.streams, n,
		func(m *made[T], i int) { p.make(m, i, requestOf(i)) },
		func(m *made[T]) (bool, error) { return p.handOver(m, use) },
		func(m *made[T]) { _ = m.batch.Close() }) // It cannot fail.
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
	m.err = core.Do(p.streams.of(i, p.h), p.name, func(c *core.Call) error {
		b, nodes := p.graph.draw(c, &r)
		if c.Err() != nil {
			return nil
		}
		x := p.features
		if x != nil && !p.gathersOnDevice() && nodes == nil {
			nodes = make([]int32, b.Nodes.Len())
			core.Download(c, nodes, core.In(c, "the nodes", b.Nodes))
		}
		if x != nil && x.matrix != nil {
			b.SparseFeatures, b.FeatureEntries = x.fetchSparse(c, nodes)
		}
		p.transposes.plan(c, b.matrices())
		if m.batch = b; x != nil && x.matrix == nil {
			p.addFeatures(c, m, nodes, p.streams.of(i, p.h))
		}
		c.Wait()
		return nil
	})
}

// gathersOnDevice tells whether the features of a batch need its nodes only on the device.
func (p *pipeline[T]) gathersOnDevice() bool {
	x := p.features
	return x.tensor != nil || p.pins[x] != nil && x.read != nil && x.subset == nil
}

// addFeatures is for dense ones, of a batch that c makes on the given stream.
func (p *pipeline[T]) addFeatures(c *core.Call, m *made[T], nodes []int32, stream *core.Stream) {
	x, index := p.features, m.batch.Nodes
	switch {
	case x.types != nil:
		m.features = func(c *core.Call) core.Array {
			x.addTo(c, m.batch.Types, p.pins)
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
	case p.pins[x] != nil && x.subset != nil:
		m.features = func(c *core.Call) core.Array { return p.pins.take(c, x, nodes) }
	case p.pins[x] != nil:
		m.features = func(c *core.Call) core.Array { return p.pins.gather(c, x, core.In(c, "the nodes", index), stream) }
	case c.GPU() == nil || len(p.streams) == 0:
		m.features = func(c *core.Call) core.Array { return x.fetch(c, nodes) }
	default:
		m.features = x.stage(c, nodes).send
	}
	// The batches that are open may take a quarter of the room.
	if c.Err() == nil && int64(x.bytes(index.Len())*len(p.streams)) <= p.room/4 {
		m.batch.Features, m.features = tensor[T](m.features(c)), nil
	}
}

func (p *pipeline[T]) handOver(m *made[T], use func(*Batch[T]) bool) (more bool, err error) {
	b := m.batch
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
	p.transposes.note(b.matrices())
	return more, nil
}
