package pinned

import (
	"runtime"
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
)

// Gatherer is one user's share of a pinned table and its cache. Any goroutine may use it.
type Gatherer struct {
	cache *cache
	leave func() error
}

// newGatherer is called with the table locked.
func newGatherer(k *cache, use func(row int) int64) *Gatherer {
	if k.users++; use != nil {
		k.use.Store(&use)
	}
	g := &Gatherer{k, sync.OnceValue(func() error { return k.table.leave(k) })}
	// Leaving waits for the device, which a cleanup itself must not do.
	runtime.AddCleanup(g, func(leave func() error) { go func() { _ = leave() }() }, g.leave)
	return g
}

// Start begins a run of gathers, such as an epoch. After the first few, when the pool has what the
// work between them needs, the cache takes the rest.
func (g *Gatherer) Start() error {
	k := g.cache
	return k.whileOpen(func() error {
		if !k.table.constant {
			k.kept = 0
		}
		if k.untilGrowth > 0 || k.slots() == k.table.rows {
			return nil
		}
		k.untilGrowth = gathersToSettle
		return k.spare.FreeIdle() // It may be that of other work, such as an evaluation.
	})
}

// Gather queues dst[i] = row nodes[i], scaled and rounded, or zeros for a negative node. Both are
// contiguous, and the nodes are trusted. If from is not nil, it is the stream that made the nodes,
// and rows start to cross the bus there, while the earlier work of c's stream runs.
func (g *Gatherer) Gather(c *core.Call, dst, nodes core.View, from *core.Stream) {
	k := g.cache
	a := k.newArgs(c, dst)
	if c.Immediate("reading features on the host"); c.Err() != nil {
		return
	}
	c.Beside(from, func(early *core.Call) {
		c.Fail(k.whileOpen(func() error {
			k.adapt(early, nodes.Len())
			for lo := 0; lo < nodes.Len() && c.Err() == nil; lo += k.atOnce() {
				hi := min(lo+k.atOnce(), nodes.Len())
				k.aim(&a, dst.With(dst.Narrow(0, lo, hi)), nodes.With(nodes.Narrow(0, lo, hi)))
				k.fetch(early, a)
				c.Fail(early.Err())
				k.spare.InTurn(c, func() { k.convert(c, a) })
			}
			return nil
		}))
	})
	runtime.KeepAlive(g)
}

// Copy is Gather of all the rows, past the cache.
func (g *Gatherer) Copy(c *core.Call, dst core.View) {
	k := g.cache
	a := k.newArgs(c, dst)
	a.dst, a.count = dst.Ptr(), int32(k.table.rows)
	c.Fail(k.whileOpen(func() error {
		k.spare.InTurn(c, func() { k.convert(c, a) })
		return nil
	}))
	c.Fail(g.Wait())
}

// Wait waits until the GPU has read the values for all the gathers so far, if those can change.
func (g *Gatherer) Wait() error {
	k := g.cache
	k.spare.Lock()
	defer k.spare.Unlock()
	if k.closed || k.table.constant {
		return nil
	}
	return k.spare.Wait()
}

// Close waits for the gathers that are queued and unpins the table, unless another has it. It is
// safe twice, and on nil.
func (g *Gatherer) Close() error {
	if g == nil {
		return nil
	}
	return g.leave()
}
