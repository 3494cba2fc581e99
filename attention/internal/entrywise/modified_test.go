//go:build !cpuonly

package entrywise

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/testing/jittest"
)

// The passes take turns among the variants.
func TestFilledKernelsAssemble(t *testing.T) {
	score := jittest.Score(t)
	for i, v := range modifiedVariants {
		of, typ := []pass{forwardPass, rowPass, columnPass}[i%3], v.types[i%len(v.types)]
		filling, _ := modify.Formula{Score: score}.Filling(expr.Want{Slope: of != forwardPass, Partial: of == rowPass}, typ.Compute(), false)
		jittest.Assemble(t, &modifiedKernels, "modified_"+v.nameOf(of, typ), filling)
	}
}
