package recipe

import (
	"errors"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/spmm"
)

// maximumPlan keeps m[i,c] = max over j of a[i,j]·x[j,c] sparse, where x is. It depends
// only on the pattern of x, so it serves whatever dropout makes of the values.
type maximumPlan[T dense.Float] struct {
	// result has the pattern of m, which is that of a·x.
	result *csr.Matrix[T]
	// terms has a row for each entry of m, and a column for each entry of x, with a[i,j]
	// where they meet. A last column stands for the zeros that x does not store.
	terms *csr.Matrix[T]
}

// termBytes is about what a term takes on the device, with its share of m and its transpose.
const termBytes = 32

// planMaximum prepares max aggregation, if s asks for it, once b has its edges and features.
// It makes no plan for dense features, or where making them dense costs less.
func (b *Batch[T]) planMaximum(h *handle.Handle, s Settings) error {
	edges, features := b.Adjacency, b.SparseFeatures
	if b.sampled != nil && !b.joined {
		edges, features = b.sampled.Blocks[0].Matrix, b.sampled.SparseFeatures
	}
	if features == nil || s.Residual || !s.aggregatesByMaximum() {
		return nil
	}
	targets, sources := edges.Dims()
	_, width := features.Dims()
	denseBytes := int64(targets+sources) * int64(width) * int64(num.TypeOf[T]().Size())
	// A GPU goes through this much long before the host has made a plan.
	if h.Backend() == handle.CUDA && denseBytes <= min(64<<20, h.Info().MemoryLimit/64) {
		return nil
	}
	a, err := edges.Download(h)
	if err != nil {
		return err
	}
	x, err := features.Download(h)
	if err != nil {
		return err
	}
	starts, count := countTerms(a, x)
	if termBytes*count >= denseBytes || 2*count > math.MaxInt32 {
		return nil
	}
	if err := memlimit.Check(termBytes*count, 0, "the maximum of %d sparse features of neighbours", count); err != nil {
		return err
	}
	result, terms, err := listTerms(a, x, starts)
	if err != nil {
		return err
	}
	if b.maximum.result, err = csr.Upload(h, result); err != nil {
		return err
	}
	b.maximum.terms, err = csr.Upload(h, terms)
	return err
}

// countTerms returns where the terms of each row of a·x start, if their count fits an int32.
func countTerms[T dense.Float](a, x *hostcsr.Matrix[T]) (starts []int32, count int64) {
	aPtr, sources, _ := a.Raw()
	xPtr, _, _ := x.Raw()
	starts = make([]int32, len(aPtr))
	for i := range len(aPtr) - 1 {
		for _, j := range sources[aPtr[i]:aPtr[i+1]] {
			count += int64(xPtr[j+1] - xPtr[j])
		}
		starts[i+1] = int32(count)
	}
	return starts, count
}

// sortTerms returns the terms of each row of a·x in order, as a column above an entry of a.
func sortTerms[T dense.Float](a, x *hostcsr.Matrix[T], starts []int32) []int64 {
	const termWork = 64
	aPtr, sources, _ := a.Raw()
	xPtr, columns, _ := x.Raw()
	keys := make([]int64, starts[len(starts)-1])
	cpu.ForRows(starts, termWork, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := keys[starts[i]:starts[i]]
			for e := aPtr[i]; e < aPtr[i+1]; e++ {
				for _, c := range columns[xPtr[sources[e]]:xPtr[sources[e]+1]] {
					row = append(row, int64(c)<<32|int64(e))
				}
			}
			slices.Sort(row)
		}
	})
	return keys
}

// listTerms returns the matrices of a [maximumPlan].
func listTerms[T dense.Float](a, x *hostcsr.Matrix[T], starts []int32) (result, terms *hostcsr.Matrix[T], err error) {
	aPtr, sources, weights := a.Raw()
	xPtr, _, _ := x.Raw()
	keys, zero := sortTerms(a, x, starts), int32(x.Entries())
	resultPtr, resultIdx := make([]int32, len(aPtr)), make([]int32, 0, len(keys))
	termPtr, termIdx := make([]int32, 1, len(keys)+1), make([]int32, 0, 2*len(keys))
	var termWeights []T
	add := func(entry, edge int32) {
		if termIdx = append(termIdx, entry); weights != nil {
			termWeights = append(termWeights, weights[edge])
		}
	}
	met := make([]int32, len(sources)) // how many entries of its source each edge has met
	for i := range len(aPtr) - 1 {
		for row := keys[starts[i]:starts[i+1]]; len(row) > 0; {
			column, senders := row[0]>>32, int32(0)
			for ; len(row) > 0 && row[0]>>32 == column; row, senders = row[1:], senders+1 {
				e := int32(row[0])
				add(xPtr[sources[e]]+met[e], e)
				met[e]++
			}
			if senders < aPtr[i+1]-aPtr[i] {
				add(zero, aPtr[i]) // Any weight will do.
			}
			resultIdx, termPtr = append(resultIdx, int32(column)), append(termPtr, int32(len(termIdx)))
		}
		resultPtr[i+1] = int32(len(resultIdx))
	}
	_, width := x.Dims()
	if result, err = hostcsr.New[T](len(aPtr)-1, width, resultPtr, resultIdx, nil); err != nil {
		return nil, nil, err
	}
	terms, err = hostcsr.New(len(resultIdx), int(zero)+1, termPtr, termIdx, termWeights)
	return result, terms, err
}

func (p maximumPlan[T]) close() error { return errors.Join(p.result.Close(), p.terms.Close()) }

// forward is l.ForwardSparse, for a layer with the maximum that ends in finisher.
func (p maximumPlan[T]) forward(t *autograd.Tape, l *nn.SAGE[T], finisher *nn.Finisher[T], x *autograd.Sparse[T]) *autograd.Var[T] {
	targets, _ := p.result.Dims()
	_, withZero := p.terms.Dims()
	padded := autograd.Resize(t, x.Values(), 0, withZero)
	greatest := autograd.Reduce(t, autograd.ConstSparse(t, p.terms), padded, autograd.ReduceOptions[T]{Reduction: spmm.Max})
	neighbors := autograd.SpMM(t, autograd.NewSparse(t, p.result.Pattern(), greatest), l.Neighbor.Var(t))
	self := autograd.SpMM(t, x, l.Self.Var(t))
	return finisher.Forward(t, autograd.Add(t, self.Slice(0, 0, targets), neighbors), l.Bias)
}
