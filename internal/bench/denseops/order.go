package denseops

import (
	"fmt"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// topKs have no backward pass, since PyTorch gives the gradient of a tie to any of its elements.
func topKs[T dense.Float](size shrink) (rows []row[T]) {
	for _, p := range [][3]int{{65_536, 8, 2}, {65_536, 256, 8}, {32_768, 512, 16}, {512, 32_768, 2048}, {1, 16_000_000, 100}} {
		shape := size(p[0], p[1])
		k := min(p[2], shape[1])
		out := []int{shape[0], k}
		rows = append(rows, row[T]{
			op: result.TopK, name: fmt.Sprint(k, "-of-", shapeName(shape)), inputs: [][]int{shape}, out: out,
			forwardOnly: true, moved: pytorch.Floor{Forward: elements(shape) + elements(out)},
			ours: plain(func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] {
				values, _ := autograd.TopKAlong(t, x[0], -1, k)
				return values
			}),
			peer: "top_k", arguments: map[string]any{"k": k},
		})
	}
	return rows
}

// argSorts are checked as floats, so our time includes a conversion that the peer's does not.
func argSorts[T dense.Float](size shrink) (rows []row[T]) {
	for _, shape := range [][]int{size(65_536, 256), size(4096, 4096), size(1, 16_000_000)} {
		rows = append(rows, row[T]{
			op: result.ArgSort, name: shapeName(shape), inputs: [][]int{shape}, out: shape,
			forwardOnly: true, moved: pytorch.Floor{Forward: 2 * elements(shape)},
			ours: plain(func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] {
				order := autograd.Apply(t, "ArgSort", shape, func(h *handle.Handle, order *dense.Tensor[int32]) error {
					return dense.ArgSort(h, order, x[0].Value(), -1, dense.Ascending)
				}, x[0])
				return autograd.Apply(t, "Convert", shape, func(h *handle.Handle, y *dense.Tensor[T]) error {
					return dense.Convert(h, y, order.Value())
				}, order)
			}),
			peer: "arg_sort",
		})
	}
	return rows
}

// cumSums leave out bfloat16, in which PyTorch's running sums lose their terms.
func cumSums[T dense.Float](size shrink) (rows []row[T]) {
	if num.TypeOf[T]() != num.Float32 {
		return nil
	}
	for _, a := range []along{{1, size(65_536, 256)}, {1, size(512, 32_768)}, {0, size(16_000_000)}, {1, size(32, 1024, 512)}} {
		rows = append(rows, row[T]{
			op: result.CumSum, name: a.String(), inputs: [][]int{a.shape}, out: a.shape,
			forwardOnly: true, moved: pytorch.Floor{Forward: 2 * elements(a.shape)},
			ours: plain(func(t *autograd.Tape, x []*autograd.Var[T]) *autograd.Var[T] { return autograd.CumSum(t, x[0], a.axis) }),
			peer: "running_sum", arguments: map[string]any{"axis": a.axis},
		})
	}
	return rows
}
