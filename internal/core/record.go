package core

import (
	"runtime"
	"slices"

	"github.com/edgewise-go/edgewise/internal/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Recording is what handle.Recording is defined over.
type Recording struct {
	stream *Stream
	state  *recording
}

// recording is a list of steps with the memory that they use. A GPU replays
// them as one graph. Its fields are guarded by the queue's lock, and held by memory.
type recording struct {
	queue         *queue
	ended, closed bool
	steps         []func(cuda.Stream) error
	graph         cuda.Graph
	held          map[*block]struct{}
	temporaries   []*block // the held blocks that were allocated under capture
}

// Capture records the calls that body makes on the stream it is given.
func (s *Stream) Capture(body func(*Stream) error) (*Recording, error) {
	const name = "handle.Capture"
	var r *recording
	err := Do(s, name, func(c *Call) error {
		if c.Immediate("a capture"); c.err == nil {
			r = &recording{queue: c.queue, held: map[*block]struct{}{}}
			c.queue.recordings[r] = struct{}{}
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

func (r *recording) end() (err error) {
	r.ended = true
	if gpu := r.queue.config.GPU; r.isGraph() {
		r.graph, err = gpu.Capture(r.play)
		r.steps = nil
	}
	return err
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
	if _, ok := r.held[b]; !ok {
		r.held[b] = struct{}{}
		b.holds++
	}
}

// temporary returns a block, held once more, for a recorded step to write. One
// that only the recording still holds has done its part in the earlier steps.
func (r *recording) temporary(bytes int) (*block, error) {
	size := blockSize(bytes)
	memory.Lock()
	if i := slices.IndexFunc(r.temporaries, func(b *block) bool { return b.size == size && b.holds == 1 }); i >= 0 {
		defer memory.Unlock()
		r.temporaries[i].holds++
		return r.temporaries[i], nil
	}
	memory.Unlock()
	b, err := r.queue.pool.get(bytes)
	if err == nil {
		r.temporaries = append(r.temporaries, b)
	}
	return b, err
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
	r.ended, r.closed = true, true
	delete(r.queue.recordings, r)
	memory.Lock()
	for b := range r.held {
		b.release()
	}
	r.steps, r.held, r.temporaries = nil, nil, nil
	memory.Unlock()
	return r.graph.Close()
}

// Replay queues the recorded work on the stream that captured it.
func (r *Recording) Replay() error {
	const name = "Recording.Replay"
	if r == nil || r.state == nil {
		return errs.In(name, errs.Argument("the recording is nil, or was not made by Capture"))
	}
	defer runtime.KeepAlive(r)
	return Do(r.stream, name, func(c *Call) error {
		switch {
		case r.state.closed:
			return errs.Closed("the recording is closed")
		case r.state.isGraph():
			return c.queue.pool.stream.Replay(r.state.graph)
		default:
			return r.state.play(c.queue.pool.stream)
		}
	})
}

// Close lets go of the recording's memory.
func (r *Recording) Close() error {
	if r == nil || r.state == nil {
		return nil
	}
	return errs.In("Recording.Close", r.state.close())
}
