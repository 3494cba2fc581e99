package message

import (
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// kernels returns those of a random formula with an operand of every kind: for the gradients by
// targets and by sources, and for the result.
func kernels(c *core.Call, seed uint64, t num.Type, width int, r Reduction) (all []kernel) {
	wide, narrow := c.Scratch(t, 2, width), c.Scratch(t, 2, 1)
	p := Problem{Reduction: r, AddsOnEntries: true, Operands: []Operand{{wide, Rows}, {wide, Columns}, {narrow, Columns}, {wide, Entries}, {narrow, Entries}}}
	if r.Picks() {
		p.Winners = c.Scratch(num.Int32, 2, width)
	}
	text, _ := jittest.Random(seed, len(p.Operands), 5)
	f, err := expr.Parse(text)
	c.Fail(err)
	p.Formula = f
	for _, each := range append(p.backward([]core.View{wide, wide, narrow, wide, narrow}, wide), p.forward(wide, nil)...) {
		all = append(all, walk{pass: each.trimmed()}.prepare(c))
	}
	return all
}

func TestFilledKernelsAssemble(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		c.Must(core.Do((*core.Stream)(c.H), "test", func(call *core.Call) error {
			for i, t := range []num.Type{num.BFloat16, num.Float16, num.Float64, num.Float32} {
				// Each takes a second to assemble, so a type has one of its three.
				k := kernels(call, uint64(i), t, []int{128, 5, 75, 16}[i], []Reduction{Sum, Min, Max, Mean}[i])[[]int{1, 0, 2, 1}[i]]
				jittest.Assemble(c, &messageKernels, k.name, k.filling)
			}
			return nil
		}))
	})
}
