package sample

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sample/internal/pinned"
)

// pins has those of a pipeline's features on the host, or of their types, that the GPU gathers by itself.
type pins[T dense.Float] map[*Features[T]]*pinned.Gatherer

// pin pins what it can of p's features, of which about so many rows will be read.
func (p *pipeline[T]) pin(reads int) error {
	x, g := p.features, p.graph
	if x == nil {
		return nil
	}
	parts, firsts := []*Features[T]{x}, []int32{0}
	if x.types != nil {
		parts, firsts = x.types, g.firsts
	}
	p.pins = pins[T]{}
	return core.Do((*core.Stream)(p.h), p.name, func(c *core.Call) error {
		for kind, part := range parts {
			if part == nil || p.pins[part] != nil {
				continue
			}
			offsets := g.offsets[firsts[kind]:]
			degree := func(row int) int64 {
				if part.subset != nil {
					row = int(part.subset.nodes()[row])
				}
				return offsets[row+1] - offsets[row]
			}
			pin := part.table.Pin
			if part.shards != nil {
				pin = part.shards.pin
			}
			if gatherer := pin(c, pinned.Options{Reads: reads, Use: degree}); gatherer != nil {
				p.pins[part] = gatherer
			}
		}
		return nil
	})
}

// each calls do for all, and returns its first error.
func (p pins[T]) each(do func(*pinned.Gatherer) error) (err error) {
	for _, gatherer := range p {
		err = cmp.Or(err, do(gatherer))
	}
	return err
}

// take is [Features.take], by the GPU itself if x is pinned.
func (p pins[T]) take(c *core.Call, x *Features[T], nodes []int32) core.Array {
	if p[x] == nil || x.read == nil {
		return x.take(c, nodes)
	}
	if x.subset != nil {
		nodes = x.subset.rowsOf(c, nodes)
	}
	index := c.Scratch(num.Int32, len(nodes))
	core.Upload(c, index, nodes)
	return p.gather(c, x, index, nil)
}

// gather is [pinned.Gatherer.Gather] into a new array.
func (p pins[T]) gather(c *core.Call, x *Features[T], rows core.View, from *core.Stream) core.Array {
	c.Fail(x.whileOpen(func() error { return nil }))
	array, dst := c.Alloc(num.TypeOf[T](), rows.Len(), x.width)
	if c.Err() == nil {
		p[x].Gather(c, dst, rows, from)
	}
	return array
}
