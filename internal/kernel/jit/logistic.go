package jit

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
)

// isLogistic tells whether n is 1/(1 + exp(…)), whose divisor is never below 1.
func isLogistic(p *expr.Program, n expr.Node) bool {
	isOne := func(node int) bool { return p.Nodes[node].Op == expr.Const && p.Nodes[node].Value() == 1 }
	isExp := func(node int) bool { return p.Nodes[node].Op == expr.Exp }
	if n.Op != expr.Div || !isOne(n.Args[0]) {
		return false
	}
	sum := p.Nodes[n.Args[1]]
	return sum.Op == expr.Add && slices.ContainsFunc(sum.Operands(), isOne) && slices.ContainsFunc(sum.Operands(), isExp)
}

// emitLogistic sets node i to the reciprocal of such a divisor in float32. It is the Newton step of
// rcp.rn without the branch for extreme numbers, which would keep a lane from overlapping its elements.
// A quarter of the divisor has a normal reciprocal, and max drops the NaN that an infinite one leaves.
func emitLogistic(i, divisor int) string {
	return fmt.Sprintf(`{
.reg .f32 %%quarter, %%near, %%miss;
mul.rn.f32 %%quarter, %%v%d, 0f3E800000;
rcp.approx.ftz.f32 %%near, %%quarter;
fma.rn.f32 %%miss, %%quarter, %%near, 0fBF800000;
max.f32 %%miss, %%miss, 0fBF800000;
neg.f32 %%miss, %%miss;
fma.rn.f32 %%near, %%near, %%miss, %%near;
mul.rn.f32 %%v%d, %%near, 0f3E800000;
}
`, divisor, i)
}
