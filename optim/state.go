package optim

import (
	"fmt"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

// State is views of all that an optimiser's steps change, by element type. No two
// have one name. An optimiser made with the same groups and options, and given
// these values and the parameters', goes on with the same bits.
//
// The names are "steps" and "rate"; "idle_steps", which counts for each parameter the
// steps that it had no gradient for; "loss_scale_boost", the doublings that correct the
// loss scale of float16; and for a parameter w those that apply of "w.master",
// "w.momentum", "w.first_moment" and "w.second_moment". Where models share an
// optimiser, a second parameter named w is "w#2".
type State struct {
	Int32   map[string]*dense.Tensor[int32]
	Float32 map[string]*dense.Tensor[float32]
	Float64 map[string]*dense.Tensor[float64]
	// Sharded names those that have only this rank's rows of a table.
	Sharded []string
}

// State returns views of o's state, to save or to overwrite.
func (o *Optimizer) State() State {
	if o == nil {
		return State{}
	}
	s := State{
		Int32:   map[string]*dense.Tensor[int32]{"steps": o.Steps(), "idle_steps": borrow[int32](o.idle, o.idle.Layout)},
		Float32: map[string]*dense.Tensor[float32]{"loss_scale_boost": borrow[float32](o.boost, o.boost.Layout)},
		Float64: map[string]*dense.Tensor[float64]{"rate": o.Rate()},
	}
	for _, p := range o.params {
		for row, suffix := range o.rule.parts(p.value.Type) {
			name, l := p.name+"."+suffix, part(p.state.Layout, row, p.value.Layout)
			if p.rows.Shards() != nil {
				s.Sharded = append(s.Sharded, name)
			}
			if p.state.Type == num.Float64 {
				s.Float64[name] = borrow[float64](p.state, l)
			} else {
				s.Float32[name] = borrow[float32](p.state, l)
			}
		}
	}
	return s
}

// Rate returns a view of the learning rate, a scalar, which the [Schedule]
// multiplies and does not change. Overwrite it to follow a schedule of your own.
func (o *Optimizer) Rate() *dense.Tensor[float64] {
	if o == nil {
		return nil
	}
	return borrow[float64](o.rate, o.rate.Layout)
}

// Steps returns a view of the number of steps taken, a scalar.
func (o *Optimizer) Steps() *dense.Tensor[int32] {
	if o == nil {
		return nil
	}
	return borrow[int32](o.steps, o.steps.Layout)
}

func borrow[T dense.Elem](a core.Array, l layout.Layout) *dense.Tensor[T] {
	return (*dense.Tensor[T])(core.Wrap[T](a.Borrow(l)))
}

func hasMaster(t num.Type) bool { return t != t.Compute() }

// parts names the rows of the state of a parameter of type t.
func (r rule) parts(t num.Type) (names []string) {
	if hasMaster(t) {
		names = append(names, "master")
	}
	switch r {
	case plainSGD:
	case momentumSGD, nesterovSGD:
		names = append(names, "momentum")
	case adam, adamW:
		names = append(names, "first_moment", "second_moment")
	default:
		panic(fmt.Sprint("optim: no state for rule ", r))
	}
	return names
}

// part returns a row of a parameter's state, in the shape of its value.
func part(state layout.Layout, row int, value layout.Layout) layout.Layout {
	l := layout.RowMajor(value.Dims()...)
	l.Offset = state.Offset + row*value.Len()
	return l
}
