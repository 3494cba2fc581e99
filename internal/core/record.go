package core

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Recording is what handle.Recording is defined over.
type Recording struct {
	stream *Stream
	state  *recording
}

// recording is a list of steps with the memory that they use. A GPU replays
// them as one graph. Its fields are guarded by the queue's lock, and from held on by memory.
type recording struct {
	queue         *queue
	ended, closed bool
	fenced        bool // see Call.Fence
	steps         []func(cuda.Stream) error
	graph         cuda.Graph
	code          []*Code // of the user's kernels among the steps
	report        *report // of its bad indices, if it has any to check
	check         *check  // of its last replay
	standIns      []standIn

	held map[*block]struct{}
	// temporaries is held memory that has done its part in the steps so far. It is nil
	// once the capture has ended.
	temporaries *arena
	late        map[*lease]lateLease // see keepForGuests

	began   int64 // by the clock
	err     error // of a stray call
	written map[*block][]*region
	spentAt map[*gradient]int // after how many of the writes to its block
	inputs  []*region         // what it reads of what was there before
	effects []effect
}

// effect is what a replay has to do on the host, in the order of the recorded calls.
// One of its fields is set.
type effect struct {
	write   *region
	note    func()             // with memory locked
	prepare func(replay *Call) // what the device's part reads
}

// Capture records the calls that body makes on the stream it is given.
func (s *Stream) Capture(body func(*Stream) error) (*Recording, error) {
	const name = "handle.Capture"
	var r *recording
	err := Do(s, name, func(c *Call) error {
		if c.Immediate("a capture"); c.err == nil {
			r = newRecording(c.queue)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	complete := false
	defer func() { // Also when body panics.
		if !complete {
			_ = r.close() // The cause is reported instead.
		}
	}()
	if err := body(&Stream{queue: s.queue, capture: r, parent: s}); err != nil {
		return nil, errs.In(name, err)
	}
	if err := Do(s, name, func(*Call) error { return r.end() }); err != nil {
		return nil, err
	}
	complete = true
	public := &Recording{stream: s, state: r}
	runtime.AddCleanup(public, func(r *recording) { go func() { _ = r.close() }() }, r)
	return public, nil
}

func newRecording(q *queue) *recording {
	r := &recording{queue: q, held: map[*block]struct{}{}, temporaries: &arena{}, written: map[*block][]*region{}, spentAt: map[*gradient]int{}}
	q.recordings[r] = struct{}{}
	memory.Lock()
	defer memory.Unlock()
	r.began, capturing = tick(), append(capturing, r)
	return r
}

func (r *recording) end() error {
	memory.Lock()
	r.stopCapturing()
	err := cmp.Or(r.err, r.checkNotAllStray())
	r.effects = slices.DeleteFunc(r.effects, func(e effect) bool { return e.write != nil && e.write.block.holds == 0 })
	memory.Unlock()
	if err == nil && r.isGraph() {
		r.graph, err = r.queue.config.GPU.Capture(r.play)
		r.steps = nil
		memory.Lock()
		defer memory.Unlock()
		r.dropLate()
	}
	return err
}

func (r *recording) stopCapturing() {
	r.ended, r.temporaries, r.written, r.spentAt = true, nil, nil, nil
	capturing = slices.DeleteFunc(capturing, func(other *recording) bool { return other == r })
}

// isGraph is false where the steps are played one by one.
func (r *recording) isGraph() bool { return r.queue.config.GPU != nil && !r.queue.config.Debug }

func (r *recording) play(s cuda.Stream) error {
	for _, step := range r.steps {
		if err := step(s); err != nil {
			return err
		}
	}
	return nil
}

// hold keeps b until the recording is closed. The caller has locked memory.
func (r *recording) hold(b *block) {
	if _, ok := r.held[b]; !ok && b.recording != r {
		r.held[b] = struct{}{}
		b.holds++
	}
}

// temporary returns a block, held once, for a recorded step to write.
func (r *recording) temporary(bytes int) (*block, error) {
	p, size := r.queue.pool, blockSize(bytes)
	memory.Lock()
	defer memory.Unlock()
	s := r.temporaries.take(size, p.largestSlabFor(size))
	if s == nil {
		memory.Unlock()
		backing, err := p.get(bytes)
		if memory.Lock(); err != nil {
			return nil, err
		}
		r.held[backing] = struct{}{}
		s = &span{slab: &slab{size: size, ptr: backing.ptr, host: backing.host, backing: backing}, size: size}
	}
	s.slab.backing.holds++ // A tensor may outlive the recording that made it.
	b := newBlock(p, s)
	b.recording = r
	return b, nil
}

// put takes back a temporary that nothing holds.
func (r *recording) put(b *block) {
	if r.temporaries != nil {
		r.temporaries.put(b.span)
	}
	b.span.slab.backing.release()
}

// note keeps what a recorded call reads and writes. The caller has locked memory.
func (r *recording) note(uses []*use) {
	for _, u := range uses {
		earlier := r.written[u.block]
		if u.read() && u.block.recording != r && (earlier == nil || !earlier[len(earlier)-1].covers(&u.region)) {
			r.inputs = append(r.inputs, &u.region)
		}
	}
	for _, u := range uses {
		if u.written && u.lo < u.hi {
			u.breakGuards(r)
			r.written[u.block] = append(r.written[u.block], &u.region)
			r.effects = append(r.effects, effect{write: &u.region})
		}
	}
}

func (r *recording) close() error {
	if err := r.queue.lock(); err != nil {
		return err
	}
	defer r.queue.mu.Unlock()
	return r.closeLocked()
}

func (r *recording) closeLocked() error {
	if r.closed {
		return nil
	}
	r.closed = true
	delete(r.queue.recordings, r)
	for _, s := range r.standIns {
		s.Close()
	}
	r.standIns = nil
	memory.Lock()
	r.stopCapturing()
	r.dropLate()
	r.dropReport()
	for b := range r.held {
		b.release()
	}
	r.steps, r.held, r.inputs, r.effects = nil, nil, nil, nil
	memory.Unlock()
	err := r.graph.Close()
	for _, code := range r.code {
		err = cmp.Or(err, code.Release())
	}
	r.code = nil
	return err
}

// Close lets go of the recording's memory.
func (r *Recording) Close() error {
	if r == nil || r.state == nil {
		return nil
	}
	return errs.In("Recording.Close", r.state.close())
}
