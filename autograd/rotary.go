package autograd

import (
	"cmp"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/rotary"
)

// RotaryOptions configure [Rotary]. The zero value is the common case.
type RotaryOptions struct {
	// Base is at least 1. Zero stands for 10000.
	Base float64
	// Interleaved makes pair i of features 2i and 2i+1, as in RoFormer and GPT-J.
	// Otherwise it is features i and i + width/2, as in GPT-NeoX.
	Interleaved bool
	// Scaling, if not nil, changes the frequencies Base^(−2i/width). It takes a few more passes.
	Scaling *RotaryScaling
}

// Check returns the error that [Rotary] would give for o, so that a layer can refuse it
// when it is made.
func (o RotaryOptions) Check() error {
	return cmp.Or(rotary.CheckBase(cmp.Or(o.Base, 1)), o.Scaling.check())
}

// Rotary returns x, which is […, rows, width], with rotary position embeddings. The
// width is even, and pair i of a row, (a, b), becomes
//
//	(a·cos θ − b·sin θ, a·sin θ + b·cos θ), where θ = position·Base^(−2i/width).
//
// The positions broadcast to […, rows]. They are read on the device, so a replay
// sees what they hold then. Nil stands for 0, 1, 2… along the rows.
func Rotary[T dense.Float](t *Tape, x *Var[T], positions *dense.Tensor[int32], options RotaryOptions) *Var[T] {
	const name = "autograd.Rotary"
	if !t.accepts(name, x) || !t.check(name, options.Check()) {
		return nil
	}
	turn := rotary.Turn{Base: cmp.Or(options.Base, 10000), Interleaved: options.Interleaved}
	if s := options.Scaling; s != nil && x.Value().Len() > 0 {
		turn.Scaled, turn.Gain = rotary.Frequencies(turn.Base, x.Size(-1)), s.gain
		t.check(name, s.slow(turn.Scaled, turn.Base))
	}
	back := turn
	back.Back = true
	padding := keepsZeros.along("W=W").of(t, name, x)
	y := padResult(padding, applyCall[T](t, name, x.Shape(), func(c *core.Call, y core.View) {
		turn.Apply(c, y, x.in(c, "x"), core.Optional(c, "positions", positions))
	}))
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) { back.Apply(c, dx, dy, core.Optional(c, "positions", positions)) })
	alsoReads(y, positions)
	return y
}
