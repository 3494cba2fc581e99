package expr

import "math"

// Gain returns how much f's constant factors and divisors multiply a parameter's gradient by,
// on the way to it that loses least. So for x/1000 it is 0.001.
func (f *Function) Gain(param int) float64 { return f.gains[param] }

// gains returns that of each node which the result has a gradient for.
func (g *graph) gains(result int) map[int]float64 {
	gains := map[int]float64{result: 1}
	for at := result; at >= 0; at-- {
		n := g.nodes[at]
		for i, arg := range n.Operands() {
			gain := gains[at]
			switch n.Op {
			case Mul:
				gain *= g.magnitude(n.Args[1-i])
			case Div:
				gain /= g.magnitude(n.Args[1])
			}
			if decides := n.Op == Where && i == 0 || n.Op.IsRelation() || n.Op == Floor; !decides && gain > gains[arg] {
				gains[arg] = gain
			}
		}
	}
	return gains
}

// magnitude returns that of a constant, and 1 for any other node.
func (g *graph) magnitude(node int) float64 {
	if g.nodes[node].Op != Const {
		return 1
	}
	return math.Abs(g.nodes[node].Value())
}
