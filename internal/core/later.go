package core

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// Later is a few counts on a GPU, which the host learns without a wait, and so at a time that
// differs from run to run. They may change how fast a call is, but not its results.
type Later struct{ counts atomic.Pointer[[]int32] }

// Poll copies the counts to dst if they have arrived, and else asks for them. They are in src, which never
// changes, and none is negative. Under capture it waits, since a recording cannot learn them later.
func (l *Later) Poll(c *Call, dst []int32, src View) {
	switch {
	case l.counts.Load() != nil:
	case c.capture != nil:
		c.Build(Array{}, func(c *Call) error {
			counts := make([]int32, src.Len())
			if Download(c, counts, src); c.err == nil {
				l.counts.Store(&counts)
			}
			return nil
		})
	default:
		if box := c.mailbox(); box != nil {
			box.deliver()
			box.ask(c, l, src)
		}
	}
	if counts := l.counts.Load(); counts != nil {
		copy(dst, *counts)
	}
}

// Await is [Call.Wait] for a call that needs only a few counts, none negative, which the kernel that launch queues stores
// at the given address. If they come soon and no operand can depend on a bad index, the rest of the work goes on.
func (c *Call) Await(counts []int32, launch func(to cuda.Ptr)) {
	const patience = 100 * time.Microsecond
	box := c.mailbox()
	if box == nil {
		return
	}
	own := len(box.waiting)
	slot := box.slot(own)
	for i := range counts {
		slot[i] = -1
	}
	launch(box.pinned.Ptr + cuda.Ptr(4*mailboxWords*own))
	arrived := func() bool {
		for i := range counts {
			counts[i] = atomic.LoadInt32(&slot[i])
		}
		return slices.Min(counts) >= 0
	}
	if c.err == nil && !c.suspected() {
		for start := time.Now(); time.Since(start) < patience; {
			if arrived() {
				return
			}
		}
	}
	c.Wait()
	copy(counts, slot)
}

// mailbox is the pinned memory in which the counts arrive that a stream has asked for.
type mailbox struct {
	gpu     *cuda.Device
	pinned  cuda.Pinned
	waiting [64]*Later // for each slot but the last, which is that of Await
}

type mailboxKey struct{}

const mailboxWords = 4 // of a slot

// mailbox returns that of c's stream, or nil if c fails.
func (c *Call) mailbox() *mailbox {
	return Resource(c, mailboxKey{}, func() (*mailbox, error) { return newMailbox(c.GPU()) })
}

func newMailbox(gpu *cuda.Device) (_ *mailbox, err error) {
	b := &mailbox{gpu: gpu}
	if b.pinned, err = gpu.AllocPinned(4 * mailboxWords * (len(b.waiting) + 1)); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *mailbox) slot(i int) []int32 {
	return as[int32](b.pinned.Bytes)[i*mailboxWords:][:mailboxWords]
}

// ask queues the copy for l, unless that has been done, or no slot is free.
func (b *mailbox) ask(c *Call, l *Later, src View) {
	i := slices.Index(b.waiting[:], nil)
	if i < 0 || l.counts.Load() != nil || slices.Contains(b.waiting[:], l) {
		return
	}
	clear(b.slot(i))
	for word := range src.Len() {
		b.slot(i)[word] = -1
	}
	if c.Fail(c.queue.pool.stream.Copy(b.pinned.Ptr+cuda.Ptr(4*mailboxWords*i), src.Ptr(), 4*src.Len())); c.err == nil {
		b.waiting[i] = l
	}
}

func (b *mailbox) deliver() {
	for i, l := range b.waiting {
		if l == nil {
			continue
		}
		if counts := slices.Clone(b.slot(i)); slices.Min(counts) >= 0 {
			l.counts.Store(&counts)
			b.waiting[i] = nil
		}
	}
}

func (b *mailbox) Close() error { return b.gpu.FreePinned(b.pinned) }
