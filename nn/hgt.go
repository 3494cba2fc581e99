package nn

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// HGTOptions configure an HGT layer. The zero value is one head.
type HGTOptions struct {
	// Heads divides out, and leaves each head at most 256 features; 0 stands for 1.
	Heads int
	Finish
}

// HGT is the heterogeneous graph transformer of Hu and others, PyG's HGTConv. Each node has a
// key, a query and a value, from the Project of its type. In each head, for an edge of type r,
//
//	score[i,j] = Prior[r]·q[i]·(k[j]·Key[r]) / √width
//	m[i]       = Σ softmax(score[i])[j]·v[j]·Value[r]
//
// where the softmax and the sum are over all the edges to i, of every type. The heads are joined,
// and y[i] = Output(GELU(m[i])). If the node's type has out features, the result is
// s·y[i] + (1−s)·x[i], with s = sigmoid(Skip). It stores nothing for each edge.
type HGT[T dense.Float] struct {
	// These have an item for each type of node, named as in NAME.project.TYPE.
	Project []*Linear[T] // to 3·out features: the keys, the queries and the values
	Output  []*Linear[T]
	Skip    []*Param[T] // one number, 1 at first; nil for a type that has not out features

	Key, Value *Param[T] // heads×types of edge×width×width, named NAME.key and NAME.value
	Prior      *Param[T] // heads×types of edge, named NAME.prior, 1 at first

	schema   Schema
	in       []int
	heads    heads[T]
	finisher *Finisher[T]
}

var skipGate = formula.MustParse(`func(skip, y, x) { s := sigmoid(skip); return s*y + (1-s)*x }`)

// NewHGT adds a layer to m, from the features that in gives for each type of node to out for all.
func NewHGT[T dense.Float](m *Model[T], name string, schema Schema, in []int, out int, options HGTOptions) *HGT[T] {
	call, count := "nn.NewHGT: "+name, cmp.Or(options.Heads, 1)
	m.Fail(errs.In(call, schema.check()))
	if len(in) != len(schema.Nodes) || out%count != 0 {
		m.Fail(errs.In(call, errs.Shape("in is %v for %d types of node, or %d heads do not divide %d features", in, len(schema.Nodes), count, out)))
	}
	width, relations := out/count, len(schema.Edges)
	if checkHeads(m, call, count, width); !checkSizes(m, call, size{"out", out, 1}, size{"Heads", count, 1}) {
		return nil
	}
	l := &HGT[T]{
		Key:    m.NewParam(name+".key", fanIn[T](width), count, relations, width, width),
		Value:  m.NewParam(name+".value", fanIn[T](width), count, relations, width, width),
		Prior:  m.NewParam(name+".prior", fillOnes[T], count, relations),
		Skip:   make([]*Param[T], len(in)),
		schema: schema.clone(), in: slices.Clone(in), heads: heads[T]{count: count, width: width}, finisher: NewFinisher(m, options.Finish),
	}
	for i, kind := range schema.Nodes {
		checkSizes(m, call, size{"in of " + kind, in[i], 1})
		l.Project = append(l.Project, NewLinear(m, name+".project."+kind, in[i], 3*out, LinearOptions{}))
		l.Output = append(l.Output, NewLinear(m, name+".output."+kind, out, out, LinearOptions{}))
		if in[i] == out {
			l.Skip[i] = m.NewParam(name+".skip."+kind, fillOnes[T], 1)
		}
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of HGTConv.
func (l *HGT[T]) pygNames(d *StateDict) {
	stacked := func(w *dense.Tensor[T]) *dense.Tensor[T] { return w.Reshape(-1, l.heads.width, l.heads.width) }
	l.Key.BindView(d, "k_rel.weight", stacked)
	l.Value.BindView(d, "v_rel.weight", stacked)
	for r, e := range l.schema.Edges {
		l.Prior.BindView(d, "p_rel."+e.From+"__"+e.Name+"__"+e.To, func(p *dense.Tensor[T]) *dense.Tensor[T] { return p.T().Slice(0, r, r+1) })
	}
	for i, kind := range l.schema.Nodes {
		d.BindLayer("kqv_lin.lins."+kind, l.Project[i])
		d.BindLayer("out_lin.lins."+kind, l.Output[i])
		l.Skip[i].Bind(d, "skip."+kind)
		if l.Skip[i] == nil { // PyG keeps the weights that it does not use.
			d.Ignore("skip." + kind)
		}
	}
}

// Forward applies l to x, which has the features of each type of node, and returns those of
// the targets of each type. After an error every result is nil.
func (l *HGT[T]) Forward(t *autograd.Tape, g *TypedGraph[T], x []*autograd.Var[T]) []*autograd.Var[T] {
	y := make([]*autograd.Var[T], len(x))
	if !present(t, "nn.HGT", l, g) || !l.takes(t, g, x) {
		return y
	}
	messages := autograd.Scope(t, func() *autograd.Var[T] {
		joined := l.heads.join(t, func() *autograd.Var[T] { return l.attend(t, g, x) })
		return autograd.Activate(t, joined, activation.GELU(), autograd.ActivateOptions[T]{})
	})
	defer messages.Close()
	first := 0
	for i, n := range g.targets {
		y[i] = l.finisher.after(t, nil, func() *autograd.Var[T] {
			y := l.Output[i].Forward(t, messages.Slice(0, first, first+n))
			if l.Skip[i] == nil {
				return y
			}
			return autograd.Map(t, skipGate, l.Skip[i].Var(t), y, firstRows(x[i], n))
		})
		first += n
	}
	if t.Err() != nil {
		clear(y)
	}
	return y
}

// attend returns m for the targets of all types, one type after another.
func (l *HGT[T]) attend(t *autograd.Tape, g *TypedGraph[T], x []*autograd.Var[T]) *autograd.Var[T] {
	h, projected := l.heads, make([]*autograd.Var[T], len(x))
	for i := range x {
		projected[i] = l.Project[i].Forward(t, x[i])
	}
	// third returns the keys, the queries or the values, of so many nodes of each type.
	third := func(which int, rows []int) *autograd.Var[T] {
		return h.split(autograd.Scope(t, func() *autograd.Var[T] {
			parts := make([]*autograd.Var[T], len(x))
			for i, p := range projected {
				parts[i] = firstRows(p.Slice(1, which*h.inner(), (which+1)*h.inner()), rows[i])
			}
			return autograd.Concat(t, 0, parts...)
		}))
	}
	// sent returns the keys or the values of the senders, each times the matrix of its head and type of edge.
	sent := func(which int, w *autograd.Var[T]) *autograd.Var[T] {
		return autograd.Scope(t, func() *autograd.Var[T] {
			z := autograd.SpMM(t, autograd.ConstSparse(t, g.senders), third(which, g.nodes))
			flat := z.Reshape(h.count*z.Size(1), h.width)
			return segmentedMatMul(t, flat, w.Reshape(-1, h.width, h.width), g.sizes, 1, h.count).Reshape(z.Shape()...)
		})
	}
	var options autograd.AttentionOptions[T]
	if g.repeats != nil {
		options.Bias = autograd.Const(t, g.repeats)
	}
	keys := sent(0, autograd.Mul(t, l.Key.Var(t), l.Prior.Var(t).Reshape(h.count, -1, 1, 1)))
	return autograd.Attention(t, g.mask, third(1, g.targets), keys, sent(2, l.Value.Var(t)), options)
}

// takes tells whether g and x fit l. If they do not, t has the error.
func (l *HGT[T]) takes(t *autograd.Tape, g *TypedGraph[T], x []*autograd.Var[T]) bool {
	if len(x) != len(g.nodes) || !slices.Equal(g.schema.Nodes, l.schema.Nodes) || !slices.Equal(g.schema.Edges, l.schema.Edges) {
		t.Fail(errs.In("nn.HGT", errs.Shape("the layer has the schema %q, the graph %q, and x %d types", l.schema, g.schema, len(x))))
		return false
	}
	for i, kind := range l.schema.Nodes {
		Extras[T]{}.fit(t, "nn.HGT: "+kind, graphShape{rows: g.targets[i], cols: g.nodes[i]}, nodeFeatures[T]{dense: x[i]}, widths{source: l.in[i], target: l.in[i]})
	}
	return t.Err() == nil
}
