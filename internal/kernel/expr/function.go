package expr

import (
	"fmt"
	"strings"
	"sync"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Function is a parsed formula.
type Function struct {
	text   string
	params []string
	graph  graph
	result int
	value  *Program
	// differentiable is the parameters that have a gradient, of which bit i stands for parameter i.
	differentiable uint8
	gains          [MaxParams]float64
	gradients      sync.Map  // by the set of wanted parameters
	row            *function // of a built-in function

	ranks     [MaxParams]int // how many indices each parameter is given, or Unread
	onlyScore bool           // whether it has an index or a position
	scoring   sync.Once
	score     *Score
}

func (f *Function) finish() {
	f.value = f.graph.lower(f.result)
	g := f.graph.clone()
	parts, gains := f.adjoints(g), f.graph.gains(f.result)
	for i := range f.params {
		f.gains[i] = gains[g.input(i)]
		if parts[g.input(i)] != nil {
			f.differentiable |= 1 << i
		}
	}
}

type builtinKey struct {
	name   string
	params int
}

var builtins sync.Map

// Builtin returns a row of the table as a function of so many parameters, of which it ignores
// those that the row does not take. Unlike a formula's, its gradient may read its result.
func Builtin(name string, params int) *Function {
	key := builtinKey{name, params}
	if f, ok := builtins.Load(key); ok {
		return f.(*Function)
	}
	op, ok := lookUp(name)
	if !ok || params < op.Arity() {
		panic(fmt.Sprintf("expr: no function %s of %d parameters", name, params))
	}
	f := &Function{text: name, params: strings.Split(rowParams, "")[:params], row: &functions[op]}
	f.result = f.graph.call(op, f.graph.inputs(op.Arity())...)
	f.finish()
	builtins.Store(key, f)
	return f
}

// Text returns what f was parsed from. It is safe on nil, as Params is.
func (f *Function) Text() string {
	if f == nil {
		return ""
	}
	return f.text
}

// Params returns the names of f's parameters.
func (f *Function) Params() []string {
	if f == nil {
		return nil
	}
	return f.params
}

// Check refuses f unless it was parsed, takes so many operands, and applies to their elements.
func (f *Function) Check(operands int) error {
	if err := f.checkParsed(); err != nil {
		return err
	}
	switch {
	case f.onlyScore:
		return errs.Argument("the formula has an index, or reads batch, head, query or key, which only attention's Modify can")
	case operands != len(f.params):
		return errs.Argument("there are %d operands for the %d parameters %v", operands, len(f.params), f.params)
	}
	return nil
}

func (f *Function) checkParsed() error {
	if f == nil || f.value == nil {
		return errs.Argument("the formula is nil, or was not made by Parse")
	}
	return nil
}

// Value returns the program that has an input for each parameter, and f's result as its output.
func (f *Function) Value() *Program { return f.value }

// Differentiable tells whether a parameter has a gradient. One that only decides between
// branches has none.
func (f *Function) Differentiable(param int) bool { return f.differentiable>>param&1 != 0 }
