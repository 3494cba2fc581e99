package nn

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/num"
)

// LoadPyG is [Model.Load] for the state_dict of a PyG model, as Python saves it with
//
//	safetensors.torch.save_file(model.state_dict(), path)
//
// Give each layer the name of its module, such as "conv1" or "convs.0". [GCN], [SAGE],
// [GAT], [GATv2], [GIN], [RGCN], [Transformer] and [Linear] take the weights of
// GCNConv, SAGEConv, GATConv, GATv2Conv, GINConv, RGCNConv, TransformerConv and
// Linear, also under the names that GCNConv and GATConv had in older releases. Any
// other parameter takes the tensor of its own name, which suits PyTorch's embeddings
// and norms.
//
// A file does not hold the options of the modules, so give each layer and its graph
// those that match. docs/porting.md has the table. By default PyG adds self-loops in
// GCNConv, GATConv and GATv2Conv, and normalises in GCNConv; here that is done to the
// graph, with package hostcsr.
func (m *Model[T]) LoadPyG(path string) error {
	const call = "Model.LoadPyG"
	if err := m.Err(); err != nil {
		return errs.In(call, err)
	}
	f, err := tensorfile.Read(path)
	if err != nil {
		return errs.In(call, err)
	}
	if !checkpoint.Foreign(f) {
		return errs.In(call, errs.Argument("%s has Edgewise's own layout, which Model.Load reads", path))
	}
	d := &stateDict[T]{file: f.Tensors, places: checkpoint.Arrays{}, placed: map[*Param[T]]bool{}}
	for _, l := range slices.Backward(m.layers) { // A layer comes after its parts, and renames them.
		d.prefix = l.name + "."
		d.placeLayer(l.layer)
	}
	d.prefix = ""
	for _, p := range m.params {
		d.place(p.Name, p)
	}
	for _, p := range m.state32 {
		checkpoint.Add(d.places, p.Name, p.Value)
	}
	for name := range d.places {
		if norm, ok := strings.CutSuffix(name, ".running_mean"); ok {
			delete(d.file, norm+".num_batches_tracked") // Nothing here depends on it.
		}
	}
	if d.err == nil {
		d.err = d.places.Restore((*core.Stream)(m.h), d.file)
	}
	return errs.In(call, errs.In(path, d.err))
}

// namedLayer is a layer whose parameters PyG names or lays out in another way.
type namedLayer struct {
	name  string
	layer any
}

// listed is built for such a layer.
func listed[T dense.Float, Layer any](m *Model[T], name string, l *Layer) *Layer {
	if m.Err() == nil {
		m.layers = append(m.layers, namedLayer{name, l})
	}
	return built(m, l)
}

// stateDict gives the tensors of a file their places in a model's parameters.
type stateDict[T dense.Float] struct {
	file   map[string]tensorfile.Tensor
	prefix string // of the names in the current layer
	places checkpoint.Arrays
	placed map[*Param[T]]bool
	err    error
}

func (d *stateDict[T]) placeLayer(layer any) {
	switch l := layer.(type) {
	case *Linear[T]:
		d.placeLinear("", l)
	case *GCN[T]:
		if d.has("weight") { // as in PyG 1
			d.place("weight", l.Weight)
		}
		d.placeTransposed("lin.weight", l.Weight)
	case *SAGE[T]:
		d.placeTransposed("lin_l.weight", l.Neighbor)
		d.place("lin_l.bias", l.Bias)
		d.placeTransposed("lin_r.weight", l.Self)
	case *GAT[T]:
		d.placeGAT(l)
	case *GATv2[T]:
		d.placeLinear("lin_l.", l.Source)
		d.placeLinear("lin_r.", l.Target)
		d.placeLinear("lin_edge.", l.Edge)
		d.placeView("att", l.Attention, l.Attention.Value.Reshape(1, l.heads.count, l.heads.width))
	case *Transformer[T]:
		d.placeLinear("lin_query.", l.Query)
		d.placeLinear("lin_key.", l.Key)
		d.placeLinear("lin_value.", l.Value)
		d.placeLinear("lin_skip.", l.Self)
		d.placeLinear("lin_edge.", l.Edge)
		if l.Self == nil { // PyG keeps the weights that it does not use.
			delete(d.file, d.prefix+"lin_skip.weight")
			delete(d.file, d.prefix+"lin_skip.bias")
		}
	case *RGCN[T]:
		d.place("comp", l.Coefficients)
		d.place("root", l.Self)
	case *GIN[T]:
		if d.place("eps", l.Epsilon); l.Epsilon == nil && d.has("eps") {
			d.expect("eps", []float32{num.Round[float32](l.epsilon)}, "the layer's Epsilon")
		}
	}
}

func (d *stateDict[T]) placeGAT(l *GAT[T]) {
	source, target := "src", "dst"
	if d.has("att_l") { // as in PyG 1
		source, target = "l", "r"
	}
	d.placeView("att_"+source, l.Attention, l.Attention.Value.Slice(0, 0, 1))
	d.placeView("att_"+target, l.Attention, l.Attention.Value.Slice(0, 1, 2))
	d.placeTransposed("lin_edge.weight", l.EdgeWeight)
	d.place("att_edge", l.EdgeAttention)

	source, target = "lin_"+source+".weight", "lin_"+target+".weight"
	if l.TargetWeight == nil && !d.has(source) {
		source = "lin.weight"
	}
	d.placeTransposed(source, l.Weight)
	d.placeTransposed(target, l.TargetWeight)
	// Older releases list a weight that both ends share under both names.
	if l.TargetWeight == nil && d.has(source) && d.has(target) {
		d.expect(target, tensorfile.Values[float32](d.file[d.prefix+source]), source+", so the layer needs TargetFeatures")
	}
}

func (d *stateDict[T]) has(name string) bool {
	_, ok := d.file[d.prefix+name]
	return ok
}

// expect takes a tensor that has no place out of the file. It must hold want.
func (d *stateDict[T]) expect(name string, want []float32, what string) {
	if !slices.Equal(tensorfile.Values[float32](d.file[d.prefix+name]), want) {
		d.err = errs.Argument("%s differs from %s", d.prefix+name, what)
	}
	delete(d.file, d.prefix+name)
}

func (d *stateDict[T]) placeView(name string, p *Param[T], view *dense.Tensor[T]) {
	checkpoint.Add(d.places, d.prefix+name, view)
	d.placed[p] = true
}

// place gives p a name, unless it is nil or has one.
func (d *stateDict[T]) place(name string, p *Param[T]) {
	if p != nil && !d.placed[p] {
		d.placeView(name, p, p.Value)
	}
}

// placeTransposed is place for a weight, which PyTorch keeps as out×in.
func (d *stateDict[T]) placeTransposed(name string, p *Param[T]) {
	if p != nil && !d.placed[p] {
		d.placeView(name, p, p.Value.T())
	}
}

func (d *stateDict[T]) placeLinear(prefix string, l *Linear[T]) {
	if l != nil {
		d.placeTransposed(prefix+"weight", l.Weight)
		d.place(prefix+"bias", l.Bias)
	}
}
