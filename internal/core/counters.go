package core

import (
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

// counters is zeroed GPU memory that a stream keeps, so that a small launch
// whose blocks count each other needs no clearing launch before it.
type counters struct {
	gpu *cuda.Device
	ptr cuda.Ptr
}

type countersKey struct{}

// KeptCounters is how many counters cost nothing. A call that asks for fewer may use them all.
const KeptCounters = 1 << 16

// Counters returns the GPU address of n 32-bit zeros. The kernel that counts in
// them must leave them zero again.
func (c *Call) Counters(n int) cuda.Ptr {
	if n > KeptCounters {
		v := c.Scratch(num.Int32, n)
		c.Clear(v)
		return v.Ptr()
	}
	return Resource(c, countersKey{}, func() (counters, error) {
		ptr, err := c.GPU().Alloc(4 * KeptCounters)
		if err == nil {
			err = c.queue.pool.stream.Clear(ptr, 4*KeptCounters)
		}
		return counters{c.GPU(), ptr}, err
	}).ptr
}

func (c counters) Close() error { return c.gpu.Free(c.ptr) }
