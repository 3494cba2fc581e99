package nn

import (
	"cmp"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// RGCNOptions configure an R-GCN layer. The zero value is the common case.
type RGCNOptions struct {
	// Bases, if it is not 0, makes the weight of each relation a combination of so
	// many shared matrices.
	Bases  int
	NoBias bool
	// TargetFeatures is the width of [Extras.Targets], if that is not in.
	TargetFeatures int
	Finish
}

// RGCN is the relational graph convolution of Schlichtkrull and others:
//
//	y[i] = Σ mean(x[j])·W[r] + x[i]·Self + Bias
//
// The sum is over the relations r, and the mean over the edges of r from any j to i;
// the Sum of [TypedEdges] makes that a sum too. W is Weight, or with bases
// W[r] = Σ Coefficients[r,b]·Weight[b]. Its time and the memory beyond its weights
// grow with the edges, not with nodes × relations.
//
// Bias starts at zero, and the rest is drawn by [Glorot].
type RGCN[T dense.Float] struct {
	Weight       *Param[T] // relations×in×out or bases×in×out, named NAME.weight
	Coefficients *Param[T] // relations×bases, named NAME.coefficients; nil without bases
	Self         *Param[T] // in×out, named NAME.self
	Bias         *Param[T] // out, named NAME.bias; nil if there is none

	widths         widths
	relations, out int
	finisher       *Finisher[T]
	extras         Extras[T]
}

// NewRGCN adds a layer from in to out features to m. For nodes without features, in
// is their number: see [RGCN.ForwardFeatureless].
func NewRGCN[T dense.Float](m *Model[T], name string, in, out, relations int, options RGCNOptions) *RGCN[T] {
	w := widths{source: in, target: cmp.Or(options.TargetFeatures, in)}
	checkSizes(m, "nn.NewRGCN: "+name, size{"in", in, 1}, size{"out", out, 1}, size{"relations", relations, 1},
		size{"Bases", options.Bases, 0}, size{"TargetFeatures", w.target, 1})
	l := &RGCN[T]{widths: w, relations: relations, out: out, finisher: NewFinisher(m, options.Finish)}
	l.Weight = m.NewParam(name+".weight", Glorot[T], cmp.Or(options.Bases, relations), in, out)
	if options.Bases > 0 {
		l.Coefficients = m.NewParam(name+".coefficients", Glorot[T], relations, options.Bases)
	}
	l.Self = m.NewParam(name+".self", Glorot[T], w.target, out)
	if !options.NoBias {
		l.Bias = m.NewParam(name+".bias", nil, out)
	}
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

// pygNames are those of RGCNConv.
func (l *RGCN[T]) pygNames(d *StateDict) {
	l.Weight.Bind(d, "weight")
	l.Coefficients.Bind(d, "comp")
	l.Self.Bind(d, "root")
	l.Bias.Bind(d, "bias")
}

// With returns a copy of l that uses extras. It takes Targets.
func (l *RGCN[T]) With(extras Extras[T]) *RGCN[T] {
	return changed(l, func(l *RGCN[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each source of r.
func (l *RGCN[T]) Forward(t *autograd.Tape, r *Relations[T], x *autograd.Var[T]) *autograd.Var[T] {
	return l.forward(t, r, nodeFeatures[T]{dense: x})
}

// ForwardSparse is Forward for sparse features, which it makes dense.
func (l *RGCN[T]) ForwardSparse(t *autograd.Tape, r *Relations[T], x *autograd.Sparse[T]) *autograd.Var[T] {
	return l.forward(t, r, nodeFeatures[T]{sparse: x})
}

func (l *RGCN[T]) forward(t *autograd.Tape, r *Relations[T], x nodeFeatures[T]) *autograd.Var[T] {
	if !l.takes(t, r) || !l.extras.fit(t, "nn.RGCN", graphShape{rows: r.targets, cols: r.sources}, x, l.widths) {
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		x := nodeFeatures[T]{dense: x.toDense(t)}
		in, w := l.widths.source, l.Weight.Var(t)
		if l.Coefficients != nil {
			w = autograd.MatMul(t, l.Coefficients.Var(t), w.Reshape(-1, in*l.out)).Reshape(-1, in, l.out)
		}
		return autograd.Add(t, l.extras.targets(x).times(t, r.targets, l.Self.Var(t)), r.cheaperRoute(in, l.out).apply(t, x.dense, w))
	})
}

// ForwardFeatureless is Forward for an x that is the identity matrix, which it does
// not form: each relation learns a vector for each source. It takes no extras.
func (l *RGCN[T]) ForwardFeatureless(t *autograd.Tape, r *Relations[T]) *autograd.Var[T] {
	return l.featureless(t, r, nil)
}

// ForwardNodes is ForwardFeatureless for some nodes, such as the targets of a sampled block. Target i
// of r is node nodes[i], and its sources are all the nodes, as [NodeRelations] numbers them.
func (l *RGCN[T]) ForwardNodes(t *autograd.Tape, r *Relations[T], nodes *dense.Tensor[int32]) *autograd.Var[T] {
	if l.takes(t, r) && (len(nodes.Shape()) != 1 || nodes.Len() != r.targets) {
		t.Fail(errs.In("nn.RGCN", cmp.Or(nodes.Err(), errs.Shape("nodes is %v, for %d targets", nodes.Shape(), r.targets))))
	}
	return l.featureless(t, r, nodes)
}

// featureless takes the first nodes as the targets if they are nil.
func (l *RGCN[T]) featureless(t *autograd.Tape, r *Relations[T], nodes *dense.Tensor[int32]) *autograd.Var[T] {
	if !l.takes(t, r) {
		return nil
	}
	var err error
	switch {
	case l.extras != Extras[T]{}:
		err = errs.Argument("without features the layer takes no extras")
	case r.sources != l.widths.source || nodes == nil && r.targets > l.widths.target:
		err = errs.Shape("the graph has %d sources and %d targets, and the layer %d and %d", r.sources, r.targets, l.widths.source, l.widths.target)
	case r.bySource.in == nil:
		err = errs.Argument("without features a block's relations must come from NodeRelations")
	case l.Coefficients == nil && r.byBoth == nil:
		err = errs.Shape("%d relations of %d nodes are 2³¹ vectors or more: use bases", r.count, r.sources)
	}
	if err != nil {
		t.Fail(errs.In("nn.RGCN", err))
		return nil
	}
	return l.finisher.after(t, l.Bias, func() *autograd.Var[T] {
		if nodes != nil {
			return autograd.Add(t, l.vectors(t, r), autograd.Gather(t, l.Self.Var(t), 0, nodes))
		}
		return autograd.Add(t, l.vectors(t, r), firstRows(l.Self.Var(t), r.targets))
	})
}

// vectors returns the sum of the relations' means of their sources' vectors.
func (l *RGCN[T]) vectors(t *autograd.Tape, r *Relations[T]) *autograd.Var[T] {
	w := l.Weight.Var(t)
	if l.Coefficients == nil {
		return autograd.SpMM(t, autograd.ConstSparse(t, r.byBoth), w.Reshape(-1, l.out))
	}
	// The bases are combined only for the pairs of a relation and a source that occur.
	route, bases := r.bySource, w.Size(0)
	picked := autograd.SpMM(t, autograd.ConstSparse(t, route.in), w).Reshape(bases, route.pairs()*l.out).T()
	messages := segmentedMatMul(t, picked, l.Coefficients.Var(t).Reshape(r.count, bases, 1), route.sizes, l.out, 1)
	return autograd.SpMM(t, autograd.ConstSparse(t, route.out), messages.Reshape(route.pairs(), l.out))
}

func (l *RGCN[T]) takes(t *autograd.Tape, r *Relations[T]) bool {
	if present(t, "nn.RGCN", l, r) && r.count != l.relations {
		t.Fail(errs.In("nn.RGCN", errs.Shape("the graph has %d relations, and the layer %d", r.count, l.relations)))
	}
	return t.Err() == nil
}
