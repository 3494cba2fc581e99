package sparse

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// Items is the leading axes of a call's destination: its heads and batches.
type Items struct {
	call  *core.Call
	dst   core.View
	shape []int
}

// ItemsOf takes all but the last inner axes of dst, which has that many.
func ItemsOf(c *core.Call, dst core.View, inner int) Items {
	return Items{c, dst, slices.Clip(slices.Clone(dst.Shape[:dst.Rank-inner]))}
}

// Len returns the number of items.
func (it Items) Len() int { return layout.RowMajor(it.shape...).Len() }

// Broadcast repeats an operand, which may be absent, over the items. It fails
// the call unless the operand's last axes are exactly inner.
func (it Items) Broadcast(v core.View, inner ...int) core.View {
	v, ok := BroadcastLeading(v, it.shape, inner)
	if !ok {
		it.refuse(v, "broadcast to", append(it.shape, inner...))
	}
	return v
}

// BroadcastLeading broadcasts the leading axes of v, which may be absent, and whose
// last axes must be exactly inner. Where it cannot, it returns v and false.
func BroadcastLeading(v core.View, leading, inner []int) (core.View, bool) {
	if !v.Present() {
		return v, true
	}
	if len(leading)+len(inner) > layout.MaxRank || v.Rank < len(inner) || !slices.Equal(v.Dims()[v.Rank-len(inner):], inner) {
		return v, false
	}
	l, ok := v.Broadcast(slices.Concat(leading, inner)...)
	return v.With(l), ok
}

// Exactly fails the call unless a further destination, which may be absent, has
// the items' axes and then inner.
func (it Items) Exactly(v core.View, inner ...int) {
	if !v.Present() {
		return
	}
	if want := append(it.shape, inner...); !slices.Equal(v.Dims(), want) {
		it.refuse(v, "be", want)
	}
}

func (it Items) refuse(v core.View, relation string, want []int) {
	it.call.Fail(errs.Shape("%s is %v, and with %s of %v it must %s %s", v.Name, v.Layout, it.dst.Name, it.dst.Layout, relation, layout.FormatShape(want)))
}

// Layouts returns the items' axes of each broadcast view, for core.NewBatch.
func (it Items) Layouts(views ...core.View) []layout.Layout {
	layouts := make([]layout.Layout, len(views))
	for i, v := range views {
		if v.Present() {
			layouts[i] = v.Leading(v.Rank - len(it.shape))
		} else {
			layouts[i], _ = layouts[i].Broadcast(it.shape...)
		}
	}
	return layouts
}
