package expr

// derivativesKey is the set of wanted parameters, among the keys of Function.gradients.
type derivativesKey uint8

// WithDerivatives returns the program for the value of f, and then its derivative by each wanted
// parameter. Its inputs are the parameters.
func (f *Function) WithDerivatives(wanted uint8) *Program {
	p, ok := f.gradients.Load(derivativesKey(wanted))
	if !ok {
		g := f.graph.clone()
		parts := map[int][]adjoint{f.result: {{g.constant(1), g.constant(1)}}}
		g.reverse(parts, f.result)
		p = g.lower(append([]int{f.result}, f.totals(g, parts, wanted)...)...)
		f.gradients.Store(derivativesKey(wanted), p)
	}
	return p.(*Program)
}
