package autograd_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
)

func TestSegmented(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "MatMul", func(t tape, x []variable) variable {
			sizes := []int{2, 0, 1}
			defer clear(sizes)
			return autograd.SegmentedMatMul(t, x[0], x[1], sizes)
		}, shape{3, 2}, shape{3, 4}, shape{3, 4, 2})
		differentiate(c, "Outer", func(t tape, x []variable) variable {
			sizes := []int{0, 3, 1}
			defer clear(sizes)
			return autograd.SegmentedOuter(t, x[0], x[1], sizes)
		}, shape{3, 3, 2}, shape{4, 3}, shape{4, 2})
	})
}

func TestRagged(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		sizes := indices(c, 2, 0, 1) // and a row is left
		differentiate(c, "MatMul", func(t tape, x []variable) variable {
			return autograd.RaggedMatMul(t, x[0], x[1], sizes)
		}, shape{4, 2}, shape{4, 4}, shape{3, 4, 2})
		differentiate(c, "Outer", func(t tape, x []variable) variable {
			return autograd.RaggedOuter(t, x[0], x[1], sizes)
		}, shape{3, 3, 2}, shape{4, 3}, shape{4, 2})

		t, changing := newTape(c, autograd.Options{}), gputest.Output[int32](c, gputest.Contiguous, []float64{1}, 1)
		w, _ := watch(c, t, nil, 1, 2, 2)
		loss := autograd.Sum(t, autograd.RaggedMatMul(t, w.Index(0, 0), w, changing))
		c.Must(changing.Set(c.H, 2, 0))
		if err := t.Backward(loss); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("with sizes that changed before it, Backward gives %v", err)
		}
	})
}

func TestGroupedMatMul(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		differentiate(c, "a shared operand", func(t tape, x []variable) variable {
			y := autograd.GroupedMatMul(t, []variable{x[0], x[1].T()}, []variable{x[1], x[2]})
			return autograd.MatMul(t, y[0], y[1])
		}, shape{2, 5}, shape{2, 3}, shape{3, 4}, shape{3, 5})

		t := autograd.NewTape(c.H, autograd.Options{})
		defer t.Close()
		x := autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, 2, 3))
		if y := autograd.GroupedMatMul(t, []variable{x, x}, []variable{x.T(), x}); y[0] != nil || !errors.Is(t.Err(), handle.ErrShape) {
			c.Errorf("2x3 times 2x3 gives %v, %v", y, t.Err())
		}
	})
}
