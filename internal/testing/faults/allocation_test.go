package faults_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

var withSizes = regexp.MustCompile(`^\S+: .*\d+ bytes are asked for, \d+ are in use`)

func TestEveryAllocationMayFail(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		forEachCall(c, func(c *gputest.Case, call call) {
			want := expected(c, call, false)
			sweep(c, call, want, false)
			if call.kind != program && capturable(c, call) {
				sweep(c, call, want, true)
			}
		})
	})
}

// expected returns the bits that a call gives when nothing disturbs it.
func expected(c *gputest.Case, call call, inference bool) bits {
	c.Helper()
	s := (&scene{testing: c, call: call, home: c.H, inference: inference}).fill()
	defer s.close()
	c.Must(s.run(c.H))
	return s.bits()
}

func capturable(c *gputest.Case, call call) bool {
	s := newScene(c, call, c.H)
	defer s.close()
	err := s.replay(c.H)
	if errors.Is(err, handle.ErrArgument) && strings.Contains(err.Error(), "cannot be captured") {
		return false
	}
	c.Must(err)
	return true
}

// sweep fails the first allocation of a call, then the second, and so on to the last. Each
// time the operands are new, as a plan that was kept would hide the allocations that made it.
func sweep(c *gputest.Case, call call, want bits, captured bool) {
	step := 1
	if testing.Short() && call.kind > atomic {
		step = 7
	}
	fresh := func() *scene { return newScene(c, call, c.H) }
	if call.kind == program { // Its operands are not on the device.
		s := fresh()
		fresh = func() *scene { return s }
	}
	for nth, more := 1, true; more && !c.Failed(); nth += step {
		inUse, s := c.H.Memory().InUse, fresh()
		more = failOne(c, s, nth, want, captured)
		if s.close(); c.H.Memory().InUse > inUse {
			c.Errorf("%d bytes leak", c.H.Memory().InUse-inUse)
		}
		if c.Failed() {
			c.Logf("That was with allocation %d set to fail, and captured %v.", nth, captured)
		}
	}
}

// failOne fails the nth allocation of a call, and tells whether there are that many.
func failOne(c *gputest.Case, s *scene, nth int, want bits, captured bool) (failed bool) {
	run := (*scene).run
	if captured {
		run = (*scene).replay
	}
	before := s.bits()
	happened := (*core.Stream)(c.H).FailAllocation(nth)
	err := run(s, c.H)
	failed = happened()
	if err != nil {
		if !failed || !errors.Is(err, handle.ErrOutOfMemory) || !withSizes.MatchString(err.Error()) {
			c.Errorf("got %v, want the call, the sizes and %v", err, handle.ErrOutOfMemory)
		}
		if s.call.kind == program { // The last round shows that the handle works.
			return failed
		}
		s.dropResults()
		switch after := s.bits(); {
		case after.inputs != before.inputs, after != before && (captured || s.call.kind == atomic):
			c.Errorf("an operand has changed: %v", err)
		case after != before:
			s = s.fork(c.H, false)
			defer s.close()
		}
		if err := run(s, c.H); err != nil {
			c.Errorf("the next call: %v", err)
		}
	}
	if s.bits() != want {
		c.Errorf("other bits after %v", err)
	}
	return failed
}
