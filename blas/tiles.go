package blas

import (
	"fmt"
	"iter"
	"slices"

	"github.com/edgewise-go/edgewise/internal/num"
)

// tile is a shape that there is a kernel for.
type tile struct {
	types               []num.Type
	rows, cols, threads int
	resident            int     // blocks on a multiprocessor
	cost                float64 // of a multiply-add: smaller tiles load more for each
}

var (
	onlyFloat32   = []num.Type{num.Float32}
	onlyFloat64   = []num.Type{num.Float64}
	halfPrecision = []num.Type{num.Float16, num.BFloat16}
)

//cuda:shared
var gemmTiles = []tile{
	{onlyFloat32, 128, 128, 256, 2, 1},
	{onlyFloat32, 128, 64, 128, 3, 1.1},
	{onlyFloat32, 128, 32, 128, 4, 1.4},
	{onlyFloat32, 128, 16, 128, 4, 1.9},
	{onlyFloat32, 32, 32, 64, 8, 2},
	{onlyFloat64, 128, 128, 256, 1, 1},
	{onlyFloat64, 128, 64, 128, 2, 1.1},
	{onlyFloat64, 128, 32, 128, 2, 1.4},
	{onlyFloat64, 128, 16, 128, 2, 1.9},
	{onlyFloat64, 32, 32, 64, 4, 2},
	{halfPrecision, 128, 128, 128, 3, 1},
	{halfPrecision, 128, 64, 128, 4, 1.3},
	{halfPrecision, 128, 32, 128, 4, 2.2},
	{halfPrecision, 128, 16, 128, 4, 4},
	{halfPrecision, 32, 32, 64, 8, 4},
}

// In a grouped product the strides are not kernel parameters, and take the registers
// that 128×128 would need in float32.
//
//cuda:shared
var groupedTiles = []tile{
	{onlyFloat32, 128, 64, 128, 3, 1.1},
	{onlyFloat32, 32, 32, 64, 8, 2},
	{onlyFloat64, 128, 64, 128, 2, 1.1},
	{onlyFloat64, 32, 32, 64, 4, 2},
	{halfPrecision, 128, 128, 128, 3, 1},
	{halfPrecision, 128, 64, 128, 4, 1.3},
	{halfPrecision, 32, 32, 64, 8, 4},
}

// tilesFor yields the tiles of a table that serve a type.
func tilesFor(table []tile, of num.Type) iter.Seq[tile] {
	return func(yield func(tile) bool) {
		for _, t := range table {
			if slices.Contains(t.types, of) && !yield(t) {
				return
			}
		}
	}
}

func (t tile) kernel(name string, of num.Type) string {
	return fmt.Sprintf("%s_%dx%d_%v", name, t.rows, t.cols, of)
}
