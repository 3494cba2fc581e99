// Package measure times work on a device and compares its results, in one way
// for every suite, and for Edgewise and its peers alike.
package measure

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
)

// Work is one way to compute something.
type Work struct {
	Name string
	// Run queues it on the clock's handle, or on the CPU does it.
	Run func() error
	// Rest, if set, waits until the work no longer occupies the processors.
	Rest func()
}

func (w Work) rest() {
	if w.Rest != nil {
		w.Rest()
	}
}

// Timing is the time of one call of some work.
type Timing struct {
	Work
	Time time.Duration
}

// Clock times work on a handle.
type Clock struct {
	h *handle.Handle
	// A sample is as many calls as fit in window. Work that takes longer than
	// long hardly notices a cold cache, and gets fewer samples.
	window, long time.Duration
	// A copy between these measures the bandwidth. On a GPU it is also the
	// spacer, which keeps the device busy while the host queues samples.
	from, to  *dense.Tensor[float32]
	spaced    bool
	bandwidth float64
}

// NewClock measures the bandwidth of h's device. The caller closes the clock.
func NewClock(h *handle.Handle) (*Clock, error) {
	c := &Clock{h: h, window: 10 * time.Millisecond, long: 100 * time.Millisecond}
	bytes, gpu := 256<<20, (*core.Stream)(h).Config().GPU
	if gpu != nil {
		c.window, c.long, bytes = 500*time.Microsecond, 2*time.Millisecond, 16*gpu.L2
	}
	var fromErr, toErr error
	c.from, fromErr = dense.Zeros[float32](h, bytes/4)
	c.to, toErr = dense.Zeros[float32](h, bytes/4)
	if err := cmp.Or(fromErr, toErr, dense.Fill(h, c.from, 1)); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.spaced = gpu != nil
	timings, err := c.Fastest([]Work{{Run: c.copy}})
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.bandwidth = 2 * float64(bytes) / timings[0].Time.Seconds()
	if !c.spaced {
		err = c.Close()
	}
	return c, err
}

// copy uses the driver's copy on a GPU, so that no kernel of ours sets the floor.
func (c *Clock) copy() error {
	if !c.spaced {
		return dense.Copy(c.h, c.to, c.from)
	}
	return core.Do((*core.Stream)(c.h), "bench", func(call *core.Call) error {
		to, from := core.In(call, "to", c.to), core.In(call, "from", c.from)
		call.Queue(func(s cuda.Stream) error { return s.Copy(to.Ptr(), from.Ptr(), from.Len()*from.Type.Size()) })
		return nil
	})
}

// Close frees the clock's memory.
func (c *Clock) Close() error { return errors.Join(c.from.Close(), c.to.Close()) }

// Bandwidth returns the bytes that a large copy reads and writes in a second.
func (c *Clock) Bandwidth() float64 { return c.bandwidth }

// Floor returns the time that moving so many bytes takes at that bandwidth.
func (c *Clock) Floor(bytes int) time.Duration {
	return time.Duration(float64(bytes) / c.bandwidth * float64(time.Second))
}

// candidate is work that is being timed.
type candidate struct {
	Work
	estimate time.Duration
	samples  []time.Duration
}

// Fastest returns the fastest work of each group, with its median time. The
// groups take turns, so that a drift of the machine touches all alike.
func (c *Clock) Fastest(groups ...[]Work) ([]Timing, error) {
	const rounds = 3
	shortlists := make([][]*candidate, len(groups))
	for i, group := range groups {
		var err error
		if shortlists[i], err = c.shortlist(group); err != nil {
			return nil, err
		}
	}
	for range rounds {
		for _, e := range slices.Concat(shortlists...) {
			samples, err := c.sample(e.Work, c.batchFor(e.estimate))
			if err != nil {
				return nil, err
			}
			e.samples = append(e.samples, samples...)
		}
	}
	timings := make([]Timing, len(groups))
	for i, candidates := range shortlists {
		best := slices.MinFunc(candidates, func(a, b *candidate) int { return cmp.Compare(Median(a.samples), Median(b.samples)) })
		timings[i] = Timing{best.Work, Median(best.samples)}
	}
	return timings, nil
}

// shortlist warms each work up, times one call, and drops what is clearly slower
// than the best.
func (c *Clock) shortlist(group []Work) ([]*candidate, error) {
	const noise = 100 * time.Microsecond
	var candidates []*candidate
	for _, w := range group {
		if err := cmp.Or(w.Run(), c.h.Sync()); err != nil {
			return nil, err
		}
		samples, err := c.sample(w, batch{samples: 1, calls: 1})
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, &candidate{Work: w, estimate: samples[0]})
	}
	best := slices.MinFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.estimate, b.estimate) }).estimate
	return slices.DeleteFunc(candidates, func(e *candidate) bool { return e.estimate > best*3/2+noise }), nil
}

// Median returns the middle one of times, which are not none.
func Median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
