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
	"github.com/edgewise-go/edgewise/internal/num"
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
	dropout             // scale·x where the word is at least threshold, and else 0
)

// draw is one pass over dst. Its views but dst and state may be absent.
type draw struct {
	kind                kind
	dst, x, state, used core.View
	shift, scale        float64
	threshold           uint64
	again               bool // leaves the state as it is
}

// Uniform fills dst with numbers from lo to hi.
func Uniform(c *core.Call, dst, state core.View, lo, hi float64) {
	draw{kind: uniform, dst: dst, state: state, shift: lo, scale: hi - lo}.run(c)
}

// Normal fills dst from a normal distribution.
func Normal(c *core.Call, dst, state core.View, mean, sd float64) {
	draw{kind: normal, dst: dst, state: state, shift: mean, scale: sd}.run(c)
}

// Dropout sets each element of dst to 0 with probability rate, and else to
// x/(1−rate). x has dst's shape and type, and may be dst.
//
// If used is present, the same launch stores there the state that the draw
// started from. Those 16 bytes are all that the gradient needs:
//
//	state := core.In(c, "r", r.State())
//	kept, used := c.Alloc(num.Int32, philox.StateLen)
//	philox.Dropout(c, y, x, state, used, rate)
//	…
//	philox.DropoutAgain(c, dx, dy, c.In("used", kept), rate)
func Dropout(c *core.Call, dst, x, state, used core.View, rate float64) {
	d := dropping(dst, x, state, rate)
	d.used = used
	d.run(c)
}

// DropoutAgain drops the same elements as the [Dropout] that stored used, and
// changes no state. Applied to the gradient of that one's result, it gives the
// gradient of its operand.
func DropoutAgain(c *core.Call, dst, x, used core.View, rate float64) {
	d := dropping(dst, x, used, rate)
	d.again = true
	d.run(c)
}

// Take counts a draw and stores in used the state that it starts from, for an
// operation that makes its own blocks.
func Take(c *core.Call, used, state core.View) {
	nothing := c.Scratch(num.Float32, 0)
	Dropout(c, nothing, nothing, state, used, 0)
}

func dropping(dst, x, state core.View, rate float64) draw {
	return draw{kind: dropout, dst: dst, x: x, state: state, scale: 1 / (1 - rate), threshold: Threshold(rate)}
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
