package blas

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/num"
)

// tile is a shape that there is a kernel for.
type tile struct {
	rows, cols, threads int
	resident            int     // blocks on a multiprocessor
	cost                float64 // of a multiply-add: smaller tiles load more for each
}

// gemmTiles and groupedTiles are the twins of the lists in gemm.cu and grouped.cu.
var (
	gemmTiles = [...][]tile{
		num.Float32:  {{128, 128, 256, 2, 1}, {128, 64, 128, 3, 1.1}, {128, 32, 128, 4, 1.4}, {128, 16, 128, 4, 1.9}, {32, 32, 64, 8, 2}},
		num.Float64:  {{128, 128, 256, 1, 1}, {128, 64, 128, 2, 1.1}, {128, 32, 128, 2, 1.4}, {128, 16, 128, 2, 1.9}, {32, 32, 64, 4, 2}},
		num.Float16:  halfTiles,
		num.BFloat16: halfTiles,
	}
	groupedTiles = [...][]tile{
		num.Float32:  {{128, 64, 128, 3, 1.1}, {32, 32, 64, 8, 2}},
		num.Float64:  {{128, 64, 128, 2, 1.1}, {32, 32, 64, 4, 2}},
		num.Float16:  {halfTiles[0], halfTiles[1], halfTiles[4]},
		num.BFloat16: {halfTiles[0], halfTiles[1], halfTiles[4]},
	}
	halfTiles = []tile{{128, 128, 128, 3, 1}, {128, 64, 128, 4, 1.3}, {128, 32, 128, 4, 2.2}, {128, 16, 128, 4, 4}, {32, 32, 64, 8, 4}}
)

func (t tile) kernel(name string, of num.Type) string {
	return fmt.Sprintf("%s_%dx%d_%v", name, t.rows, t.cols, of)
}
