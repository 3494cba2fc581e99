// Package expr parses formulas, differentiates them, and reduces them to lists of
// primitives. It knows no device. Package formula states the language.
//
// A new function is a row in functions.go. Only one that cannot be written with the others
// needs code for each back end.
package expr

import (
	"go/ast"
	"go/parser"
	"maps"
	"math"
	"slices"
	"sync"
)

// Node is an operation on earlier nodes.
type Node struct {
	Op   Op
	Args [3]int // as many as Op takes; for an Input, its number
	bits uint64 // of a Const
}

// Value returns that of a Const.
func (n Node) Value() float64 { return math.Float64frombits(n.bits) }

// Operands returns the nodes that n reads.
func (n Node) Operands() []int { return n.Args[:n.Op.Arity()] }

// graph is nodes in the order of their making. It makes none twice, which shares
// common subexpressions.
type graph struct {
	nodes []Node
	index map[Node]int
	// A defined function with a gradient of its own stays one node, unless this is set.
	onlyPrimitives bool
}

func (g *graph) clone() *graph {
	return &graph{nodes: slices.Clone(g.nodes), index: maps.Clone(g.index)}
}

func (g *graph) add(n Node) int {
	at, ok := g.index[n]
	if !ok {
		if g.index == nil {
			g.index = map[Node]int{}
		}
		at, g.index[n], g.nodes = len(g.nodes), len(g.nodes), append(g.nodes, n)
	}
	return at
}

func (g *graph) input(i int) int { return g.add(Node{Op: Input, Args: [3]int{i}}) }

func (g *graph) inputs(n int) []int {
	nodes := make([]int, n)
	for i := range nodes {
		nodes[i] = g.input(i)
	}
	return nodes
}

func (g *graph) constant(v float64) int { return g.add(Node{Op: Const, bits: math.Float64bits(v)}) }

func (g *graph) is(node int, v float64) bool {
	return g.nodes[node] == Node{Op: Const, bits: math.Float64bits(v)}
}

// call returns the node of a function's result.
func (g *graph) call(op Op, args ...int) int {
	if f := functions[op]; f.definition != "" && (f.gradients == nil || g.onlyPrimitives) {
		return g.expand(f.definition, args...)
	}
	n := Node{Op: op}
	copy(n.Args[:], args)
	if simpler, ok := g.simplify(n); ok {
		return simpler
	}
	return g.add(n)
}

// copyOf adds the nodes of another graph, and returns where each has gone. replace, which may be
// nil, can give a node of g in place of one. It sees the operands as nodes of g.
func (g *graph) copyOf(from *graph, replace func(node int, n Node) (int, bool)) []int {
	at := make([]int, len(from.nodes))
	for i, n := range from.nodes {
		n, replaced := n.renumbered(at), false
		if replace != nil {
			at[i], replaced = replace(i, n)
		}
		switch {
		case replaced:
		case n.Op.Arity() == 0:
			at[i] = g.add(n)
		default:
			at[i] = g.call(n.Op, n.Operands()...)
		}
	}
	return at
}

// simplify makes only changes that hold for NaN, the infinities and both zeros.
func (g *graph) simplify(n Node) (node int, ok bool) {
	x, y, z := n.Args[0], n.Args[1], n.Args[2]
	constant := true
	for _, arg := range n.Operands() {
		constant = constant && g.nodes[arg].Op == Const
	}
	switch {
	case n.Op.IsAccess():
	case constant && n.Op >= primitives:
		return g.expand(functions[n.Op].definition, n.Operands()...), true
	case constant:
		return g.constant(n.Op.Value(g.nodes[x].Value(), g.nodes[y].Value(), g.nodes[z].Value())), true
	case n.Op == Where && g.nodes[x].Op == Const:
		return [2]int{y, z}[int(Equal.Value(g.nodes[x].Value(), 0, 0))], true
	case n.Op == Mul && g.is(x, 1):
		return y, true
	case (n.Op == Mul || n.Op == Div || n.Op == Pow) && g.is(y, 1):
		return x, true
	case n.Op == Neg && g.nodes[x].Op == Neg:
		return g.nodes[x].Args[0], true
	case n.Op == NotEqual && g.is(y, 0) && g.nodes[x].Op.IsRelation():
		return x, true
	case n.Op == Pow && g.is(y, 2):
		return g.call(Mul, x, x), true
	case n.Op == Pow && g.is(y, 3):
		return g.call(Mul, g.call(Mul, x, x), x), true
	}
	return 0, false
}

// rowSyntax has the parsed expressions of the table.
var rowSyntax sync.Map

// expand returns the node of an expression of the table, whose parameters are args.
func (g *graph) expand(text string, args ...int) int {
	return g.expandWith(text, map[string]int{}, args)
}

func (g *graph) expandWith(text string, names map[string]int, args []int) int {
	for i, arg := range args {
		names[rowParams[i:i+1]] = arg
	}
	syntax, ok := rowSyntax.Load(text)
	if !ok {
		syntax, _ = parser.ParseExpr(text)
		rowSyntax.Store(text, syntax)
	}
	t := translator{graph: g, names: names, inTable: true}
	node := t.expression(syntax.(ast.Expr))
	if t.err != nil {
		panic("expr: " + text + ": " + t.err.reason)
	}
	return node
}
