package nn

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

// StateDict is the file that [Model.LoadPyG] or [Model.LoadPyTorch] reads, as one layer sees
// it: names are within the layer's module. It is valid only during the function that was
// given to [Model.AddPyGNames].
type StateDict struct {
	file   map[string]tensorfile.Entry
	prefix string // of the names in the current module
	layers map[any]pygLayer
	places checkpoint.Arrays  // where the file's tensors go
	bound  map[any]string     // the prefix under which each parameter was bound
	owners map[uintptr]string // the layer that has each pointer as a field
	err    error
}

// newStateDict has the layers bind their parameters.
func newStateDict(file map[string]tensorfile.Entry, layers []pygLayer) *StateDict {
	d := &StateDict{file: file, layers: map[any]pygLayer{}, places: checkpoint.Arrays{}, bound: map[any]string{}, owners: map[uintptr]string{}}
	for _, l := range layers {
		d.layers[l.layer] = l
		fields := reflect.ValueOf(l.layer).Elem()
		for i := range fields.NumField() {
			if field := fields.Field(i); field.Kind() == reflect.Pointer {
				d.owners[field.Pointer()] = l.name
			}
		}
	}
	for _, l := range slices.Backward(layers) { // A layer comes after its parts, and may rename them.
		d.BindLayer(l.name, l.layer)
	}
	return d
}

// bindRest gives the parameters that are in no layer their own names.
func bindRest[T dense.Float](d *StateDict, params []*Param[T]) {
	for _, p := range params {
		if _, ok := d.bound[p]; ok {
			continue
		}
		if layer, ok := d.owners[reflect.ValueOf(p).Pointer()]; ok {
			d.fail(errs.Argument("the layer %s gives its parameter %s no name in PyG", layer, p.Name))
		}
		p.Bind(d, p.Name)
	}
}

func (d *StateDict) valid() bool { return d != nil && d.bound != nil }

func (d *StateDict) fail(err error) { d.err = cmp.Or(d.err, err) }

// Bind has p take the named tensor of d. On a nil p, such as a bias that a layer lacks, it
// does nothing.
func (p *Param[T]) Bind(d *StateDict, name string) {
	p.BindView(d, name, func(value *dense.Tensor[T]) *dense.Tensor[T] { return value })
}

// BindTransposed is [Param.Bind] for a weight, which PyTorch keeps as out×in.
func (p *Param[T]) BindTransposed(d *StateDict, name string) {
	p.BindView(d, name, (*dense.Tensor[T]).T)
}

// BindView is [Param.Bind] for a view of p's value that has the shape of the file's tensor.
// A layer may bind several parts of one parameter.
func (p *Param[T]) BindView(d *StateDict, name string, view func(value *dense.Tensor[T]) *dense.Tensor[T]) {
	if p == nil || !d.valid() {
		return
	}
	if view == nil {
		d.fail(errs.Argument("the view of %s is nil", p.Name))
		return
	}
	if prefix, ok := d.bound[p]; !ok || prefix == d.prefix { // Or else an outer layer has renamed it.
		d.bound[p] = d.prefix
		checkpoint.Add(d.places, d.prefix+name, view(p.Value))
	}
}

// BindLayer has a part of the layer, such as a [Linear], bind its parameters within the
// named submodule. On a nil part it does nothing.
func (d *StateDict) BindLayer(name string, part any) {
	if !d.valid() || part == nil || isPointer(part) && reflect.ValueOf(part).IsNil() {
		return
	}
	if !isPointer(part) || d.layers[part].bind == nil {
		d.fail(errs.Argument("%s%s is a %T, which has given the model no names in PyG", d.prefix, name, part))
		return
	}
	outer := d.prefix
	if name != "" { // Or else the layer is the whole module.
		d.prefix += name + "."
	}
	d.layers[part].bind(d)
	d.prefix = outer
}

// Values returns the elements of the named tensor, or nil if the file lacks it. With it
// a layer tells apart the layouts of different releases.
func (d *StateDict) Values(name string) []float32 {
	if !d.valid() {
		return nil
	}
	e, ok := d.file[d.prefix+name]
	if !ok {
		return nil
	}
	tensor, err := e.Read()
	d.fail(err)
	return append([]float32{}, tensorfile.Values[float32](tensor)...)
}

// Ignore lets the file have tensors that the layer does not use.
func (d *StateDict) Ignore(names ...string) {
	for _, name := range names {
		if d.valid() {
			delete(d.file, d.prefix+name)
		}
	}
}

// Expect is [StateDict.Ignore] for a tensor that must hold want, if the file has it.
// Otherwise the error says that it differs from what.
func (d *StateDict) Expect(name string, want []float32, what string) {
	if got := d.Values(name); got != nil && !slices.Equal(got, want) {
		d.fail(errs.Argument("%s%s differs from %s", d.prefix, name, what))
	}
	d.Ignore(name)
}
