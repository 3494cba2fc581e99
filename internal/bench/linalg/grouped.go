package linalg

import (
	"fmt"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// grouping is groupedRows rows in groups, each with a square weight of its own.
type grouping struct{ groups, width int }

const groupedRows = 500_000

var groupings = []grouping{{16, 128}, {128, 64}, {512, 64}}

func (g grouping) String() string { return fmt.Sprintf("%dx%d", g.groups, g.width) }

func (g grouping) elements() int { return (2*groupedRows + g.groups*g.width) * g.width }

// ends returns the row that each group stops at. The sizes follow Zipf's law.
func (g grouping) ends() []int {
	shares := make([]float64, g.groups+1)
	for i := range g.groups {
		shares[i+1] = shares[i] + 1/float64(i+1)
	}
	ends := make([]int, g.groups)
	for i := range ends {
		ends[i] = int(shares[i+1] / shares[g.groups] * groupedRows)
	}
	return ends
}

// forward lists y = x·w for each group.
func forward[T dense.Float](g grouping, y, x, w *dense.Tensor[T]) (problems []blas.Problem[T]) {
	first := 0
	for i, end := range g.ends() {
		problems = append(problems, blas.Problem[T]{D: y.Slice(0, first, end), A: x.Slice(0, first, end), B: w.Index(0, i), Alpha: 1})
		first = end
	}
	return problems
}

// backward lists dw = xᵀ·dy for each group.
func backward[T dense.Float](g grouping, dw, x, dy *dense.Tensor[T]) []blas.Problem[T] {
	problems := forward(g, dy, x, dw)
	for i, p := range problems {
		problems[i] = blas.Problem[T]{D: p.B, A: p.A.T(), B: p.D, Alpha: 1}
	}
	return problems
}

func timeGroups(r *measure.Run) {
	for _, g := range groupings {
		r.Do(fmt.Sprint("grouped ", g), func(c *measure.Case) {
			x, w := measure.Random[float32](c, groupedRows, g.width), measure.Random[float32](c, g.groups, g.width, g.width)
			timeAgainstCuBLAS(c, result.Grouped, g, x.Shape(), func(y *dense.Tensor[float32]) []blas.Problem[float32] { return forward(g, y, x, w) })
		})
	}
	r.Do("grouped in bfloat16", func(c *measure.Case) {
		peer := startTorch(c, "grouped_peer.py")
		for _, g := range groupings {
			c.Do(fmt.Sprint("grouped ", g), func(c *measure.Case) { timeAgainstTorch(c, peer, g) })
		}
	})
	timeWeightGradients[float32](r)
	timeWeightGradients[half.BFloat16](r)
}

func timeWeightGradients[T dense.Float](r *measure.Run) {
	for _, g := range groupings {
		r.Do(fmt.Sprint("grouped dw ", g), func(c *measure.Case) {
			x, dy := measure.Random[T](c, groupedRows, g.width), measure.Random[T](c, groupedRows, g.width)
			timeAgainstCuBLAS(c, result.GroupedGradient, g, []int{g.groups, g.width, g.width}, func(dw *dense.Tensor[T]) []blas.Problem[T] {
				return backward(g, dw, x, dy)
			})
		})
	}
}

// timeAgainstCuBLAS times the problems that write a result of the given shape.
func timeAgainstCuBLAS[T dense.Float](c *measure.Case, op string, g grouping, shape []int, problems func(dst *dense.Tensor[T]) []blas.Problem[T]) {
	got, want := measure.Zeros[T](c, shape...), measure.Zeros[T](c, shape...)
	ours := c.Replayed(func(h *handle.Handle) error { return blas.GroupedGemm(h, problems(got)) })
	var peer []measure.Work
	if hasCuBLAS(c) {
		products := columnMajor(c, problems(want))
		peer = []measure.Work{{Name: "loop of cublasGemmEx", Run: c.Replayed(func(h *handle.Handle) error { return gemmLoop(h, products) })}}
		if num.TypeOf[T]() == num.Float32 {
			peer = append(peer, groupedBatched(c, products)...)
		}
	}
	timeAndCheck(c, productLine[T](c, op, g.String(), result.CuBLAS, g.elements()), ours, peer, agree(c, got, want, ours))
}

// timeAgainstTorch times us alone if peer is nil.
func timeAgainstTorch(c *measure.Case, peer *torch, g grouping) {
	type T = half.BFloat16
	x, w := measure.Random[T](c, groupedRows, g.width), measure.Random[T](c, g.groups, g.width, g.width)
	got, want := measure.Zeros[T](c, groupedRows, g.width), measure.Zeros[T](c, groupedRows, g.width)
	ours := c.Replayed(func(h *handle.Handle) error { return blas.GroupedGemm(h, forward(g, got, x, w)) })
	line := productLine[T](c, result.Grouped, g.String(), result.NoPeer, g.elements())
	line.MS = result.MS(c.Fastest([]measure.Work{{Run: ours}})[0].Time)
	if peer != nil && c.OK() {
		line.Peer = result.PyTorch
		if err := agree(c, got, want, ours)(func() (err error) {
			line.PeerMS, line.Algorithm, err = peer.multiply(c.H, want, x, w, g.ends())
			return err
		}); err != nil {
			c.Check(fmt.Errorf("against %s: %w", line.Peer, err))
		}
	}
	c.Emit(line)
}
