//go:build gpu

package sparse_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// below returns n random whole numbers in [0, bound).
func below(c *gputest.Case, n, bound int) []float64 {
	values := c.Random(n)
	for i, v := range values {
		values[i] = math.Floor((v + 1) / 2 * float64(bound))
	}
	return values
}

func scan(h *handle.Handle, t *dense.Tensor[int32]) error {
	return do(h, func(call *core.Call) { sparse.Scan(call, core.In(call, "t", t)) })
}

func TestScan(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		for _, n := range []int{0, 1, 31, 32, 513, 4095, 4096, 4097, 20000} {
			c.Run(fmt.Sprint(n), func(c *gputest.Case) {
				values, want := below(c, n, 1000), make([]float64, n)
				for i := 1; i < n; i++ {
					want[i] = want[i-1] + values[i-1]
				}
				data := gputest.Output[int32](c, gputest.Misaligned, values, n)
				c.Call(func(h *handle.Handle) error { return scan(h, data) })
				gputest.Equal(c, data, want)
			})
		}
	})
}

func TestHugeScanOfThreeLevels(t *testing.T) {
	sparsetest.Huge(t, func(c *gputest.Case) {
		const n = 4096*4096 + 5000
		data := sparsetest.Zeros[int32](c, n)
		c.Must(dense.Fill(c.H, data, 3))
		c.Must(scan(c.H, data))
		sums, err := data.ToSlice(c.H)
		c.Must(err)
		for i, sum := range sums {
			if int(sum) != 3*i {
				c.Fatalf("element %d is %d, want %d", i, sum, 3*i)
			}
		}
	})
}

func TestSortIsStable(t *testing.T) {
	gputest.RunWith(t, onGPU, func(c *gputest.Case) {
		for i, tc := range []struct{ n, bound int }{
			{0, 0}, {1, 1}, {5000, 1}, {4096, 256}, {4097, 257}, {33, 1 << 16}, {5000, 1<<16 + 1}, {700, math.MaxInt32}, {70000, 300}, {128*4096 + 1, 300},
		} {
			c.Run(fmt.Sprint(tc.n, " below ", tc.bound), func(c *gputest.Case) {
				if tc.n > 5000 {
					sparsetest.Long(c)
				}
				checkSort(c, tc.n, tc.bound, i%2 == 1)
			})
		}
	})
}

func checkSort(c *gputest.Case, n, bound int, hasValues bool) {
	keys, values, order := below(c, n, bound), make([]float64, n), make([]int, n)
	for i := range n {
		values[i], order[i] = float64(i), i
	}
	if n > 0 {
		keys[0] = float64(bound - 1)
	}
	var valuesIn *dense.Tensor[int32]
	if hasValues {
		values = below(c, n, 1000)
		valuesIn = gputest.Input[int32](c, gputest.Contiguous, values, n)
	}
	keysIn := gputest.Input[int32](c, gputest.Contiguous, keys, n)
	keysOut, valuesOut := gputest.Output[int32](c, gputest.Contiguous, nil, n), gputest.Output[int32](c, gputest.Contiguous, nil, n)
	c.Call(func(h *handle.Handle) error {
		return do(h, func(call *core.Call) {
			view := func(t *dense.Tensor[int32]) core.View { return core.Optional(call, "t", t) }
			sparse.Sort(call, view(keysOut), view(valuesOut), view(keysIn), view(valuesIn), bound)
		})
	})
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	var wantKeys, wantValues []float64
	for _, i := range order {
		wantKeys, wantValues = append(wantKeys, keys[i]), append(wantValues, values[i])
	}
	gputest.Equal(c, keysOut, wantKeys)
	gputest.Equal(c, valuesOut, wantValues)
}
