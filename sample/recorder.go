package sample

import (
	"cmp"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/sample/internal/refill"
)

// Recordable is the batches that a [Recorder] takes.
type Recordable[B any] interface {
	Close() error
	// pad returns the batch in p's arrays. It is called on nil too.
	pad(p *padder) B
}

// RecorderOptions configure a recorder. The zero value is the common case.
type RecorderOptions struct {
	// Limit is the most rows and entries that a batch has in all, if it is padded. The step on a larger
	// one hides its launches, and would only pay for the padding. Zero stands for 2¹⁸ on a GPU,
	// and on the CPU for none.
	Limit int
}

// Recorder takes a step on each batch, and for small ones replays a recording of it.
//
// It copies such a batch into fixed tensors, whose sizes are rounded up, and captures the step once for each
// set of sizes. The step then sees padded patterns and padded rows, which change nothing in package autograd but
// the rounding and some draws of dropout. The sizes follow from the batch alone, so none is too large for them, and
// earlier batches change no bit. A batch with types, times or a List is not padded.
//
// It keeps up to 32 recordings, in an eighth of the free memory. Past that it calls the step on the padded batch.
// One goroutine at a time may use it.
type Recorder[B Recordable[B]] struct {
	h     *handle.Handle
	step  func(*handle.Handle, B) error
	limit int

	shapes map[string]*shape
	bytes  int64 // that they hold
	full   bool  // no more are to be recorded
	loop
}

// shape is the fixed arrays of the batches that are padded alike, with the recording that reads them.
type shape struct {
	arrays    []core.Array
	recording *handle.Recording
}

const defaultLimit, mostRecordings = 1 << 18, 32

// NewRecorder makes a recorder of step, which must make its calls on the handle that it is given. It may
// be captured, so it must not wait for the device, and what it does in Go is not repeated for each batch. Of the batch's
// numbers on the host it can rely on Total and the number of Seeds, and for [Graphs] only on Share. The caller closes the recorder.
func NewRecorder[B Recordable[B]](h *handle.Handle, step func(c *handle.Handle, batch B) error, options RecorderOptions) (*Recorder[B], error) {
	r := &Recorder[B]{h: h, step: step, limit: options.Limit, shapes: map[string]*shape{}}
	err := core.Do((*core.Stream)(h), "sample.NewRecorder", func(c *core.Call) error {
		switch c.Immediate("making a recorder"); {
		case step == nil:
			return errs.Argument("step is nil")
		case r.limit < 0:
			return errs.Argument("Limit is %d, and must be at least 0", r.limit)
		case c.GPU() != nil:
			r.limit = cmp.Or(r.limit, defaultLimit)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

const stepCall = "Recorder.Step"

// Step queues the step on a batch, which the caller may then close.
func (r *Recorder[B]) Step(batch B) error {
	if r == nil || r.step == nil {
		return errs.In(stepCall, errs.Argument("the recorder is nil, or was not made by NewRecorder"))
	}
	if err := r.enterAs("recorder"); err != nil {
		return errs.In(stepCall, err)
	}
	defer r.leave()
	var survey padder
	if batch.pad(&survey); survey.err != nil {
		return errs.In(stepCall, survey.err)
	}
	if survey.unfit || survey.size > r.limit || r.limit == 0 {
		return r.step(r.h, batch)
	}
	s := r.shapes[string(survey.key)]
	if s == nil {
		return r.firstStep(batch, &survey)
	}
	if err := r.fill(s, survey.parts); err != nil {
		return err
	}
	return s.recording.Replay()
}

// firstStep is for a batch whose shape has no recording.
func (r *Recorder[B]) firstStep(batch B, survey *padder) (err error) {
	s, kept := new(shape), false
	defer func() {
		if !kept {
			err = cmp.Or(err, s.close())
		}
	}()
	before := r.h.Memory().InUse
	if err := r.fill(s, survey.parts); err != nil {
		return err
	}
	if r.full {
		return r.stepOnPadded(r.h, batch, s)
	}
	if s.recording, err = r.h.Capture(func(c *handle.Handle) error { return r.stepOnPadded(c, batch, s) }); err != nil {
		return err
	}
	r.bytes += max(r.h.Memory().InUse-before, 0) // A loader's streams blur this, which can cost only time.
	if kept = r.bytes <= (room(r.h)+r.bytes)/8; kept {
		r.shapes[string(survey.key)] = s
	}
	r.full = !kept || len(r.shapes) == mostRecordings
	return s.recording.Replay()
}

// fill copies the parts of a batch into the arrays of s, which it makes the first time.
func (r *Recorder[B]) fill(s *shape, parts []part) error {
	return core.Do((*core.Stream)(r.h), stepCall, func(c *core.Call) error {
		copies := make([]refill.Copy, len(parts))
		for i, p := range parts {
			if i == len(s.arrays) {
				array, _ := c.Alloc(p.elem, p.shape...)
				s.arrays = append(s.arrays, array)
			}
			copies[i] = refill.Copy{Dst: c.Out("the padded batch", s.arrays[i]), Src: pointwise.Packed(c, c.In("the batch", p.src)), Rest: p.rest}
		}
		refill.Run(c, copies)
		return nil
	})
}

func (r *Recorder[B]) stepOnPadded(h *handle.Handle, batch B, s *shape) error {
	var padded B
	defer func() { _ = padded.Close() }() // It cannot fail.
	err := core.Do((*core.Stream)(h), stepCall, func(c *core.Call) error {
		p := padder{c: c, arrays: s.arrays}
		padded = batch.pad(&p)
		refill.Run(c, p.structure)
		c.Fence()
		return nil
	})
	if err != nil {
		return err
	}
	return r.step(h, padded)
}

func (s *shape) close() error {
	for _, a := range s.arrays {
		a.Close()
	}
	return s.recording.Close()
}

// Close frees r. It is safe twice, and on nil.
func (r *Recorder[B]) Close() (err error) {
	if r == nil {
		return nil
	}
	r.closed.Store(true)
	for _, s := range r.shapes {
		err = cmp.Or(err, s.close())
	}
	return err
}
