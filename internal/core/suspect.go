package core

import (
	"cmp"
	"slices"
)

// A bad index is found long after its call has returned, and the stream may by then serve
// other goroutines. So each write passes on the checks that its operands depend on, and a
// call that waits reports only those of its own operands. All of this takes memory locked.

// checks is a set, in the order that they were made. It is never changed.
type checks []*check

func (a checks) has(b checks) bool {
	if len(b) == 0 || len(a) >= len(b) && &a[0] == &b[0] {
		return true
	}
	for _, k := range a {
		if k == b[0] {
			if b = b[1:]; len(b) == 0 {
				return true
			}
		}
	}
	return false
}

func (a checks) with(b checks) checks {
	switch {
	case a.has(b):
		return a
	case b.has(a):
		return b
	}
	both := slices.Concat(a, b)
	slices.SortFunc(both, func(x, y *check) int { return cmp.Compare(x.made, y.made) })
	return slices.Compact(both)
}

// pruned returns the checks of a that still matter.
func (a checks) pruned() checks {
	done := func(k *check) bool { return !k.matters() }
	if slices.ContainsFunc(a, done) {
		return slices.DeleteFunc(slices.Clone(a), done)
	}
	return a
}

// suspect is a part of a block whose elements depend on some checks.
type suspect struct {
	region
	causes checks
	// rough stands for several parts, and so for anything within its extent.
	rough bool
}

// mostSuspects keeps the cost of a write constant where many parts of a block are written.
const mostSuspects = 256

// causes returns the checks that the elements of r depend on.
func (r *region) causes() (all checks) {
	for i := range r.block.suspects {
		if s := &r.block.suspects[i]; s.rough && max(s.lo, r.lo) < min(s.hi, r.hi) || s.meets(r) {
			s.causes = s.causes.pruned()
			all = all.with(s.causes)
		}
	}
	return all
}

// causes returns the checks that the results of c depend on.
func (c *Call) causes() (all checks) {
	for _, u := range c.uses {
		if u.read() {
			all = all.with(u.causes())
		}
	}
	for _, k := range all {
		k.spread = true
	}
	if c.check != nil && c.check.matters() {
		all = all.with(checks{c.check})
	}
	return all
}

// setSuspects notes that the elements of r now depend on the given checks alone.
func (r *region) setSuspects(causes checks) {
	b := r.block
	if len(b.suspects) == 0 && len(causes) == 0 {
		return
	}
	b.suspects = slices.DeleteFunc(b.suspects, func(s suspect) bool {
		return !s.rough && r.covers(&s.region) || !slices.ContainsFunc(s.causes, (*check).matters)
	})
	if len(causes) == 0 {
		return
	}
	s := suspect{region: *r, causes: causes}
	if len(b.suspects) == mostSuspects || len(b.suspects) == 1 && b.suspects[0].rough {
		for _, other := range b.suspects {
			s.lo, s.hi, s.causes = min(s.lo, other.lo), max(s.hi, other.hi), s.causes.with(other.causes.pruned())
		}
		s.rough, b.suspects = true, nil
	}
	b.suspects = append(b.suspects, s)
}

// suspected tells whether badIndex could find one.
func (c *Call) suspected() bool {
	memory.Lock()
	defer memory.Unlock()
	return len(c.causes()) > 0 || slices.ContainsFunc(c.uses, func(u *use) bool { return u.block.exposed })
}

// badIndex returns the first bad index that the operands of c depend on, and counts them
// all as reported. The stream has been drained.
func (c *Call) badIndex() (err error) {
	memory.Lock()
	defer memory.Unlock()
	causes := c.causes()
	// What other CUDA code has written may depend on anything.
	if log := c.queue.log; log != nil && slices.ContainsFunc(c.uses, func(u *use) bool { return u.block.exposed }) {
		causes = causes.with(checks(log.faults).pruned())
	}
	for _, k := range causes {
		if k.report != nil { // It is another stream's, which the caller has had this one wait for.
			k.err = k.log.read(k.report)
		}
		if k.err != nil {
			err, k.told = cmp.Or(err, k.err), true
		}
	}
	return err
}
