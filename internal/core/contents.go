package core

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
)

// contents is what the host knows of a block's elements. It follows the calls as they
// are queued or replayed, so it never waits for the device. It is guarded by memory.
type contents struct {
	lentAt, writtenAt int64 // by the clock
	exposed           bool  // other CUDA code has its address, and may write it unseen

	guards           []*Guard
	guardLo, guardHi int // an extent that holds those of the guards
	frozen           []*Guard
	suspects         []suspect

	gradient      *gradient // most blocks have at most one
	moreGradients map[layout.Layout]*gradient
}

// clock orders what happens to blocks. It is guarded by memory.
var clock int64

func tick() int64 {
	clock++
	return clock
}

// region is a view with its extent, which tells most others from it at once.
type region struct {
	View
	lo, hi int

	// reworked tells that a write is computed from what the region held, so that a
	// spent gradient there stays spent.
	reworked bool
}

func regionOf(v View) region {
	v.use = nil
	lo, hi := v.extent()
	return region{View: v, lo: lo, hi: hi}
}

func (r *region) meets(other *region) bool {
	return max(r.lo, other.lo) < min(r.hi, other.hi) && (r.Layout == other.Layout || r.overlaps(&other.View))
}

// covers tells whether r is known to have all the elements of other.
func (r *region) covers(other *region) bool {
	return r.lo <= other.lo && other.hi <= r.hi && (r.hi-r.lo == r.Len()*r.Type.Size() || r.Layout == other.Layout)
}

// use is what a call does to an operand, or to an array that it makes.
type use struct {
	region
	padding  *padding
	readOnly bool
	written  bool
	kept     bool // it is written, and what it held still counts afterwards
	renewed  bool // it is written, and is a new gradient whatever it is computed from
}

// mostSpareUses are kept by a stream, as allocating them would be a tenth of a small call.
const mostSpareUses = 256

func (q *queue) newUse() *use {
	last := len(q.spareUses) - 1
	if last < 0 {
		return new(use)
	}
	u := q.spareUses[last]
	q.spareUses = q.spareUses[:last]
	return u
}

func (q *queue) recycle(uses []*use) {
	for _, u := range uses[:min(len(uses), mostSpareUses-len(q.spareUses))] {
		u.block, u.padding, u.readOnly, u.written, u.kept, u.renewed, u.reworked = nil, nil, false, false, false, false, false
		q.spareUses = append(q.spareUses, u)
	}
}

func (u *use) read() bool { return !u.written || u.kept }

// Out is [Call.In] for a destination that needs no check of overlaps.
func (c *Call) Out(name string, a Array) (v View) {
	c.in(&v, name, &a)
	c.writes(v.use)
	return v
}

// writes notes that the call writes an operand, which is nil for scratch.
func (c *Call) writes(dst *use) {
	if c.err != nil || dst == nil || dst.written {
		return
	}
	memory.Lock()
	defer memory.Unlock()
	dst.padding.noteWrite()
	if dst.written = true; dst.readOnly {
		c.Fail(errs.Argument("%s is a read-only part of a pattern", dst.Name))
	}
	c.Fail(dst.checkWritable())
	c.refuseStrayWrite(dst)
}

// Updates notes that the call reads the destination dst too, or leaves a part of it
// as it was. Without that, a destination owes nothing to what it held.
func (c *Call) Updates(dst View) {
	if dst.use != nil {
		dst.use.kept = true
	}
}

// Reworks is [Call.Updates] for a destination whose new elements come from its old ones.
func (c *Call) Reworks(dst View) {
	if dst.use != nil {
		dst.use.kept, dst.use.reworked = true, true
	}
}

// Accumulates is [Call.Reworks] for a result to which beta·dst is added.
func (c *Call) Accumulates(dst View, beta float64) {
	if beta != 0 {
		c.Reworks(dst)
	}
}

// findReworked marks the destinations that are operands too.
func (c *Call) findReworked() {
	for _, u := range c.uses {
		if u.written && !u.kept && (c.capture != nil || len(u.block.guards) > 0) {
			u.reworked = !u.renewed && slices.ContainsFunc(c.uses, func(x *use) bool { return x.block == u.block && !x.written && x.meets(&u.region) })
		}
	}
}

func (r *region) checkWritable() error {
	if len(r.block.frozen) > 0 && slices.ContainsFunc(r.block.frozen, func(g *Guard) bool { return g.meets(r) }) {
		return errs.Argument("%s is a frozen part of a sparse matrix", r.Name)
	}
	return nil
}

// noteWrites brings the contents up to date with the work that c has queued.
func (c *Call) noteWrites() {
	c.findReworked()
	if c.capture != nil {
		c.capture.note(c.uses)
		return
	}
	causes := c.causes()
	for _, u := range c.uses {
		if u.written {
			u.noteWrite(causes)
			c.queue.writtenAt = clock
		}
	}
}

// noteWrite notes a write whose result depends on the given checks of indices.
func (r *region) noteWrite(causes checks) {
	if r.lo < r.hi {
		r.block.writtenAt = tick()
		r.breakGuards(nil)
		r.setSuspects(causes)
	}
}

// Guard tells whether any element of an array has been written since a moment.
type Guard struct {
	region
	capture *recording // whose writes count, or nil for those that take effect
	place   int        // among the block's guards, or −1
	broken  bool
	spent   bool // it is that of a spent gradient
}

// Guard starts to guard a against the calls that are queued from now on or, on the
// stream of a capture, against those that it records. The caller releases the guard.
// It is nil, and never broken, if a is absent or closed.
func (s *Stream) Guard(a Array) *Guard {
	if s == nil || a.storage == nil || a.Err != nil {
		return nil
	}
	memory.Lock()
	defer memory.Unlock()
	if a.storage.lease.block == nil {
		return nil
	}
	return newGuard(regionOf(View{Layout: a.Layout, Type: a.Type, block: a.storage.lease.block}), s.capture)
}

func newGuard(r region, capture *recording) *Guard {
	g := &Guard{region: r, capture: capture}
	g.start()
	return g
}

func (g *Guard) start() {
	b := g.block
	if len(b.guards) == 0 {
		b.guardLo, b.guardHi = g.lo, g.hi
	}
	g.place, g.broken = len(b.guards), false
	b.guards, b.guardLo, b.guardHi = append(b.guards, g), min(b.guardLo, g.lo), max(b.guardHi, g.hi)
}

// breakGuards breaks the guards of r against the writes of a capture, or of none.
func (r *region) breakGuards(capture *recording) {
	b := r.block
	if r.hi <= b.guardLo || r.lo >= b.guardHi {
		return
	}
	for i := len(b.guards) - 1; i >= 0; i-- {
		if g := b.guards[i]; g.capture == capture && (!g.spent || !r.reworked) && g.meets(r) {
			g.broken = true
			g.remove()
		}
	}
}

func (g *Guard) remove() {
	if g.place < 0 {
		return
	}
	guards, last := g.block.guards, len(g.block.guards)-1
	guards[last].place, guards[g.place] = g.place, guards[last]
	guards[last], g.block.guards, g.place = nil, guards[:last], -1
}

// Release ends g, and tells whether its array was written. It is safe twice, and on nil.
func (g *Guard) Release() (written bool) {
	if g == nil {
		return false
	}
	memory.Lock()
	defer memory.Unlock()
	g.remove()
	g.block.frozen = slices.DeleteFunc(g.block.frozen, func(other *Guard) bool { return other == g })
	return g.broken
}

// Freeze has every call and replay refuse to write v, until the guard is released.
func (c *Call) Freeze(v View) *Guard {
	if c.err != nil {
		return nil
	}
	memory.Lock()
	defer memory.Unlock()
	g := &Guard{region: regionOf(v), place: -1}
	v.block.frozen = append(v.block.frozen, g)
	return g
}
