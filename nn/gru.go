package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// GRUCellOptions configure a GRU cell. The zero value is the common case.
type GRUCellOptions struct {
	NoBias bool
}

// GRUCell is one step of the gated recurrent unit of Cho and others, as PyTorch has it. With
// the thirds of x·Input + InputBias as xr, xz and xn, and those of h·State + StateBias as hr, hz
// and hn, the state after h is
//
//	z = sigmoid(xz + hz)
//	y = z·h + (1−z)·tanh(xn + sigmoid(xr + hr)·hn)
//
// All the parameters start uniform in ±1/√width.
type GRUCell[T dense.Float] struct {
	Input, State         *Param[T] // in×3·width and width×3·width, named NAME.input and NAME.state
	InputBias, StateBias *Param[T] // 3·width, named NAME.input_bias and NAME.state_bias; nil with NoBias

	in, width int
}

var gruStep = formula.MustParse(`func(xr, xz, xn, hr, hz, hn, h) {
	z := sigmoid(xz + hz)
	return z*h + (1-z)*tanh(xn + sigmoid(xr+hr)*hn)
}`)

// NewGRUCell adds to m a cell that takes in features, and has a state of the given width.
func NewGRUCell[T dense.Float](m *Model[T], name string, in, width int, options GRUCellOptions) *GRUCell[T] {
	checkSizes(m, "nn.NewGRUCell: "+name, size{"in", in, 1}, size{"width", width, 1})
	init := fanIn[T](width)
	l := &GRUCell[T]{Input: m.NewParam(name+".input", init, in, 3*width), State: m.NewParam(name+".state", init, width, 3*width), in: in, width: width}
	if !options.NoBias {
		l.InputBias, l.StateBias = m.NewParam(name+".input_bias", init, 3*width), m.NewParam(name+".state_bias", init, 3*width)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of PyTorch's GRUCell.
func (l *GRUCell[T]) pygNames(d *StateDict) {
	l.Input.BindTransposed(d, "weight_ih")
	l.State.BindTransposed(d, "weight_hh")
	l.InputBias.Bind(d, "bias_ih")
	l.StateBias.Bind(d, "bias_hh")
}

// Forward returns the state after h, given x. Both have a row for each node or sequence.
// The first state commonly is zeros, from [autograd.Full].
func (l *GRUCell[T]) Forward(t *autograd.Tape, x, h *autograd.Var[T]) *autograd.Var[T] {
	if !usable(t, "nn.GRUCell", l) {
		return nil
	}
	if rows := x.Size(0); !slices.Equal(x.Shape(), []int{rows, l.in}) || !slices.Equal(h.Shape(), []int{rows, l.width}) {
		t.Fail(errs.In("nn.GRUCell", errs.Shape("x is %v and h %v, and they must be [%d %d] and [%d %d]", x.Shape(), h.Shape(), rows, l.in, rows, l.width)))
	}
	thirds := func(x *autograd.Var[T], w, bias *Param[T]) []*autograd.Var[T] {
		y := autograd.Scope(t, func() *autograd.Var[T] {
			return autograd.Activate(t, autograd.MatMul(t, x, w.Var(t)), activation.Func{}, autograd.ActivateOptions[T]{Bias: optional(t, bias)})
		})
		return []*autograd.Var[T]{y.Slice(1, 0, l.width), y.Slice(1, l.width, 2*l.width), y.Slice(1, 2*l.width, 3*l.width)}
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		operands := slices.Concat(thirds(x, l.Input, l.InputBias), thirds(h, l.State, l.StateBias))
		return autograd.Map(t, gruStep, append(operands, h)...)
	})
}
