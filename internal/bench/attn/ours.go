package attn

import (
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// gatSlope is PyG's default.
const gatSlope = 0.2

// timeOurs emits a line for the forward pass alone, and one with the backward pass.
func timeOurs[T dense.Float](c *measure.Case, line result.Line, p *problem, forward, both pytorch.Answer) {
	s := newOperands[T](c, p)
	if !c.OK() {
		return
	}
	alone := s.timeAndCheck(c, line, s.forward, forward)
	if !p.Backward {
		alone.FloorMS = result.MS(c.Clock.Floor((s.k.Len() + s.v.Len()) * num.TypeOf[T]().Size()))
		c.Emit(alone)
		return
	}
	alone.Op += result.Forward
	c.Emit(alone)

	s.keepLogSumExp(c)
	c.Emit(s.timeAndCheck(c, line, s.bothPasses, both))
	if line.Op == result.TileAttention {
		backward := c.Fastest([]measure.Work{{Run: c.Replayed(s.backward)}})[0]
		line.Op, line.MS, line.Peer, line.PeerMS = line.Op+result.Backward, result.MS(backward.Time), "our forward", alone.MS
		c.Emit(line)
	}
}

// operands are our tensors for a problem, in their stored layout.
type operands[T dense.Float] struct {
	nodeMajor       bool
	mask            *attention.Mask
	options         attention.Options[T]
	q, k, v, dOut   *dense.Tensor[T]
	out, dq, dk, dv *dense.Tensor[T]
	dTables         []*dense.Tensor[float32]
	// held is the memory that the operands and the results take.
	held int64
}

func newOperands[T dense.Float](c *measure.Case, p *problem) *operands[T] {
	blank := func(shape []int) *dense.Tensor[T] { return pytorch.Blank[T](c, shape) }
	s := &operands[T]{
		nodeMajor: p.graph != nil, mask: p.mask(c), out: blank(p.out()),
		q: pytorch.Operand[T](c, 0, p.Q), k: pytorch.Operand[T](c, 1, p.K), v: pytorch.Operand[T](c, 2, p.V),
	}
	if p.Backward {
		s.dOut, s.dq, s.dk, s.dv = pytorch.Operand[T](c, len(p.inputs()), p.out()), blank(p.Q), blank(p.K), blank(p.V)
	}
	if p.GAT {
		s.options.Score = attention.GAT(gatSlope)
	}
	if p.Dropout > 0 {
		random, err := dense.NewRandom(c.H, 1)
		c.Check(err)
		c.Defer(random.Close)
		s.options.Dropout, s.options.Random, s.options.Draw = p.Dropout, random, upload(c, make([]int32, 4), 4)
	}
	s.held = c.H.Memory().InUse
	return s
}

func (s *operands[T]) keepLogSumExp(c *measure.Case) {
	shape := s.view(s.out).Shape()
	s.options.LogSumExp = measure.Zeros[float64](c, shape[:len(shape)-1]...)
}

// view returns t with its heads before its rows.
func (s *operands[T]) view(t *dense.Tensor[T]) *dense.Tensor[T] {
	if s.nodeMajor {
		return t.Permute(1, 0, 2)
	}
	return t
}

func (s *operands[T]) forward(h *handle.Handle) error {
	return attention.Forward(h, s.view(s.out), s.mask, s.view(s.q), s.view(s.k), s.view(s.v), s.options)
}

func (s *operands[T]) backward(h *handle.Handle) error {
	grads := attention.Grads[T]{Q: s.view(s.dq), K: s.view(s.dk), V: s.view(s.dv), Tables: s.dTables}
	return attention.Backward(h, grads, s.view(s.dOut), s.view(s.out), s.mask, s.view(s.q), s.view(s.k), s.view(s.v), s.options)
}

func (s *operands[T]) bothPasses(h *handle.Handle) error {
	if err := s.forward(h); err != nil {
		return err
	}
	return s.backward(h)
}

// timeAndCheck times work, checks its results against the peer's if there are any, and
// returns line with the figures. Our extra memory includes what the mask keeps
// from its first use, such as its transpose.
func (s *operands[T]) timeAndCheck(c *measure.Case, line result.Line, work func(*handle.Handle) error, peer pytorch.Answer) result.Line {
	c.Check(work(c.H))
	c.H.ResetPeak()
	c.Check(work(c.H))
	line.ExtraBytes = c.H.Memory().Peak - s.held

	line.MS = pytorch.Time(c, work, s.out)
	if rate := s.options.Dropout; rate > 0 { // The peer drops other entries.
		s.options.Dropout = 0
		c.Check(work(c.H))
		s.options.Dropout = rate
	}

	results := []*dense.Tensor[T]{s.out, s.dq, s.dk, s.dv}
	for _, grad := range s.dTables {
		rounded := measure.Zeros[T](c, grad.Shape()...)
		c.Check(dense.Convert(c.H, rounded, grad))
		results = append(results, rounded)
	}
	return pytorch.Check(c, line, peer, results...)
}

// upload returns a tensor that lasts as long as c.
func upload(c *measure.Case, values []int32, shape ...int) *dense.Tensor[int32] {
	t, err := dense.FromSlice(c.H, values, shape...)
	c.Check(err)
	c.Defer(t.Close)
	return t
}
