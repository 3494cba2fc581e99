package handle_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

type tensor = *dense.Tensor[float32]

// open returns a new handle on c's back end, which the case closes.
func open(c *gputest.Case, limit int64) *handle.Handle {
	c.Helper()
	h, err := handle.New(handle.Options{Device: c.H.Backend(), MemoryLimit: limit})
	c.Must(err)
	c.Cleanup(func() { c.Must(h.Close()) })
	return h
}

// filled returns n copies of v, which the caller closes, or else h does.
func filled(c *gputest.Case, h *handle.Handle, n int, v float64) tensor {
	c.Helper()
	x, err := dense.Zeros[float32](h, n)
	c.Must(err)
	c.Must(dense.Fill(h, x, v))
	return x
}

// wantAll reads x on h, and checks that every element is v.
func wantAll(c *gputest.Case, h *handle.Handle, x tensor, v float32) {
	c.Helper()
	data, err := x.ToSlice(h)
	c.Must(err)
	for i, got := range data {
		if got != v {
			c.Fatalf("element %d is %v, want %v", i, got, v)
		}
	}
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error of kind %q that says %q", err, kind, text)
	}
}

func TestBadOptions(t *testing.T) {
	for text, options := range map[string]handle.Options{
		"handle.New: Device is Backend(7)": {Device: 7},
		"MemoryLimit is -1":                {MemoryLimit: -1},
		"Context or Stream is set":         {Stream: 1, Device: handle.CPU},
		"Context names a GPU":              {Context: 1, GPU: 1},
		"GPU is -1":                        {GPU: -1},
		"GPU is 1, and Device is cpu":      {GPU: 1, Device: handle.CPU},
	} {
		_, err := handle.New(options)
		wantError(t, err, handle.ErrArgument, text)
	}
	_, err := handle.New(handle.Options{GPU: 1000})
	wantError(t, err, handle.ErrDevice, "handle.New")
}

func TestTheDefaultSaysWhatItTookAndWhy(t *testing.T) {
	h, err := handle.New(handle.Options{})
	if err != nil {
		t.Fatal(err)
	}
	gpu, missing := handle.New(handle.Options{Device: handle.CUDA})
	switch info := h.Info(); {
	case info.Name == "" || info.Reason == "" || info.MemoryLimit <= 0:
		t.Errorf("Info is %+v", info)
	case (missing == nil) != (h.Backend() == handle.CUDA):
		t.Errorf("it took %v, and asking for CUDA gives %v", h.Backend(), missing)
	case missing != nil:
		wantError(t, missing, handle.ErrDevice, info.Reason)
	}
	if err := errors.Join(h.Close(), gpu.Close()); err != nil {
		t.Error(err)
	}
}

func TestNilAndZeroValues(t *testing.T) {
	for _, h := range []*handle.Handle{nil, new(handle.Handle)} {
		_, noEvent := h.Event()
		_, noRecording := h.Capture(func(*handle.Handle) error { return nil })
		for _, err := range []error{h.Sync(), h.Trim(), h.WaitFor(nil), noEvent, noRecording} {
			wantError(t, err, handle.ErrArgument, "the handle is nil")
		}
		if h.ResetPeak(); h.Close() != nil || h.Memory() != (handle.MemoryStats{}) {
			t.Error("Close failed, or there is memory")
		}
	}
	var r *handle.Recording
	var e *handle.Event
	wantError(t, r.Replay(), handle.ErrArgument, "the recording is nil")
	_, err := e.Since(e)
	wantError(t, err, handle.ErrArgument, "the event is nil")
	if err := errors.Join(r.Close(), e.Close(), tensor(nil).Close(), new(handle.Recording).Close(), new(handle.Event).Close()); err != nil {
		t.Error(err)
	}
}

func TestUseAfterClose(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		x := filled(c, h, 4, 1)
		view := x.Slice(0, 0, 2)
		c.Must(view.Close())
		wantAll(c, h, view, 1)
		c.Must(x.Close())
		y := filled(c, h, 4, 2) // It takes x's memory, which a second Close must leave alone.
		c.Must(x.Close())
		wantError(c, dense.Fill(h, view, 3), handle.ErrClosed, "dense.Fill: dst is closed")
		filled(c, h, 4, 4)
		wantAll(c, h, y, 2)

		r := record(c, h, func(h *handle.Handle) error { return dense.Fill(h, y, 0) })
		c.Must(errors.Join(h.Close(), h.Close()))
		wantError(c, h.Sync(), handle.ErrClosed, "the handle is closed")
		wantError(c, r.Replay(), handle.ErrClosed, "the handle is closed")
		wantError(c, dense.Fill(c.H, y, 0), handle.ErrClosed, "dst is closed")
		c.Must(errors.Join(y.Close(), r.Close()))
		if m := h.Memory(); m.InUse != 0 || m.Reserved != 0 {
			c.Errorf("a closed handle has %+v", m)
		}
	})
}

func TestEvents(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		start, end := mark(c, c.H), mark(c, c.H)
		if elapsed, err := end.Since(start); err != nil || elapsed < 0 {
			c.Errorf("Since gives %v, %v", elapsed, err)
		}
		c.Must(errors.Join(start.Close(), start.Close()))
		_, err := end.Since(start)
		wantError(c, err, handle.ErrClosed, "Event.Since: the event is closed")
		wantError(c, c.H.WaitFor(start), handle.ErrClosed, "handle.WaitFor")
	})
}

func mark(c *gputest.Case, h *handle.Handle) *handle.Event {
	c.Helper()
	e, err := h.Event()
	c.Must(err)
	c.Cleanup(func() { c.Must(e.Close()) })
	return e
}

func TestAnotherDevicesTensor(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		cpu, err := handle.New(handle.Options{Device: handle.CPU})
		c.Must(err)
		here, there := gputest.Input[float32](c, gputest.Contiguous, nil, 4), filled(c, cpu, 4, 1)
		wantError(c, dense.Copy(c.H, here, there), handle.ErrArgument, "src is on another device")
		wantError(c, dense.Copy(cpu, here, there), handle.ErrArgument, "dst is on another device")
		wantError(c, c.H.WaitFor(mark(c, cpu)), handle.ErrArgument, "the event is on another device")
		c.Must(cpu.Close())
	})
}
