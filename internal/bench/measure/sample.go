package measure

import (
	"cmp"
	"time"

	"github.com/edgewise-go/edgewise/handle"
)

// batch is what is queued in one go: copies as a spacer, untimed calls that warm
// the caches, and samples of several calls each.
type batch struct{ spacers, warm, samples, calls int }

func (c *Clock) batchFor(estimate time.Duration) batch {
	const mostCalls = 8
	if estimate > c.long {
		return batch{samples: 1, calls: 1}
	}
	return batch{warm: 1, samples: 3, calls: min(1+int(c.window/max(estimate, 1)), mostCalls)}
}

// sample returns the time of a call in each sample of b. If the GPU may have had
// to wait for the host, it tries again behind a longer spacer. Work that itself
// waits for the device never passes that test, so the last try counts anyway.
func (c *Clock) sample(w Work, b batch) ([]time.Duration, error) {
	const tries, callsPerSpacer = 3, 12
	defer w.rest()
	if c.spaced {
		b.spacers = 1 + b.samples*b.calls/callsPerSpacer
	}
	for try := 1; ; try++ {
		times, ahead, err := c.run(w, b)
		if err != nil || ahead || !c.spaced || try == tries {
			return times, err
		}
		b.spacers *= 6
	}
}

// run queues b. ahead tells whether each sample was all queued before it began.
func (c *Clock) run(w Work, b batch) (times []time.Duration, ahead bool, err error) {
	t := newTimeline(c.h)
	defer t.close()
	t.repeat(b.spacers, c.copy)
	t.repeat(b.warm, w.Run)
	t.mark()
	for range b.samples {
		t.repeat(b.calls, w.Run)
		t.mark()
	}
	ahead = true
	for i := 1; i <= b.samples; i++ {
		times = append(times, t.between(i, i+1)/time.Duration(b.calls))
		ahead = ahead && t.err == nil && t.queued[i+1] < t.between(0, i)
	}
	return times, ahead, t.err
}

// Once times one call on an idle device. Unlike a sample, that includes the
// time in which the device waits for the host.
func (c *Clock) Once(run func() error) (time.Duration, error) {
	if err := c.h.Sync(); err != nil {
		return 0, err
	}
	t := newTimeline(c.h)
	defer t.close()
	t.repeat(1, run)
	t.mark()
	elapsed := t.between(0, 1)
	return elapsed, t.err
}

// timeline is a series of events on a handle, from one at its start. It keeps
// its first error, and from then on does nothing.
type timeline struct {
	h      *handle.Handle
	start  time.Time
	events []*handle.Event
	queued []time.Duration // when the host had queued each event, from start
	err    error
}

func newTimeline(h *handle.Handle) *timeline {
	t := &timeline{h: h, start: time.Now()}
	t.mark()
	return t
}

func (t *timeline) mark() {
	e, err := t.h.Event()
	t.events, t.queued, t.err = append(t.events, e), append(t.queued, time.Since(t.start)), cmp.Or(t.err, err)
}

func (t *timeline) repeat(n int, run func() error) {
	for ; n > 0 && t.err == nil; n-- {
		t.err = run()
	}
}

// between waits for two events, and returns the device's time between them.
func (t *timeline) between(from, to int) (elapsed time.Duration) {
	if t.err == nil {
		elapsed, t.err = t.events[to].Since(t.events[from])
	}
	return elapsed
}

func (t *timeline) close() {
	for _, e := range t.events {
		_ = e.Close() // Only a failed device fails here, and the next call says so.
	}
}
