package handle_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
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
				wantError(c, err, handle.ErrArgument, "in use by the call that runs this function")
			}
			return nil
		}
		c.Must(h.Queue(meddle))
		_, err := h.Capture(func(h *handle.Handle) error { return h.Queue(meddle) })
		c.Must(err)
		wantAll(c, h, x, 3)
	})
}

// A tape that is closed by defer closes its tensors before the capture ends.
func TestARecordedFunctionFindsTensorsThatWereClosedAfterIt(t *testing.T) {
	for _, debug := range []bool{false, true} {
		gputest.RunWith(t, handle.Options{Device: handle.CUDA, Debug: debug}, func(c *gputest.Case) {
			outer, y, z := filled(c, c.H, 100, 5), filled(c, c.H, 100, 0), filled(c, c.H, 100, 0)
			r := record(c, c.H, func(h *handle.Handle) error {
				made := filled(c, h, 100, 3)
				return errors.Join(queueCopy(c, h, y, made), queueCopy(c, h, z, outer), made.Close(), outer.Close(), filled(c, h, 100, 8).Close())
			})
			c.Must(filled(c, c.H, 100, 9).Close())
			c.Must(r.Replay())
			wantAll(c, c.H, y, 3)
			wantAll(c, c.H, z, 5)
			c.Must(errors.Join(r.Close(), y.Close(), z.Close()))
		})
	}
}

func TestARecordedFunctionIsRefusedWhatWasClosedBeforeIt(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		h := open(c, 0)
		x, y := filled(c, h, 100, 5), filled(c, h, 100, 0)
		_, err := h.Capture(func(h *handle.Handle) error {
			return errors.Join(queueCopy(c, h, y, x), x.Close(), queueCopy(c, h, y, x))
		})
		wantError(c, err, handle.ErrClosed, "Tensor.Pointer")
	})
}

// The memory of a closed handle is freed by its last reader, which waits for its own work.
func TestFreeingSharedMemoryWaitsForItsReader(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		h, owner := open(c, 0), open(c, 0)
		shared, y := filled(c, owner, 1<<16, 3), filled(c, h, 1<<16, 0)
		r := record(c, h, func(h *handle.Handle) error { return dense.Copy(h, y, shared) })
		c.Must(owner.Close())
		stall(c, h)
		c.Must(errors.Join(r.Replay(), r.Close()))
		filled(c, open(c, 0), 1<<16, 9)
		wantAll(c, h, y, 3)
	})
}
