package nn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/spmm"
)

// Scaler is a factor by which a [PNA] layer scales the aggregates of a node of degree d.
type Scaler int

// The scalers: 1, log(1+d)/δ, and its inverse, for which d is at least 1.
const (
	IdentityScaler Scaler = iota
	AmplificationScaler
	AttenuationScaler
)

var (
	pnaScalers = map[Scaler]*formula.Formula{
		IdentityScaler:      formula.MustParse(`func(d, delta) { return 1 }`),
		AmplificationScaler: formula.MustParse(`func(d, delta) { return log1p(d) / delta }`),
		AttenuationScaler:   formula.MustParse(`func(d, delta) { return delta / log1p(max(d, 1)) }`),
	}
	pnaMessage   = formula.MustParse(`func(source, edge) { return source + edge }`)
	pnaWhole     = formula.MustParse(`func(source, edge, target) { return source + edge + target }`)
	pnaVariance  = formula.MustParse(`func(source, edge, mean) { return pow(source + edge - mean, 2) }`)
	pnaReceived  = formula.MustParse(`func(target, degree) { return where(degree, target, 0) }`)
	pnaDeviation = formula.MustParse(`func(variance) { return where(variance <= 1e-5, 0, sqrt(variance)) }`)
)

// PNAOptions configure a PNA layer. The zero value is the common case.
type PNAOptions struct {
	// Aggregators are by default the mean, the minimum, the maximum and the standard deviation.
	Aggregators []Aggregator
	// Scalers are by default all three.
	Scalers []Scaler
	// Towers, by default 1, each take all of x and give an equal part of out.
	Towers int
	// EdgeFeatures is the width of [Extras.Edges], if the layer takes them.
	EdgeFeatures int
	Finish
}

// PNA is the principal neighbourhood aggregation of Corso and others. In each tower
//
//	z[i] = Post(x[i], scaler(degree[i])·aggregator of Pre(x[i], x[j], Edge(e[i,j])), …)
//
// with a term for each scaler and aggregator, and then y[i] = Out(z[i] of each tower).
type PNA[T dense.Float] struct {
	Edge      *Linear[T]      // named NAME.edge; nil without edge features
	Pre, Post []*Linear[T]    // of each tower, named NAME.pre.0 and NAME.post.0
	Out       *Linear[T]      // named NAME.out
	Delta     *Param[float32] // one number, named NAME.delta, which is not learned

	options PNAOptions
	widths  widths
	extras  Extras[T]
}

// NewPNA adds a layer from in to out features to m. delta is δ, the mean of log(1 + degree)
// over the nodes of the training set. Loading weights replaces it.
func NewPNA[T dense.Float](m *Model[T], name string, in, out int, delta float64, options PNAOptions) *PNA[T] {
	o := options.withDefaults()
	m.Fail(errs.In("nn.NewPNA: "+name, o.check(out, delta)))
	if !checkSizes(m, "nn.NewPNA: "+name, size{"in", in, 1}, size{"out", out, 1}, size{"EdgeFeatures", o.EdgeFeatures, 0}) {
		return nil
	}
	l, parts := &PNA[T]{options: o, widths: widths{source: in, target: in, edge: o.EdgeFeatures}}, 2
	if o.EdgeFeatures > 0 {
		l.Edge, parts = NewLinear(m, name+".edge", o.EdgeFeatures, in, LinearOptions{}), 3
	}
	for i := range o.Towers {
		l.Pre = append(l.Pre, NewLinear(m, fmt.Sprint(name, ".pre.", i), parts*in, in, LinearOptions{}))
		l.Post = append(l.Post, NewLinear(m, fmt.Sprint(name, ".post.", i), (1+len(o.Scalers)*len(o.Aggregators))*in, out/o.Towers, LinearOptions{}))
	}
	l.Out = NewLinear(m, name+".out", out, out, LinearOptions{Finish: o.Finish})
	l.Delta = m.NewState32(name+".delta", func(h *handle.Handle, value *dense.Tensor[float32], _ *dense.Random) error {
		return dense.Fill(h, value, delta)
	}, 1)
	m.AddPyGNames(name, l, l.pygNames)
	return built(m, l)
}

func (o PNAOptions) withDefaults() PNAOptions {
	if o.Aggregators = slices.Clone(o.Aggregators); len(o.Aggregators) == 0 {
		o.Aggregators = []Aggregator{MeanAggregator, MinAggregator, MaxAggregator, StdAggregator}
	}
	if o.Scalers = slices.Clone(o.Scalers); len(o.Scalers) == 0 {
		o.Scalers = []Scaler{IdentityScaler, AmplificationScaler, AttenuationScaler}
	}
	o.Towers = cmp.Or(o.Towers, 1)
	return o
}

func (o PNAOptions) check(out int, delta float64) error {
	switch {
	case slices.Min(o.Aggregators) < MeanAggregator || slices.Max(o.Aggregators) > StdAggregator:
		return errs.Argument("Aggregators is %d, and not all are among the constants", o.Aggregators)
	case slices.Min(o.Scalers) < IdentityScaler || slices.Max(o.Scalers) > AttenuationScaler:
		return errs.Argument("Scalers is %d, and not all are among the constants", o.Scalers)
	case o.Towers < 1 || out%o.Towers != 0:
		return errs.Shape("Towers is %d, and must divide out, which is %d", o.Towers, out)
	case !(delta > 0) || math.IsInf(delta, 0):
		return errs.Argument("delta is %v, and must be positive and finite", delta)
	}
	return nil
}

// pygNames are those of PNAConv.
func (l *PNA[T]) pygNames(d *StateDict) {
	d.BindLayer("edge_encoder", l.Edge)
	for i := range l.Pre {
		d.BindLayer(fmt.Sprint("pre_nns.", i, ".0"), l.Pre[i])
		d.BindLayer(fmt.Sprint("post_nns.", i, ".0"), l.Post[i])
	}
	d.BindLayer("lin", l.Out)
	l.Delta.Bind(d, "aggr_module.avg_deg_log")
	d.Ignore("aggr_module.avg_deg_lin")
}

// With returns a copy of l that uses extras. It takes Edges, and Targets of the width of x.
func (l *PNA[T]) With(extras Extras[T]) *PNA[T] {
	return changed(l, func(l *PNA[T]) { l.extras = extras })
}

// Forward applies l to x, which has a row for each column of p.
func (l *PNA[T]) Forward(t *autograd.Tape, p *csr.Pattern, x *autograd.Var[T]) *autograd.Var[T] {
	if !present(t, "nn.PNA", l, p) || !l.extras.fit(t, "nn.PNA", shapeOf(p), nodeFeatures[T]{dense: x}, l.widths) {
		return nil
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		rows, in := shapeOf(p).rows, l.widths.source
		targets, edges := firstRows(cmp.Or(l.extras.Targets, x), rows), filled[T](t, 0, p.Entries(), 1)
		if l.Edge != nil {
			edges = l.Edge.Forward(t, l.extras.Edges)
		}
		degrees, delta := autograd.RowSum(t, autograd.NewSparse[float64](t, p, nil)).Reshape(rows, 1), autograd.Convert[float64](t, l.Delta.Var(t))
		var towers []*autograd.Var[T]
		for i, pre := range l.Pre {
			edge := edges
			if l.Edge != nil {
				edge = pre.term(t, edges, 2*in)
			}
			all := l.aggregates(t, p, pre.term(t, targets, 0), autograd.Convert[T](t, degrees), autograd.OnSources(pre.term(t, x, in)), autograd.OnEdges(edge))
			z := l.Post[i].term(t, targets, 0)
			for k, scaler := range l.options.Scalers {
				factors := autograd.Convert[T](t, autograd.Map(t, pnaScalers[scaler], degrees, delta))
				z = autograd.Add(t, z, autograd.Mul(t, factors, l.Post[i].term(t, all, in+k*all.Size(1))))
			}
			towers = append(towers, z)
		}
		return l.Out.Forward(t, autograd.Concat(t, 1, towers...))
	})
}

// aggregates returns those of the messages side by side. The target's own term is the same in all
// of its messages, so but for a sum it is added afterwards.
func (l *PNA[T]) aggregates(t *autograd.Tape, p *csr.Pattern, own, degrees *autograd.Var[T], source, edge autograd.Operand[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		mean, received := autograd.Message(t, spmm.Mean, p, pnaMessage, source, edge), autograd.Map(t, pnaReceived, own, degrees)
		var all []*autograd.Var[T]
		for _, aggregator := range l.options.Aggregators {
			switch aggregator {
			case MeanAggregator:
				all = append(all, autograd.Add(t, received, mean))
			case SumAggregator: // Half precision cannot hold a degree to multiply the mean by.
				all = append(all, autograd.Message(t, spmm.Sum, p, pnaWhole, source, edge, autograd.OnTargets(own)))
			case StdAggregator: // The deviations sum to 0, and so does the gradient by their mean.
				variance := autograd.Message(t, spmm.Mean, p, pnaVariance, source, edge, autograd.OnTargets(mean.Detach()))
				all = append(all, autograd.Map(t, pnaDeviation, variance))
			default:
				all = append(all, autograd.Add(t, received, autograd.Message(t, reductions[aggregator], p, pnaMessage, source, edge)))
			}
		}
		return autograd.Concat(t, 1, all...)
	})
}
