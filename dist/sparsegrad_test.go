package dist_test

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

// checkSparse has rank r look up the first r ids of a list, so rank 0 has no gradient.
func checkSparse(c *gputest.Case, g *dist.Group) {
	m := nn.NewModel[half.BFloat16](c.H, 1)
	defer m.Close()
	p := m.NewSparseParam("w", nil, 4, 1)
	optimizer, err := optim.NewSGD(c.H, []optim.Group[half.BFloat16]{{Params: m.Params()}}, optim.SGDOptions{Rate: 1})
	c.Must(err)
	defer optimizer.Close()
	ids := gputest.Output[int32](c, gputest.Contiguous, []float64{3, 1}, 2)
	step := func(h *handle.Handle) (err error) {
		if g.Rank() > 0 {
			t := autograd.NewTape(h, autograd.Options{})
			err = cmp.Or(t.Backward(autograd.Sum(t, autograd.Gather(t, p.Var(t), 0, ids.Slice(0, 0, g.Rank())))), t.Close())
		}
		return errors.Join(err, dist.SumSparse(h, p.SparseGrad, g), optimizer.Step(h))
	}
	recording, err := c.H.Capture(step)
	c.Must(err)
	defer recording.Close()
	c.Must(errors.Join(step(c.H), recording.Replay(), ids.SetSlice(c.H, []int32{0, 0}), recording.Replay()))
	gputest.Equal(c, p.Value, map[int][]float64{2: {-1, 0, 0, -2}, 3: {-3, -2, 0, -4}}[g.Size()])

	other, err := autograd.NewSparseGrad[float32](c.H, 4+g.Rank(), 1)
	c.Must(err)
	defer other.Close()
	if err := dist.SumSparse(c.H, other, g); !errors.Is(err, handle.ErrArgument) {
		c.Errorf("tables of different sizes gave %v", err)
	}
}
