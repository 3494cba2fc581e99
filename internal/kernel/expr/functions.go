package expr

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/num"
)

// Op is a row of the table of functions.
type Op uint8

// The primitives, which are all that a [Program] has. Every other function is defined by them.
const (
	Input Op = iota
	Const

	// Only a score has these. The first operand of each is a constant. The offsets that Index
	// gives are opaque, but for the constant 0.
	Size  // (axis) is the length of an axis of a table
	Index // (axis, offset, index) moves on from an offset to an index along that axis
	Read  // (table, offset) is an element

	// Only a score for half precision on a GPU has these.
	FusedMulAdd
	RoughDiv
	RoughSqrt
	RoughExp2
	RoughLog2
	RoughTanh

	Add
	Sub
	Mul
	Div
	Neg
	Less
	LessEqual
	Equal
	NotEqual
	Where
	Abs
	Floor
	Sqrt
	Exp
	Expm1
	Log
	Log1p
	Sin
	Cos
	Tanh
	Erf
	Erfc
	Pow
	primitives
)

// rowParams names the parameters of a row. Only one that has no gradients of its own may take all.
const rowParams = "xyzw"

// function is a row of the table.
type function struct {
	name  string
	arity int
	// A primitive has a value, and any other function a definition.
	value      func(x, y, z float64) float64
	definition string
	// gradients has that of each parameter, in terms of the parameters, the result r and
	// its gradient g. An empty one is zero. Without any, the definition is differentiated.
	gradients []string
	// fromResult, if set, is the gradient of x in terms of r in place of x. It lets an
	// activation keep only its result.
	fromResult string
}

func (f function) orFromResult(gradient string) function {
	f.fromResult = gradient
	return f
}

func unary(name string, f func(float64) float64, gradient string) function {
	return function{name: name, arity: 1, value: func(x, _, _ float64) float64 { return f(x) }, gradients: []string{gradient}}
}

func binary(name string, f func(x, y float64) float64, xGradient, yGradient string) function {
	return function{name: name, arity: 2, value: func(x, y, _ float64) float64 { return f(x, y) }, gradients: []string{xGradient, yGradient}}
}

func relation(name string, holds func(x, y float64) bool) function {
	return binary(name, func(x, y float64) float64 { return where(holds(x, y), 1, 0) }, "", "")
}

func defined(name string, arity int, definition string, gradients ...string) function {
	return function{name: name, arity: arity, definition: definition, gradients: gradients}
}

func where(condition bool, x, y float64) float64 {
	if condition {
		return x
	}
	return y
}

// functions has those that a formula can call, and under their symbols its operators. A
// name that starts with a capital is for the library alone.
var functions = []function{
	Input: {name: "Input"},
	Const: {name: "Const"},

	Size:  {name: "Size", arity: 1},
	Index: {name: "Index", arity: 3},
	Read:  {name: "Read", arity: 2},

	FusedMulAdd: {name: "FusedMulAdd", arity: 3, value: math.FMA},
	RoughDiv:    binary("RoughDiv", func(x, y float64) float64 { return x / y }, "", ""),
	RoughSqrt:   unary("RoughSqrt", math.Sqrt, ""),
	RoughExp2:   unary("RoughExp2", math.Exp2, ""),
	RoughLog2:   unary("RoughLog2", math.Log2, ""),
	RoughTanh:   unary("RoughTanh", math.Tanh, ""),

	Add: binary("+", func(x, y float64) float64 { return x + y }, "g", "g"),
	Sub: binary("-", func(x, y float64) float64 { return x - y }, "g", "-g"),
	Mul: binary("*", func(x, y float64) float64 { return x * y }, "g*y", "g*x"),
	Div: binary("/", func(x, y float64) float64 { return x / y }, "g/y", "-(g/y)*r"),
	Neg: unary("Neg", func(x float64) float64 { return -x }, "-g"),

	Less:      relation("<", func(x, y float64) bool { return x < y }),
	LessEqual: relation("<=", func(x, y float64) bool { return x <= y }),
	Equal:     relation("==", func(x, y float64) bool { return x == y }),
	NotEqual:  relation("!=", func(x, y float64) bool { return x != y }),
	Where:     {name: "where", arity: 3, value: func(x, y, z float64) float64 { return where(x != 0, y, z) }},

	Abs:   unary("abs", math.Abs, "where(x > 0, g, where(x < 0, -g, 0))"),
	Floor: unary("floor", math.Floor, ""),
	Sqrt:  unary("sqrt", math.Sqrt, "g/(2*r)"),
	Exp:   unary("exp", math.Exp, "g*r"),
	Expm1: unary("expm1", math.Expm1, "g*exp(x)"),
	Log:   unary("log", num.Log, "g/x"),
	Log1p: unary("log1p", math.Log1p, "g/(1 + x)"),
	Sin:   unary("sin", math.Sin, "g*cos(x)"),
	Cos:   unary("cos", math.Cos, "-g*sin(x)"),
	Tanh:  unary("tanh", math.Tanh, "g*(1 - r*r)"),
	Erf:   unary("erf", math.Erf, "g*(2/sqrt(pi))*exp(-x*x)"),
	Erfc:  unary("erfc", math.Erfc, "g*(-2/sqrt(pi))*exp(-x*x)"),
	Pow:   binary("pow", num.Pow, "where(y == 0, 0, g*y*pow(x, y - 1))", "where(x == 0 && y >= 0, 0, g*r*log(x))"),

	defined(">", 2, "y < x"),
	defined(">=", 2, "y <= x"),
	defined("!", 1, "x == 0"),
	defined("&&", 2, "where(x, y != 0, 0)"),
	defined("||", 2, "where(x, 1, y != 0)"),
	defined("min", 2, "where(y < x || y != y, y, x)"),
	defined("max", 2, "where(y > x || y != y, y, x)"),
	defined("clamp", 3, "where(x < y, y, where(x > z, z, x))"),
	defined("Identity", 1, "x"),
	defined("FloorDiv", 2, "where(y == 0, 0, floor(x/y))"), // exact for int32, as is the next
	defined("Remainder", 2, "where(y == 0, 0, x - y*floor(x/y))"),
	defined("AddScaled", 4, "z*x + w*y"),
	defined("SinkGradient", 3, "where(x == -inf, 0, -exp(x - y)*z)"), // given a row's log-sum-exp and its mean gradient
	defined("NormGradient", 3, "where(y <= 0, 0, x/y)*z"),            // of x, given its norm and the norm's gradient

	// A gate of 0 stops even an infinite x.
	defined("Gated", 2, "where(y == 0, 0, x*y)"),
	defined("NormalBelow", 1, "0.5*erfc(x*-sqrt(0.5))"),
	defined("TanhBelow", 1, "sigmoid(sqrt(8/pi)*x*(1 + 0.044715*x*x))"), // (1 + tanh(u))/2 is sigmoid(2u), which does not cancel

	defined("relu", 1, "where(x <= 0, 0, x)").orFromResult("where(r <= 0, 0, g)"),
	defined("leaky_relu", 2, "where(x > 0, x, y*x)").orFromResult("where(r > 0, g, g*y)"), // if y ≥ 0
	defined("elu", 1, "where(x > 0, x, expm1(x))").orFromResult("where(r > 0, g, g*(r + 1))"),
	defined("sigmoid", 1, "1/(1 + exp(-x))", "g*(r*(1 - r))"),
	defined("softplus", 1, "relu(x) + log1p(exp(-abs(x)))", "g*sigmoid(x)").orFromResult("-g*expm1(-r)"),
	defined("gelu", 1, "Gated(x, NormalBelow(x))", "g*(NormalBelow(x) + Gated(x, (1/sqrt(2*pi))*exp(-0.5*x*x)))"),
	defined("gelu_tanh", 1, "Gated(x, TanhBelow(x))",
		"g*(TanhBelow(x) + Gated(sqrt(8/pi)*x*(1 + 3*0.044715*x*x), TanhBelow(x)*(1 - TanhBelow(x))))"),
	defined("silu", 1, "Gated(x, sigmoid(x))", "g*(sigmoid(x) + Gated(x, sigmoid(x)*(1 - sigmoid(x))))"),
}

var constants = map[string]float64{"pi": math.Pi, "inf": math.Inf(1)}

// String returns the name of a function, or the symbol of an operator.
func (op Op) String() string { return functions[op].name }

// Arity returns the number of op's operands.
func (op Op) Arity() int { return functions[op].arity }

// Value returns a primitive's value, in float64. Operands that it does not take may be anything.
func (op Op) Value(x, y, z float64) float64 { return functions[op].value(x, y, z) }

// IsRelation tells whether op gives only 1 and 0.
func (op Op) IsRelation() bool { return Less <= op && op <= NotEqual }

// IsAccess tells whether op is a Size, an Index or a Read.
func (op Op) IsAccess() bool { return Size <= op && op <= Read }

func lookUp(name string) (Op, bool) {
	for op, f := range functions {
		if f.name == name {
			return Op(op), true
		}
	}
	return 0, false
}
