package jit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/driver/ptx"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
)

var functionsKernels Template

// instructions has the primitives that are one. Each names its rounding, so that no driver
// fuses two of them, and the bits do not depend on its version.
var instructions = map[expr.Op]string{
	expr.Add: "add.rn", expr.Sub: "sub.rn", expr.Mul: "mul.rn", expr.Div: "div.rn", expr.Neg: "neg", expr.Abs: "abs", expr.Sqrt: "sqrt.rn",
	expr.FusedMulAdd: "fma.rn", expr.RoughDiv: "div.full", expr.RoughSqrt: "sqrt.approx",
	expr.RoughExp2: "ex2.approx.ftz", expr.RoughLog2: "lg2.approx", expr.RoughTanh: "tanh.approx",
}

// opposites has the comparison that holds where a relation does not. NVIDIA's assemblers take
// the plain forms of 0 <= abs(x) and -1 < exp2(x) to be true, even of NaN, but leave these alone.
var opposites = map[expr.Op]string{expr.Less: "geu", expr.LessEqual: "gtu", expr.Equal: "neu", expr.NotEqual: "eq"}

// emit returns instructions that set the registers %out from %in. Node i is in %v<i>, and
// %is<i> tells whether it is not 0.
func emit(p *expr.Program, compute num.Type, functions ptx.Module) string {
	var text strings.Builder
	t := compute.String()
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	literal := func(v float64) string {
		if compute == num.Float64 {
			return fmt.Sprintf("0d%016X", math.Float64bits(v))
		}
		return fmt.Sprintf("0f%08X", math.Float32bits(float32(v)))
	}
	line(".reg .%s %%v<%d>;\n.reg .pred %%is<%[2]d>;\n.reg .u32 %%at<%[2]d>;", t, len(p.Nodes))
	conditions := map[int]bool{}
	for i, n := range p.Nodes {
		x, y, z := n.Args[0], n.Args[1], n.Args[2]
		switch instruction := instructions[n.Op]; {
		case n.Op == expr.Input:
			line("mov.%s %%v%d, %%in%d;", t, i, x)
		case n.Op == expr.Const:
			line("mov.%s %%v%d, %s;", t, i, literal(n.Value()))
		case n.Op.IsAccess():
			text.WriteString(emitAccess(p, i, compute))
		case n.Op.IsRelation():
			line("setp.%s.%s %%is%d, %%v%d, %%v%d;\nnot.pred %%is%[3]d, %%is%[3]d;", opposites[n.Op], t, i, x, y)
			line("selp.%s %%v%d, %s, %s, %%is%[2]d;", t, i, literal(1), literal(0))
			conditions[i] = true
		case n.Op == expr.Where:
			if !conditions[x] {
				line("setp.neu.%s %%is%d, %%v%[2]d, %s;", t, x, literal(0))
				conditions[x] = true
			}
			line("selp.%s %%v%d, %%v%d, %%v%d, %%is%d;", t, i, y, z, x)
		case compute == num.Float32 && isLogistic(p, n):
			text.WriteString(emitLogistic(i, y))
		case n.Op == expr.Floor:
			line("cvt.rmi.%s.%[1]s %%v%d, %%v%d;", t, i, x)
		case n.Op == expr.Div && p.Nodes[x].Op == expr.Const && p.Nodes[x].Value() == 1:
			line("rcp.rn.%s %%v%d, %%v%d;", t, i, y)
		case instruction != "":
			fmt.Fprintf(&text, "%s.%s %%v%d", instruction, t, i)
			for _, arg := range n.Operands() {
				fmt.Fprintf(&text, ", %%v%d", arg)
			}
			line(";")
		default:
			text.WriteString(inline(functions, p, i, t))
		}
	}
	for i, node := range p.Outputs {
		line("mov.%s %%out%d, %%v%d;", t, i, node)
	}
	return text.String()
}

// inline returns the body of a kernel of functions.cu, as a block that computes node i.
func inline(functions ptx.Module, p *expr.Program, i int, t string) string {
	n := p.Nodes[i]
	op, results := n.Op, map[string]int{"%result": i}
	if op == expr.Sin || op == expr.Cos {
		find := func(op expr.Op) int { return slices.Index(p.Nodes, expr.Node{Op: op, Args: n.Args}) }
		op, results = expr.Sin, map[string]int{"%result": find(expr.Sin), "%cosine": find(expr.Cos)}
	}
	kernel, ok := functions.Entry(op.String() + "_" + t)
	if !ok {
		panic("jit: functions.cu lacks " + op.String())
	}
	register := func(node int) string { return "%v" + strconv.Itoa(node) }
	renames := []string{", %first;", ", " + register(n.Args[0]) + ";", ", %second;", ", " + register(n.Args[op.Arity()-1]) + ";", "ret;", "bra $done;"}
	for name, node := range results {
		switch {
		case node >= i:
			renames = append(renames, t+" "+name+",", t+" "+register(node)+",")
		case node >= 0: // Its block has computed this node too.
			return ""
		}
	}
	return strings.NewReplacer(renames...).Replace(kernel[strings.IndexByte(kernel, '{'):strings.LastIndexByte(kernel, '}')]) + "$done:\n}\n"
}
