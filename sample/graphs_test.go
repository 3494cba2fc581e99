package sample_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/sample"
)

// trees returns directed trees of the given sizes, with two features on each node and each edge.
func trees(c *gputest.Case, sizes ...int) *dataset.Collection {
	all := &dataset.Collection{Classes: 3}
	var source, target []int
	for g, size := range sizes {
		for k := 1; k < size; k++ {
			source, target = append(source, len(all.GraphOf)+k), append(target, len(all.GraphOf)+k/3)
		}
		all.Labels, all.GraphOf = append(all.Labels, int32(g%3)), append(all.GraphOf, slices.Repeat([]int32{int32(g)}, size)...)
	}
	draw := func(rows int) *dataset.Dense {
		x := &dataset.Dense{Rows: rows, Cols: 2}
		for i := range 2 * rows {
			x.Values = append(x.Values, float32(math.Sin(float64(i*i+rows))))
		}
		return x
	}
	var err error
	all.Features, all.EdgeFeatures = draw(len(all.GraphOf)), draw(len(source))
	all.Adjacency, err = hostcsr.FromCOO[float32](len(all.GraphOf), len(all.GraphOf), target, source, nil)
	c.Must(err)
	return all
}

// onGraphs is what a layer on a batch of graphs may take.
type onGraphs struct {
	t          *autograd.Tape
	a, members *autograd.Sparse[float64]
	x          *autograd.Var[float64]
	edges      nn.Extras[float64]
}

type graphLayer func(onGraphs) *autograd.Var[float64]

func (g onGraphs) attend(forward func(*autograd.Tape, *attention.Mask, *autograd.Var[float64]) *autograd.Var[float64], done *[]*attention.Mask) *autograd.Var[float64] {
	mask, err := attention.FromPattern(g.t.Handle(), g.a.Pattern())
	g.t.Fail(err)
	*done = append(*done, mask)
	return forward(g.t, mask, g.x)
}

// graphLayers go from two features to two. They add the masks that they make to a list.
func graphLayers(m *nn.Model[float64], masks *[]*attention.Mask) []graphLayer {
	type variable = *autograd.Var[float64]
	gcn, sage := nn.NewGCN(m, "gcn", 2, 2, nn.GCNOptions{}), nn.NewSAGE(m, "sage", 2, 2, nn.SAGEOptions{Aggregator: nn.MaxAggregator, Normalize: true})
	gine := nn.NewGIN(m, "gine", nn.NewLinear(m, "network", 2, 2, nn.LinearOptions{}).Forward, nn.GINOptions{LearnEpsilon: true})
	pna, gated := nn.NewPNA(m, "pna", 2, 2, 0.7, nn.PNAOptions{EdgeFeatures: 2}), nn.NewGatedGCN(m, "gated", 2, 2, nn.GatedGCNOptions{EdgeFeatures: 2})
	gat, gatv2 := nn.NewGAT(m, "gat", 2, 1, nn.GATOptions{Heads: 2, EdgeFeatures: 2}), nn.NewGATv2(m, "gatv2", 2, 1, nn.GATOptions{Heads: 2, EdgeFeatures: 2})
	transformer := nn.NewTransformer(m, "transformer", 2, 1, nn.TransformerOptions{Heads: 2, EdgeFeatures: 2})
	appnp, gru := nn.NewAPPNP(m, 2, 0.1, nn.APPNPOptions{}), nn.NewGRUCell(m, "gru", 2, 2, nn.GRUCellOptions{})
	return []graphLayer{
		func(g onGraphs) variable {
			return gru.Forward(g.t, gcn.Forward(g.t, g.a, g.x), appnp.Forward(g.t, g.a, g.x))
		},
		func(g onGraphs) variable { return sage.Forward(g.t, g.a, g.x) },
		func(g onGraphs) variable { return gine.With(g.edges).Forward(g.t, g.a, g.x) },
		func(g onGraphs) variable { return pna.With(g.edges).Forward(g.t, g.a.Pattern(), g.x) },
		func(g onGraphs) variable { return gated.With(g.edges).Forward(g.t, g.a, g.x) },
		func(g onGraphs) variable { return g.attend(gat.With(g.edges).Forward, masks) },
		func(g onGraphs) variable { return g.attend(gatv2.With(g.edges).Forward, masks) },
		func(g onGraphs) variable { return g.attend(transformer.With(g.edges).Forward, masks) },
		func(g onGraphs) variable { // Without features, only the mask tells which rows are padding.
			x := g.x
			g.x = autograd.Full[float64](g.t, 1, x.Shape()...)
			return autograd.Mul(g.t, x, autograd.Mean(g.t, g.attend(gatv2.With(g.edges).Forward, masks)))
		},
		func(g onGraphs) variable { // A softmax over the nodes of each graph.
			shares := autograd.RowSoftmax(g.t, autograd.NewSparse(g.t, g.members.Pattern(), autograd.Sum(g.t, g.x, 1)))
			return autograd.Mul(g.t, g.x, shares.Values().Reshape(g.x.Size(0), 1))
		},
		func(g onGraphs) variable { // The mean degree, and the mean weight of an edge.
			return autograd.Mul(g.t, g.x, autograd.Add(g.t, autograd.Mean(g.t, autograd.RowSum(g.t, g.a)), autograd.Mean(g.t, g.a.Values())))
		},
	}
}

// learnGraphs trains a model that knows nothing of padding. It returns the weights and the running
// statistics, and how often the step was called.
func learnGraphs(c *gputest.Case, all *dataset.Collection, order []int32, o sample.CollectionOptions, limit int) (state []float64, calls int) {
	m, masks := nn.NewModel[float64](c.H, 1), []*attention.Mask{}
	layers, encoder := graphLayers(m, &masks), nn.NewLinear(m, "encoder", 2, 2, nn.LinearOptions{})
	width := 2 * len(layers)
	ofNodes := nn.NewBatchNorm(m, "nodes", width, nn.BatchNormOptions{Finish: nn.Finish{Activation: activation.ReLU()}})
	ofGraphs := nn.NewBatchNorm(m, "graphs", 3*width, nn.BatchNormOptions{Finish: nn.Finish{Dropout: 0.2}})
	head := nn.NewLinear(m, "head", 3*width, 3, nn.LinearOptions{})
	sgd, err := optim.NewSGD(c.H, []optim.Group[float64]{{Params: m.Params()}}, optim.SGDOptions{Rate: 0.01})
	c.Must(errors.Join(m.Err(), err))
	steps, err := sample.NewRecorder(c.H, func(h *handle.Handle, b *sample.Graphs[float64]) error {
		calls++
		t := autograd.NewTape(h, autograd.Options{})
		defer t.Close()
		g := onGraphs{t, autograd.ConstSparse(t, b.Adjacency), autograd.ConstSparse(t, b.Members), encoder.Forward(t, autograd.Const(t, b.Features)), nn.Extras[float64]{Edges: encoder.Forward(t, autograd.Const(t, b.EdgeFeatures))}}
		var parts []*autograd.Var[float64]
		for _, layer := range layers {
			parts = append(parts, layer(g))
		}
		members, x := g.members, ofNodes.Forward(t, autograd.Concat(t, 1, parts...))
		x = ofGraphs.Forward(t, autograd.Concat(t, 1, nn.SumPool(t, members, x), nn.MeanPool(t, members, x), nn.MaxPool(t, members, x)))
		loss := autograd.CrossEntropy(t, head.Forward(t, x), b.Labels, autograd.LossOptions{})
		return errors.Join(t.Backward(autograd.Scale(t, b.Share, loss)), sgd.Step(h))
	}, sample.RecorderOptions{Limit: limit})
	c.Must(err)
	for b, err := range collectionLoader[float64](c, all, o).InOrder(order) {
		c.Must(errors.Join(err, steps.Step(b)))
	}
	t, parts := autograd.NewTape(c.H, autograd.Options{Inference: true}), []*autograd.Var[float64]{}
	for _, p := range m.Params() {
		parts = append(parts, autograd.Const(t, p.Value).Reshape(-1))
	}
	state, err = autograd.Concat(t, 0, parts...).Value().ToSlice(c.H) // One wait for all.
	c.Must(errors.Join(t.Err(), err, t.Close()))
	for _, mask := range masks {
		c.Must(mask.Close())
	}
	c.Must(errors.Join(steps.Close(), sgd.Close(), m.Close()))
	return state, calls
}

func TestOneRecordingTrainsOnEveryBatchOfGraphs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		small := trees(c, 5, 9, 1, 0, 7, 12, 4)
		for name, test := range map[string]struct {
			all        *dataset.Collection
			order      []int32
			options    sample.CollectionOptions
			recordings int
		}{
			"a last batch of one node":   {small, []int32{0, 1, 3, 4, 5, 6, 1, 5, 4, 2}, sample.CollectionOptions{Batch: 3}, 1},
			"repeats past the largest":   {small, []int32{0, 1, 4, 5, 5, 5, 6, 1, 0}, sample.CollectionOptions{Batch: 3}, 2},
			"a rank without graphs":      {small, []int32{0, 1, 4, 5, 6, 1, 5, 0, 2}, sample.CollectionOptions{Batch: 4, Ranks: 2}, 2},
			"one graph far above others": {trees(c, 5, 9, 7, 2100), []int32{0, 1, 3, 2, 1, 2}, sample.CollectionOptions{Batch: 2}, 2},
		} {
			c.Run(name, func(c *gputest.Case) {
				want, _ := learnGraphs(c, test.all, test.order, test.options, 1)
				got, recordings := learnGraphs(c, test.all, test.order, test.options, 1<<20)
				if !floats.EqualApprox(got, want, 1e-8) || recordings != test.recordings {
					c.Errorf("%d recordings, want %d, leave a state that is %g from that of plain batches", recordings, test.recordings, floats.Distance(got, want, 2))
				}
			})
		}
	})
}
