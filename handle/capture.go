package handle

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Recording is a sequence of calls that can be replayed. A GPU replays it in
// one launch.
type Recording core.Recording

// Capture records the calls that body makes on c, and runs none of them. The caller
// closes the recording.
//
// Calls on h itself, from any goroutine, run at once. One that should have been made on c
// fails, and so does Capture: that is a call which takes a tensor made on c, or which takes
// one that the recording writes and itself writes a tensor older than the capture. Capture
// also fails if body makes all its calls on h.
//
// A replay does the same work on the same memory, with the same scalars. What
// changes between replays (inputs, a step count, a learning rate, a random
// counter) must live in tensors, which can be refilled between replays.
//
// The recording keeps all the memory that it uses. A tensor made on c has its
// value after each replay, unless body closed it, which lets later calls reuse
// its memory. What has to wait for the device, such as a download, is an error
// on c. The plans of sparse patterns are built at once, outside the recording.
func (h *Handle) Capture(body func(c *Handle) error) (*Recording, error) {
	if body == nil {
		return nil, errs.In("handle.Capture", errs.Argument("the function is nil"))
	}
	r, err := h.stream().Capture(func(c *core.Stream) error { return body((*Handle)(c)) })
	return (*Recording)(r), err
}

// Replay queues the recorded calls on the handle that captured them.
func (r *Recording) Replay() error { return (*core.Recording)(r).Replay() }

// Close lets go of the recording's memory. It is safe twice, and on nil.
func (r *Recording) Close() error { return (*core.Recording)(r).Close() }
