package core

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/num"
)

// gradient is what the tape and the optimisers, which never meet, tell each other about
// an array that gradients are written to.
type gradient struct {
	spent  *Guard // unless it is nil or broken, the array holds no gradient
	scaled bool   // a backward pass with a scaled loss has written it
	boost  *lease // of its optimiser's correction to the loss scale
}

func (v View) gradient() *gradient {
	b := v.block
	if b.gradients[v.Layout] == nil {
		if b.gradients == nil {
			b.gradients = map[Layout]*gradient{}
		}
		b.gradients[v.Layout] = &gradient{}
	}
	return b.gradients[v.Layout]
}

func (v View) isSpent() bool {
	g := v.gradient().spent
	return g != nil && !g.broken && !v.block.exposed && v.Len() > 0
}

// Spend notes that the arrays hold no gradient until they are next written: theirs
// has been applied, or is not there to apply. The call must not write them itself.
func (c *Call) Spend(grads ...View) {
	c.onHost(func(*Call) {
		memory.Lock()
		defer memory.Unlock()
		for _, v := range grads {
			if g := v.gradient(); g.spent == nil || g.spent.broken {
				g.spent = newGuard(regionOf(v), nil)
			}
		}
	})
}

// Unspent returns an int32 vector that has, whenever the call's work runs, 1 for each
// array that holds a gradient and 0 for each other, and then the number of ones. It is
// absent if all are known to hold one.
func (c *Call) Unspent(grads ...View) View {
	if c.err != nil {
		return View{}
	}
	if c.capture == nil {
		if flags := unspent(grads); int(flags[len(grads)]) < len(grads) {
			return Constant(c, flags)
		}
		return View{}
	}
	c.refuseStrayGradients(grads)
	flags := append(slices.Repeat([]int32{1}, len(grads)), int32(len(grads)))
	v := Constant(c, flags)
	c.onHost(func(replay *Call) {
		if now := unspent(grads); !slices.Equal(now, flags) {
			Upload(replay, v, now)
			flags = now
		}
	})
	return v
}

func unspent(grads []View) []int32 {
	memory.Lock()
	defer memory.Unlock()
	flags := make([]int32, len(grads)+1)
	for i, v := range grads {
		if !v.isSpent() {
			flags[i] = 1
			flags[len(grads)]++
		}
	}
	return flags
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
			boosts = append(boosts, c.hold(View{Type: num.Float32, block: g.boost.block}))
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
