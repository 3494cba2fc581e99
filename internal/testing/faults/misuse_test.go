package faults_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func open(c *gputest.Case, device handle.Backend) *handle.Handle {
	c.Helper()
	h, err := handle.New(handle.Options{Device: device})
	c.Must(err)
	c.Cleanup(func() { c.Must(h.Close()) })
	return h
}

// trial misuses the operands of a scene.
type trial struct {
	*gputest.Case
	s      *scene
	before bits
}

// forEachTrial runs body for each call, and then checks that the call still works.
func forEachTrial(c *gputest.Case, body func(t *trial)) {
	forEachCall(c, func(c *gputest.Case, call call) {
		t := &trial{Case: c, s: newScene(c, call, c.H)}
		defer func() { t.s.close() }()
		t.before = t.s.bits()
		body(t)
		if c.Must(t.s.run(c.H)); t.s.bits() != expected(c, call, false) {
			c.Error("the call gives other bits afterwards")
		}
	})
}

// refuses makes the call on h, and wants an error of one of the kinds, and no change. With
// nil among them the call may succeed.
func (t *trial) refuses(h *handle.Handle, what string, kinds ...error) {
	t.Helper()
	err := t.s.run(h)
	t.s.dropResults()
	allowed := false
	for _, kind := range kinds {
		allowed = allowed || errors.Is(err, kind)
	}
	if !allowed {
		t.Errorf("%s: got %v, want one of %v", what, err, kinds)
	}
	for _, o := range t.s.operands {
		o.replace = nil
	}
	if after := t.s.bits(); after != t.before {
		if after.inputs != t.before.inputs || err != nil && t.s.call.kind <= atomic {
			t.Errorf("%s: an operand has changed: %v", what, err)
		}
		t.s.close()
		t.s = newScene(t, t.s.call, t.H)
	}
}

// with is refuses, with operand i replaced.
func (t *trial) with(i int, what string, replace func(value any) any, kinds ...error) {
	t.Helper()
	o := t.s.operands[i]
	o.replace = replace
	t.refuses(t.H, fmt.Sprintf("operand %d, a %T, is %s", i+1, o.value, what), kinds...)
}

// withEachOf gives the call one operand of other at a time.
func (t *trial) withEachOf(other *scene, what string, kind error) {
	t.Helper()
	for i, o := range other.operands {
		if kinds := []error{kind}; o.value != nil && o.owner != nil {
			if o.portable {
				kinds = append(kinds, nil)
			}
			t.with(i, what, func(any) any { return o.value }, kinds...)
		}
	}
}

func TestNilAndZeroValuesAreRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		forEachTrial(c, func(t *trial) {
			t.refuses(nil, "a nil handle", handle.ErrArgument)
			t.refuses(new(handle.Handle), "a zero handle", handle.ErrArgument)
			for i, o := range t.s.operands {
				of := reflect.TypeOf(o.value)
				if of == nil || of.Kind() != reflect.Pointer {
					continue
				}
				kinds := []error{handle.ErrArgument, handle.ErrShape}
				if o.optional {
					kinds = append(kinds, nil)
				}
				t.with(i, "nil", func(any) any { return reflect.Zero(of).Interface() }, kinds...)
				t.with(i, "zero", func(any) any { return reflect.New(of.Elem()).Interface() }, kinds...)
			}
		})
	})
}

func TestWhatIsClosedIsRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		forEachTrial(c, func(t *trial) {
			closed := newScene(t, t.s.call, t.H)
			closed.close()
			t.withEachOf(closed, "closed", handle.ErrClosed)

			h := open(t.Case, t.H.Backend())
			orphaned := newScene(t, t.s.call, h)
			defer orphaned.close()
			t.Must(h.Close())
			t.refuses(h, "a closed handle", handle.ErrClosed)
			t.withEachOf(orphaned, "of a closed handle", handle.ErrClosed)

			for i, o := range t.s.operands {
				_, brought := o.value.(autograd.Variable) // Close does nothing to what was brought in.
				if _, closes := o.value.(io.Closer); closes && o.role == passing && !brought {
					t.with(i, "closed", func(value any) any {
						t.s.closeTwice(value)
						return value
					}, handle.ErrClosed)
				}
			}
		})
	})
}

func TestOperandsOfAnotherDeviceAreRefused(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		cpu := open(c, handle.CPU)
		forEachTrial(c, func(t *trial) {
			onCPU := newScene(t, t.s.call, cpu)
			defer onCPU.close()
			t.withEachOf(onCPU, "on the CPU", handle.ErrArgument)
			back := trial{Case: &gputest.Case{TB: t.TB, H: cpu}, s: newScene(t, t.s.call, cpu)}
			defer func() { back.s.close() }()
			back.before = back.s.bits()
			onGPU := newScene(t, t.s.call, t.H)
			defer onGPU.close()
			back.withEachOf(onGPU, "on the GPU", handle.ErrArgument)
		})
	})
}

func TestOverlappingOperandsAreRefused(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		forEachTrial(c, func(t *trial) {
			overlap[f32](t)
			overlap[int32](t)
		})
	})
}

// overlap has each destination of type T overlap itself, and then each other such tensor.
func overlap[T dense.Elem](t *trial) {
	for i := range t.s.operands {
		dst, ok := t.s.operands[i].value.(*dense.Tensor[T])
		if !ok || t.s.operands[i].role != output || dst.Len() < 2 {
			continue
		}
		for j := range t.s.operands {
			other, ok := t.s.operands[j].value.(*dense.Tensor[T])
			if !ok || other.Len() < 2 {
				continue
			}
			values := numbers[T](0, max(dst.Len(), other.Len())+2)
			memory := must(dense.FromSlice(t.H, values, len(values)))
			at := func(offset int, shape, strides []int) func(any) any {
				return func(any) any { return memory.Strided(offset, shape, strides) }
			}
			what, strides := "overlapping itself", make([]int, len(dst.Shape()))
			if i != j {
				what, strides = fmt.Sprint("overlapping operand ", j+1), dst.Strides()
				t.s.operands[j].replace = at(1, other.Shape(), other.Strides())
			}
			kinds := []error{handle.ErrArgument, handle.ErrShape}
			if a, b := t.s.operands[i], t.s.operands[j]; i != j && t.s.call.kind > atomic && (!a.watched || !b.watched) {
				kinds = append(kinds, nil) // No one call need have both.
			}
			t.with(i, what, at(0, dst.Shape(), strides), kinds...)
			if t.s.call.kind <= atomic && !reflect.DeepEqual(must(memory.ToSlice(t.H)), values) {
				t.Errorf("operand %d, %s, has changed", i+1, what)
			}
			t.Must(memory.Close())
		}
	}
}
