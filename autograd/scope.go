package autograd

import "github.com/edgewise-go/edgewise/internal/errs"

// Scope returns the result of body, and closes every other variable that body made, except
// those marked with [Var.Keep]. What a gradient or a view still needs stays in memory.
//
//	y := autograd.Scope(t, func() *autograd.Var[float32] {
//		return autograd.SpMM(t, a, autograd.MatMul(t, x, w)) // x·w is freed on return
//	})
//
// Scopes nest, and change no result. They only lower the peak of a pass.
func Scope[V Variable](t *Tape, body func() V) (result V) {
	if body == nil {
		t.check("autograd.Scope", errs.Argument("the body is nil"))
		return result
	}
	if t == nil {
		return body()
	}
	first := len(t.nodes)
	result = body()
	spared := nodeOf(result)
	for i := first; i < len(t.nodes); i++ {
		if n := t.nodes[i]; n != spared && !n.kept {
			n.close()
		}
	}
	return result
}
