package autograd_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// dropped returns what op makes of a matrix of ones from a new generator, then the
// gradient of its sum, and last the number of draws.
func dropped[T dense.Float](c *gputest.Case, nodes *dense.Tensor[int32], rows, width int, op func(tape, *autograd.Var[T], *dense.Random) *autograd.Var[T]) (y, dx []float64, draws float64) {
	t, r := newTape(c, autograd.Options{Nodes: nodes}), must(dense.NewRandom(c.H, 7))
	defer r.Close()
	grad := gputest.Output[T](c, gputest.Contiguous, nil, rows, width)
	out := op(t, autograd.Watch(t, gputest.Input[T](c, gputest.Contiguous, slices.Repeat([]float64{1}, rows*width), rows, width), grad), r)
	out.Keep()
	c.Must(t.Backward(autograd.Sum(t, out)))
	return gputest.Values(c, out.Value()), gputest.Values(c, grad), gputest.Values(c, r.State())[2]
}

func testDropoutByNode[T dense.Float](c *gputest.Case) {
	const all = 211
	ids := tabulate(150, func(i int) float64 { return float64((i*37 + 5) % all) })
	nodes := indices(c, ids...)
	fused := func(f activation.Func) func(tape, *autograd.Var[T], *dense.Random) *autograd.Var[T] {
		return func(t tape, x *autograd.Var[T], r *dense.Random) *autograd.Var[T] {
			return autograd.Activate(t, x, f, autograd.ActivateOptions[T]{Dropout: 0.5, Random: r})
		}
	}
	for name, op := range map[string]func(tape, *autograd.Var[T], *dense.Random) *autograd.Var[T]{
		"Dropout": func(t tape, x *autograd.Var[T], r *dense.Random) *autograd.Var[T] {
			return autograd.Dropout(t, x, r, 0.5)
		},
		"ReLU": fused(activation.ReLU()),
		"ELU":  fused(activation.ELU()),
	} {
		for _, width := range []int{7, 136} {
			whole, wholeGrad, _ := dropped(c, nil, all, width, op)
			for _, rows := range []int{0, 9, len(ids), all} {
				of := func(matrix []float64) []float64 {
					if rows > len(ids) {
						return matrix
					}
					return tabulate(rows*width, func(k int) float64 { return matrix[int(ids[k/width])*width+k%width] })
				}
				y, dx, draws := dropped(c, nodes, rows, width, op)
				if !slices.Equal(y, of(whole)) || !slices.Equal(dx, of(wholeGrad)) || draws != 1 {
					c.Errorf("%s on %dx%d differs from the whole graph's rows, or its %v draws are not 1", name, rows, width, draws)
				}
			}
		}
	}
}

func TestDropoutByNode(t *testing.T) {
	gputest.RunFloats(t, testDropoutByNode[float32], testDropoutByNode[float64], testDropoutByNode[half.Float16], testDropoutByNode[half.BFloat16])
}

func TestNodesMustBeAVector(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t, r := newTape(c, autograd.Options{Nodes: gputest.Input[int32](c, gputest.Contiguous, []float64{0, 1}, 2, 1)}), must(dense.NewRandom(c.H, 7))
		defer r.Close()
		if autograd.Dropout(t, autograd.Const(t, input(c, nil, 2, 3)), r, 0.5); !errors.Is(t.Err(), handle.ErrShape) {
			c.Errorf("got %v, want a shape error", t.Err())
		}
	})
}
