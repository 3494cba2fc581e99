package handle_test

import (
	"errors"
	"math"
	"runtime"
	"strconv"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func record(c *gputest.Case, h *handle.Handle, body func(h *handle.Handle) error) *handle.Recording {
	c.Helper()
	r, err := h.Capture(body)
	c.Must(err)
	return r
}

func TestAReplayReadsWhatTheTensorsHoldNow(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		x, total := filled(c, h, 2, 1), filled(c, h, 2, 0)
		r := record(c, h, func(h *handle.Handle) error { return dense.Add(h, total, total, x) })
		wantAll(c, h, total, 0)
		c.Must(r.Replay())
		c.Must(x.SetSlice(h, []float32{10, 10}))
		c.Must(errors.Join(r.Replay(), r.Replay(), r.Close(), r.Close()))
		wantAll(c, h, total, 21)
		wantError(c, r.Replay(), handle.ErrClosed, "Recording.Replay: the recording is closed")
		c.Must(record(c, h, func(*handle.Handle) error { return nil }).Replay())
	})
}

func TestARecordingKeepsItsMemory(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h, owner := open(c, 0), open(c, 0)
		own, shared, y := filled(c, h, 128, 2), filled(c, owner, 128, 3), filled(c, h, 128, 0)
		r := record(c, h, func(h *handle.Handle) error { return dense.Mul(h, y, own, shared) })
		c.Must(errors.Join(own.Close(), owner.Close()))
		runtime.GC()
		c.Must(filled(c, h, 128, math.NaN()).Close())
		c.Must(r.Replay())
		c.Must(r.Close())
		wantAll(c, h, y, 6)
		if h.Memory().InUse != 512 || owner.Memory().Reserved != 0 {
			c.Errorf("afterwards the handles have %+v and %+v", h.Memory(), owner.Memory())
		}
		runtime.KeepAlive(y)
	})
}

func TestTemporariesAreReusedWithinARecordingOnly(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		var x tensor
		r := record(c, h, func(h *handle.Handle) error {
			x = filled(c, h, 1024, 1)
			for range 10 {
				next, err := dense.Zeros[float32](h, 1024)
				c.Must(errors.Join(err, dense.Add(h, next, next, x), dense.Add(h, next, next, x), x.Close()))
				x = next
			}
			return nil
		})
		if got := h.Memory().InUse; got != 2*4096 {
			c.Errorf("the recording holds %d bytes, want two tensors' worth", got)
		}
		bystander, warm := filled(c, h, 1024, 7), h.Memory()
		for range 2 {
			c.Must(r.Replay())
			wantAll(c, h, x, 1024)
		}
		if h.Memory() != warm {
			c.Errorf("replays changed the pool from %+v to %+v", warm, h.Memory())
		}
		c.Must(r.Close())
		wantAll(c, h, x, 1024)
		wantAll(c, h, bystander, 7)
	})
}

func TestARecordedUploadRepeatsItsData(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h, data := open(c, 0), []float32{3, 3}
		var x tensor
		r := record(c, h, func(h *handle.Handle) (err error) {
			c.Must(filled(c, h, 2, 5).Close())
			x, err = dense.FromSlice(h, data, 2)
			clear(data)
			return errors.Join(err, dense.Mul(h, x, x, x), filled(c, h, 2, 6).Close())
		})
		for range 2 {
			c.Must(r.Replay())
			wantAll(c, h, x, 9)
		}
	})
}

func TestWhatCannotBeCaptured(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, e := gputest.Output[float32](c, gputest.Contiguous, []float64{1}, 1), mark(c, c.H)
		var escaped *handle.Handle
		_, err := c.H.Capture(func(h *handle.Handle) error {
			escaped = h
			c.Must(errors.Join(dense.Fill(h, x, 2), filled(c, h, 1, 0).Close(), h.Close()))
			_, nested := h.Capture(func(*handle.Handle) error { return nil })
			_, event := h.Event()
			for _, err := range []error{nested, event, h.Sync(), h.WaitFor(e)} {
				wantError(c, err, handle.ErrArgument, "cannot be captured")
			}
			_, err := x.ToSlice(h)
			return err
		})
		wantError(c, err, handle.ErrArgument, "handle.Capture: Tensor.ToSlice: a download cannot be captured")
		wantError(c, dense.Fill(escaped, x, 3), handle.ErrClosed, "capture has ended")
		_, err = c.H.Capture(nil)
		wantError(c, err, handle.ErrArgument, "the function is nil")
		wantAll(c, c.H, x, 1)
	})
}

func TestAPanicEndsACapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) { // The harness checks that the temporary is freed.
		defer func() {
			if recover() == nil {
				c.Error("the panic was swallowed")
			}
		}()
		record(c, c.H, func(h *handle.Handle) error {
			c.Must(filled(c, h, 1, 0).Close())
			panic("in the body")
		})
	})
}

func TestOtherGoroutinesAreNotRecorded(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		recorded, plain, one := filled(c, h, 4, 0), filled(c, h, 4, 0), filled(c, h, 4, 1)
		r := record(c, h, func(recorder *handle.Handle) error {
			done := make(chan error)
			go func() { done <- errors.Join(dense.Add(h, plain, plain, one), square(h, 3)) }()
			return errors.Join(dense.Add(recorder, recorded, recorded, one), <-done)
		})
		c.Must(errors.Join(r.Replay(), r.Replay()))
		wantAll(c, h, recorded, 2)
		wantAll(c, h, plain, 1)
	})
}

func TestACallOnTheWrongHandleFailsTheCapture(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		x, y, z := filled(c, h, 4, 1), filled(c, h, 4, 2), filled(c, h, 4, 3)
		for name, stray := range map[string]func(made tensor) error{
			"an operand":    func(tensor) error { return dense.Add(h, z, x, y) },
			"a destination": func(tensor) error { return dense.Fill(h, y, 9) },
			"a new tensor":  func(made tensor) error { _, err := made.ToSlice(h); return err },
		} {
			_, err := h.Capture(func(recorder *handle.Handle) error {
				c.Must(dense.Scale(recorder, y, 5, x))
				made := filled(c, recorder, 4, 7)
				wantError(c, stray(made), handle.ErrArgument, "must take the handle that Capture passes")
				return made.Close() // The capture fails though its function does not.
			})
			if !errors.Is(err, handle.ErrArgument) {
				c.Errorf("with %s Capture gives %v", name, err)
			}
		}
		wantAll(c, h, y, 2)
		wantAll(c, h, z, 3)
	})
}

func TestACaptureWithEveryCallOnTheWrongHandleFails(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		x := filled(c, h, 4, 1)
		_, err := h.Capture(func(*handle.Handle) error { return dense.Scale(h, x, 2, x) })
		wantError(c, err, handle.ErrArgument, "must take the handle that Capture passes")
		c.Must(record(c, h, func(*handle.Handle) error { return nil }).Replay())
		wantAll(c, h, x, 2)
	})
}

func TestWhatACaptureWritesCanBeServedMeanwhile(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		weights := filled(c, h, 4, 2)
		record(c, h, func(recorder *handle.Handle) error {
			c.Must(dense.Fill(recorder, weights, 9))
			result := filled(c, h, 4, 0)
			c.Must(dense.Mul(h, result, weights, weights))
			wantAll(c, h, result, 4)
			return nil
		})
	})
}

func TestARecordingSplitsItsTemporaries(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h := open(c, 0)
		var a, b tensor
		r := record(c, h, func(h *handle.Handle) error {
			c.Must(filled(c, h, 4096, 1).Close())
			a, b = filled(c, h, 1024, 2), filled(c, h, 2048, 3)
			return nil
		})
		if got := h.Memory().InUse; got != 4*4096 {
			c.Errorf("the recording holds %d bytes, want those of its first tensor", got)
		}
		c.Must(errors.Join(r.Replay(), r.Close(), a.Close()))
		filled(c, h, 4096, math.NaN())
		wantAll(c, h, b, 3)
	})
}

// BenchmarkLongCapture keeps every tensor that it makes, as a tape does.
func BenchmarkLongCapture(b *testing.B) {
	for _, calls := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(calls), func(b *testing.B) {
			for b.Loop() {
				h, err := handle.New(handle.Options{})
				if err == nil {
					_, err = h.Capture(func(h *handle.Handle) (err error) {
						kept := make([]tensor, calls)
						for i := 0; i < calls && err == nil; i++ {
							kept[i], err = dense.Zeros[float32](h, 8)
						}
						return err
					})
				}
				if err = errors.Join(err, h.Close()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
