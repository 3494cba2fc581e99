package reduce

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/lines"
)

// Softmax sets dst to the softmax of x along an axis. They have one shape and
// type, and may be the same view. A line of −Inf gives zeros.
func Softmax(c *core.Call, dst, x core.View, axis int) {
	alongLines(c, "softmax", byLine[float32, softmax[float32]], byLine[float64, softmax[float64]], axis, dst, x)
}

// LogSoftmax is like [Softmax], for its logarithm.
func LogSoftmax(c *core.Call, dst, x core.View, axis int) {
	alongLines(c, "softmax_log", byLine[float32, logSoftmax[float32]], byLine[float64, logSoftmax[float64]], axis, dst, x)
}

// SoftmaxGrad sets dx = y·(dy − Σ y·dy), where y is the result of [Softmax].
func SoftmaxGrad(c *core.Call, dx, dy, y core.View, axis int) {
	alongLines(c, "softmax_grad", byLine[float32, softmaxGrad[float32]], byLine[float64, softmaxGrad[float64]], axis, dx, y, dy)
}

// LogSoftmaxGrad sets dx = dy − exp(y)·Σ dy, where y is the result of [LogSoftmax]. Where y
// is −Inf, dy counts as 0.
func LogSoftmaxGrad(c *core.Call, dx, dy, y core.View, axis int) {
	alongLines(c, "softmax_log_grad", byLine[float32, logSoftmaxGrad[float32]], byLine[float64, logSoftmaxGrad[float64]], axis, dx, y, dy)
}

func alongLines(c *core.Call, kernel string, float32s, float64s func(*core.Call, core.View, []core.View), axis int, dst core.View, inputs ...core.View) {
	if c.Err() != nil || dst.Len() == 0 {
		return
	}
	dst = lines.Last(dst, axis)
	views := []*core.View{&dst}
	for i := range inputs {
		inputs[i] = lines.Last(inputs[i], axis)
		views = append(views, &inputs[i])
	}
	switch lines.Arrange(views...); {
	case c.GPU() != nil:
		softmaxOnCUDA(c, kernel, dst, inputs)
	case dst.Type == num.Float64:
		float64s(c, dst, inputs)
	default:
		float32s(c, dst, inputs)
	}
}
