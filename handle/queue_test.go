package handle_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/cuda"
)

var onGPU = handle.Options{Device: handle.CUDA}

func gpu(c *gputest.Case) *cuda.Device {
	d, err := cuda.Open(0)
	c.Must(err)
	return d
}

// queueCopy copies as a user's kernel would, by addresses.
func queueCopy(c *gputest.Case, h *handle.Handle, dst, src tensor) error {
	return h.Queue(func(stream uintptr) error {
		to, noTo := dst.Pointer(h)
		from, noFrom := src.Pointer(h)
		s, err := gpu(c).BorrowStream(stream)
		if err := errors.Join(noTo, noFrom, err); err != nil {
			return err
		}
		return s.Copy(cuda.Ptr(to), cuda.Ptr(from), 4*src.Len())
	})
}

func TestAHandleOnTheCallersStream(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		const n, legacy = 1 << 16, 1
		own, err := gpu(c).NewStream()
		c.Must(err)
		for _, stream := range []uintptr{own.Handle(), legacy} {
			h, err := handle.New(handle.Options{Stream: stream})
			c.Must(err)
			c.Must(h.Queue(func(got uintptr) error {
				if got != stream {
					c.Errorf("got the stream %#x, want %#x", got, stream)
				}
				return nil
			}))
			x, y := filled(c, h, n, 3), filled(c, h, n, 0)
			c.Must(errors.Join(queueCopy(c, h, y, x), dense.Add(h, y, y, x)))
			wantAll(c, h, y, 6)
			c.Must(h.Close())
		}
		c.Must(errors.Join(own.Sync(), own.Close()))
	})
}

func TestQueuedWorkIsRecordedWithItsMemory(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		h := open(c, 0)
		x, y := filled(c, h, 100, 3), filled(c, h, 100, 0)
		r, err := h.Capture(func(h *handle.Handle) error { return queueCopy(c, h, y, x) })
		c.Must(errors.Join(err, x.Close()))
		wantAll(c, h, y, 0)
		filled(c, h, 100, 9) // This would get the memory of x.
		c.Must(r.Replay())
		wantAll(c, h, y, 3)
	})
}

func TestQueueRefuses(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		wantError(c, c.H.Queue(nil), handle.ErrArgument, "handle.Queue: the function is nil")
		cause := errors.New("cause")
		if err := c.H.Queue(func(uintptr) error { return cause }); c.H.Backend() == handle.CPU {
			wantError(c, err, handle.ErrArgument, "on the CPU")
		} else {
			wantError(c, err, cause, "handle.Queue")
			_, err = handle.New(handle.Options{Stream: 2})
			wantError(c, err, handle.ErrArgument, "CU_STREAM_PER_THREAD")
		}
	})
}

func TestACallWithinQueueIsRefused(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		h := open(c, 0)
		x := filled(c, h, 4, 3)
		meddle := func(uintptr) error {
			for _, err := range []error{dense.Fill(h, x, 1), h.Sync(), h.Close()} {
				wantError(c, err, handle.ErrArgument, "in use by the Queue call")
			}
			return nil
		}
		c.Must(h.Queue(meddle))
		_, err := h.Capture(func(h *handle.Handle) error { return h.Queue(meddle) })
		c.Must(err)
		wantAll(c, h, x, 3)
	})
}
