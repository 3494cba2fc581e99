package dense

import (
	"math"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Relation is what [Compare] asks of two numbers.
type Relation int

// The relations. Of a NaN, only NotEqual holds.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
)

var operators = [...]string{Equal: "==", NotEqual: "!=", Less: "<", LessEqual: "<=", Greater: ">", GreaterEqual: ">="}

// Compare sets dst to 1 where a stands in the relation to b, and to 0 elsewhere.
// The result has the operands' type, so it can be multiplied by or summed.
func Compare[T Elem](h *handle.Handle, dst, a *Tensor[T], relation Relation, b *Tensor[T]) error {
	return write(h, "dense.Compare", dst, func(c *core.Call, dst core.View) {
		a, b := operand(c, dst, "a", a), operand(c, dst, "b", b)
		if relation < 0 || int(relation) >= len(operators) {
			c.Fail(errs.Argument("there is no relation %d", relation))
			return
		}
		pointwise.Map(c, operators[relation], dst, a, b)
	})
}

// Select sets dst to a where mask is not 0, and to b elsewhere. What the other
// one holds there, even a NaN, has no effect.
func Select[T Elem](h *handle.Handle, dst, mask, a, b *Tensor[T]) error {
	return write(h, "dense.Select", dst, func(c *core.Call, dst core.View) {
		pointwise.Map(c, "where", dst, operand(c, dst, "mask", mask), operand(c, dst, "a", a), operand(c, dst, "b", b))
	})
}

// Clamp sets dst = min(max(x, lo), hi). A bound may be infinite, and a NaN in x
// passes through. For int32 the range is that of the integers from lo to hi.
func Clamp[T Elem](h *handle.Handle, dst, x *Tensor[T], lo, hi float64) error {
	return write(h, "dense.Clamp", dst, func(c *core.Call, dst core.View) {
		least, most := lo, hi
		if dst.Type == num.Int32 {
			least, most = math.Ceil(lo), math.Floor(hi)
		}
		if math.IsNaN(lo) || math.IsNaN(hi) || least > most {
			c.Fail(errs.Argument("the range from %v to %v is empty", lo, hi))
		}
		pointwise.MapWith(c, "clamp", dst, []core.View{operand(c, dst, "x", x)}, least, most)
	})
}
