package gputest

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/handle"
)

// Call runs call twice, with the outputs put back in between, and leaves its
// results in them. The test fails if call returns an error, changes an input or
// a guard, gives other bits the second time, or holds more memory after the
// second time than after the first, which may have filled a cache.
func (c *Case) Call(call func(h *handle.Handle) error) {
	c.Helper()
	c.twice(call, "the second run", call)
}

// CallAndReplay is [Case.Call], but the second run is captured and replayed.
func (c *Case) CallAndReplay(call func(h *handle.Handle) error) {
	c.Helper()
	c.twice(call, "the replay", func(h *handle.Handle) error {
		recording, err := h.Capture(call)
		if err != nil {
			return err
		}
		defer func() { c.Must(recording.Close()) }()
		return recording.Replay()
	})
}

func (c *Case) twice(call func(*handle.Handle) error, again string, callAgain func(*handle.Handle) error) {
	c.Helper()
	start := c.snapshot()
	c.Must(call(c.H))
	first, held := c.snapshot(), c.H.Memory().InUse
	for i, b := range c.buffers {
		if where := b.difference(b.allow(start[i], first[i]), first[i]); where != "" {
			c.Fatalf("the call changed %s", where)
		}
		if b.output {
			c.Must(b.write(start[i]))
		}
	}
	c.Must(callAgain(c.H))
	for i, second := range c.snapshot() {
		if where := c.buffers[i].difference(first[i], second); where != "" {
			c.Fatalf("%s gave other bits in %s", again, where)
		}
	}
	if more := c.H.Memory().InUse - held; more > 0 {
		c.Fatalf("%s leaks %d bytes", again, more)
	}
}

func (c *Case) snapshot() [][]byte {
	c.Helper()
	all := make([][]byte, len(c.buffers))
	for i, b := range c.buffers {
		var err error
		all[i], err = b.read()
		c.Must(err)
	}
	return all
}

// allow returns before, with those changes of after that a call may make.
func (b buffer) allow(before, after []byte) []byte {
	if !b.output {
		return before
	}
	allowed := slices.Clone(before)
	for _, at := range b.at {
		copy(allowed[at*b.size:][:b.size], after[at*b.size:])
	}
	return allowed
}

// difference names the first place where two states of b differ, if any.
func (b buffer) difference(x, y []byte) string {
	if bytes.Equal(x, y) {
		return ""
	}
	at := 0
	for x[at] == y[at] {
		at++
	}
	at /= b.size
	if flat := slices.Index(b.at, at); flat >= 0 {
		return fmt.Sprintf("element %v of %s", index(b.shape, flat), b.name)
	}
	return fmt.Sprintf("the guard at offset %d of %s", at-guardBand, b.name)
}
