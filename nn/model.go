package nn

import (
	"errors"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Param is a tensor that is learned, or without a gradient, one that is only kept.
type Param[T dense.Float] struct {
	// Name is unique in its model. Dots separate it from the name of its layer.
	Name  string
	Value *dense.Tensor[T]
	// Grad has the shape of Value, or is nil: see [Model.NewState]. A backward pass
	// that used any parameter of the model overwrites it: with the sum over all
	// the uses of this one, or with zeros if the loss does not depend on it.
	// An optimiser's step applies it once, and leaves the parameter alone for those zeros.
	Grad *dense.Tensor[T]
	// SparseGrad takes the place of Grad in a table from [Model.NewSparseParam].
	SparseGrad *autograd.SparseGrad[T]

	model *Model[T]
}

// Var returns p as a variable on t.
func (p *Param[T]) Var(t *autograd.Tape) *autograd.Var[T] {
	if p == nil {
		t.Fail(errs.In("Param.Var", errs.Argument("the parameter is nil")))
		return nil
	}
	if !p.Learned() || !t.WatchesParams() {
		return autograd.Const(t, p.Value)
	}
	p.model.watchAll(t)
	return p.watch(t)
}

// Learned tells whether p has a Grad or a SparseGrad.
func (p *Param[T]) Learned() bool { return p != nil && (p.Grad != nil || p.SparseGrad != nil) }

func (p *Param[T]) watch(t *autograd.Tape) *autograd.Var[T] {
	if p.SparseGrad != nil {
		return autograd.WatchRows(t, p.Value, p.SparseGrad)
	}
	return autograd.Watch(t, p.Value, p.Grad)
}

// watchAll has t overwrite every gradient, so that none is left from an earlier pass.
func (m *Model[T]) watchAll(t *autograd.Tape) {
	if m == nil || m.watcher == t {
		return
	}
	m.watcher = t
	for _, p := range m.params {
		if p.Learned() {
			p.watch(t)
		}
	}
}

// Model owns parameters, and the generator that initialises them and drives
// dropout.
type Model[T dense.Float] struct {
	h       *handle.Handle
	random  *dense.Random
	params  []*Param[T]
	state32 []*Param[float32]
	layers  []pygLayer
	err     error

	watcher *autograd.Tape // the last to watch all the parameters
}

// NewModel starts an empty model on h. The caller closes it.
func NewModel[T dense.Float](h *handle.Handle, seed uint64) *Model[T] {
	random, err := dense.NewRandom(h, seed)
	return &Model[T]{h: h, random: random, err: errs.In("nn.NewModel", err)}
}

// Err returns the first error in building m.
func (m *Model[T]) Err() error {
	if m == nil || m.err == nil && m.random == nil {
		return errs.In("nn", errs.Argument("the model is nil, or was not made by NewModel"))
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

// Handle returns the handle that m's parameters were made on.
func (m *Model[T]) Handle() *handle.Handle {
	if m == nil {
		return nil
	}
	return m.h
}

// Random returns m's generator, which m closes. A checkpoint holds its state.
func (m *Model[T]) Random() *dense.Random {
	if m == nil {
		return nil
	}
	return m.random
}

// NewParam adds a parameter to m. With a nil init it starts at zero.
func (m *Model[T]) NewParam(name string, init Init[T], shape ...int) *Param[T] {
	const call = "Model.NewParam: "
	p := m.newValue(call, name, init, shape)
	if p != nil {
		var err error
		p.Grad, err = dense.Zeros[T](m.h, shape...)
		m.Fail(errs.In(call+name, err))
		m.Fail(core.Do((*core.Stream)(m.h), call+name, func(c *core.Call) error {
			c.Spend(core.In(c, "the gradient", p.Grad)) // A step must not take these zeros for a gradient.
			return nil
		}))
	}
	if m.Err() != nil {
		return nil
	}
	return p
}

// NewSparseParam is NewParam for a table of which a pass gathers only some rows. It has a
// SparseGrad and no Grad, and an optimiser updates only those rows: see [autograd.WatchRows].
func (m *Model[T]) NewSparseParam(name string, init Init[T], rows, width int) *Param[T] {
	const call = "Model.NewSparseParam: "
	p := m.newValue(call, name, init, []int{rows, width})
	if p != nil {
		var err error
		p.SparseGrad, err = autograd.NewSparseGrad[T](m.h, rows, width)
		m.Fail(errs.In(call+name, err))
	}
	return built(m, p)
}

// NewState is NewParam for what is not learned, such as a fixed table. Its Grad
// is nil. It is saved with the model, and optimisers skip it. See also [Model.NewState32].
func (m *Model[T]) NewState(name string, init Init[T], shape ...int) *Param[T] {
	return m.newValue("Model.NewState: ", name, init, shape)
}

func (m *Model[T]) newValue(call, name string, init Init[T], shape []int) *Param[T] {
	if m.Err() != nil {
		return nil
	}
	p := &Param[T]{Name: name, model: m}
	if m.err = errs.In(call+name, add(m, &m.params, p, init, shape)); m.err != nil {
		return nil
	}
	return p
}

// add gives p its value, and appends it to one of m's lists.
func add[T, U dense.Float](m *Model[T], list *[]*Param[U], p *Param[U], init Init[U], shape []int) (err error) {
	if p.Name == "" || named(m.params, p.Name) || named(m.state32, p.Name) {
		return errs.Argument("the name is empty, or taken")
	}
	if p.Value, err = dense.Zeros[U](m.h, shape...); err != nil {
		return err
	}
	*list, m.watcher = append(*list, p), nil
	if init == nil {
		return nil
	}
	return init(m.h, p.Value, m.random)
}

func named[T dense.Float](params []*Param[T], name string) bool {
	return slices.ContainsFunc(params, func(p *Param[T]) bool { return p.Name == name })
}

// Params returns m's parameters in the order they were made. Given names, it
// returns only the parameters and those of the layers that have one of them. If a
// name has none it returns nil, which an optimiser refuses.
func (m *Model[T]) Params(names ...string) []*Param[T] {
	if m == nil {
		return nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(m.params, func(p *Param[T]) bool { return p.under(name) }) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(m.params), func(p *Param[T]) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, p.under)
	})
}

// under tells whether p or a layer that it belongs to has the name.
func (p *Param[T]) under(name string) bool { return strings.HasPrefix(p.Name+".", name+".") }

// Close frees the parameters and the generator. It is safe twice, and on nil.
func (m *Model[T]) Close() error {
	if m == nil {
		return nil
	}
	m.Fail(errs.In("nn", errs.Closed("the model is closed")))
	err := m.random.Close()
	for _, p := range m.params {
		err = errors.Join(err, p.Value.Close(), p.Grad.Close(), p.SparseGrad.Close())
	}
	for _, p := range m.state32 {
		err = errors.Join(err, p.Value.Close())
	}
	return err
}
