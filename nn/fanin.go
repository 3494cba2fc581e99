package nn

import (
	"math"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func byFanIn[T dense.Float](in int) Init[T] {
	bound := 1 / math.Sqrt(float64(in))
	return func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
		return dense.Uniform(h, value, random, -bound, bound)
	}
}
