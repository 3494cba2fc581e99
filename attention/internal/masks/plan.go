package masks

import "github.com/edgewise-go/edgewise/internal/core"

// Plan is arrays that the device derives from the pattern of a mask. Nothing waits for them, and
// where a replay makes the pattern again, they follow it.
type Plan struct {
	// These are for the engine that it serves.
	Uses    int
	Refined bool
	Counts  core.Later

	arrays *core.Derived[arrays]
	anchor core.Array
}

type arrays []core.Array

func (list arrays) Close() {
	for _, a := range list {
		a.Close()
	}
}

// WithPlan calls f with the plan that m keeps under key, unless c has failed. f must not call the methods of m.
func (m *Mask) WithPlan(c *core.Call, key any, f func(*Plan)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Hold(c); c.Err() != nil {
		return
	}
	if m.plans == nil {
		m.plans = map[any]*Plan{}
	}
	if m.plans[key] == nil {
		m.plans[key] = &Plan{arrays: new(core.Derived[arrays]), anchor: m.anchor}
	}
	f(m.plans[key])
}

// Arrays holds those of p for the call. If there are none, build queues their making from the
// pattern, which has the given origin. If c fails the result is nil.
func (p *Plan) Arrays(c *core.Call, origin *core.Origin, build func(c *core.Call) []core.Array) []core.View {
	views := hold(c, p.arrays.Get(c, origin, p.anchor, func(c *core.Call) arrays { return build(c) }))
	if c.Err() != nil {
		return nil
	}
	return views
}

// Forget frees the arrays of p, so that they are built again.
func (p *Plan) Forget() {
	p.arrays.Close()
	p.arrays = new(core.Derived[arrays])
}
