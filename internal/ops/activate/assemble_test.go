package activate

import (
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// The tests of packages activation and autograd cover the results.

func TestBothDirectionsAssemble(t *testing.T) {
	f, args := New("gelu", 0), activateArgs{state: 1, dbias: 1}
	jittest.Assemble(t, &activateKernels, "activate_bf16_8", args.filling(f.function().Value(), num.BFloat16))
	jittest.Assemble(t, &activateKernels, "activate_grad_f64_1", args.filling(f.gradient(), num.Float64))
}
