package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/scanner"
	"go/token"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// The limits of a formula. They bound the arguments of a kernel, and the time to compile one.
const (
	MaxParams     = 8
	MaxOperations = 256
	MaxText       = 16 << 10
)

// Parse reads a function literal. Its errors give the place.
func Parse(text string) (*Function, error) {
	if len(text) > MaxText {
		return nil, errs.Argument("the formula has %d bytes, and the limit is %d", len(text), MaxText)
	}
	files := token.NewFileSet()
	at := func(offset int, reason string) error {
		before := text[:min(offset, len(text))]
		place := fmt.Sprint("column ", 1+len([]rune(before[strings.LastIndexByte(before, '\n')+1:])))
		if strings.Contains(text, "\n") {
			place = fmt.Sprint("line ", 1+strings.Count(before, "\n"), ", ", place)
		}
		return errs.Argument("%s: %s", place, reason)
	}
	syntax, err := parser.ParseExprFrom(files, "", text, parser.SkipObjectResolution)
	if mistakes, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, at(mistakes[0].Pos.Offset, mistakes[0].Msg)
	}
	f := &Function{text: text}
	t := translator{graph: &f.graph, names: map[string]int{}}
	if literal, ok := syntax.(*ast.FuncLit); ok {
		t.declare(literal.Type)
		f.result = t.body(literal.Body)
		f.params, f.ranks, f.onlyScore = t.params, t.ranks, t.onlyScore
	} else {
		t.fail(syntax, "a formula is a function, such as func(x) { return 2*x }")
	}
	if t.err != nil {
		return nil, at(files.PositionFor(t.err.pos, false).Offset, t.err.reason)
	}
	f.finish()
	return f, nil
}

// translator turns syntax into nodes. It keeps its first mistake, and then gives any node.
type translator struct {
	*graph
	names      map[string]int
	inTable    bool
	operations int
	err        *mistake

	params    []string
	ranks     [MaxParams]int
	reads     int
	onlyScore bool
}

type mistake struct {
	pos    token.Pos
	reason string
}

func (t *translator) failAt(pos token.Pos, format string, args ...any) int {
	if t.err == nil {
		t.err = &mistake{pos, fmt.Sprintf(format, args...)}
	}
	return t.constant(0)
}

func (t *translator) fail(at ast.Node, format string, args ...any) int {
	return t.failAt(at.Pos(), format, args...)
}

func (t *translator) declare(signature *ast.FuncType) {
	for _, field := range signature.Params.List {
		// To Go, names without a type are types without a name.
		name, ok := field.Type.(*ast.Ident)
		switch {
		case !ok || field.Names != nil:
			t.fail(field.Type, "a parameter is a name without a type, as in func(a, b)")
		case name.Name != "_" && slices.Contains(t.params, name.Name):
			t.fail(name, "two parameters are named %.40s", name.Name)
		case len(t.params) == MaxParams:
			t.fail(name, "the formula has more than the limit of %d parameters", MaxParams)
		default:
			t.define(name.Name, t.input(len(t.params)))
			t.ranks[len(t.params)], t.params = Unread, append(t.params, name.Name)
		}
	}
	if signature.Results != nil {
		t.fail(signature.Results, "the result has no type, as in func(x) { return x }")
	}
}

func (t *translator) define(name string, node int) {
	if name != "_" {
		t.names[name] = node
	}
}

func (t *translator) body(block *ast.BlockStmt) int {
	for i, statement := range block.List {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			t.assign(s)
		case *ast.ReturnStmt:
			if i < len(block.List)-1 {
				return t.fail(block.List[i+1], "nothing may follow the return")
			}
			if len(s.Results) != 1 {
				return t.fail(s, "a formula returns one value")
			}
			return t.expression(s.Results[0])
		case *ast.IfStmt:
			return t.fail(s, "a formula has no if: use where(condition, x, y)")
		default:
			return t.fail(s, "a formula has only := and a return")
		}
	}
	return t.failAt(block.Rbrace, "the return is missing")
}

func (t *translator) assign(s *ast.AssignStmt) {
	if s.Tok != token.DEFINE {
		t.failAt(s.TokPos, "a formula has no %v: give the value a new name, with :=", s.Tok)
	}
	if len(s.Lhs) != len(s.Rhs) {
		t.failAt(s.TokPos, "there are %d names and %d values", len(s.Lhs), len(s.Rhs))
		return
	}
	for i, value := range t.expressions(s.Rhs) {
		name, ok := s.Lhs[i].(*ast.Ident)
		if !ok {
			t.fail(s.Lhs[i], "only a name can take a value")
			return
		}
		if _, taken := t.names[name.Name]; taken {
			t.fail(name, "%.40s has a value already", name.Name)
		}
		t.define(name.Name, value)
	}
}

func (t *translator) expressions(list []ast.Expr) []int {
	nodes := make([]int, len(list))
	for i, e := range list {
		nodes[i] = t.expression(e)
	}
	return nodes
}

func (t *translator) expression(syntax ast.Expr) int {
	switch e := syntax.(type) {
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.BasicLit:
		return t.number(e)
	case *ast.Ident:
		if node, ok := t.names[e.Name]; ok {
			t.use(e, 0)
			return node
		}
		if input, ok := positions[e.Name]; ok {
			t.onlyScore = true
			return t.input(firstPosition + input)
		}
		if v, ok := constants[e.Name]; ok {
			return t.constant(v)
		}
		return t.fail(e, "%.40s is not a parameter, and has no value yet", e.Name)
	case *ast.UnaryExpr:
		switch x := t.expression(e.X); e.Op {
		case token.ADD:
			return x
		case token.SUB:
			return t.operate(e.OpPos, "Neg", x)
		default:
			return t.operate(e.OpPos, e.Op.String(), x)
		}
	case *ast.BinaryExpr:
		return t.operate(e.OpPos, e.Op.String(), t.expression(e.X), t.expression(e.Y))
	case *ast.StarExpr:
		return t.fail(e, "a formula has no **: use pow(x, y)")
	case *ast.CallExpr:
		return t.callOf(e)
	case *ast.IndexExpr:
		return t.read(e)
	}
	return t.fail(syntax, "a formula has only numbers, names, operators and calls such as exp(x)")
}

func (t *translator) number(literal *ast.BasicLit) int {
	if literal.Kind != token.INT && literal.Kind != token.FLOAT {
		return t.fail(literal, "%.40s is not a real number", literal.Value)
	}
	exact := constant.MakeFromLiteral(literal.Value, literal.Kind, 0)
	v, _ := constant.Float64Val(constant.ToFloat(exact))
	if exact.Kind() == constant.Unknown || math.IsInf(v, 0) {
		return t.fail(literal, "%.40s is beyond float64", literal.Value)
	}
	return t.constant(v)
}

// operate applies an operator.
func (t *translator) operate(pos token.Pos, symbol string, args ...int) int {
	op, ok := lookUp(symbol)
	switch {
	case symbol == "^":
		return t.failAt(pos, "a formula has no ^: use pow(x, y)")
	case !ok || op.Arity() != len(args):
		return t.failAt(pos, "a formula has no operator %s", symbol)
	}
	return t.apply(pos, op, args...)
}

func (t *translator) apply(pos token.Pos, op Op, args ...int) int {
	if t.operations++; t.operations > MaxOperations {
		return t.failAt(pos, "the formula has more than the limit of %d operations", MaxOperations)
	}
	return t.call(op, args...)
}

func (t *translator) callOf(e *ast.CallExpr) int {
	name, ok := e.Fun.(*ast.Ident)
	if !ok || e.Ellipsis.IsValid() {
		return t.fail(e, "a call is a plain name with its arguments, such as exp(x)")
	}
	op, ok := lookUp(name.Name)
	if !ok || !t.inTable && !isCallable(name.Name) {
		return t.fail(e, "there is no function %.40s, only %s", name.Name, strings.Join(Functions(), ", "))
	}
	args := t.expressions(e.Args)
	for (name.Name == "min" || name.Name == "max") && len(args) > 2 {
		args[1] = t.apply(e.Pos(), op, args[0], args[1])
		args = args[1:]
	}
	if len(args) != op.Arity() {
		return t.fail(e, "%s has %d arguments, and takes %d", name.Name, len(args), op.Arity())
	}
	return t.apply(e.Pos(), op, args...)
}

func isCallable(name string) bool { return unicode.IsLower(rune(name[0])) }

// Functions lists the names that a formula can call.
func Functions() (names []string) {
	for _, f := range functions {
		if isCallable(f.name) {
			names = append(names, f.name)
		}
	}
	slices.Sort(names)
	return names
}
