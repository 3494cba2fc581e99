package optim_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// table is an embedding and a bias, with their optimiser.
type table[T dense.Float] struct {
	*nn.Embedding[T]
	bias *nn.Param[T]
	o    *optim.Optimizer
}

func newTable[T dense.Float](c *gputest.Case, create maker[T], decay float64, sparse bool, rows, width int) table[T] {
	m := nn.NewModel[T](c.H, 1)
	c.Cleanup(func() { c.Must(m.Close()) })
	e := table[T]{Embedding: nn.NewEmbedding(m, "e", rows, width, nn.EmbeddingOptions{Sparse: sparse}), bias: m.NewParam("bias", nil, width)}
	c.Must(m.Err())
	e.o = create.on(c, optim.Group[T]{Params: m.Params(), WeightDecay: decay})
	return e
}

// counter returns a table of zeros, from whose rows a step takes their gradient.
func counter[T dense.Float](c *gputest.Case, rows int) table[T] {
	e := newTable(c, sgd[T](optim.SGDOptions{Rate: 1}), 0, true, rows, 1)
	c.Must(dense.Fill(c.H, e.Weight.Value, 0))
	return e
}

// pass takes the gradient of a sum in which lookup k has the factor k+1.
func (e table[T]) pass(h *handle.Handle, options autograd.Options, lookups ...*dense.Tensor[int32]) error {
	t := autograd.NewTape(h, options)
	defer t.Close()
	loss := autograd.Sum(t, e.bias.Var(t))
	for k, ids := range lookups {
		loss = autograd.AddScaled(t, 1, loss, float64(k+1), autograd.Sum(t, e.Forward(t, ids)))
	}
	return t.Backward(loss)
}

func idsOf(c *gputest.Case, ids ...float64) *dense.Tensor[int32] {
	return gputest.Output[int32](c, gputest.Contiguous, ids, len(ids))
}

func record(c *gputest.Case, body func(*handle.Handle) error) *handle.Recording {
	r, err := c.H.Capture(body)
	c.Must(err)
	c.Cleanup(func() { c.Must(r.Close()) })
	return r
}

// The values are PyTorch 2.13's in float64, for an Embedding with sparse=True.
func TestSparseStepsMatchPyTorch(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, peer := range []struct {
			create maker[float64]
			want   []float64
		}{
			{adam[float64](optim.AdamOptions{Rate: 0.125, Epsilon: 1e-30}), []float64{ // SparseAdam
				-0.5769969704032254, -0.33275378564280084, -0.13881382101311715, 0.07500029449899621, 0,
				0.08483942880959114, -0.14374915255814874, 0.04509980411867069, 1, 1.25,
			}},
			{sgd[float64](optim.SGDOptions{Rate: 0.125}), []float64{-0.2109375, -0.158203125, -0.10546875, -0.052734375, 0, 0.140625, 0.0889892578125, 0.13348388671875, 1, 1.25}},
		} {
			e := newTable(c, peer.create, 0, true, 5, 2)
			c.Must(e.Weight.Value.SetSlice(c.H, []float64{-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 1.25}))
			for n := range 6 {
				t := autograd.NewTape(c.H, autograd.Options{})
				x := e.Forward(t, idsOf(c, float64(n%3), 3, float64(n%2)))
				c.Must(cmp.Or(t.Backward(autograd.Sum(t, autograd.Mul(t, x, x))), e.o.Step(c.H), t.Close()))
			}
			gputest.Expect(c, e.Weight.Value, gputest.Want{Values: peer.want, Magnitudes: slices.Repeat([]float64{4}, 10), Terms: 12})
		}
	})
}

// keepRows returns a function that puts back the rows of x which are not listed.
func keepRows[T dense.Float](c *gputest.Case, x *dense.Tensor[T], listed []float64) func() {
	if x == nil {
		return func() {}
	}
	before := gputest.Values(c, x)
	return func() {
		after := gputest.Values(c, x)
		for i := range after {
			if !slices.Contains(listed, float64(i/x.Size(1))) {
				after[i] = before[i]
			}
		}
		c.Must(x.SetSlice(c.H, gputest.Round[T](after)))
	}
}

func testLazySteps[T dense.Float](c *gputest.Case) {
	const rows, width = 23, 8
	clip, schedule := optim.Clip{Norm: 9, Value: 0.75}, optim.Schedule{Warmup: 3}
	for name, create := range map[string]maker[T]{
		"SGD":      sgd[T](optim.SGDOptions{Rate: 0.1}),
		"Nesterov": sgd[T](optim.SGDOptions{Rate: 0.01, Momentum: 0.9, Nesterov: true, Clip: clip}),
		"Adam":     adam[T](optim.AdamOptions{Rate: 0.01, Clip: clip}),
		"AdamW":    adamW[T](optim.AdamOptions{Rate: 0.001, Schedule: schedule}),
	} {
		c.Run(name, func(c *gputest.Case) {
			whole, direct, replayed := newTable(c, create, 0.25, false, rows, width), newTable(c, create, 0.25, true, rows, width), newTable(c, create, 0.25, true, rows, width)
			ids, random := gputest.Output[int32](c, gputest.Padded, nil, 3, 4), rand.New(rand.NewPCG(1, 2))
			step := func(e table[T]) func(*handle.Handle) error {
				return func(h *handle.Handle) error {
					adding := autograd.Options{Accumulate: true}
					return errors.Join(e.pass(h, adding, ids.Index(1, 0), ids.Slice(1, 1, 3)), e.pass(h, adding, ids.Index(1, 3)), e.o.Step(h))
				}
			}
			recording := record(c, step(replayed))
			for range 5 {
				listed := make([]float64, ids.Len())
				for i := range listed {
					listed[i] = float64(random.IntN(rows))
				}
				c.Must(ids.SetSlice(c.H, gputest.Round[int32](listed)))
				undo := []func(){keepRows(c, whole.Weight.Value, listed)}
				for _, part := range []string{"master", "momentum", "first_moment", "second_moment"} {
					state := whole.o.State()
					undo = append(undo, keepRows(c, state.Float32["e.weight."+part], listed), keepRows(c, state.Float64["e.weight."+part], listed))
				}
				c.Must(errors.Join(step(whole)(c.H), step(direct)(c.H), recording.Replay()))
				for _, f := range undo {
					f()
				}
				for _, e := range []table[T]{direct, replayed} {
					gputest.Equal(c, e.Weight.Value, gputest.Values(c, whole.Weight.Value))
					gputest.Equal(c, e.bias.Value, gputest.Values(c, whole.bias.Value))
				}
			}
		})
	}
}

func TestASparseStepIsTheDenseOneOnItsRows(t *testing.T) {
	gputest.RunFloats(t, testLazySteps[float32], testLazySteps[float64], testLazySteps[half.Float16], testLazySteps[half.BFloat16])
}

func TestASparseGradientIsUsedOnce(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e, plain := counter[float32](c, 3), autograd.Options{}
		step := func(steps float64, want ...float64) {
			c.Helper()
			c.Must(e.o.Step(c.H))
			gputest.Equal(c, e.Weight.Value, want)
			gputest.Equal(c, e.o.Steps(), []float64{steps})
		}
		step(0, 0, 0, 0)

		// A pass overwrites the one before, and keeps its own copy of the ids.
		ids := idsOf(c, 1, 1)
		c.Must(errors.Join(e.pass(c.H, plain, idsOf(c, 0)), e.pass(c.H, plain, ids), dense.Fill(c.H, ids, 2)))
		step(1, 0, -2, 0)
		step(1, 0, -2, 0)

		c.Must(errors.Join(e.pass(c.H, plain, ids), e.pass(c.H, plain)))
		step(2, 0, -2, 0)
		c.Must(e.pass(c.H, plain, idsOf(c)))
		step(3, 0, -2, 0)

		// Ids that change before Backward fail it, and then no pass has left a gradient.
		c.Must(e.pass(c.H, plain, ids))
		tape := autograd.NewTape(c.H, autograd.Options{Accumulate: true})
		defer tape.Close()
		loss := autograd.Sum(tape, e.Forward(tape, ids))
		if c.Must(dense.Fill(c.H, ids, 0)); tape.Backward(loss) == nil {
			c.Error("Backward took ids that had been refilled")
		}
		step(3, 0, -2, 0)
		c.Must(errors.Join(e.pass(c.H, autograd.Options{Accumulate: true}, ids), e.Weight.SparseGrad.Scale(c.H, 0.25)))
		step(4, -0.5, -2, 0)
	})
}

func TestATableThatIsAlsoUsedWhole(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e, grad := counter[half.BFloat16](c, 3), gputest.Output[half.BFloat16](c, gputest.Padded, nil, 3, 1)
		tape := autograd.NewTape(c.H, autograd.Options{})
		defer tape.Close()
		c.Must(tape.Backward(autograd.Add(tape, autograd.Sum(tape, e.Weight.Var(tape)), autograd.Sum(tape, e.Forward(tape, idsOf(c, 2, 2))))))
		c.Must(errors.Join(e.Weight.SparseGrad.ToDense(c.H, grad), e.o.Step(c.H)))
		gputest.Equal(c, grad, []float64{1, 1, 3})
		gputest.Equal(c, e.Weight.Value, []float64{-1, -1, -3})
	})
}

func TestPassesRecordedWithoutTheirStep(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for accumulate, want := range map[bool][]float64{true: {-1, -1, -2}, false: {0, 0, -1}} {
			e, ids := counter[float32](c, 3), idsOf(c, 0)
			pass := record(c, func(h *handle.Handle) error { return e.pass(h, autograd.Options{Accumulate: accumulate}, ids) })
			step := record(c, e.o.Step)
			for _, id := range []float64{2, 0, 1, 2} {
				c.Must(errors.Join(dense.Fill(c.H, ids, id), pass.Replay()))
			}
			_, err := c.H.Capture(e.o.Step)
			if !errors.Is(err, handle.ErrArgument) || !errors.Is(step.Replay(), handle.ErrArgument) {
				c.Errorf("a step was recorded or replayed without the passes of its gradient: %v", err)
			}
			c.Must(errors.Join(pass.Close(), e.o.Step(c.H)))
			gputest.Equal(c, e.Weight.Value, want)
		}
	})
}

func TestABadIDMovesNoRow(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e := counter[float32](c, 3)
		c.Must(errors.Join(e.pass(c.H, autograd.Options{}, idsOf(c, 1, 3, -1)), e.o.Step(c.H)))
		if _, err := e.Weight.Value.ToSlice(c.H); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("reading the table gave %v", err)
		}
		gputest.Equal(c, e.Weight.Value, []float64{0, -1, 0})
		_ = c.H.Sync() // It reports the bad ids of the lookup too.
	})
}

func TestSparseGradientsInFloat16(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		// Each term of this mean is too small for float16, and their sum is not.
		e, ids := counter[half.Float16](c, 2), idsOf(c, 1).Broadcast(1<<16)
		step := func(factor float64, options autograd.Options) {
			t := autograd.NewTape(c.H, options)
			loss := autograd.Scale(t, factor, autograd.Mean(t, e.Forward(t, ids)))
			c.Must(cmp.Or(t.Backward(loss), e.o.Step(c.H), t.Close()))
		}
		step(1.0/1024, autograd.Options{})
		gputest.Equal(c, e.Weight.Value, []float64{0, -1.0 / 1024})
		step(4, autograd.Options{LossScale: 32768}) // It overflows.
		gputest.Equal(c, e.Weight.Value, []float64{0, -1.0 / 1024})
		gputest.Equal(c, e.o.Steps(), []float64{1})
	})
}

func TestASparseStepNeedsNoCopyOfItsTable(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const rows, width = 20_000, 16
		e, ids := newTable(c, adam[float32](optim.AdamOptions{}), 0, true, rows, width), idsOf(c, 7, 19_999, 7)
		before := c.H.Memory().InUse
		c.H.ResetPeak()
		for range 3 {
			c.Must(errors.Join(e.pass(c.H, autograd.Options{}, ids), e.o.Step(c.H)))
		}
		if m := c.H.Memory(); m.InUse != before || m.Peak-before > 2*4*rows {
			c.Errorf("the steps began with %d bytes, and ended with %+v", before, m)
		}
	})
}
