package pytorch

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Function is our side of a problem, as a user would write it.
type Function[T dense.Float] func(t *autograd.Tape, inputs []*autograd.Var[T]) *autograd.Var[T]

// Floor counts the bytes that the forward pass must move, and the backward pass.
type Floor struct{ Forward, Backward int }

// OnTape completes p with its type, and with our side: the function that setUp returns.
// If both timings are asked for, the op of the forward pass ends in [result.Forward].
func OnTape[T dense.Float](p Problem, floor Floor, setUp func(c *measure.Case) Function[T]) *Problem {
	p.DType = num.TypeOf[T]().String()
	p.Ours = func(c *measure.Case, line result.Line, forward, both Answer) {
		s := taped[T]{function: setUp(c)}
		for i, shape := range p.Inputs {
			s.inputs = append(s.inputs, Operand[T](c, i, shape))
		}
		if p.Forward {
			alone := line
			if alone.FloorMS = result.MS(c.Clock.Floor(floor.Forward)); p.Backward {
				alone.Op += result.Forward
			}
			s.emit(c, alone, forward)
		}
		if p.Backward {
			s.dOut = Operand[T](c, len(p.Inputs), p.Out)
			for _, shape := range p.Inputs {
				s.grads = append(s.grads, Blank[T](c, shape))
			}
			line.FloorMS = result.MS(c.Clock.Floor(floor.Forward + floor.Backward))
			s.emit(c, line, both)
		}
	}
	return &p
}

// taped is a function with its operands. Without dOut it has only a forward pass.
type taped[T dense.Float] struct {
	function      Function[T]
	inputs, grads []*dense.Tensor[T]
	dOut          *dense.Tensor[T]
}

// pass returns the result, and its tape, which the caller closes.
func (s taped[T]) pass(h *handle.Handle) (*autograd.Tape, *autograd.Var[T]) {
	t := autograd.NewTape(h, autograd.Options{Inference: s.dOut == nil})
	inputs := make([]*autograd.Var[T], len(s.inputs))
	for i, x := range s.inputs {
		if s.dOut == nil {
			inputs[i] = autograd.Const(t, x)
		} else {
			inputs[i] = autograd.Watch(t, x, s.grads[i])
		}
	}
	out := autograd.Scope(t, func() *autograd.Var[T] { return s.function(t, inputs) })
	if s.dOut != nil {
		t.Fail(autograd.BackwardFrom(t, out, s.dOut))
	}
	return t, out
}

func (s taped[T]) run(h *handle.Handle) error {
	t, _ := s.pass(h)
	return cmp.Or(t.Err(), t.Close())
}

// emit times replays of the pass. It checks their gradients, and the result of a direct pass.
func (s taped[T]) emit(c *measure.Case, line result.Line, peer Answer) {
	if !c.OK() {
		return
	}
	c.Check(s.run(c.H))
	c.H.ResetPeak()
	t, out := s.pass(c.H)
	line.ExtraBytes = c.H.Memory().Peak - c.H.Memory().InUse
	c.Check(t.Err())
	line.MS = Time(c, s.run, s.grads...)
	line = Check(c, line, peer, slices.Insert(slices.Clone(s.grads), 0, out.Value())...)
	c.Check(t.Close())
	c.Emit(line)
}

// Time returns the milliseconds of work, in replays. It fills the results with NaN first, so that only those write them.
func Time[T dense.Float](c *measure.Case, work func(h *handle.Handle) error, results ...*dense.Tensor[T]) float64 {
	inReplaysOf := func(passes int) float64 {
		recording, err := c.H.Capture(func(h *handle.Handle) (err error) {
			for range passes {
				err = cmp.Or(err, work(h))
			}
			return err
		})
		c.Check(err)
		for _, t := range results {
			c.Check(dense.Fill(c.H, t, math.NaN()))
		}
		timing := c.Fastest([]measure.Work{{Run: recording.Replay}})[0]
		c.Check(recording.Close())
		return result.MS(timing.Time) / float64(passes)
	}
	// As for the peer, short passes share a recording, which spreads the cost of a replay.
	const sampleMS, mostPasses = 1, 8
	ms := inReplaysOf(1)
	if c.OK() && ms < sampleMS && c.GPU() {
		return inReplaysOf(min(1+int(sampleMS/ms), mostPasses))
	}
	return ms
}
