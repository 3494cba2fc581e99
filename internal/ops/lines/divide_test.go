package lines

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

// These are what walk.cuh trusts, at sizes that no card could hold too.
func TestRandomDivisionsSuitTheKernel(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		size := func(bits int) int { return 1 + property.Below(r, 1<<property.Below(r, bits)) }
		shape := layout.RowMajor(size(20), size(34), property.OneOf(r, 1, 1, size(8), 8*size(6)))
		x := Last(core.View{Layout: shape, Type: property.OneOf(r, num.Float32, num.Float64, num.BFloat16)}, 1)
		w := property.OneOf(r, Work{Folds: true}, Work{Dst: x, Maps: true}, Work{Dst: x, Folds: true, Maps: true})
		w.Rows, w.Columns, w.Inputs = true, true, slices.Repeat([]core.View{x}, 1+property.Below(r, 2))
		walked := w.arrange()
		access := w.access(walked)
		if access == Staged || access == StagedPacks {
			return
		}
		d := w.divide(access, walked[0], property.OneOf(r, false, true))
		inWarp := d.team() <= warp && d.team() == powerOfTwo(d.team()) && d.pieces == 1
		for claim, holds := range map[string]bool{
			"every access has a thread":       d.pieces*d.rounds*d.depth*d.lanes >= d.accesses && d.items*d.spans == w.count(),
			"a team is in a warp, or a block": inWarp || d.team() > warp && d.team()%warp == 0 && d.team() <= mostThreads,
			"a piece is counted in 32 bits":   d.rounds*d.depth*d.lanes*d.bytes/x.Type.Size() < 1<<31,
			"every edge has a lane":           access != Along || !ragged(walked[0]) || d.lanes >= edgeLanes(x),
			"a cluster fits any card":         !d.clustered || d.pieces <= 8,
		} {
			if !holds {
				r.Errorf("%v %v %+v: it is false that %s", shape, access, d, claim)
			}
		}
	})
}
