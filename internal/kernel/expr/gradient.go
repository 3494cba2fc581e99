package expr

// Gradient returns the program for the gradients of the wanted parameters, of which bit i
// stands for parameter i. Its inputs are the parameters, the gradient of the result, and for a
// built-in function the result.
func (f *Function) Gradient(wanted uint8) *Program {
	p, ok := f.gradients.Load(wanted)
	if !ok {
		g := f.graph.clone()
		p = g.lower(f.totals(g, f.adjoints(g), wanted)...)
		f.gradients.Store(wanted, p)
	}
	return p.(*Program)
}

// totals returns the nodes of the wanted parameters' gradients, given their parts.
func (f *Function) totals(g *graph, parts map[int][]adjoint, wanted uint8) (nodes []int) {
	for i := range f.params {
		if wanted>>i&1 != 0 {
			sum := g.sum(parts[g.input(i)])
			nodes = append(nodes, g.call(Where, sum.live, sum.value, g.constant(0)))
		}
	}
	return nodes
}

// adjoints adds the gradients to g, a copy of f's graph, and returns the parts of each node's.
func (f *Function) adjoints(g *graph) map[int][]adjoint {
	gradient := adjoint{g.constant(1), g.input(len(f.params))}
	parts := map[int][]adjoint{}
	switch r := len(f.params) + 1; {
	case f.row != nil && f.row.fromResult != "":
		g.chain(parts, []string{f.row.fromResult}, g.inputs(f.row.arity), g.input(r), gradient)
	case f.row != nil && f.row.gradients != nil:
		g.chain(parts, f.row.gradients, g.inputs(f.row.arity), g.input(r), gradient)
	default:
		parts[f.result] = []adjoint{gradient}
		g.reverse(parts, f.result)
	}
	return parts
}

// adjoint is a gradient that counts only where a condition holds. It is not made zero
// elsewhere until it must be: the derivative of a branch that is not taken may be infinite,
// and would turn that zero into NaN.
type adjoint struct{ live, value int }

// reverse hands the parts of the result's gradient down to every node that it depends on.
func (g *graph) reverse(parts map[int][]adjoint, result int) {
	for at := result; at >= 0; at-- {
		n := g.nodes[at]
		if parts[at] == nil || n.Op == Input || n.Op == Const {
			continue
		}
		sum := g.sum(parts[at])
		if n.Op == Where {
			for i, taken := range []string{"x && y", "x && !y"} {
				live := g.expand(taken, sum.live, n.Args[0])
				parts[n.Args[1+i]] = append(parts[n.Args[1+i]], adjoint{live, sum.value})
			}
			continue
		}
		g.chain(parts, functions[n.Op].gradients, n.Operands(), at, sum)
	}
}

// chain gives the operands of a call their parts of its gradient, by a row's expressions.
func (g *graph) chain(parts map[int][]adjoint, gradients []string, args []int, result int, gradient adjoint) {
	for i, text := range gradients {
		if text != "" {
			value := g.expandWith(text, map[string]int{"r": result, "g": gradient.value}, args)
			parts[args[i]] = append(parts[args[i]], adjoint{gradient.live, value})
		}
	}
}

func (g *graph) sum(parts []adjoint) adjoint {
	if parts == nil {
		return adjoint{g.constant(1), g.constant(0)}
	}
	sum := parts[0]
	for _, part := range parts[1:] {
		if part.live == sum.live {
			sum.value = g.call(Add, sum.value, part.value)
			continue
		}
		zero := g.constant(0)
		sum.value = g.call(Add, g.call(Where, sum.live, sum.value, zero), g.call(Where, part.live, part.value, zero))
		if g.is(part.live, 1) {
			sum.live = part.live
		} else {
			sum.live = g.expand("x || y", sum.live, part.live)
		}
	}
	return sum
}
