package nn

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// TopKPoolOptions say how many nodes of each graph are kept. Give at most one of them.
// The zero value keeps half.
type TopKPoolOptions struct {
	// Ratio is the share of the nodes, up to 1. Their number is rounded up.
	Ratio float64
	// Nodes is their number. A smaller graph keeps all that it has.
	Nodes int
}

// TopKPool is the pooling of Gao and Ji. It keeps the nodes with the greatest scores in each
// graph of a batch, and gates them, so that the scores have a gradient:
//
//	score[i] = x[i]·Weight / ‖Weight‖
//	y[i]     = x[i]·tanh(score[i])
//
// In a tie the lowest node wins, and NaN is the greatest score. It waits for the device, so
// it cannot be captured.
type TopKPool[T dense.Float] struct {
	Weight *Param[T] // width, named NAME.weight, uniform in ±1/√width at first

	options TopKPoolOptions
}

// Pooled is the smaller batch that [TopKPool] leaves. The tape owns all of it. Its nodes
// are in the order of their graphs, and in each the greatest score comes first.
type Pooled[T dense.Float] struct {
	X *autograd.Var[T]
	// Graph has the edges among those nodes, with their weights. It is not normalised again.
	Graph *autograd.Sparse[T]
	// Members is their [Membership].
	Members *autograd.Sparse[T]
	// Nodes and Entries have the number that each node, and each entry of Graph, had before.
	// [autograd.Gather] takes them, as for the features of the edges.
	Nodes, Entries *dense.Tensor[int32]
}

var scoreGate = formula.MustParse(`func(x, score) { return x * tanh(score) }`)

// NewTopKPool adds a layer for features of the given width to m.
func NewTopKPool[T dense.Float](m *Model[T], name string, width int, options TopKPoolOptions) *TopKPool[T] {
	call := "nn.NewTopKPool: " + name
	checkSizes(m, call, size{"width", width, 1}, size{"Nodes", options.Nodes, 0})
	checkRate(m, call, "Ratio", options.Ratio)
	if options.Ratio != 0 && options.Nodes != 0 {
		m.Fail(errs.In(call, errs.Argument("both Ratio and Nodes are given")))
	}
	l := &TopKPool[T]{m.NewParam(name+".weight", fanIn[T](width), width), options}
	m.AddPyGNames(name, l, func(d *StateDict) { // those of TopKPooling
		l.Weight.BindView(d, "select.weight", func(w *dense.Tensor[T]) *dense.Tensor[T] { return w.Reshape(1, width) })
	})
	return built(m, l)
}

// Forward applies l to x, which has a row for each node of the square a. members is the
// batch's [Membership]. After an error all that it returns is nil.
func (l *TopKPool[T]) Forward(t *autograd.Tape, a, members *autograd.Sparse[T], x *autograd.Var[T]) Pooled[T] {
	const layer = "nn.TopKPool"
	t.RefuseCapture(layer + ", which chooses on the host,")
	if !present(t, layer, l, a) || !present(t, layer, l, members) {
		return Pooled[T]{}
	}
	w, g, batch := l.Weight.Var(t), shapeOf(a.Value()), shapeOf(members.Value())
	if n := g.rows; g.cols != n || batch.cols != n || !slices.Equal(x.Shape(), []int{n, w.Size(0)}) {
		t.Fail(errs.In(layer, errs.Shape("x is %v, the graph %dx%d and members %dx%d, for %d nodes of %d features", x.Shape(), n, g.cols, batch.rows, batch.cols, n, w.Size(0))))
	}
	scores := autograd.Scope(t, func() *autograd.Var[T] { return autograd.Gemv(t, x, autograd.Div(t, w, autograd.Norm(t, w))) })
	defer scores.Close()
	kept := l.choose(t, members, scores)
	p := Pooled[T]{Nodes: autograd.Indices(t, kept)}
	p.Graph, p.Entries = submatrix(t, a, kept, kept)
	p.Members, _ = submatrix(t, members, countFrom(0, batch.rows), kept)
	p.X = autograd.Scope(t, func() *autograd.Var[T] {
		return autograd.Map(t, scoreGate, autograd.Gather(t, x, 0, p.Nodes), autograd.Gather(t, scores, 0, p.Nodes).Reshape(len(kept), 1))
	})
	if t.Err() != nil {
		return Pooled[T]{}
	}
	return p
}

// choose returns the nodes to keep.
func (l *TopKPool[T]) choose(t *autograd.Tape, members *autograd.Sparse[T], scores *autograd.Var[T]) (kept []int32) {
	wide := autograd.Convert[float64](t, scores.Detach())
	defer wide.Close()
	if t.Err() != nil {
		return nil
	}
	score, err := wide.Value().ToSlice(t.Handle())
	t.Fail(errs.In("nn.TopKPool", err))
	batch, err := numbered(t.Handle(), members.Pattern())
	if t.Fail(errs.In("nn.TopKPool", err)); t.Err() != nil {
		return nil
	}
	starts, nodes, _ := batch.Raw()
	if !slices.Equal(slices.Sorted(slices.Values(nodes)), countFrom(0, len(score))) {
		t.Fail(errs.In("nn.TopKPool", errs.Argument("members does not put each node in exactly one graph")))
	}
	for g := range len(starts) - 1 {
		graph := slices.Clone(nodes[starts[g]:starts[g+1]])
		// Compare puts NaN first, so it is the negated scores that rise.
		slices.SortFunc(graph, func(i, j int32) int { return cmp.Or(cmp.Compare(-score[i], -score[j]), cmp.Compare(i, j)) })
		kept = append(kept, graph[:l.options.keep(len(graph))]...)
	}
	return kept
}

// keep returns how many of a graph's nodes are kept.
func (o TopKPoolOptions) keep(nodes int) int {
	if o.Nodes > 0 {
		return min(o.Nodes, nodes)
	}
	const slack = 1 - 0x1p-48 // Or else 0.07 of 100, which is 7.000000000000001, would be 8.
	return int(math.Ceil(cmp.Or(o.Ratio, 0.5) * float64(nodes) * slack))
}

// submatrix returns those rows and columns of a, and the number that each entry has in a.
func submatrix[T dense.Float](t *autograd.Tape, a *autograd.Sparse[T], rows, cols []int32) (*autograd.Sparse[T], *dense.Tensor[int32]) {
	if t.Err() != nil {
		return nil, nil
	}
	var part *csr.Matrix[float64]
	m, err := numbered(t.Handle(), a.Pattern())
	if err == nil {
		m, err = m.Submatrix(rows, cols)
	}
	if err == nil {
		part, err = csr.Upload(t.Handle(), m)
	}
	if t.Fail(errs.In("nn.TopKPool", err)); err != nil {
		return nil, nil
	}
	defer part.Close()
	entries := autograd.Convert[int32](t, autograd.Const(t, part.Values()))
	entries.Keep()
	var values *autograd.Var[T]
	if a.Value().Values() != nil {
		values = autograd.Gather(t, a.Values(), -1, entries.Value())
	}
	return autograd.NewSparse(t, part.Pattern(), values), entries.Value()
}

// numbered downloads p, with the number of each entry as its value. In a transposed view
// those are not in order.
func numbered(h *handle.Handle, p *csr.Pattern) (*hostcsr.Matrix[float64], error) {
	numbers := make([]float64, p.Entries())
	for k := range numbers {
		numbers[k] = float64(k)
	}
	values, err := dense.FromSlice(h, numbers, len(numbers))
	if err != nil {
		return nil, err
	}
	defer values.Close()
	m, err := csr.New(p, values)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return m.Download(h)
}
