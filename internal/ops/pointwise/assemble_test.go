package pointwise

import (
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

func TestEveryPrimitiveAssembles(t *testing.T) {
	f, err := expr.Parse(`func(a, b) {
		c := where(a < b, a - 1/b, floor(a)*abs(b)) + (a <= b) + (a == b) + (a != -b) + sqrt(a)/b
		return where(c, exp(a) + expm1(a) + log(a) + log1p(a) + sin(a) + cos(b) + tanh(a) + erf(a) + erfc(a) + pow(a, b), -inf)
	}`)
	if err != nil {
		t.Fatal(err)
	}
	filling := func(p *expr.Program, compute num.Type) jit.Filling {
		return jit.Filling{Programs: [4]*expr.Program{p}, Compute: compute, Constants: [8]int32{outputCount: int32(len(p.Outputs)), loadedInputs: 7, gatheredInputs: 2}}
	}
	jittest.Assemble(t, &mapKernels, "map_f32", filling(f.Gradient(3), num.Float32))
	jittest.Assemble(t, &mapKernels, "map_f64_wide", filling(f.Value(), num.Float64))
	for kernel, compute := range map[string]num.Type{"map_f16_wide": num.Float32, "map_bf16_gather": num.Float32, "map_i32": num.Float64} {
		jittest.Assemble(t, &mapKernels, kernel, filling(expr.Builtin("where", 3).Value(), compute))
	}
}

func TestEqualFormulasShareOneModule(t *testing.T) {
	module := func(text string) any {
		f, err := expr.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return mapKernels.Module(jit.Filling{Programs: [4]*expr.Program{f.Value()}})
	}
	first := module(`func(x) { return x*2 }`)
	if module(`func(trap) { /* exit; */ y := trap*2.0; return y }`) != first || module(`func(x) { return x*3 }`) == first {
		t.Error("modules do not follow what the formulas compute")
	}
}
