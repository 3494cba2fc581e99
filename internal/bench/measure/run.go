package measure

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// Run is the state of a benchmark suite in progress. A case that fails does not end it, unless the
// device has failed.
type Run struct {
	H     *handle.Handle
	Clock *Clock

	random   *dense.Random
	emit     func(result.Line)
	log      io.Writer
	noted    map[string]bool
	failures []error
	broken   bool
}

// NewRun starts a run on h that passes its lines to emit and writes its notes to
// log. The caller closes it.
func NewRun(h *handle.Handle, emit func(result.Line), log io.Writer) (*Run, error) {
	r := &Run{H: h, emit: emit, log: log, noted: map[string]bool{}}
	var err error
	if r.Clock, err = NewClock(h); err != nil {
		return nil, err
	}
	if r.random, err = dense.NewRandom(h, 1); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.Notef("%s copies %.0f GB/s", h.Info().Name, r.Clock.Bandwidth()/1e9)
	return r, nil
}

// Close frees the run's memory, and returns the errors of its cases.
func (r *Run) Close() error {
	return errors.Join(errors.Join(r.failures...), r.Clock.Close(), r.random.Close())
}

// GPU tells whether the run is on one.
func (r *Run) GPU() bool { return r.H.Backend() == handle.CUDA }

// Notef tells the user something, unless it has been said before.
func (r *Run) Notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !r.noted[note] {
		r.noted[note] = true
		_, _ = fmt.Fprintln(r.log, note)
	}
}

// Do runs body as the named case, and then closes what that has kept.
func (r *Run) Do(name string, body func(c *Case)) {
	if r.broken {
		return
	}
	c := &Case{Run: r}
	body(c)
	for _, release := range slices.Backward(c.releases) {
		c.Check(release())
	}
	if !r.GPU() { // The process shares this memory with the peers.
		c.Check(r.H.Trim())
	}
	if c.err != nil {
		r.Notef("%s failed", name)
		r.failures = append(r.failures, fmt.Errorf("%s: %w", name, c.err))
		r.broken = r.H.Sync() != nil
	}
}

// Case is one benchmark in progress. It keeps its first error, and from then on times
// and emits nothing, so a suite need not check each step.
type Case struct {
	*Run
	err      error
	releases []func() error
}

// Check keeps err if it is the first, and tells whether all is well so far.
func (c *Case) Check(err error) bool {
	c.err = cmp.Or(c.err, err)
	return c.OK()
}

// OK tells whether all is well so far.
func (c *Case) OK() bool { return c.err == nil }

// Defer has release called when the case ends.
func (c *Case) Defer(release func() error) { c.releases = append(c.releases, release) }

// Fastest is [Clock.Fastest]. After an error its timings are zero.
func (c *Case) Fastest(groups ...[]Work) []Timing {
	if c.OK() {
		if timings, err := c.Clock.Fastest(groups...); c.Check(err) {
			return timings
		}
	}
	return make([]Timing, len(groups))
}

// Replayed runs work once, and returns the replay of its recording. That leaves
// out the host's share, which for many short launches is more than the device's.
func (c *Case) Replayed(work func(h *handle.Handle) error) func() error {
	c.Check(work(c.H))
	recording, err := c.H.Capture(work)
	c.Check(err)
	c.Defer(recording.Close)
	return recording.Replay
}

// Emit fills in the device of l and passes it on.
func (c *Case) Emit(l result.Line) {
	if c.OK() {
		l.Device, l.DeviceName = c.H.Backend().String(), c.H.Info().Name
		c.emit(l)
	}
}

// Zeros returns a tensor that lasts as long as c.
func Zeros[T dense.Float](c *Case, shape ...int) *dense.Tensor[T] {
	t, err := dense.Zeros[T](c.H, shape...)
	c.Check(err)
	c.Defer(t.Close)
	return t
}

// Random is like [Zeros], with numbers between −1 and 1.
func Random[T dense.Float](c *Case, shape ...int) *dense.Tensor[T] {
	t := Zeros[T](c, shape...)
	c.Check(dense.Uniform(c.H, t, c.random, -1, 1))
	return t
}
