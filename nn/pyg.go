package nn

import (
	"reflect"

	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// LoadPyG is [Model.Load] for the state_dict of a PyG model, as Python saves it with
//
//	safetensors.torch.save_file(model.state_dict(), path)
//
// Give each layer the name of its module, such as "conv1" or "convs.0". It takes the weights
// of the module that docs/porting.md pairs it with, as [GCN] does those of GCNConv, under
// the names of PyG 2. Embeddings and norms take those of PyTorch, and a layer
// of your own those that it gave to [Model.AddPyGNames]. Any other parameter takes the
// tensor of its own name, as it is.
//
// A file does not hold the options of the modules, so give each layer and its graph
// those that match. docs/porting.md has the table. By default PyG adds self-loops in
// GCNConv, GATConv and GATv2Conv, and normalises in GCNConv; here that is done to the
// graph, with package hostcsr.
//
// It reads all the tensors before it changes any. [Model.LoadPyTorch] does not, which suits
// large checkpoints, and can rename and ignore tensors.
func (m *Model[T]) LoadPyG(path string) error {
	return errs.In("Model.LoadPyG", m.loadStateDict(path, PyTorchOptions{}, checkpoint.Arrays.Load))
}

// pygLayer is a layer that knows its names in PyG.
type pygLayer struct {
	name  string
	layer any
	bind  func(*StateDict)
}

// AddPyGNames says how [Model.LoadPyG] finds the parameters of the named layer, which is
// a pointer to a struct. A constructor calls it after it has made the layer's parts.
//
// LoadPyG calls bind, which gives each parameter its name within PyG's module. If it leaves
// out a parameter that is a field of the layer, LoadPyG fails.
func (m *Model[T]) AddPyGNames(name string, layer any, bind func(d *StateDict)) {
	if reflect.Indirect(reflect.ValueOf(layer)).Kind() != reflect.Struct || !isPointer(layer) || bind == nil {
		m.Fail(errs.In("Model.AddPyGNames: "+name, errs.Argument("the layer is no pointer to a struct, or bind is nil")))
	}
	if m.Err() == nil {
		m.layers = append(m.layers, pygLayer{name, layer, bind})
	}
}

func isPointer(v any) bool { return reflect.ValueOf(v).Kind() == reflect.Pointer }
