// Package philox draws random tensors from Philox 4x32-10, the counter-based
// generator of Salmon, Moraes, Dror and Shaw.
//
// A state is a contiguous int32 view of [StateLen] words on the device: the
// seed and the number of draws so far, each with its low word first. Element i
// of a draw, in row-major order, comes from word i mod 4 of the block whose key
// is the seed and whose counter is (i/4, the number of draws). So a draw depends
// on neither the layout nor the back end. Each draw counts itself in the state,
// on the device, so a replay draws fresh numbers.
//
// The functions trust their arguments, and do nothing once the call has failed.
package philox

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// StateLen is the number of int32 in a state.
const StateLen = 4

// Seed returns the state of a new generator.
func Seed(seed uint64) []int32 { return []int32{int32(seed), int32(seed >> 32), 0, 0} }

// Block returns the four random words for a counter and a key.
func Block(counter [4]uint32, key [2]uint32) [4]uint32 {
	a, b, c, d, k0, k1 := counter[0], counter[1], counter[2], counter[3], key[0], key[1]
	for range 10 {
		a, b, c, d = round(a, b, c, d, k0, k1)
		k0, k1 = k0+weyl0, k1+weyl1
	}
	return [4]uint32{a, b, c, d}
}

// These are added to the key after each round.
const weyl0, weyl1 = 0x9e3779b9, 0xbb67ae85

func round(a, b, c, d, k0, k1 uint32) (uint32, uint32, uint32, uint32) {
	p, q := 0xd2511f53*uint64(a), 0xcd9e8d57*uint64(c)
	return uint32(q>>32) ^ (b ^ k0), uint32(q), uint32(p>>32) ^ (d ^ k1), uint32(p)
}

// kind is what a draw makes of its words.
type kind int32

//cuda:shared
const (
	uniform kind = iota // shift + scale·u, for u in [0, 1)
	normal              // shift + scale·z
)

// draw is one pass over dst.
type draw struct {
	kind             kind
	dst, state, used core.View // The last may be absent.
	shift, scale     float64
	skipped          int // the elements before those of dst; whole blocks
}

// Uniform fills dst with numbers from lo to hi.
func Uniform(c *core.Call, dst, state core.View, lo, hi float64) {
	Part{View: dst}.Uniform(c, state, lo, hi)
}

// Normal fills dst from a normal distribution.
func Normal(c *core.Call, dst, state core.View, mean, sd float64) {
	Part{View: dst}.Normal(c, state, mean, sd)
}

// Part is the elements of a larger draw from the First on.
type Part struct {
	core.View
	First int
}

// Uniform is [Uniform] for a part.
func (p Part) Uniform(c *core.Call, state core.View, lo, hi float64) {
	p.fill(c, draw{kind: uniform, state: state, shift: lo, scale: hi - lo})
}

// Normal is [Normal] for a part.
func (p Part) Normal(c *core.Call, state core.View, mean, sd float64) {
	p.fill(c, draw{kind: normal, state: state, shift: mean, scale: sd})
}

func (p Part) fill(c *core.Call, d draw) {
	lead := p.First % 4
	if d.dst, d.skipped = p.View, p.First-lead; lead == 0 {
		d.run(c)
		return
	}
	d.dst = c.Scratch(p.Type, lead+p.Len())
	d.run(c)
	drawn := layout.RowMajor(p.Dims()...)
	drawn.Offset = d.dst.Offset + lead
	pointwise.Copy(c, p.View, d.dst.With(drawn))
}

// Take counts a draw and stores in used the state that it starts from, for an
// operation that makes its own blocks.
func Take(c *core.Call, used, state core.View) {
	draw{dst: c.Scratch(num.Float32, 0), state: state, used: used}.run(c)
}

// Threshold returns the least word that dropout keeps.
func Threshold(rate float64) uint64 { return uint64(math.Round(rate * 0x1p32)) }

func (d draw) run(c *core.Call) {
	if c.GPU() == nil {
		c.Run(d.onCPU)
	} else {
		d.onCUDA(c)
	}
}
