package jittest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
)

// steps has every function and operator, in forms that keep values near 1 and in their
// domains. Each has its meaning in plain Go beside it.
var steps = []struct {
	text  string
	value func(x, y float64) float64
}{
	{"X + Y", func(x, y float64) float64 { return x + y }},
	{"X - Y", func(x, y float64) float64 { return x - y }},
	{"X * Y", func(x, y float64) float64 { return x * y }},
	{"X / (1 + Y*Y)", func(x, y float64) float64 { return x / (1 + y*y) }},
	{"-X/3 + pi/4*Y", func(x, y float64) float64 { return -x/3 + math.Pi/4*y }},
	{"where(X < Y, X, 2*Y)", func(x, y float64) float64 { return pick(x < y, x, 2*y) }},
	{"where(X >= 0.3 && Y <= 0.6, Y, -X)", func(x, y float64) float64 { return pick(x >= 0.3 && y <= 0.6, y, -x) }},
	{"X*(!(X > 0.1) || Y == 7) + (Y != 7)", func(x, y float64) float64 { return pick(x <= 0.1 || y == 7, x, 0) + pick(y != 7, 1, 0) }},
	{"where(X > 0.05, log(X), Y)", func(x, y float64) float64 { return pick(x > 0.05, math.Log(x), y) }},
	{"where(X < 0.05, Y, sqrt(X))", func(x, y float64) float64 { return pick(x < 0.05, y, math.Sqrt(x)) }},
	{"min(X, Y, 0.7)", func(x, y float64) float64 { return min(x, y, 0.7) }},
	{"max(X, Y/2)", func(x, y float64) float64 { return max(x, y/2) }},
	{"clamp(X, -0.4, 0.1 + Y*Y)", func(x, y float64) float64 { return min(max(x, -0.4), 0.1+y*y) }},
	{"abs(X) - Y", func(x, y float64) float64 { return math.Abs(x) - y }},
	{"Y*floor(2*X + 0.3)/2", func(x, y float64) float64 { return y * math.Floor(2*x+0.3) / 2 }},
	{"pow(1 + X*X, tanh(Y))", func(x, y float64) float64 { return math.Pow(1+x*x, math.Tanh(y)) }},
	{"pow(sin(X), 3) + pow(cos(Y), 2)", func(x, y float64) float64 { return math.Pow(math.Sin(x), 3) + math.Pow(math.Cos(y), 2) }},
	{"Y*exp(-X*X)", func(x, y float64) float64 { return y * math.Exp(-x*x) }},
	{"expm1(-X*X) + log1p(Y*Y)", func(x, y float64) float64 { return math.Expm1(-x*x) + math.Log1p(y*y) }},
	{"erf(X)*erfc(Y)", func(x, y float64) float64 { return math.Erf(x) * math.Erfc(y) }},
	{"relu(X) + leaky_relu(Y, -0.2)", func(x, y float64) float64 { return max(x, 0) + pick(y > 0, y, -0.2*y) }},
	{"elu(X)*sigmoid(Y)", func(x, y float64) float64 { return pick(x > 0, x, math.Exp(x)-1) / (1 + math.Exp(-y)) }},
	{"gelu(X) - silu(Y)", func(x, y float64) float64 { return x*(1+math.Erf(x/math.Sqrt2))/2 - y/(1+math.Exp(-y)) }},
	{"gelu_tanh(X + Y)", func(x, y float64) float64 {
		return (x + y) * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+y+0.044715*(x+y)*(x+y)*(x+y)))) / 2
	}},
	{"softplus(X - Y)", func(x, y float64) float64 { return math.Log(1 + math.Exp(x-y)) }},
}

func pick(condition bool, x, y float64) float64 {
	if condition {
		return x
	}
	return y
}

// Random returns the text of a formula, and a plain evaluator of it that shares nothing with
// package expr. Each step takes the one before it, and the first ones a parameter each.
// Consecutive seeds start at consecutive steps, so two dozen of them cover every function.
func Random(seed uint64, params, length int) (text string, value func(args ...float64) float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	names := strings.Split("abcdefgh", "")[:params]
	text = "func(" + strings.Join(names, ", ") + ") {\n"
	var program []func(values []float64) float64
	for i := range length {
		step, x, y := steps[random.IntN(len(steps))], len(names)-1, random.IntN(len(names))
		if i == 0 {
			step = steps[seed%uint64(len(steps))]
		}
		if i < params-1 {
			y = i
		}
		names = append(names, fmt.Sprint("v", i))
		text += fmt.Sprintf("\tv%d := %s\n", i, strings.NewReplacer("X", names[x], "Y", names[y]).Replace(step.text))
		program = append(program, func(values []float64) float64 { return step.value(values[x], values[y]) })
	}
	return text + "\treturn " + names[len(names)-1] + "\n}", func(args ...float64) float64 {
		values := append([]float64{}, args...)
		for _, step := range program {
			values = append(values, step(values))
		}
		return values[len(values)-1]
	}
}

// Slack returns how far each output of p may be from the exact one, if each operation is
// right to a few times epsilon. Near a jump that includes the jump.
func Slack(p *expr.Program, epsilon float64, inputs ...float64) []float64 {
	values, errs := make([]float64, len(p.Nodes)), make([]float64, len(p.Nodes))
	for i, n := range p.Nodes {
		switch x, y, z := n.Args[0], n.Args[1], n.Args[2]; n.Op {
		case expr.Input:
			values[i] = inputs[x]
		case expr.Const:
			if values[i] = n.Value(); float64(float32(values[i])) != values[i] {
				errs[i] = epsilon * math.Abs(values[i])
			}
		default:
			values[i] = n.Op.Value(values[x], values[y], values[z])
			for corner := range 27 {
				moved := func(node, side int) float64 { return values[node] + float64(side%3-1)*errs[node] }
				if d := math.Abs(n.Op.Value(moved(x, corner), moved(y, corner/3), moved(z, corner/9)) - values[i]); d > errs[i] {
					errs[i] = d
				}
			}
			if !n.Op.IsRelation() && n.Op != expr.Where && n.Op != expr.Floor {
				errs[i] += 4 * epsilon * math.Abs(values[i])
			}
			if math.IsNaN(errs[i]) || math.IsInf(errs[i], 0) { // in a branch that is not taken
				errs[i] = 0
			}
		}
	}
	slack := make([]float64, len(p.Outputs))
	for i, node := range p.Outputs {
		slack[i] = errs[node]
	}
	return slack
}
