package dist

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/collective"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Op is the way in which [AllReduce] joins the elements of the ranks.
type Op int

// A Sum of int32 wraps around. With a NaN among the terms, Max and Min give NaN on
// the CPU, but NCCL may pass over it.
const (
	Sum = Op(collective.Sum)
	Max = Op(collective.Max)
	Min = Op(collective.Min)
)

// String returns "sum", "max" or "min".
func (op Op) String() string {
	if op < Sum || op > Min {
		return fmt.Sprintf("Op(%d)", int(op))
	}
	return [...]string{"sum", "max", "min"}[op]
}

// AllReduce sets dst = x₀ op x₁ op …, element by element, where xᵣ is the x of rank r.
// Both have one shape, and dst may be the very same view as x. In place and over several
// ranks, a gradient that an optimiser has used counts as zeros, and every rank then has a
// gradient to apply.
func AllReduce[T dense.Elem](h *handle.Handle, dst, x *dense.Tensor[T], g *Group, op Op) error {
	return core.Do((*core.Stream)(h), "dist.AllReduce", func(c *core.Call) error {
		dst, x := core.In(c, "dst", dst), core.In(c, "x", x)
		switch c.InPlace(dst, x); {
		case c.Err() != nil:
			return c.Err()
		case op < Sum || op > Min:
			return errs.Argument("op is %v", op)
		case !dst.SameShape(x.Layout):
			return errs.Shape("dst is %v, x is %v", dst.Layout, x.Layout)
		case g.Size() == 1:
			pointwise.Copy(c, dst, x)
			return nil
		}
		wide := x.Type
		if wide != num.Int32 {
			wide = wide.Compute()
		}
		if c.Renews(dst); wide != num.Int32 && dst.Overlaps(x) {
			pointwise.ClearSpent(c, dst)
		}
		link := g.meet(c, fmt.Sprintf("AllReduce (%v)", op), x)
		staging := pointwise.NewStaging(c)
		result := staging.Out(dst, wide)
		if x.Type != wide || !x.Contiguous() {
			pointwise.Copy(c, result, x)
			x = result
		}
		link.AllReduce(c, result, x, collective.Op(op))
		staging.Finish()
		return nil
	})
}

// Broadcast overwrites x with the x of the rank root.
func Broadcast[T dense.Elem](h *handle.Handle, x *dense.Tensor[T], g *Group, root int) error {
	return core.Do((*core.Stream)(h), "dist.Broadcast", func(c *core.Call) error {
		x := core.In(c, "x", x)
		c.Updates(x)
		switch c.Distinct(x); {
		case c.Err() != nil:
			return c.Err()
		case root < 0 || root >= g.Size():
			return errs.Argument("root is %d, and the group has %d ranks", root, g.Size())
		case g.Size() == 1:
			return nil
		}
		link := g.meet(c, fmt.Sprintf("Broadcast (from %d)", root), x)
		staging := pointwise.NewStaging(c)
		link.Broadcast(c, staging.InOut(x, x.Type), root)
		staging.Finish()
		return nil
	})
}

// AllGather sets dst[r] to the x of rank r. So dst has the shape of x, after a first
// axis for the ranks. They must not overlap.
func AllGather[T dense.Elem](h *handle.Handle, dst, x *dense.Tensor[T], g *Group) error {
	return core.Do((*core.Stream)(h), "dist.AllGather", func(c *core.Call) error {
		dst, x := core.In(c, "dst", dst), core.In(c, "x", x)
		switch c.Distinct(dst, x); {
		case c.Err() != nil:
			return c.Err()
		case !slices.Equal(dst.Dims(), append([]int{g.Size()}, x.Dims()...)):
			return errs.Shape("dst is %v, x is %v, and the group has %d ranks", dst.Layout, x.Layout, g.Size())
		case g.Size() == 1:
			pointwise.Copy(c, dst.With(dst.Drop(0)), x)
			return nil
		}
		link := g.meet(c, "AllGather", x)
		staging := pointwise.NewStaging(c)
		link.AllGather(c, staging.Out(dst, dst.Type), pointwise.Packed(c, x))
		staging.Finish()
		return nil
	})
}

// meet queues the check that all ranks make this call, and returns what carries it.
func (g *Group) meet(c *core.Call, call string, x core.View) collective.Transport {
	return collective.Meet(c, g.job(), fmt.Sprintf("%s of %v %v", call, x.Layout, x.Type))
}
