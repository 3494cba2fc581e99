package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// TopKPoolOptions say how many nodes of each graph are kept.
type TopKPoolOptions = csr.TopOptions

// TopKPool is the pooling of Gao and Ji. It keeps the nodes with the greatest scores in each
// graph of a batch, and gates them, so that the scores have a gradient:
//
//	score[i] = x[i]·Weight / ‖Weight‖
//	y[i]     = x[i]·tanh(score[i])
//
// In a tie the lowest node wins, and NaN is the greatest score. It waits for nothing, and
// can be captured.
type TopKPool[T dense.Float] struct {
	Weight *Param[T] // width, named NAME.weight, uniform in ±1/√width at first

	options TopKPoolOptions
}

// Pooled is the smaller batch that [TopKPool] leaves. The tape owns all of it. Its nodes
// are in the order of their graphs, and in each the greatest score comes first. Its nodes
// and its entries are padded, since only the device knows their numbers.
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
	checkSizes(m, call, size{"width", width, 1})
	m.Fail(errs.In(call, options.Check()))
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
	if !present(t, layer, l, a) || !present(t, layer, l, members) {
		return Pooled[T]{}
	}
	w, g, batch := l.Weight.Var(t), shapeOf(a.Value()), shapeOf(members.Value())
	if n := g.rows; g.cols != n || batch.cols != n || !slices.Equal(x.Shape(), []int{n, w.Size(0)}) {
		t.Fail(errs.In(layer, errs.Shape("x is %v, the graph %dx%d and members %dx%d, for %d nodes of %d features", x.Shape(), n, g.cols, batch.rows, batch.cols, n, w.Size(0))))
	}
	if p := members.Pattern(); !p.Padded() && x.Count() == nil && p.Entries() != g.rows {
		t.Fail(errs.In(layer, errs.Argument("members does not put each node in exactly one graph")))
	}
	scores := autograd.Scope(t, func() *autograd.Var[T] { return autograd.Gemv(t, x, autograd.Div(t, w, autograd.Norm(t, w))) })
	defer scores.Close()
	var p Pooled[T]
	p.Nodes, p.Members = autograd.TopNodes(t, members, scores, l.options)
	p.Graph, p.Entries = autograd.Subgraph(t, a, p.Nodes, 0)
	p.X = autograd.Scope(t, func() *autograd.Var[T] {
		return autograd.Map(t, scoreGate, autograd.Gather(t, x, 0, p.Nodes), autograd.Gather(t, scores, 0, p.Nodes).Reshape(p.Nodes.Len(), 1))
	})
	if t.Err() != nil {
		return Pooled[T]{}
	}
	return p
}
