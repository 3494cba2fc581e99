package nn

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Param is a tensor that is learned.
type Param[T dense.Float] struct {
	// Name is unique in its model. Dots part it from the name of its layer.
	Name  string
	Value *dense.Tensor[T]
	// Grad has the shape of Value. A backward pass that used p overwrites it.
	Grad *dense.Tensor[T]
}

// Var returns p as a variable on t.
func (p *Param[T]) Var(t *autograd.Tape) *autograd.Var[T] {
	if p == nil {
		t.Fail(errs.In("Param.Var", errs.Argument("the parameter is nil")))
		return nil
	}
	return autograd.Watch(t, p.Value, p.Grad)
}

// Model owns parameters, and the generator that initialises them and drives
// dropout.
type Model[T dense.Float] struct {
	h      *handle.Handle
	random *dense.Random
	params []*Param[T]
	err    error
}

// NewModel starts an empty model on h. The caller closes it.
func NewModel[T dense.Float](h *handle.Handle, seed uint64) *Model[T] {
	random, err := dense.NewRandom(h, seed)
	return &Model[T]{h: h, random: random, err: errs.In("nn.NewModel", err)}
}

// Err returns the first error in building m.
func (m *Model[T]) Err() error {
	if m == nil {
		return errs.In("nn", errs.Argument("the model is nil"))
	}
	return m.err
}

// Fail keeps err if it is the first, as a layer does that refuses its sizes. A nil
// err is fine.
func (m *Model[T]) Fail(err error) {
	if m.Err() == nil {
		m.err = err
	}
}

// Init gives a parameter, which holds zeros, its first values.
type Init[T dense.Float] func(h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error

// Glorot is an [Init] that draws uniformly from ±√(6/(rows+columns)), where those
// are the last two axes.
func Glorot[T dense.Float](h *handle.Handle, value *dense.Tensor[T], random *dense.Random) error {
	shape := value.Shape()
	if len(shape) < 2 {
		return errs.In("nn.Glorot", errs.Shape("the parameter has %d axes, and needs two", len(shape)))
	}
	bound := math.Sqrt(6 / float64(max(shape[len(shape)-2]+shape[len(shape)-1], 1)))
	return dense.Uniform(h, value, random, -bound, bound)
}

// NewParam adds a parameter to m. With a nil init it starts at zero.
func (m *Model[T]) NewParam(name string, init Init[T], shape ...int) *Param[T] {
	if m.Err() != nil {
		return nil
	}
	if err := m.add(&Param[T]{Name: name}, init, shape); err != nil {
		m.err = errs.In("Model.NewParam: "+name, err)
		return nil
	}
	return m.params[len(m.params)-1]
}

func (m *Model[T]) add(p *Param[T], init Init[T], shape []int) (err error) {
	if p.Name == "" || slices.ContainsFunc(m.params, func(other *Param[T]) bool { return other.Name == p.Name }) {
		return errs.Argument("the name is empty, or taken")
	}
	if p.Value, err = dense.Zeros[T](m.h, shape...); err != nil {
		return err
	}
	m.params = append(m.params, p)
	if p.Grad, err = dense.Zeros[T](m.h, shape...); err != nil || init == nil {
		return err
	}
	return init(m.h, p.Value, m.random)
}

// Params returns m's parameters in the order they were made. Given names, it
// returns only the parameters and those of the layers that have one of them.
func (m *Model[T]) Params(names ...string) []*Param[T] {
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.params), func(p *Param[T]) bool {
		named := func(name string) bool { return strings.HasPrefix(p.Name+".", name+".") }
		return len(names) > 0 && !slices.ContainsFunc(names, named)
	})
}

// Close frees the parameters and the generator. It is safe twice, and on nil.
func (m *Model[T]) Close() error {
	if m == nil {
		return nil
	}
	m.Fail(errs.In("nn", errs.Closed("the model is closed")))
	err := m.random.Close()
	for _, p := range m.params {
		err = errors.Join(err, p.Value.Close(), p.Grad.Close())
	}
	return err
}
