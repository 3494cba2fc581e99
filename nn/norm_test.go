package nn_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/train"
)

func TestRunningStatisticsKeepTheirPrecision(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		testRunningStatistics[half.BFloat16](c, 129, 131)
		testRunningStatistics[half.Float16](c, -300, 300)
		testRunningStatistics[float32](c, 129, 131)
	})
}

func testRunningStatistics[T dense.Float](c *gputest.Case, low, high float64) {
	x := gputest.Input[T](c, gputest.Contiguous, []float64{low, low, high, high}, 4, 1)
	build := func() (*nn.Model[T], *nn.BatchNorm[T], *optim.Optimizer) {
		m := closing(c, nn.NewModel[T](c.H, 1))
		l := nn.NewBatchNorm(m, "l", 1, nn.BatchNormOptions{})
		return m, l, closing(c, must(optim.NewSGD(c.H, []optim.Group[T]{{Params: m.Params()}}, optim.SGDOptions{})))
	}
	expectLearned := func(l *nn.BatchNorm[T]) {
		c.Helper()
		t, v := newTape(c, autograd.Options{Inference: true}), math.Sqrt(0.75)
		y := l.Forward(t, autograd.Const(t, x))
		c.Must(t.Err())
		gputest.Expect(c, y.Value(), gputest.Want{Values: []float64{-v, -v, v, v}, Slack: []float64{1e-3, 1e-3, 1e-3, 1e-3}})
	}
	m, l, sgd := build()
	for range 150 {
		t := autograd.NewTape(c.H, autograd.Options{})
		l.Forward(t, autograd.Const(t, x))
		c.Must(t.Close())
	}
	expectLearned(l)

	dir := c.TempDir()
	weights, checkpoint, pyTorchs := filepath.Join(dir, "weights"), filepath.Join(dir, "checkpoint"), filepath.Join(dir, "state_dict")
	c.Must(m.Save(weights))
	c.Must(train.Save(c.H, checkpoint, m, sgd, nil))
	state := must(tensorfile.Read(weights)).Tensors
	state["l.num_batches_tracked"] = tensorfile.New([]int32{150})
	c.Must(tensorfile.Write(pyTorchs, tensorfile.File{Tensors: state}))
	for _, load := range []func(*nn.Model[T], *optim.Optimizer) error{
		func(m *nn.Model[T], _ *optim.Optimizer) error { return m.Load(weights) },
		func(m *nn.Model[T], _ *optim.Optimizer) error { return m.Load(checkpoint) },
		func(m *nn.Model[T], _ *optim.Optimizer) error { return m.LoadPyG(pyTorchs) },
		func(m *nn.Model[T], o *optim.Optimizer) error {
			_, err := train.Restore(c.H, checkpoint, m, o)
			return err
		},
	} {
		m, l, sgd := build()
		c.Must(load(m, sgd))
		expectLearned(l)
	}
}

// The second batch moves the statistics that the first has used.
func TestABatchOfOneRowTrains(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		l := nn.NewBatchNorm(newModel(c, 1), "l", 1, nn.BatchNormOptions{Epsilon: 3, Momentum: 0.5})
		x := autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, []float64{6, 2}, 2, 1))
		c.Must(t.Backward(autograd.Sum(t, autograd.Concat(t, 0, l.Forward(t, x.Slice(0, 0, 1)), l.Forward(t, x)))))
		gputest.Expect(c, l.Weight.Grad, gputest.Want{Values: []float64{3}, Terms: 3})
		gputest.Equal(c, l.Bias.Grad, []float64{3})
		gputest.Equal(c, l.Mean.Value, []float64{2})
		gputest.Equal(c, l.Variance.Value, []float64{4.5})
	})
}

func TestState32SharesNamesAndClosesWithItsModel(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m := nn.NewModel[half.Float16](c.H, 1)
		state := m.NewState32("s", nil, 2)
		if got := m.State32(); len(got) != 1 || got[0] != state || len(m.Params()) != 0 {
			c.Errorf("the model has %v and %v", got, m.Params())
		}
		m.NewParam("s", nil, 2)
		expectRefusal(c, m.Err(), handle.ErrArgument, "taken")
		c.Must(m.Close())
		expectRefusal(c, dense.Fill(c.H, state.Value, 1), handle.ErrClosed, "dense.Fill")
	})
}
