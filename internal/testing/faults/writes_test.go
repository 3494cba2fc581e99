package faults_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// What the host knows of the contents of tensors is right only if every call declares what
// it writes, and which of that it reads too. These tests hold that against the bits.

// forEachArray runs body on a fresh scene for each tensor among the operands of each call.
func forEachArray(t *testing.T, body func(c *gputest.Case, fresh func() (*scene, core.Array))) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		forEachCall(c, func(c *gputest.Case, call call) {
			if call.kind == program {
				return
			}
			first := newScene(c, call, c.H)
			defer first.close()
			for i, o := range first.operands {
				if o.role == passing || !arrayOf(o.value).Present() {
					continue
				}
				body(c, func() (*scene, core.Array) {
					s := newScene(c, call, c.H)
					c.Cleanup(s.close)
					return s, arrayOf(s.operands[i].value)
				})
				if c.Failed() {
					c.Fatalf("That was with operand %d, a %T.", i+1, o.value)
				}
			}
		})
	})
}

func arrayOf(value any) core.Array {
	switch v := value.(type) {
	case *dense.Tensor[float32]:
		return core.Unwrap(v)
	case *dense.Tensor[float64]:
		return core.Unwrap(v)
	case *dense.Tensor[int32]:
		return core.Unwrap(v)
	case *csr.Matrix[float32]:
		if v.Values() != nil {
			return core.Unwrap(v.Values())
		}
	}
	return core.Array{}
}

// onArray makes a call that holds a.
func onArray(c *gputest.Case, a core.Array, body func(call *core.Call, v core.View)) error {
	return core.Do((*core.Stream)(c.H), "test", func(call *core.Call) error {
		body(call, call.In("a", a))
		return nil
	})
}

// disturb gives a other values, which are good indices too, unless it is frozen.
func disturb(c *gputest.Case, a core.Array) bool {
	return onArray(c, a, func(call *core.Call, v core.View) {
		call.Distinct(v)
		if v.Type == num.Int32 {
			pointwise.Fill(call, v, 1)
		} else {
			pointwise.Scale(call, v, 0.75, v)
		}
	}) == nil
}

func bytesOf(c *gputest.Case, a core.Array) (content []byte) {
	c.Must(onArray(c, a, func(_ *core.Call, v core.View) { content = slices.Clone(core.Bytes(v)) }))
	return content
}

func TestEveryWriteIsDeclared(t *testing.T) {
	forEachArray(t, func(c *gputest.Case, fresh func() (*scene, core.Array)) {
		s, a := fresh()
		before, guard := bytesOf(c, a), (*core.Stream)(c.H).Guard(a)
		c.Must(s.run(c.H))
		isInput := slices.ContainsFunc(s.operands, func(o *operand) bool { return o.role == input && arrayOf(o.value) == a })
		if changed, declared := !slices.Equal(before, bytesOf(c, a)), guard.Release(); changed && !declared || isInput && declared {
			c.Errorf("it has changed: %v, and the call declares a write: %v", changed, declared)
		}
	})
}

func TestABadIndexReachesWhatIsComputedFromIt(t *testing.T) {
	forEachArray(t, func(c *gputest.Case, fresh func() (*scene, core.Array)) {
		plain, _ := fresh()
		disturbed, a := fresh()
		c.Must(plain.run(c.H))
		if !disturb(c, a) || disturbed.run(c.H) != nil || plain.outputBits() == disturbed.outputBits() {
			return
		}
		s, a := fresh()
		c.Must(onArray(c, a, func(call *core.Call, v core.View) {
			call.Distinct(v)
			call.CheckHostIndex("its index", 0).Allows(7)
		}))
		r := newReader(c.H)
		if r.err = s.run(c.H); r.err == nil {
			r.read(s.outputs()...)
		}
		if r.err == nil || !strings.Contains(r.err.Error(), "its index holds 7") {
			c.Errorf("the results depend on it, and reading them gives %v", r.err)
		}
	})
}

func TestAWriteBeforeBackwardIsRefusedOrHarmless(t *testing.T) {
	forEachArray(t, func(c *gputest.Case, fresh func() (*scene, core.Array)) {
		s, a := fresh()
		if s.call.kind != pass || !slices.ContainsFunc(s.operands, func(o *operand) bool { return o.role == input && arrayOf(o.value) == a }) {
			return
		}
		s.beforeBackward = func() { disturb(c, a) }
		switch err := s.run(c.H); {
		case errors.Is(err, handle.ErrArgument) && strings.Contains(err.Error(), "has been written since"):
		case err != nil || s.outputBits() != expected(c, s.call, false).outputs:
			c.Errorf("the pass gives other bits, and %v", err)
		}
	})
}
