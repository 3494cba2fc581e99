//go:build !cpuonly

package gathered

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// One kernel stands for the others, which share its places for the formula. Turing has none.
func TestAFilledKernelAssembles(t *testing.T) {
	filling, _ := modify.Formula{Score: jittest.Score(t)}.Filling(expr.Want{Slope: true}, num.Float32, true)
	jittest.AssembleFrom(t, 80, &modifiedKernels, "modified_"+variant{pass: keysPass, width: 256}.name(num.Float16), filling)
}
