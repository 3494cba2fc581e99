package optim

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

func adamCPU[T Float](s adamStep) {
	steps := &core.Slice[int32](s.steps)[0]
	n := float64(*steps) + 1
	*steps = int32(min(n, math.MaxInt32))

	stride := T(core.Slice[float64](s.rate)[0] / (1 - math.Pow(s.betas[0], n)))
	root := T(math.Sqrt(1 - math.Pow(s.betas[1], n)))
	beta1, beta2, rest1, rest2 := T(s.betas[0]), T(s.betas[1]), T(1-s.betas[0]), T(1-s.betas[1])
	for _, p := range s.params {
		value, grad, moments := core.Slice[T](p.value), core.Slice[T](p.grad), core.Slice[T](p.moments)
		first, second := moments[:len(value)], moments[len(value):]
		decay, epsilon := T(p.decay), T(s.epsilon)
		parallel.For(len(value), 1<<13, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				g := grad[i] + decay*value[i]
				first[i] = beta1*first[i] + rest1*g
				second[i] = beta2*second[i] + rest2*g*g
				value[i] -= stride * first[i] / (T(math.Sqrt(float64(second[i])))/root + epsilon)
			}
		})
	}
}
