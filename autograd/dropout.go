package autograd

import (
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/philox"
)

// Dropout returns what [dense.Dropout] makes of x, also on a tape for inference.
// It stores no mask: the gradient draws the same numbers again.
func Dropout[T dense.Float](t *Tape, x *Var[T], r *dense.Random, rate float64) *Var[T] {
	const name = "autograd.Dropout"
	if valid := rate >= 0 && rate <= 1; !valid {
		t.check(name, errs.Argument("rate is %v, which is not from 0 to 1", rate))
	}
	used := Apply[int32](t, name, []int{philox.StateLen}, nil)
	defer used.Close()
	y := applyCall[T](t, name, x.Shape(), func(c *core.Call, y core.View) {
		philox.Dropout(c, y, core.In(c, "x", x.Value()), core.In(c, "r", r.State()), core.In(c, "the state", used.Value()), rate)
	}, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) {
		philox.DropoutAgain(c, dx, dy, core.In(c, "the state", used.Value()), rate)
	}, used)
	return y
}
