package expr

import (
	"math"
	"slices"
)

// roughener rewrites a score for results in half precision, which hide an error of 2⁻¹⁶. It
// takes the GPU's approximate functions, fuses products with sums, and gathers steady factors.
type roughener struct {
	*graph
	reads []uint64
}

// roughened leaves exact whatever a comparison, a floor or an index depends on, since there a
// small error makes a large one.
func (d derived) roughened() derived {
	exact := make([]bool, len(d.nodes))
	for node, n := range slices.Backward(d.nodes) {
		exact[node] = exact[node] || n.Op.IsRelation() || n.Op == Floor || n.Op == Index
		for i, arg := range n.Operands() {
			exact[arg] = exact[arg] || exact[node] || n.Op == Where && i == 0
		}
	}
	r, reads := roughener{graph: &graph{}}, d.dependencies(nil)
	at := r.copyOf(d.graph, func(node int, n Node) (int, bool) {
		if exact[node] || isSteady(reads[node]) {
			return 0, false
		}
		return r.rewrite(n)
	})
	return derived{r.graph, renumber(d.outputs, at)}
}

func (r *roughener) inputsOf(node int) uint64 {
	r.reads = r.dependencies(r.reads)
	return r.reads[node]
}

func (r *roughener) rewrite(n Node) (node int, ok bool) {
	switch x, y := n.Args[0], n.Args[1]; n.Op {
	case Add:
		return r.sum(x, y), true
	case Sub:
		return r.sum(x, r.product(y, r.constant(-1))), true
	case Mul:
		return r.product(x, y), true
	case Div:
		if isSteady(r.inputsOf(y)) {
			return r.product(x, r.call(Div, r.constant(1), y)), true
		}
		return r.call(RoughDiv, x, y), true
	case Exp:
		return r.call(RoughExp2, r.product(x, r.constant(math.Log2E))), true
	case Log:
		return r.product(r.call(RoughLog2, x), r.constant(math.Ln2)), true
	case Sqrt:
		return r.call(RoughSqrt, x), true
	case Tanh:
		return r.call(RoughTanh, x), true
	}
	return 0, false
}

// factors splits a node into a part that varies within a head, and one that does not.
func (r *roughener) factors(node int) (varying, steady int) {
	switch n := r.nodes[node]; {
	case isSteady(r.inputsOf(node)):
		return r.constant(1), node
	case n.Op == Mul && isSteady(r.inputsOf(n.Args[1])):
		return n.Args[0], n.Args[1]
	}
	return node, r.constant(1)
}

func (r *roughener) product(x, y int) int {
	x, xSteady := r.factors(x)
	y, ySteady := r.factors(y)
	return r.call(Mul, r.call(Mul, x, y), r.call(Mul, xSteady, ySteady))
}

// sum fuses the term that has the score, if it can, as other entries may share the other.
func (r *roughener) sum(x, y int) int {
	if r.nodes[y].Op == Mul && (r.nodes[x].Op != Mul || r.inputsOf(y)&(1<<Product) > r.inputsOf(x)&(1<<Product)) {
		x, y = y, x
	}
	n := r.nodes[x]
	if n.Op != Mul || isSteady(r.inputsOf(x)) {
		return r.call(Add, x, y)
	}
	if inner := r.nodes[n.Args[0]]; inner.Op == Mul && r.is(n.Args[1], -1) {
		return r.call(FusedMulAdd, r.call(Neg, inner.Args[0]), inner.Args[1], y)
	}
	return r.call(FusedMulAdd, n.Args[0], n.Args[1], y)
}

// withoutGain takes a constant factor off the value, which a kernel can apply for nothing.
func (d derived) withoutGain() (_ derived, gain float64) {
	const least, most = 0x1p-20, 0x1p20
	n := d.nodes[d.outputs[outValue]]
	if factor := d.nodes[n.Args[1]]; n.Op == Mul && factor.Op == Const && least <= factor.Value() && factor.Value() <= most {
		d.outputs = slices.Clone(d.outputs)
		d.outputs[outValue] = n.Args[0]
		return d, factor.Value()
	}
	return d, 1
}
