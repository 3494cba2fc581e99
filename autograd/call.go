package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/ops/reduce"
)

// backward names the calls that a backward pass makes for itself.
const backward = "Tape.Backward"

// do runs body as the named call, unless t has failed.
func (t *Tape) do(name string, body func(c *core.Call)) bool {
	if t.err == nil {
		t.err = core.Do((*core.Stream)(t.h), name, func(c *core.Call) error {
			body(c)
			return nil
		})
	}
	return t.err == nil
}

// applyCall is Apply for work that has no public call.
func applyCall[T dense.Elem](t *Tape, name string, shape []int, forward func(c *core.Call, y core.View), inputs ...Variable) *Var[T] {
	y := Apply[T](t, name, shape, nil, inputs...)
	if y == nil || !t.do(name, func(c *core.Call) { forward(c, c.Out("the result", y.n.value.Array)) }) {
		return nil
	}
	return y
}

func (t *Tape) fill(dst core.Array, v float64) {
	t.do(backward, func(c *core.Call) { pointwise.Fill(c, c.Out("a gradient", dst), v) })
}

func (t *Tape) copy(dst, src core.Array) {
	t.do(backward, func(c *core.Call) { pointwise.Copy(c, c.Out("a gradient", dst), c.In("dy", src)) })
}

func (t *Tape) add(dst, a, b core.Array) {
	t.do(backward, func(c *core.Call) {
		pointwise.Map(c, "+", c.Out("a gradient", dst), c.In("a gradient", a), c.In("dy", b))
	})
}

// sum undoes a broadcast of dst to the shape of src.
func (t *Tape) sum(dst, src core.Array) {
	ones := slices.Repeat([]int{1}, src.Rank-dst.Rank)
	dst.Layout, _ = dst.Broadcast(batched(ones, dst.Dims()...)...)
	t.do(backward, func(c *core.Call) { reduce.Sum(c, c.Out("a gradient", dst), c.In("dy", src)) })
}
