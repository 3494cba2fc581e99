package core

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// gradient is what the tape and the optimisers, which never meet, tell each other about
// an array that gradients are written to.
type gradient struct {
	layout layout.Layout
	spent  *Guard // unless it is nil or broken, the array holds no gradient
	scaled bool   // a backward pass with a scaled loss has written it
	boost  *lease // of its optimiser's correction to the loss scale
}

func (v *View) gradient() *gradient {
	b := v.block
	if b.gradient == nil {
		b.gradient = &gradient{layout: v.Layout}
	}
	if b.gradient.layout == v.Layout {
		return b.gradient
	}
	if b.moreGradients[v.Layout] == nil {
		if b.moreGradients == nil {
			b.moreGradients = map[layout.Layout]*gradient{}
		}
		b.moreGradients[v.Layout] = &gradient{layout: v.Layout}
	}
	return b.moreGradients[v.Layout]
}

func (v *View) isSpent() bool {
	g := v.gradient().spent
	return g != nil && !g.broken && v.canBeSpent()
}

func (v *View) canBeSpent() bool { return !v.block.exposed && v.Len() > 0 }

// Spend notes that the arrays hold no gradient until they are next written, other than
// from their own elements: theirs has been applied, or is not there to apply. The call
// must not write them itself.
func (c *Call) Spend(grads ...View) {
	if c.err != nil || len(grads) == 0 {
		return
	}
	spend := func() {
		for i := range grads {
			switch g := grads[i].gradient(); {
			case g.spent == nil:
				g.spent = newGuard(regionOf(grads[i]), nil)
				g.spent.spent = true
			case g.spent.broken:
				g.spent.start()
			}
		}
	}
	memory.Lock()
	defer memory.Unlock()
	r := c.capture
	if r == nil {
		spend()
		return
	}
	r.effects = append(r.effects, effect{note: spend})
	for i := range grads {
		r.spentAt[grads[i].gradient()] = len(r.written[grads[i].block])
	}
}

// Renews notes that dst holds a gradient after the call, though it is an operand too.
func (c *Call) Renews(dst View) {
	if dst.use != nil {
		dst.use.renewed = true
	}
}

// Exposed tells whether other CUDA code has v's address, and may write it unseen.
func (v *View) Exposed() bool {
	memory.Lock()
	defer memory.Unlock()
	return v.block != nil && v.block.exposed
}

// Unspent returns an int32 vector that has, whenever the call's work runs, 1 for each
// array that holds a gradient and 0 for each other, and then the number of ones. It is
// absent if all are known to hold one.
func (c *Call) Unspent(grads ...View) View {
	if c.err != nil {
		return View{}
	}
	memory.Lock()
	r, known, isSpent := c.capture, true, (*View).isSpent
	if r != nil {
		c.refuseStrayGradients(grads)
		isSpent = func(v *View) bool {
			spent, decided := r.spends(v)
			known = known && decided
			return spent
		}
	}
	flags := unspent(grads, isSpent)
	memory.Unlock()
	if known && int(flags[len(grads)]) == len(grads) {
		return View{}
	}
	v := Constant(c, flags)
	if !known && c.err == nil {
		memory.Lock()
		defer memory.Unlock()
		r.effects = append(r.effects, effect{prepare: func(replay *Call) {
			memory.Lock()
			now := unspent(grads, (*View).isSpent)
			memory.Unlock()
			if !slices.Equal(now, flags) {
				Upload(replay, v, now)
				flags = now
			}
		}})
	}
	return v
}

func unspent(grads []View, isSpent func(*View) bool) []int32 {
	flags := make([]int32, len(grads)+1)
	for i := range grads {
		if !isSpent(&grads[i]) {
			flags[i] = 1
			flags[len(grads)]++
		}
	}
	return flags
}

// spends tells whether v is spent after the calls that r has so far, if they decide that.
func (r *recording) spends(v *View) (spent, decided bool) {
	since, spent := r.spentAt[v.gradient()]
	whole := regionOf(*v)
	if !v.canBeSpent() || slices.ContainsFunc(r.written[v.block][since:], func(w *region) bool { return !w.reworked && w.meets(&whole) }) {
		return false, true
	}
	return spent && r.late == nil, spent && r.late == nil // A guest has yet to ask for its addresses.
}

// OfferBoost has the backward passes that write grads correct their loss scale by boost,
// a float32 scalar, for as long as that is open.
func (c *Call) OfferBoost(boost Array, grads ...View) {
	if c.err != nil {
		return
	}
	memory.Lock()
	defer memory.Unlock()
	for _, v := range grads {
		v.gradient().boost = boost.storage.lease
	}
}

// ScaleLoss notes that grads come from a scaled loss, and holds the boosts that are
// offered for them, each once.
func (c *Call) ScaleLoss(grads ...View) (boosts []View) {
	if c.err != nil {
		return nil
	}
	memory.Lock()
	defer memory.Unlock()
	for _, v := range grads {
		g := v.gradient()
		g.scaled = true
		if g.boost != nil && g.boost.block != nil && !slices.ContainsFunc(boosts, func(v View) bool { return v.block == g.boost.block }) {
			boosts = append(boosts, View{Type: num.Float32, block: g.boost.block})
			c.hold(&boosts[len(boosts)-1])
		}
	}
	return boosts
}

// LossScaled tells whether any of grads has been given to [Call.ScaleLoss].
func (c *Call) LossScaled(grads ...View) bool {
	memory.Lock()
	defer memory.Unlock()
	return c.err == nil && slices.ContainsFunc(grads, func(v View) bool { return v.gradient().scaled })
}
