package autograd_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/spgemm"
)

func TestSpGEMM(t *testing.T) {
	onPatterns(t, func(c *gputest.Case, p *csr.Pattern) {
		// The product of p and q has 4 entries, and that of p's transpose and p has 9.
		q, mask := pattern(c, cols, 2, []int{0, 1, 2, 3, 3}, []int{1, 0, 0, 0, 1}), pattern(c, rows, 2, []int{0, 1, 2}, []int{1, 0, 1})
		product := func(options spgemm.Options) formula {
			return func(t tape, x []variable) variable {
				return autograd.SpGEMM(t, autograd.NewSparse(t, p, x[0]), autograd.NewSparse(t, q, x[1]), options).Values().Unpadded()
			}
		}
		c.Run("exact", func(c *gputest.Case) {
			exact := newProblem(c, product(spgemm.Options{}), shape{4}, []shape{{entries}, {entries}})
			c.Call(func(h *handle.Handle) error { return exact.backward(h, 1, all) })
			exact.check(c)
		})
		differentiate(c, "padded", product(spgemm.Options{Capacity: 6}), shape{6}, shape{entries}, shape{entries})
		differentiate(c, "heads and a batch", product(spgemm.Options{Capacity: 4}), shape{2, 2, 4}, shape{2, entries}, shape{2, 1, entries})
		differentiate(c, "masked", func(t tape, x []variable) variable {
			return autograd.SpGEMMMasked(t, mask, autograd.NewSparse(t, p, x[0]), autograd.NewSparse(t, q, x[1])).Values()
		}, shape{3}, shape{entries}, shape{entries})
		differentiate(c, "one operand twice, and then one without values", func(t tape, x []variable) variable {
			a, room := autograd.NewSparse(t, p, x[0]), spgemm.Options{Capacity: 11}
			return autograd.SpGEMM(t, autograd.SpGEMM(t, a.T(), a, room), autograd.NewSparse[float64](t, q, nil), room).Values().Unpadded()
		}, shape{11}, shape{entries})
	})
}
