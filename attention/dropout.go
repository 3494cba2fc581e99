package attention

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// dropoutArgs is the twin of the kernels' DropoutArgs.
type dropoutArgs struct {
	draw      cuda.Ptr // 0 without dropout
	threshold uint64   // a word below it drops its entry
	gain      float64  // of the entries that stay
}

func (p *problem) dropoutArgs() dropoutArgs {
	switch p.dropout {
	case 0:
		return dropoutArgs{gain: 1}
	case 1:
		return dropoutArgs{draw: p.draw.Ptr(), threshold: 1 << 32}
	}
	return dropoutArgs{p.draw.Ptr(), uint64(math.Round(p.dropout * 0x1p32)), 1 / (1 - p.dropout)}
}

// dropoutWord returns the random word of an entry. Four entries, 8 rows and 8
// columns apart, share a block of Philox, because a lane of the tensor cores
// holds just those, whether it works by rows or by columns. The key is the
// complement of the seed, so that no other draw has the same blocks.
func dropoutWord(state []int32, item int, row, col int32) uint32 {
	counter := [4]uint32{uint32(row &^ 8), uint32(col &^ 8), uint32(item), uint32(state[2])}
	return philox.Block(counter, [2]uint32{uint32(^state[0]), uint32(^state[1] + state[3])})[row>>2&2|col>>3&1]
}
