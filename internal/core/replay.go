package core

import (
	"runtime"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Replay queues the recorded work on the stream that captured it.
func (r *Recording) Replay() error {
	const name = "Recording.Replay"
	if r == nil || r.state == nil {
		return errs.In(name, errs.Argument("the recording is nil, or was not made by Capture"))
	}
	defer runtime.KeepAlive(r)
	return Do(r.stream, name, r.state.replay)
}

func (r *recording) replay(c *Call) error {
	if r.closed {
		return errs.Closed("the recording is closed")
	}
	if err := r.checkWritable(); err != nil {
		return err
	}
	for _, s := range r.standIns {
		if err := s.Check(); err != nil {
			return err
		}
	}
	c.Fail(r.launch(c))
	for _, s := range r.standIns {
		s.Apply(c)
	}
	return nil
}

func (r *recording) launch(c *Call) error {
	own := r.checkReplay(c)
	if slices.ContainsFunc(r.effects, func(e effect) bool { return e.prepare != nil }) {
		r.takeEffect(c, own)
	} else {
		defer r.takeEffect(c, own) // The device need not wait for it.
	}
	switch {
	case c.err != nil:
		return nil
	case r.isGraph():
		return c.queue.pool.stream.Replay(r.graph)
	default:
		return r.play(c.queue.pool.stream)
	}
}

func (r *recording) checkWritable() error {
	memory.Lock()
	defer memory.Unlock()
	for _, e := range r.effects {
		if e.write == nil {
			continue
		}
		if err := e.write.checkWritable(); err != nil {
			return err
		}
	}
	return nil
}

// takeEffect does the host's part of a replay, whose own check may be nil. All that the
// recording writes counts as depending on all that it reads.
func (r *recording) takeEffect(c *Call, own *check) {
	memory.Lock()
	defer memory.Unlock()
	var causes checks
	if own != nil {
		causes = checks{own}
	}
	for _, input := range r.inputs {
		causes = causes.with(input.causes())
	}
	for _, k := range causes {
		k.spread = k.spread || k != own
	}
	for i := 0; i < len(r.effects) && c.err == nil; i++ {
		switch e := r.effects[i]; {
		case e.write != nil:
			e.write.noteWrite(causes)
		case e.note != nil:
			e.note()
		default:
			memory.Unlock()
			e.prepare(c)
			memory.Lock()
		}
	}
}
