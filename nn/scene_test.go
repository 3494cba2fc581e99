package nn_test

import (
	"io"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

// A directed graph, in the order of its entries. Node 1 only sends, node 3 has a
// loop, and node 5 is isolated. The targets may be cut short after node 3.
var (
	sceneTargets = []int32{0, 0, 0, 2, 3, 3, 3}
	sceneSources = []int32{1, 2, 4, 0, 1, 3, 4}
	sceneWeights = []float64{0.5, -1, 2, 1.5, 0.25, 1, -0.75}
	sceneTypes   = []int32{0, 3, 0, 1, 0, 1, 0} // Relation 2 has no edge.
)

const sceneNodes, sceneRelations = 6, 4

// form is a way to give a layer its inputs.
type form struct {
	rows, in       int
	target, edge   int // the widths of the extras, or 0
	sparse, weight bool
}

// scene is the inputs of a form on a device, and a model for a layer.
type scene[T dense.Float] struct {
	form
	c                 *gputest.Case
	m                 *nn.Model[T]
	graph             *csr.Matrix[T]
	mask              *attention.Mask
	relations         *nn.Relations[T]
	everywhere        *csr.Matrix[T] // the pattern of x
	x, targets, edges *nn.Param[T]   // parameters, so that their gradients are checked too
}

func closing[C io.Closer](c *gputest.Case, resource C) C {
	c.Cleanup(func() { c.Must(resource.Close()) })
	return resource
}

func newScene[T dense.Float](c *gputest.Case, f form) *scene[T] {
	s := &scene[T]{form: f, c: c, m: closing(c, nn.NewModel[T](c.H, 1))}
	edges := nn.TypedEdges{Sources: sceneNodes, Targets: f.rows, Relations: sceneRelations, Source: sceneSources, Target: sceneTargets, Relation: sceneTypes}
	var values []T
	if f.weight {
		values, edges.Weight = gputest.Round[T](sceneWeights), sceneWeights
	}
	s.graph = closing(c, must(csr.Upload(c.H, must(hostcsr.FromCOO(f.rows, sceneNodes, sceneTargets, sceneSources, values)))))
	s.mask = closing(c, must(attention.FromPattern(c.H, s.graph.Pattern())))
	s.relations = closing(c, must(nn.NewRelations[T](c.H, edges)))
	s.x = s.m.NewParam("x", nil, sceneNodes, f.in)
	s.everywhere = closing(c, must(csr.FromDense(c.H, gputest.Input[T](c, gputest.Contiguous, nil, sceneNodes, f.in))))
	if f.target > 0 {
		s.targets = s.m.NewParam("targets", nil, f.rows, f.target)
	}
	if f.edge > 0 {
		s.edges = s.m.NewParam("edges", nil, len(sceneSources), f.edge)
	}
	return s
}

// graphLayer is a layer that takes its graph as a G.
type graphLayer[T dense.Float, G any] interface {
	Forward(*autograd.Tape, G, *autograd.Var[T]) *autograd.Var[T]
	ForwardSparse(*autograd.Tape, G, *autograd.Sparse[T]) *autograd.Var[T]
}

func feed[T dense.Float, G any](s *scene[T], t *autograd.Tape, l graphLayer[T, G], graph G) *autograd.Var[T] {
	if s.sparse {
		return l.ForwardSparse(t, graph, autograd.Sample(t, s.everywhere.Pattern(), s.x.Var(t)))
	}
	return l.Forward(t, graph, s.x.Var(t))
}

func (s *scene[T]) extras(t *autograd.Tape, weights *dense.Tensor[T]) nn.Extras[T] {
	extras := nn.Extras[T]{Attention: weights}
	if s.targets != nil {
		extras.Targets = s.targets.Var(t)
	}
	if s.edges != nil {
		extras.Edges = s.edges.Var(t)
	}
	return extras
}

func (s *scene[T]) receivers(x table) []receiver {
	targets, features := x, make(table, len(sceneSources))
	if s.targets != nil {
		targets = tableOf(s.c, s.targets.Value)
	}
	if s.edges != nil {
		features = tableOf(s.c, s.edges.Value)
	}
	receivers := make([]receiver, s.rows)
	for i := range receivers {
		receivers[i].x = targets[i]
	}
	for k, i := range sceneTargets {
		a := arrival{entry: k, source: int(sceneSources[k]), weight: 1, x: x[sceneSources[k]], features: features[k]}
		if s.weight {
			a.weight = sceneWeights[k]
		}
		receivers[i].arrivals = append(receivers[i].arrivals, a)
	}
	return receivers
}

// check compares a layer with its formula for each target.
func (s *scene[T]) check(forward func(*autograd.Tape) *autograd.Var[T], formula func(receiver) []float64) {
	checkLayer(s.c, s.m, forward, func() (want []float64) {
		for _, r := range s.receivers(tableOf(s.c, s.x.Value)) {
			want = append(want, formula(r)...)
		}
		return want
	})
}

// checkLayer gives m random parameters. It compares forward with want, its gradients
// with finite differences, and a replay of both directions with a plain run.
func checkLayer[T dense.Float](c *gputest.Case, m *nn.Model[T], forward func(*autograd.Tape) *autograd.Var[T], want func() []float64) {
	c.Must(m.Err())
	for _, p := range m.Params() {
		c.Must(p.Value.SetSlice(c.H, gputest.Round[T](c.Random(p.Value.Len()))))
	}
	infer := func() ([]float64, []int) {
		t := autograd.NewTape(c.H, autograd.Options{Inference: true})
		defer t.Close()
		y := forward(t)
		c.Must(t.Err())
		return gputest.Values(c, y.Value()), y.Shape()
	}
	got, shape := infer()
	expectNear[T](c, "the result", got, want())

	dy := gputest.Input[T](c, gputest.Contiguous, nil, shape...)
	step := func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		return t.Backward(autograd.Sum(t, autograd.Mul(t, forward(t), autograd.Const(t, dy))))
	}
	takeGradients := func() (grads table) {
		for _, p := range m.Params() {
			grads = append(grads, gputest.Values(c, p.Grad))
			c.Must(dense.Fill(c.H, p.Grad, 0))
		}
		return grads
	}
	c.Must(closing(c, must(c.H.Capture(step))).Replay())
	replayed := takeGradients()
	c.Must(step(c.H))
	// Finite differences only repeat the forward pass, which takes a sanitizer minutes.
	differences := !testing.Short() || c.H.Backend() == handle.CPU
	for i, grad := range takeGradients() {
		p := m.Params()[i]
		if !slices.Equal(grad, replayed[i]) {
			c.Errorf("the gradient of %s is %v, and in a replay %v", p.Name, grad, replayed[i])
		}
		if value, ok := any(p.Value).(*dense.Tensor[float64]); ok && differences {
			// The squares keep the scale of a gradient that is 0, as that of a key's bias is.
			for k, v := range gputest.Values(c, value) {
				grad[k] += v
			}
			gputest.Gradient(c, value, grad, func() float64 {
				y, _ := infer()
				v := gputest.Values(c, value)
				return floats.Dot(y, gputest.Values(c, dy)) + floats.Dot(v, v)/2
			})
		}
	}
}

// expectNear allows eight roundings of the largest value, for a layer's few steps.
func expectNear[T dense.Float](c *gputest.Case, what string, got, want []float64) {
	c.Helper()
	rounding := 1e-13
	switch any(*new(T)).(type) {
	case float32:
		rounding = 0x1p-23
	case half.BFloat16:
		rounding = 0x1p-8
	}
	tolerance := 8 * rounding * floats.Norm(want, math.Inf(1))
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		c.Errorf("%s is %v, want %v", what, got, want)
	}
}
