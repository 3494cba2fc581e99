package nn

import (
	"math"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/spmm"
)

// Membership returns the graphs×nodes matrix that says which nodes belong to each
// graph of a batch. The graphs have the given numbers of nodes, and follow one
// another as they do in [hostcsr.BlockDiagonal].
func Membership[T dense.Float](sizes []int) (*hostcsr.Matrix[T], error) {
	starts := make([]int32, len(sizes)+1)
	for i, n := range sizes {
		if n < 0 || n > math.MaxInt32-int(starts[i]) {
			return nil, errs.In("nn.Membership", errs.Shape("graph %d has %d nodes, after %d in the others", i, n, starts[i]))
		}
		starts[i+1] = starts[i] + int32(n)
	}
	nodes := countFrom(0, int(starts[len(sizes)]))
	m, err := hostcsr.New[T](len(sizes), len(nodes), starts, nodes, nil)
	return m, errs.In("nn.Membership", err)
}

// countFrom returns n consecutive numbers.
func countFrom(first, n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(first + i)
	}
	return numbers
}

// SumPool returns, for each graph of a batch, the sum of its nodes' rows of x.
// members is the batch's [Membership]. A graph without nodes gives zeros.
func SumPool[T dense.Float](t *autograd.Tape, members *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	return autograd.SpMM(t, members, sourcesOf(members, x))
}

// MeanPool is like [SumPool], but returns the means.
func MeanPool[T dense.Float](t *autograd.Tape, members *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Reduce(t, members, sourcesOf(members, x), autograd.ReduceOptions[T]{Reduction: spmm.Mean})
}

// MaxPool is like [SumPool], but returns the maximum of each feature.
func MaxPool[T dense.Float](t *autograd.Tape, members *autograd.Sparse[T], x *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Reduce(t, members, sourcesOf(members, x), autograd.ReduceOptions[T]{Reduction: spmm.Max})
}
