package dense

import (
	"math"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/activate"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// Random is a generator, Philox 4x32-10, whose state is on the device. Each draw
// advances the state there, so every replay of a captured draw gives fresh
// numbers, the same that as many plain calls would.
//
// The numbers depend on the seed, on how many draws came before, and on each
// element's row-major index: not on the layout, and not on the back end, except
// that those of [Normal] may differ in their last bits.
type Random struct {
	state *Tensor[int32]
}

// NewRandom makes a generator. The caller closes it.
func NewRandom(h *handle.Handle, seed uint64) (*Random, error) {
	state, err := create[int32](h, "dense.NewRandom", []int{philox.StateLen}, func(c *core.Call, dst core.View) {
		core.Upload(c, dst, philox.Seed(seed))
	})
	if err != nil {
		return nil, err
	}
	return &Random{state}, nil
}

// State returns a view of r's four words: the seed, and the number of draws so
// far, each with its low half first. Writing back what was read restores r.
func (r *Random) State() *Tensor[int32] {
	if r == nil || r.state == nil {
		return wrap[int32](core.Array{Err: errs.Argument("the generator is nil, or was not made by NewRandom")})
	}
	return r.state.Reshape(philox.StateLen)
}

// Close frees r's state. It is safe twice, and on nil.
func (r *Random) Close() error {
	if r == nil {
		return nil
	}
	return r.state.Close()
}

// Uniform fills dst with numbers spread evenly from lo to hi. Each has 32 random
// bits before it is rounded to T, which can give hi itself.
func Uniform[T Float](h *handle.Handle, dst *Tensor[T], r *Random, lo, hi float64) error {
	return write(h, "dense.Uniform", dst, func(c *core.Call, dst core.View) {
		if !finite(hi-lo) || hi < lo {
			c.Fail(errs.Argument("the range from %v to %v is reversed, or not finite", lo, hi))
		}
		philox.Uniform(c, dst, core.In(c, "r", r.State()), lo, hi)
	})
}

// Normal fills dst from the normal distribution with the given mean and
// standard deviation.
func Normal[T Float](h *handle.Handle, dst *Tensor[T], r *Random, mean, sd float64) error {
	return write(h, "dense.Normal", dst, func(c *core.Call, dst core.View) {
		if !finite(mean) || !finite(sd) || sd < 0 {
			c.Fail(errs.Argument("mean is %v and sd is %v; both must be finite, and sd not negative", mean, sd))
		}
		philox.Normal(c, dst, core.In(c, "r", r.State()), mean, sd)
	})
}

// Dropout sets each element of dst to 0 with probability rate, whatever x holds
// there, and else to x/(1−rate). The rate is from 0 to 1.
func Dropout[T Float](h *handle.Handle, dst, x *Tensor[T], r *Random, rate float64) error {
	return write(h, "dense.Dropout", dst, func(c *core.Call, dst core.View) {
		if math.IsNaN(rate) || rate < 0 || rate > 1 {
			c.Fail(errs.Argument("rate is %v, which is not from 0 to 1", rate))
		}
		x, state := operand(c, dst, "x", x), core.In(c, "r", r.State())
		activate.Pass{Rate: rate}.Forward(c, dst, x, core.View{}, state, c.Scratch(num.Int32, philox.StateLen), core.View{})
	})
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
