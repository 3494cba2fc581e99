package expr

import (
	"fmt"
	"sync"
)

// Program is primitives in an order in which they can be evaluated. All are needed.
// Equal programs are one, so a pointer to it can be the key of what is compiled from it.
type Program struct {
	Nodes   []Node
	Outputs []int
	reads   uint64 // bit i stands for input i
}

// programs has each one that has been made, by its text.
var programs sync.Map

// lower returns the program for some nodes of g.
func (g *graph) lower(outputs ...int) *Program {
	expanded := &graph{onlyPrimitives: true}
	outputs = renumber(outputs, expanded.copyOf(g, nil))
	needed := make([]bool, len(expanded.nodes))
	for _, output := range outputs {
		needed[output] = true
	}
	for i := len(needed) - 1; i >= 0; i-- {
		for _, arg := range expanded.nodes[i].Operands() {
			needed[arg] = needed[arg] || needed[i]
		}
	}
	p, place := &Program{}, make([]int, len(needed))
	for i, n := range expanded.nodes {
		if needed[i] {
			place[i], p.Nodes = len(p.Nodes), append(p.Nodes, n.renumbered(place))
			if n.Op == Input {
				p.reads |= 1 << n.Args[0]
			}
		}
	}
	p.Outputs = renumber(outputs, place)
	shared, _ := programs.LoadOrStore(fmt.Sprintf("%d %d", p.Nodes, p.Outputs), p)
	return shared.(*Program)
}

func renumber(nodes, to []int) []int {
	renumbered := make([]int, len(nodes))
	for i, node := range nodes {
		renumbered[i] = to[node]
	}
	return renumbered
}

func (n Node) renumbered(to []int) Node {
	for i := range n.Op.Arity() {
		n.Args[i] = to[n.Args[i]]
	}
	return n
}

// Reads tells whether p needs an input.
func (p *Program) Reads(input int) bool { return p.reads>>input&1 != 0 }

// Eval returns the outputs of p, in float64.
func (p *Program) Eval(inputs ...float64) []float64 {
	values := make([]float64, len(p.Nodes))
	for i, n := range p.Nodes {
		switch n.Op {
		case Input:
			values[i] = inputs[n.Args[0]]
		case Const:
			values[i] = n.Value()
		default:
			values[i] = n.Op.Value(values[n.Args[0]], values[n.Args[1]], values[n.Args[2]])
		}
	}
	outputs := make([]float64, len(p.Outputs))
	for i, at := range p.Outputs {
		outputs[i] = values[at]
	}
	return outputs
}
