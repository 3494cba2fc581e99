package sparsetest

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

// Mode is a way to make the two runs of a call, which must give the same bits.
type Mode int

const (
	// Direct makes both runs at once.
	Direct Mode = iota
	// CapturedFirst captures the first run, so that the plan and the transpose are
	// built inside the capture, and replays it. The second is made at once.
	CapturedFirst
	// Replayed makes the first run at once, and captures and replays the second.
	Replayed
	// OtherThreads makes the first run on one thread, and the second on seven.
	OtherThreads
)

// Call is [gputest.Case.Call] in mode m.
func (m Mode) Call(c *gputest.Case, call func(h *handle.Handle) error) {
	c.Helper()
	run := -1
	c.Call(func(h *handle.Handle) error {
		switch run++; {
		case m == OtherThreads:
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1 + 6*run))
		case m == CapturedFirst && run == 0, m == Replayed && run == 1:
			recording, err := h.Capture(call)
			if err != nil {
				return err
			}
			return errors.Join(recording.Replay(), recording.Close())
		}
		return call(h)
	})
}

// Refusals are calls that must fail, by the text of their errors up to the colon
// before that of the sentinel.
type Refusals map[string]func() error

// Refuse fails the test unless each call gives its error, changes no
// [gputest.Input] and keeps no memory. So destinations should be made as inputs.
func Refuse(c *gputest.Case, sentinel error, refusals Refusals) {
	c.Helper()
	before := c.H.Memory().InUse
	c.Call(func(*handle.Handle) error {
		for _, message := range slices.Sorted(maps.Keys(refusals)) {
			want := fmt.Sprintf("%s: %v", message, sentinel)
			if err := refusals[message](); !errors.Is(err, sentinel) || err.Error() != want {
				c.Errorf("got %v\nwant %s", err, want)
			}
			if now := c.H.Memory().InUse; now > before {
				c.Fatalf("%s: the call keeps %d bytes", message, now-before)
			}
		}
		return nil
	})
}

// Another returns a second handle on the given back end. The case closes it.
func Another(c *gputest.Case, backend handle.Backend) *handle.Handle {
	c.Helper()
	h, err := handle.New(handle.Options{Device: backend})
	return Own(c, h, err)
}

// Footprint runs call, and returns how many more bytes are in use after it, and
// the most that it held beyond those.
func Footprint(c *gputest.Case, call func() error) (kept, scratch int) {
	c.Helper()
	before := c.H.Memory().InUse
	c.H.ResetPeak()
	c.Must(call())
	after := c.H.Memory()
	return int(after.InUse - before), int(after.Peak - after.InUse)
}

// Long skips a test under -short, which is for runs under compute-sanitizer.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it launches too much for a short run")
	}
}

// Stepping returns list, or under -short every step-th of its elements.
func Stepping[E any](step int, list []E) []E {
	if !testing.Short() {
		return list
	}
	var kept []E
	for i := 0; i < len(list); i += step {
		kept = append(kept, list[i])
	}
	return kept
}
