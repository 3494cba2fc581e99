package denseops

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// along is a shape, and the axis that is reduced.
type along struct {
	axis  int
	shape []int
}

func (a along) String() string {
	if a.axis == len(a.shape)-1 {
		return shapeName(a.shape)
	}
	return fmt.Sprint(shapeName(a.shape), "/axis-", a.axis)
}

func softmaxes[T dense.Float](size shrink) (rows []row[T]) {
	add := func(op, peer string, f func(*autograd.Tape, *autograd.Var[T], int) *autograd.Var[T], cases ...along) {
		for _, a := range cases {
			n := elements(a.shape)
			rows = append(rows, row[T]{
				op: op, name: a.String(), inputs: [][]int{a.shape}, out: a.shape, moved: pytorch.Floor{Forward: 2 * n, Backward: 3 * n},
				ours: plain(func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] { return f(t, x[0], a.axis) }),
				peer: peer, arguments: map[string]any{"axis": a.axis},
			})
		}
	}
	add(result.Softmax, "softmax", autograd.Softmax[T],
		along{1, size(1_000_000, 7)}, along{1, size(169_343, 40)}, along{1, size(262_144, 128)}, along{1, size(32_768, 1000)},
		along{1, size(8192, 4096)}, along{1, size(2048, 50_257)}, along{1, size(8, 4_000_000)}, along{1, size(64, 512, 1024)})
	add(result.LogSoftmax, "log_softmax", autograd.LogSoftmax[T], along{1, size(2_449_029, 47)}, along{1, size(8192, 4096)}, along{1, size(1024, 128_256)})
	return rows
}

func crossEntropies[T dense.Float](size shrink) (rows []row[T]) {
	for _, shape := range [][]int{
		size(2708, 7), size(169_343, 40), size(2_449_029, 47), size(32_768, 1000), size(8192, 4096), size(8192, 50_257), size(512, 262_144),
	} {
		n, random, labels := elements(shape), rand.New(rand.NewPCG(1, 4)), make([]int32, shape[0])
		for i := range labels {
			labels[i] = int32(random.IntN(shape[1]))
		}
		rows = append(rows, row[T]{
			op: result.CrossEntropy, name: shapeName(shape), inputs: [][]int{shape}, moved: pytorch.Floor{Forward: n, Backward: 2 * n},
			ours: func(c *measure.Case) pytorch.Function[T] {
				onDevice, err := dense.FromSlice(c.H, labels, len(labels))
				c.Check(err)
				c.Defer(onDevice.Close)
				return func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] {
					return autograd.CrossEntropy(t, x[0], onDevice, autograd.LossOptions{})
				}
			},
			peer: "cross_entropy", labels: labels,
		})
	}
	return rows
}

// sums have no backward pass to time: on both sides it is a view of the result's gradient.
func sums[T dense.Float](size shrink) (rows []row[T]) {
	for _, a := range []along{
		{1, size(4_000_000, 7)}, {1, size(169_343, 40)}, {1, size(2_315_598, 128)}, {1, size(32_768, 1000)}, {1, size(2048, 50_257)},
		{1, size(8, 4_000_000)}, {0, size(169_343, 256)}, {1, size(169_343, 8, 32)},
	} {
		out := slices.Delete(slices.Clone(a.shape), a.axis, a.axis+1)
		rows = append(rows, row[T]{
			op: result.Sum, name: a.String(), inputs: [][]int{a.shape}, out: out,
			forwardOnly: true, moved: pytorch.Floor{Forward: elements(a.shape) + elements(out)},
			ours: plain(func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] { return autograd.Sum(t, x[0], a.axis) }),
			peer: "total", arguments: map[string]any{"axis": a.axis},
		})
	}
	return rows
}
