package sparse_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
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

// ring joins each node to those a step before and after it. Without its last entry it is lopsided.
func ring(nodes, step int, lopsided bool) sparsetest.Graph {
	rows := make([][]int32, nodes)
	for i := range rows {
		rows[i] = []int32{int32((i + step) % nodes), int32((i + nodes - step) % nodes)}
		slices.Sort(rows[i])
	}
	if lopsided {
		rows[nodes-1] = rows[nodes-1][:1]
	}
	return sparsetest.Listed(nodes, rows...)
}

func TestTheMakerOfAnExactPatternSurveysIt(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		for _, nodes := range []int{20_000, 40_000} { // The host surveys the first, and the device the second.
			for k := range 4 {
				local, symmetric := k%2 == 0, k < 2
				g := ring(nodes, 1+k%2*5000, !symmetric)
				listed, err := csr.FromEdges(c.H, nil, nodes, nodes, upload(c, g.Row), upload(c, g.Col))
				for _, p := range []*csr.Pattern{sparsetest.Own(c, listed, err), sparsetest.Pattern(c, g)} {
					c.Must(do(c.H, func(call *core.Call) {
						got := [...]bool{structure(call, p).Local, structure(call, p.T()).Local, sparse.InPattern(call, "p", (*sparse.Pattern)(p)).Symmetric(call)}
						if want := [...]bool{local, local, symmetric}; got != want {
							c.Errorf("%v: local by rows, local by columns and symmetric are %v, want %v", g, got, want)
						}
					}))
				}
			}
		}
	})
}

func upload(c *gputest.Case, list []int32) *dense.Tensor[int32] {
	t, err := dense.FromSlice(c.H, list, len(list))
	return sparsetest.Own(c, t, err)
}
