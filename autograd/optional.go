package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
)

// present returns the variables that are not nil.
func present(variables ...Variable) []Variable {
	return slices.DeleteFunc(variables, func(v Variable) bool { return v.node() == nil })
}

// given returns the inputs of an operation that needs x, and can do without the others.
func given(x Variable, others ...Variable) []Variable {
	return append(append(make([]Variable, 0, 4), x), present(others...)...)
}

// in holds x's value as the named operand, which is absent if x is nil.
func (x *Var[T]) in(c *core.Call, name string) core.View {
	if x == nil {
		return core.View{}
	}
	return c.In(name, *x.array())
}
