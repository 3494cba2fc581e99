//go:build !cpuonly

package tensorcore

import (
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// The first kernel of each pass and a general one stand for the others, which take longer. Turing has none.
func TestFilledKernelsAssemble(t *testing.T) {
	score := jittest.Score(t)
	for i, k := range slices.Concat(modifiedVariants[:3], modifiedVariants[len(modifiedVariants)-1:]) {
		want := expr.Want{Slope: k.pass == BackwardPass, Partial: k.pass == learnPass, Read: i / 3}
		filling, _ := modify.Formula{Score: score}.Filling(want, num.Float32, true)
		jittest.AssembleFrom(t, 80, &modifiedKernels, "modified_"+k.name([]num.Type{num.Float16, num.BFloat16}[i%2]), filling)
	}
}
