package expr

import (
	"go/ast"
	"math"
	"slices"
)

// The limits of a score's tables.
const (
	MaxTables    = MaxParams - 1
	MaxTableRank = 4
	MaxReads     = 16
	// TableAxes is how many values [Axis] has.
	TableAxes = MaxTables * MaxTableRank
)

// Axis numbers the axes of all the tables.
func Axis(table, axis int) int { return table*MaxTableRank + axis }

// positions are the names that a score finds declared. In a [Function]'s graph, they are
// inputs that come after all others.
var positions = map[string]int{"query": Query, "key": Key, "batch": Batch, "head": Head}

const firstPosition = MaxParams + 2

// use notes that a parameter is given so many indices, if name is one.
func (t *translator) use(name *ast.Ident, indices int) {
	param := slices.Index(t.params, name.Name)
	if param < 0 {
		return
	}
	if before := t.ranks[param]; before != Unread && before != indices {
		t.fail(name, "%.40s has %d indices here, and %d before", name.Name, indices, before)
	}
	t.ranks[param] = indices
}

// read translates table[i][j]….
func (t *translator) read(e *ast.IndexExpr) int {
	var indices []ast.Expr
	var base ast.Expr
	for inner := e; inner != nil; inner, _ = base.(*ast.IndexExpr) {
		indices, base = append(indices, inner.Index), inner.X
	}
	slices.Reverse(indices)
	name, ok := base.(*ast.Ident)
	if !ok || name.Name == "_" || slices.Index(t.params, name.Name) < 1 {
		return t.fail(base, "only a table has indices, and the tables are the parameters after the first")
	}
	if len(indices) > MaxTableRank {
		return t.fail(indices[MaxTableRank], "a table has at most %d axes", MaxTableRank)
	}
	if t.reads++; t.reads > MaxReads {
		return t.fail(e, "the formula has more than the limit of %d reads by index", MaxReads)
	}
	t.use(name, len(indices))
	t.onlyScore = true
	table, offset := slices.Index(t.params, name.Name)-1, t.constant(0)
	for axis, index := range indices {
		node := t.expression(index)
		if !t.wholes()[node] {
			return t.fail(index, "this index may not be a whole number: take its floor")
		}
		offset = t.call(Index, t.constant(float64(Axis(table, axis))), offset, node)
	}
	return t.call(Read, t.constant(float64(table)), offset)
}

// wholes tells which nodes are whole numbers wherever they are finite. Its inputs are a [Function]'s.
func (g *graph) wholes() []bool {
	whole := make([]bool, len(g.nodes))
	for i, n := range g.nodes {
		switch x, y, z := n.Args[0], n.Args[1], n.Args[2]; n.Op {
		case Input:
			whole[i] = x >= firstPosition
		case Const:
			whole[i] = n.Value() == math.Floor(n.Value())
		case Neg, Abs:
			whole[i] = whole[x]
		case Add, Sub, Mul:
			whole[i] = whole[x] && whole[y]
		case Where:
			whole[i] = whole[y] && whole[z]
		default:
			whole[i] = n.Op == Floor || n.Op.IsRelation()
		}
	}
	return whole
}

// diagonals tells which nodes keep their value when the query and the key move by as much.
func (g *graph) diagonals() []bool {
	// A node moves by a multiple of that, or by NaN if there is no such number.
	moves, whole := make([]float64, len(g.nodes)), g.wholes()
	diagonal := make([]bool, len(g.nodes))
	for i, n := range g.nodes {
		x, y := n.Args[0], n.Args[1]
		switch {
		case n.Op == Input && (x == firstPosition+Query || x == firstPosition+Key):
			moves[i] = 1
		case n.Op == Input && x == 0:
			moves[i] = math.NaN()
		case whole[i] && (n.Op == Add || n.Op == Sub || n.Op == Neg):
			moves[i] = n.Op.Value(moves[x], moves[y], 0)
		case n.Op.IsRelation() && moves[x] == moves[y]:
		case slices.ContainsFunc(n.Operands(), func(arg int) bool { return !diagonal[arg] }):
			moves[i] = math.NaN()
		}
		diagonal[i] = moves[i] == 0
	}
	return diagonal
}
