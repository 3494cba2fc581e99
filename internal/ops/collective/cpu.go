package collective

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/driver/mpi"
	"github.com/edgewise-go/edgewise/internal/num"
)

type overMPI struct{ world *mpi.World }

// roundElements is about how many a round of AllReduce takes, so that they stay in cache.
const roundElements = 1 << 17

// AllReduce works in rounds. In each, a rank gets one part of the elements from all
// ranks, joins them in order, and sends the result to all.
func (t overMPI) AllReduce(c *core.Call, dst, x core.View, op Op) {
	ranks := t.world.Size
	part := num.CeilDiv(min(x.Len(), roundElements), ranks)
	whole, terms := c.Scratch(x.Type, ranks, part), c.Scratch(x.Type, ranks, part)
	join := map[num.Type]func(core.View, Op){num.Float32: joinRows[float32], num.Float64: joinRows[float64], num.Int32: joinRows[int32]}[x.Type]
	queueUnlessEmpty(c, x, func(cuda.Stream) error {
		whole, received := core.Bytes(whole), core.Bytes(terms)
		for dst, x := core.Bytes(dst), core.Bytes(x); len(x) > 0; {
			n := copy(whole, x) // What is past n in the last round is joined too, and dropped.
			if err := t.world.AllToAll(received, whole); err != nil {
				return err
			}
			join(terms, op)
			if err := t.world.AllGather(whole, received[:len(received)/ranks]); err != nil {
				return err
			}
			copy(dst, whole[:n])
			dst, x = dst[n:], x[n:]
		}
		return nil
	})
}

// joinRows joins each later row of terms into the first.
func joinRows[T float32 | float64 | int32](terms core.View, op Op) {
	values, width := core.Slice[T](terms), terms.Size(1)
	first := values[:width]
	for rest := values[width:]; len(rest) > 0; rest = rest[width:] {
		for i, v := range rest[:width] {
			switch op {
			case Sum:
				first[i] += v
			case Max:
				first[i] = max(first[i], v)
			case Min:
				first[i] = min(first[i], v)
			}
		}
	}
}

func (t overMPI) Broadcast(c *core.Call, x core.View, root int) {
	queueUnlessEmpty(c, x, func(cuda.Stream) error { return t.world.Broadcast(core.Bytes(x), root) })
}

func (t overMPI) AllGather(c *core.Call, dst, x core.View) {
	queueUnlessEmpty(c, x, func(cuda.Stream) error { return t.world.AllGather(core.Bytes(dst), core.Bytes(x)) })
}

func (t overMPI) AllToAll(c *core.Call, dst core.View, receives []int, x core.View, sends []int) {
	c.Queue(func(cuda.Stream) error {
		return t.world.Exchange(parts(dst, receives, core.Bytes), parts(x, sends, core.Bytes))
	})
}
