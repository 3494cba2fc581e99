package sample_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
)

type stepFunc = func(*handle.Handle, *sample.Batch[float64]) error

var always = sample.RecorderOptions{Limit: math.MaxInt}

func recorderOf[T dense.Float](c *gputest.Case, step func(*handle.Handle, *sample.Batch[T]) error, o sample.RecorderOptions) *sample.Recorder[*sample.Batch[T]] {
	r, err := sample.NewRecorder(c.H, step, o)
	return sparsetest.Own(c, r, err)
}

// trained returns the weights of a model with batch norm, dropout and attention, after each batch of two epochs has been given to take.
func trained(c *gputest.Case, features string, take func(step stepFunc, b *sample.Batch[float64]) error) (weights []float64) {
	const nodes, width, classes = 1500, 6, 3
	m := nn.NewModel[float64](c.H, 1)
	defer m.Close()
	finish := nn.Finish{Activation: activation.ELU(), Dropout: 0.3}
	first, norm := nn.NewSAGE(m, "first", width, 8, nn.SAGEOptions{Finish: finish, NoBias: true}), nn.NewBatchNorm(m, "norm", 8, nn.BatchNormOptions{})
	second := nn.NewGAT(m, "second", 8, classes, nn.GATOptions{AttentionDropout: 0.3})
	table := m.NewSparseParam("embedding", nn.Glorot[float64], nodes, width)
	c.Must(m.Err())
	sgd, err := optim.NewSGD(c.H, []optim.Group[float64]{{Params: m.Params(), WeightDecay: 0.1}}, optim.SGDOptions{Rate: 0.05})
	c.Must(err)
	defer sgd.Close()
	classOf := make([]int32, nodes)
	for node := range classOf {
		classOf[node] = int32(node % classes)
	}
	labels, err := dense.FromSlice(c.H, classOf, nodes)
	c.Must(err)
	defer labels.Close()

	step := func(h *handle.Handle, b *sample.Batch[float64]) error {
		t := autograd.NewTape(h, autograd.Options{Nodes: b.Nodes})
		defer t.Close()
		var y *autograd.Var[float64]
		switch a := autograd.ConstSparse(t, b.Blocks[0].Matrix); features {
		case "sparse":
			y = first.ForwardSparse(t, a, autograd.ConstSparse(t, b.SparseFeatures))
		case "dense":
			y = first.Forward(t, a, autograd.Scale(t, 1e-4, autograd.Const(t, b.Features)))
		default:
			y = first.Forward(t, a, autograd.Gather(t, table.Var(t), 0, b.Nodes))
		}
		mask, err := attention.FromPattern(h, b.Blocks[1].Matrix.Pattern())
		if err != nil {
			return err
		}
		defer mask.Close()
		wanted := autograd.Apply(t, "labels", b.Seeds.Shape(), func(h *handle.Handle, y *dense.Tensor[int32]) error { return dense.Gather(h, y, labels, 0, b.Seeds) })
		wanted.Keep()
		return cmp.Or(t.Backward(autograd.CrossEntropy(t, second.Forward(t, mask, norm.Forward(t, y)), wanted.Value(), autograd.LossOptions{})), sgd.Step(h))
	}
	x := numbered(c, nodes, width)
	if features == "sparse" {
		values := sparsetest.Scattered(width, sparsetest.Cycle(nodes, 2, 0, 5)...)
		x, err = sample.FromSparse(sparsetest.Host[float64](c, values, slices.Repeat([]float64{0.5}, values.Entries())))
		c.Must(err)
	}
	g := graphOf(c, skewed[float64](c, nodes, false), sample.GraphOptions{KeepLoops: true, Rescale: true})
	l := loaderOf(c, g, x, some(nodes, 8*30+1), sample.LoaderOptions{Fanout: []int{5, 3}, Batch: 30})
	for epoch := range 2 {
		for b, err := range l.Epoch(epoch) {
			c.Must(cmp.Or(err, take(step, b)))
		}
	}
	for _, p := range m.Params() {
		weights = append(weights, gputest.Values(c, p.Value)...)
	}
	return weights
}

func TestRecordedStepsLearnWhatPlainOnesDo(t *testing.T) {
	for _, features := range []string{"dense", "sparse", "learned"} {
		t.Run(features, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				want := trained(c, features, func(step stepFunc, b *sample.Batch[float64]) error { return step(c.H, b) })
				var r *sample.Recorder[*sample.Batch[float64]]
				batches, captures := 0, 0
				got := trained(c, features, func(step stepFunc, b *sample.Batch[float64]) error {
					if batches++; r == nil {
						r = recorderOf(c, func(h *handle.Handle, b *sample.Batch[float64]) error { captures++; return step(h, b) }, always)
					}
					return r.Step(b)
				})
				if captures < 2 || captures > batches/2 {
					c.Errorf("%d batches take %d captures", batches, captures)
				}
				for i := range want {
					if !(math.Abs(got[i]-want[i]) < 1e-10) {
						c.Fatalf("weight %d of %d is %v, and without padding %v", i, len(want), got[i], want[i])
					}
				}
				afresh := trained(c, features, func(step stepFunc, b *sample.Batch[float64]) error {
					r := recorderOf(c, step, always)
					if b.Total%2 == 0 {
						r.StopRecording()
					}
					return cmp.Or(r.Step(b), r.Close())
				})
				if !slices.Equal(afresh, got) {
					c.Error("the bits depend on the earlier batches, or on whether the step is recorded")
				}
			})
		})
	}
}

func TestAPaddedBatchHasZerosAfterItsOwn(t *testing.T) {
	const nodes, width = 300, 3
	gputest.Run(t, func(c *gputest.Case) {
		x, err := sample.FromSlice(gputest.Round[half.BFloat16](c.Random(nodes*width)), nodes, width)
		c.Must(err)
		l, err := sample.NewLoader(c.H, graphOf(c, skewed[half.BFloat16](c, nodes, true), sample.GraphOptions{}), x, some(nodes, 21),
			sample.LoaderOptions{Fanout: slices.Repeat([]int{2}, 6), Batch: 7})
		sparsetest.Own(c, l, err)
		const most = 1000
		rows, sums := gputest.Output[half.BFloat16](c, gputest.Contiguous, nil, most, width), gputest.Output[half.BFloat16](c, gputest.Contiguous, nil, most, width)
		step := func(h *handle.Handle, b *sample.Batch[half.BFloat16]) error {
			targets, sources := b.Blocks[0].Matrix.Dims()
			return cmp.Or(dense.Fill(h, rows, 0), dense.Fill(h, sums, 0), dense.Copy(h, rows.Slice(0, 0, sources), b.Features),
				spmm.Reduce(h, sums.Slice(0, 0, targets), b.Blocks[0].Matrix, b.Features, spmm.Options[half.BFloat16]{Reduction: spmm.Max}))
		}
		r := recorderOf(c, step, always)
		for b, err := range l.Epoch(0) {
			c.Must(cmp.Or(err, step(c.H, b)))
			wantRows, wantSums := gputest.Values(c, rows), gputest.Values(c, sums)
			c.Must(cmp.Or(dense.Fill(c.H, rows, 1), r.Step(b)))
			gputest.Equal(c, rows, wantRows)
			gputest.Equal(c, sums, wantSums)
		}
	})
}

func TestWhatARecorderPassesOnAndRefuses(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		b, err := graphOf(c, skewed[float64](c, 200, false), sample.GraphOptions{}).Sample(c.H, some(200, 20), []int{3}, 1)
		sparsetest.Own(c, b, err)
		var seen *sample.Batch[float64]
		look := func(_ *handle.Handle, b *sample.Batch[float64]) error { seen = b; return nil }
		timed, cut := *b, *b
		timed.Times, cut.Nodes = []float64{1}, b.Nodes.Slice(0, 0, 3)
		for name, k := range map[string]struct {
			batch *sample.Batch[float64]
			limit int
		}{"large": {b, 10}, "timed": {&timed, 1e6}, "changed": {&cut, 1e6}} {
			if c.Must(recorderOf(c, look, sample.RecorderOptions{Limit: k.limit}).Step(k.batch)); seen != k.batch {
				c.Errorf("a %s batch is padded", name)
			}
		}

		closed := recorderOf(c, look, always)
		c.Must(closed.Close())
		waits := recorderOf(c, func(h *handle.Handle, _ *sample.Batch[float64]) error { return h.Sync() }, always)
		_, negative := sample.NewRecorder(c.H, look, sample.RecorderOptions{Limit: -1})
		_, noStep := sample.NewRecorder[*sample.Batch[float64]](c.H, nil, always)
		for name, err := range map[string]error{"a wait": waits.Step(b), "no batch": waits.Step(nil), "the limit": negative, "no step": noStep} {
			if !errors.Is(err, handle.ErrArgument) {
				c.Errorf("%s gives %v", name, err)
			}
		}
		if err := closed.Step(b); !errors.Is(err, handle.ErrClosed) {
			c.Errorf("a closed recorder gives %v", err)
		}
	})
}
