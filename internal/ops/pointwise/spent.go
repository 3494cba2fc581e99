package pointwise

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// ClearSpent zeroes those of grads that hold no gradient to add to. A replay finds out
// anew which they are.
func ClearSpent(c *core.Call, grads ...core.View) {
	unspent := c.Unspent(grads...)
	if !unspent.Present() {
		return
	}
	flags := map[num.Type]core.View{}
	for i, grad := range grads {
		if _, ok := flags[grad.Type]; !ok {
			flags[grad.Type] = c.Scratch(grad.Type, unspent.Len())
			Copy(c, flags[grad.Type], unspent)
		}
		flag := flags[grad.Type]
		flag.Layout, _ = flag.Narrow(0, i, i+1).Drop(0).Broadcast(grad.Dims()...)
		MapWith(c, "where", grad, []core.View{flag, grad}, 0)
	}
}
