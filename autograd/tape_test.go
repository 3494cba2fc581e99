package autograd_test

import (
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/sddmm"
)

// probe is the identity, as a user's operation that calls seen from its gradient.
func probe(t tape, x variable, seen func() error) variable {
	y := autograd.Apply(t, "probe", x.Shape(), func(h *handle.Handle, y tensor) error { return dense.Copy(h, y, x.Value()) }, x)
	autograd.Derive(y, x, func(h *handle.Handle, dx, dy tensor) error { return errors.Join(seen(), dense.Copy(h, dx, dy)) })
	return y
}

func TestOnlyNeededGradientsAreComputed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		refuse := func() error { return errors.New("a gradient was computed for nothing") }
		x, dx := watch(c, t, []float64{3}, 1)
		unused, dunused := watch(c, t, nil, 2)
		probe(t, unused, refuse)
		c.Must(t.Backward(autograd.Mul(t, x, probe(t, autograd.Const(t, x.Value()), refuse))))
		gputest.Equal(c, dx, []float64{3})
		gputest.Equal(c, dunused, []float64{0, 0})
	})
}

func TestWatchingTwiceSharesTheGradient(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		x, dx := watch(c, t, []float64{3}, 1)
		c.Must(x.Close())
		c.Must(t.Backward(autograd.Mul(t, x, autograd.Watch(t, x.Value(), dx))))
		gputest.Equal(c, dx, []float64{6})
	})
}

func TestMemoryIsFreedEarly(t *testing.T) {
	const n, bytes, depth = 512, 8 * 512, 6
	gputest.Run(t, func(c *gputest.Case) {
		x, dx := input(c, nil, n), gputest.Output[float64](c, gputest.Contiguous, nil, n)
		base := c.H.Memory().InUse
		expect := func(when string, want int64) {
			if got := (c.H.Memory().InUse - base) / bytes; got != want {
				c.Errorf("%s the tape holds %d tensors, want %d", when, got, want)
			}
		}
		t := newTape(c, autograd.Options{})
		y := autograd.Watch(t, x, dx)
		for level := range int64(depth) {
			y = autograd.ReLU(t, probe(t, autograd.Scale(t, 2, y), func() error {
				expect("in a gradient", level+2) // the ReLUs below, dy and dx
				return nil
			}))
		}
		expect("after the forward pass", 3*depth)
		c.Must(t.Backward(autograd.Sum(t, y)))
		expect("after Backward", 0)

		for options, want := range map[autograd.Options]int64{{}: depth, inference: 0} {
			t := autograd.NewTape(c.H, options)
			y := autograd.Watch(t, x, dx)
			for range depth {
				scaled := autograd.Scale(t, 2, y)
				c.Must(y.Close())
				y = autograd.ReLU(t, scaled)
				c.Must(scaled.Close())
			}
			c.Must(y.Close())
			expect("with every result closed", want)
			c.Must(t.Close())
			expect("after Close", 0)
		}
	})
}

func TestForwardPassesHoldNothing(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	gputest.Run(t, func(c *gputest.Case) {
		p := pattern(c, 2, 2, []int{0, 1}, []int{1, 1})
		x, dx := input(c, nil, 2, 2), gputest.Output[float64](c, gputest.Contiguous, nil, 2, 2)
		steps := 1000
		if testing.Short() {
			steps = 20
		}
		var warm handle.MemoryStats
		for step := 1; step <= steps; step++ {
			t := autograd.NewTape(c.H, autograd.Options{})
			v := autograd.Watch(t, x, dx)
			autograd.SpMM(t, autograd.RowSoftmax(t, autograd.SDDMM(t, p, v, v.T())), v)
			if c.Must(errors.Join(t.Err(), t.Close())); step == 10 {
				warm = c.H.Memory()
			}
		}
		if got := c.H.Memory(); got != warm {
			c.Errorf("the last step holds %+v, and step 10 held %+v", got, warm)
		}
	})
}

func TestMistakes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		p := pattern(c, 2, 2, []int{0}, []int{1})
		fine := func() error { return nil }
		for _, test := range []struct {
			want    string
			kind    error
			mistake func(t tape, x variable, dx tensor)
		}{
			{"autograd.MatMul: blas.Gemm", handle.ErrShape, func(t tape, x variable, _ tensor) { autograd.MatMul(t, x, x) }},
			{"autograd.MatMul: blas.Gemm", handle.ErrShape, func(t tape, x variable, _ tensor) { autograd.MatMul(t, x, x.Index(0, 0)) }},
			{"autograd.Add: dense.Add", handle.ErrShape, func(t tape, x variable, _ tensor) { autograd.Add(t, x, x.T()) }},
			{"autograd.Sum: dense.Sum", handle.ErrShape, func(t tape, x variable, _ tensor) { autograd.Sum(t, x, 2) }},
			{"autograd.SpMM: spmm.Mul", handle.ErrShape, func(t tape, x variable, _ tensor) {
				autograd.SpMM(t, autograd.NewSparse[float64](t, p, nil), x.T())
			}},
			{"autograd.NewSparse", handle.ErrShape, func(t tape, x variable, _ tensor) { autograd.NewSparse(t, p, x) }},
			{"autograd.SDDMM", handle.ErrArgument, func(t tape, x variable, _ tensor) { autograd.SDDMM(t, nil, x, x.T()) }},
			{"autograd.ConstSparse", handle.ErrArgument, func(t tape, _ variable, _ tensor) { autograd.ConstSparse[float64](t, nil) }},
			{"Var.Reshape", handle.ErrShape, func(_ tape, x variable, _ tensor) { x.T().Reshape(5) }},
			{"Var.Permute", handle.ErrShape, func(_ tape, x variable, _ tensor) { x.Permute(0, 5) }},
			{"rate is 2", handle.ErrArgument, func(t tape, x variable, _ tensor) { autograd.Dropout(t, x, nil, 2) }},
			{"generator is nil", handle.ErrArgument, func(t tape, x variable, _ tensor) { autograd.Dropout(t, x, nil, 0.5) }},
			{"labels is 1, logits is 2x3", handle.ErrShape, func(t tape, x variable, _ tensor) {
				autograd.CrossEntropy(t, x, indices(c, 0), autograd.LossOptions{})
			}},
			{"logits is 6", handle.ErrShape, func(t tape, x variable, _ tensor) {
				autograd.Accuracy(t, x.Reshape(6), indices(c, 0), autograd.LossOptions{})
			}},
			{"x is 3x2, grad is 2x3", handle.ErrShape, func(t tape, x variable, dx tensor) { autograd.Watch(t, x.Value().T(), dx) }},
			{"grad overlaps x", handle.ErrArgument, func(t tape, _ variable, dx tensor) { autograd.Watch(t, dx, dx) }},
			{"another tensor", handle.ErrArgument, func(t tape, _ variable, dx tensor) { autograd.Watch(t, input(c, nil, 2, 3), dx) }},
			{"input 2 is nil", handle.ErrArgument, func(t tape, x variable, _ tensor) { autograd.Mul(t, x, nil) }},
			{"another tape", handle.ErrArgument, func(t tape, x variable, _ tensor) {
				autograd.ReLU(t, autograd.Const(newTape(c, inference), x.Value()))
			}},
			{"the result of autograd.ReLU, is closed", handle.ErrClosed, func(t tape, x variable, _ tensor) {
				y := autograd.ReLU(t, x)
				c.Must(y.Close())
				y.T()
			}},
			{"the tape is closed", handle.ErrClosed, func(t tape, x variable, _ tensor) {
				c.Must(t.Close())
				autograd.ReLU(t, x)
			}},
			{"the loss is 2x3", handle.ErrShape, func(t tape, x variable, _ tensor) { t.Fail(t.Backward(x)) }},
			{"backward already", handle.ErrArgument, func(t tape, x variable, _ tensor) {
				loss := autograd.Sum(t, x)
				c.Must(t.Backward(loss))
				t.Fail(t.Backward(loss))
			}},
			{"for inference", handle.ErrArgument, func(t tape, x variable, _ tensor) {
				other := newTape(c, inference)
				t.Fail(other.Backward(autograd.Sum(other, autograd.Const(other, x.Value()))))
			}},
			{"not older", handle.ErrArgument, func(t tape, x variable, _ tensor) {
				autograd.Derive(x, probe(t, x, fine), dense.Copy[float64])
			}},
			{"the gradient of probe", handle.ErrClosed, func(t tape, x variable, _ tensor) {
				unlisted := autograd.Scale(t, 2, x)
				read := func() error { _, err := unlisted.Value().ToSlice(c.H); return err }
				t.Fail(t.Backward(autograd.Sum(t, probe(t, unlisted, read))))
			}},
		} {
			t := newTape(c, autograd.Options{})
			x, dx := watch(c, t, nil, 2, 3)
			test.mistake(t, x, dx)
			useEverything(t, x)
			if err := t.Err(); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
				c.Errorf("got %v, want %q and %v", err, test.want, test.kind)
			}
		}
	})
}

// useEverything goes on as a model does, whatever has happened to t and x.
func useEverything(t tape, x variable) {
	x = autograd.Div(t, autograd.Sub(t, x, x), autograd.MatMul(t, x, autograd.Convert[float64](t, x)))
	x = x.T().Permute(1, 0).Reshape(-1, x.Size(-1)).Slice(0, 0, 1).Index(0, 0).Step(0, 1).Broadcast(2)
	a := autograd.RowSoftmax(t, autograd.ScaleRows(t, autograd.TopK(t, x, 1).T(), x))
	a = autograd.SDDMMScaled(t, autograd.SDDMM(t, a.Pattern(), x, x), autograd.RowMax(t, a), autograd.RowSum(t, a))
	x = autograd.Reduce(t, a, autograd.SpMM(t, a, a.Values()), reduceOptions{Edges: autograd.ToDense(t, a)})
	x = autograd.Edgewise(t, sddmm.Add, a.Pattern(), x, autograd.Dropout(t, x, nil, 0))
	x.Keep()
	t.Fail(t.Backward(autograd.CrossEntropy(t, x, nil, autograd.LossOptions{})))
}

func TestNilTapeAndHandle(t *testing.T) {
	for _, tape := range []tape{nil, {}, autograd.NewTape(nil, autograd.Options{})} {
		useEverything(tape, autograd.Apply[float64](tape, "first", nil, nil))
		if err := tape.Err(); !errors.Is(err, handle.ErrArgument) || tape.Close() != nil {
			t.Errorf("got %v, want an invalid argument", err)
		}
	}
}

// Another gradient could overwrite these before that of the loss has read them.
func TestAGradientMayNotOverlapWhatALossReads(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for overlapped, name := range []string{"targets", "Weights", "ClassWeights", "nothing"} {
			memory := gputest.Input[float32](c, gputest.Contiguous, slices.Repeat([]float64{1}, 4), 4, 1, 1)
			dx, t := memory.Index(0, overlapped), newTape(c, autograd.Options{})
			x := autograd.Watch(t, gputest.Input[float32](c, gputest.Contiguous, []float64{4}, 1, 1), dx)
			options := autograd.LossOptions{Weights: memory.Index(0, 1).Reshape(1), ClassWeights: memory.Index(0, 2).Reshape(1)}
			err := t.Backward(autograd.MeanSquaredError(t, x, memory.Index(0, 0), options))
			if name == "nothing" {
				c.Must(err)
				gputest.Equal(c, dx, []float64{6})
			} else if !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "overlaps") {
				c.Errorf("a gradient on the %s gives the error %v", name, err)
			}
		}
	})
}
