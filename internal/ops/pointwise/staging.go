package pointwise

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Packed returns v if it is contiguous, and else a contiguous copy in scratch.
func Packed(c *core.Call, v core.View) core.View { return PackedAs(c, v, v.Type) }

// PackedAs is like [Packed], for a result of type t. An absent view stays so.
func PackedAs(c *core.Call, v core.View, t num.Type) core.View {
	if c.Err() != nil || isPacked(v, t) {
		return v
	}
	packed := c.Scratch(t, v.Dims()...)
	Copy(c, packed, v)
	return packed
}

func isPacked(v core.View, t num.Type) bool { return !v.Present() || v.Type == t && v.Contiguous() }

// Restride copies v to scratch of type t, in which each run along the last axis
// is contiguous and takes pitch elements. The padding holds anything. Axes that
// v is broadcast along stay so.
func Restride(c *core.Call, v core.View, t num.Type, pitch int) core.View {
	source := v.Distinct(1)
	padded := source
	padded.Shape[v.Rank-1] = pitch
	dst := c.Scratch(t, padded.Dims()...)
	dst.Layout, dst.Name = dst.Narrow(-1, 0, v.Size(-1)), v.Name
	Copy(c, dst, v.With(source))
	dst.Layout, _ = dst.Broadcast(v.Dims()...)
	return dst
}

// Staging lets code write to scratch in place of destinations whose layout or type it
// cannot take. Finish then copies the results to where they belong.
type Staging struct {
	c      *core.Call
	staged []struct{ dst, scratch core.View }
}

// NewStaging starts the staging of a call's destinations.
func NewStaging(c *core.Call) *Staging { return &Staging{c: c} }

// Out returns dst if it is absent, or contiguous and of type t, and else such scratch.
func (s *Staging) Out(dst core.View, t num.Type) core.View {
	if isPacked(dst, t) {
		return dst
	}
	return s.Substitute(dst, s.c.Scratch(t, dst.Dims()...))
}

// InOut is like Out, and the result starts with the contents of dst.
func (s *Staging) InOut(dst core.View, t num.Type) core.View {
	if isPacked(dst, t) {
		return dst
	}
	return s.Substitute(dst, PackedAs(s.c, dst, t))
}

// Substitute returns scratch, which has the shape of dst and takes its place.
func (s *Staging) Substitute(dst, scratch core.View) core.View {
	s.staged = append(s.staged, struct{ dst, scratch core.View }{dst, scratch})
	return scratch
}

// Finish queues the copies to the destinations. The last staged goes first, so
// scratch may itself be staged.
func (s *Staging) Finish() {
	for _, pair := range slices.Backward(s.staged) {
		Copy(s.c, pair.dst, pair.scratch)
	}
}
