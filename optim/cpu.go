package optim

import (
	"fmt"
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/lossscale"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const (
	grain = 1 << 13 // elements that a thread takes at a time
	chunk = 1 << 9  // elements that are widened at a time
)

// update is a step's numbers for one parameter, in the type of the arithmetic.
type update[F num.Native] struct {
	rule         rule
	scale, bound F // of the gradient
	decay        F // w's share in the gradient
	momentum     F
	simd.Adam[F] // Its Stride is that of the other rules too.
}

// hasGradient tells whether parameter i has one. It is for the CPU.
func (s step) hasGradient(i int) bool {
	return !s.unspent.Present() || core.Slice[int32](s.unspent)[i] != 0
}

// overflowed tells whether the step is to be skipped for the norm of its gradients, and
// moves the boost of the loss scale.
func (s step) overflowed(norm float64) bool {
	if !s.boost.Present() {
		return false
	}
	boost, control := &core.Slice[float32](s.boost)[0], lossscale.Boosting
	if !finite(norm) && *boost > control.Least {
		*boost = max(float32(math.Floor(float64(*boost)))-control.Fall, control.Least)
		return true
	}
	*boost = min(*boost+control.Rise, control.Most)
	return false
}

func stepCPU[T num.Float, F num.Native](s step) {
	norm := 0.0
	if s.needsNorm() {
		norm = gradientNorm[T](s)
	}
	if !s.hasGradient(len(s.params)) || s.overflowed(norm) { // The last flag counts the others.
		return
	}
	steps, idle := &core.Slice[int32](s.steps)[0], core.Slice[int32](s.idle)
	done, rate := *steps, core.Slice[float64](s.rate)[0]*s.schedule.Factor(int(*steps))
	counted := int32(0)
	if done < math.MaxInt32 {
		counted = 1
	}
	*steps += counted

	u := update[F]{
		rule: s.rule, scale: 1, bound: F(s.clip.Value), momentum: F(s.momentum),
		Adam: simd.Adam[F]{
			Keep: 1, Epsilon: F(s.epsilon),
			Betas: [2]F{F(s.betas[0]), F(s.betas[1])}, Rests: [2]F{F(1 - s.betas[0]), F(1 - s.betas[1])},
		},
	}
	if s.clip.Norm > 0 {
		u.scale = F(min(1, s.clip.Norm/(norm+1e-6)))
	}
	for i, p := range s.params {
		if !s.hasGradient(i) {
			idle[i] += counted
			continue
		}
		n := float64(max(done-idle[i], 0)) + 1
		u.Stride, u.Root = F(rate/(1-math.Pow(s.betas[0], n))), F(math.Sqrt(1-math.Pow(s.betas[1], n)))
		if s.rule == adamW {
			u.Keep = F(1 - rate*p.decay)
		} else {
			u.decay = F(p.decay)
		}
		value, grad, state := core.Slice[T](p.value), core.Slice[T](p.grad), core.Slice[F](p.state)
		parallel.ForLight(len(value), grain, func(lo, hi int) {
			room, scratch := cpu.Borrow[F](2 * chunk)
			defer scratch.Release()
			for ; lo < hi; lo += chunk {
				updateChunk(&u, value, grad, state, room, lo, min(lo+chunk, hi))
			}
		})
	}
}

func gradientNorm[T num.Float](s step) float64 {
	total := 0.0
	for i, p := range s.normed {
		if !s.hasGradient(i) {
			continue
		}
		grad := core.Slice[T](p.grad)
		sums := make([]float64, num.CeilDiv(len(grad), grain))
		parallel.For(len(grad), grain, func(lo, hi int) {
			var room [chunk]float64
			sum := 0.0
			for at := lo; at < hi; at += chunk {
				wide := room[:min(chunk, hi-at)]
				num.Load(wide, grad[at:], 1)
				for _, g := range wide {
					sum += g * g
				}
			}
			sums[lo/grain] = sum
		})
		for _, sum := range sums {
			total += sum
		}
	}
	return math.Sqrt(total)
}

// updateChunk updates the elements from lo up to hi of one parameter.
func updateChunk[T num.Float, F num.Native](u *update[F], value, grad []T, state, room []F, lo, hi int) {
	g := room[:hi-lo]
	w, native := any(value).([]F)
	if !native {
		w, state = state[:len(value)], state[len(value):]
		followParam(w[lo:hi], value[lo:hi], g)
	}
	w = w[lo:hi]
	num.Load(g, grad[lo:], 1)
	u.prepare(g, w, room[chunk:])
	switch u.rule {
	case plainSGD:
		u.descend(w, g)
	case momentumSGD, nesterovSGD:
		u.accelerate(g, state[lo:hi])
		u.descend(w, g)
	case adam, adamW:
		u.Step(w, g, state[lo:hi], state[len(value):][lo:hi])
	default:
		panic(fmt.Sprint("optim: no update for rule ", u.rule))
	}
	if !native {
		num.Store(value[lo:], 1, w)
	}
}

// followParam resets the master weights that no longer round to their parameter.
func followParam[T num.Float, F num.Native](master []F, value []T, wide []F) {
	var rounded [chunk]T
	num.Store(rounded[:], 1, master)
	num.Load(wide, value, 1)
	for i, v := range value {
		if v != rounded[i] {
			master[i] = wide[i]
		}
	}
}

// prepare clips the gradient and adds the decay.
func (u *update[F]) prepare(g, w, spare []F) {
	scale, bound, decay := u.scale, u.bound, u.decay
	if scale == 1 && bound == 0 && decay == 0 {
		return
	}
	if bound == 0 {
		simd.Scale(g, g, scale)
		simd.Scale(spare, w, decay)
		simd.Add(g, g, spare)
		return
	}
	for i, v := range g {
		g[i] = min(max(v*scale, -bound), bound) + decay*w[i]
	}
}

// accelerate turns the gradient into the direction of a step with momentum.
func (u *update[F]) accelerate(g, m []F) {
	for i := range g {
		if m[i] = u.momentum*m[i] + g[i]; u.rule == nesterovSGD {
			g[i] += u.momentum * m[i]
		} else {
			g[i] = m[i]
		}
	}
}

func (u *update[F]) descend(w, direction []F) {
	for i, d := range direction {
		w[i] -= u.Stride * d
	}
}
