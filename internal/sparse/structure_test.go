package sparse_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

var onGPU = handle.Options{Device: handle.CUDA}

func do(h *handle.Handle, body func(call *core.Call)) error {
	return core.Do((*core.Stream)(h), "test", func(call *core.Call) error {
		body(call)
		return nil
	})
}

func structure(call *core.Call, p *csr.Pattern) sparse.Structure {
	return sparse.InPattern(call, "p", (*sparse.Pattern)(p)).Structure(call)
}

func TestTranspose(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, s := range sparsetest.Stepping(3, sparsetest.Structures()) {
			c.Run(s.Name, func(c *gputest.Case) { checkTransposed(c, sparsetest.Pattern(c, s.T()), s.T()) })
		}
	})
}

// checkTransposed checks the structure of p, which is a transposed view with the entries of g.
func checkTransposed(c *gputest.Case, p *csr.Pattern, g sparsetest.Graph) {
	rowPtr, colIdx, numbers := make([]int32, g.Rows+1), make([]int32, g.Entries()), make([]int32, g.Entries())
	for row, length := range g.Lengths() {
		rowPtr[row+1] = rowPtr[row] + int32(length)
	}
	for e := range numbers {
		numbers[e] = int32(e)
	}
	slices.SortStableFunc(numbers, func(a, b int32) int { return cmp.Compare(g.Row[a], g.Row[b]) })
	for e, number := range numbers {
		colIdx[e] = g.Col[number]
	}
	for e := g.Entries(); e < p.Entries(); e++ {
		colIdx, numbers = append(colIdx, 0), append(numbers, int32(e))
	}
	c.Call(func(h *handle.Handle) error {
		return do(h, func(call *core.Call) {
			expect := func(name string, v core.View, want []int32) {
				got := make([]int32, v.Len())
				if core.Download(call, got, v); !slices.Equal(got, want) {
					c.Errorf("%s is wrong", name)
				}
			}
			s := structure(call, p)
			expect("RowPtr", s.RowPtr, rowPtr)
			expect("ColIdx", s.ColIdx, colIdx)
			expect("Number", s.Number, numbers)
		})
	})
}

func TestThePlanTellsALocalPattern(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		lengths := sparsetest.Cycle(500, 3, 0, 8)
		for _, tc := range []struct {
			graph sparsetest.Graph
			local bool
		}{
			{sparsetest.Banded(1_000_000, 100, lengths...), true},
			{sparsetest.Scattered(1_000_000, lengths...), false},
		} {
			p := sparsetest.Pattern(c, tc.graph)
			c.Must(do(c.H, func(call *core.Call) {
				if got := structure(call, p).Local; got != tc.local {
					c.Errorf("Local is %t, want %t", got, tc.local)
				}
			}))
		}
	})
}
