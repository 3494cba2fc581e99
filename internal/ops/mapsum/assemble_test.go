package mapsum

import (
	"testing"

	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/jit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// The tests of packages dense and autograd cover the results.

func TestEveryKindOfSumAssembles(t *testing.T) {
	p := expr.Builtin("AddScaled", 4).Gradient(0b1111)
	constants := [8]int32{4, 0b11111, summedOverRows: 0b0011, summedOverColumns: 0b0101, groupLanes: 8, threadElements: 3}
	for kernel, compute := range map[string]num.Type{"mapsum_bf16_wide": num.Float32, "mapsum_f64": num.Float64} {
		jittest.Assemble(t, &mapsumKernels, kernel, jit.Filling{Programs: [4]*expr.Program{p}, Compute: compute, Constants: constants})
	}
}
