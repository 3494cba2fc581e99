//go:build !cpuonly

package decode

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// One kernel of each kind stands for the others. Turing has none for the tensor cores.
func TestFilledKernelsAssemble(t *testing.T) {
	formula := modify.Formula{Score: jittest.Score(t)}
	exact, _ := formula.Filling(expr.Want{}, num.Float32, false)
	jittest.AssembleFrom(t, 75, &modifiedKernels, "modified_decode_rows_f32", exact)
	rough, _ := formula.Filling(expr.Want{}, num.Float32, true)
	jittest.AssembleFrom(t, 80, &modifiedKernels, "modified_decode_tiles_64_bf16", rough)
}
