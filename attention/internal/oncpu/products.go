package oncpu

import (
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// columns is a row of q or dOut for each column of a block.
type columns[F num.Native] struct {
	room, packed [stepElements]F
	rows         cpu.Dense[F]
	_            [32]byte // fills the cache line
}

// narrow tells whether the columns would fill too little of a vector of simd.Gemm.
func (b *block[F]) narrow() bool { return b.cols() <= mostNarrow }

// load fills c from v.
func (b *block[F]) load(c *columns[F], v core.View) {
	b.eachColumn(v, func(col int, row []F) { copy(c.room[col*len(row):], row) })
	if c.rows = (cpu.Dense[F]{Data: c.room[:], Stride: v.Size(-1)}); !b.narrow() {
		simd.Pack(c.packed[:], strided(c.rows).T(), c.rows.Stride, b.cols())
	}
}

// dots returns, in room, alpha times the product of each pair's rows.
func (b *block[F]) dots(room []F, alpha F, byKey cpu.Dense[F], c *columns[F], width int) []F {
	if room = room[:b.pairs()]; b.narrow() {
		pairs := &narrowPairs()[b.cols()-1]
		simd.Dots(room, alpha, c.rows, pairs.cols[:], byKey, pairs.keys[:], 0, width)
	} else {
		simd.Gemm(cpu.Dense[F]{Data: room, Stride: b.cols()}, alpha, strided(byKey), c.packed[:], 0, b.keys, b.cols(), width)
	}
	return room
}

const mostNarrow = 4

// pairList has the key and the column of each pair of a narrow step. It goes on into
// the next step, so that its keys are prefetched.
type pairList struct {
	keys, cols [2 * mostNarrow * stepSide]int32
}

// narrowPairs has a list for each number of columns.
var narrowPairs = sync.OnceValue(func() []pairList {
	lists := make([]pairList, mostNarrow)
	for i := range lists {
		for pair := range lists[i].keys {
			lists[i].keys[pair], lists[i].cols[pair] = int32(pair/(i+1)), int32(pair%(i+1))
		}
	}
	return lists
})

// factor is some rows of an operand, which the pairs of a step weight.
//
// A pair that does not count has the weight 0, which a NaN or an infinity would survive. So those
// are packed as zeros and then added one by one, which changes no bit of the sums that they are not in.
type factor[F num.Native] struct {
	packed   [stepElements]F
	rows     cpu.Dense[F]
	n, width int
	finite   bool
	_        [15]byte // fills the cache line
}

// set makes f the first n of rows.
func (f *factor[F]) set(rows cpu.Dense[F], n, width int) {
	f.rows, f.n, f.width = rows, n, width
	packed := f.packed[:n*num.CeilDiv(width, simd.PanelCols[F]())*simd.PanelCols[F]()]
	simd.Pack(packed, strided(rows), n, width)
	if f.finite = chunk.Finite(packed); !f.finite {
		for i, v := range packed {
			packed[i] = num.Choose(v*0 == 0, v, 0)
		}
	}
}

// product computes y = alpha·weights·f + beta·y, for m rows of y that have no gaps. counts takes
// a place in the weights.
func (f *factor[F]) product(y []F, m int, alpha F, weights cpu.Strided[F], beta F, counts func(pair int) bool) {
	simd.Gemm(cpu.Dense[F]{Data: y, Stride: f.width}, alpha, weights, f.packed[:], beta, m, f.width, f.n)
	for p := 0; p < f.n && !f.finite; p++ {
		for j, v := range sparse.Row(f.rows, p, f.width) {
			for i := 0; i < m && v*0 != 0; i++ {
				if pair := i*weights.RowStride + p*weights.ColStride; counts(pair) {
					y[i*f.width+j] += alpha * weights.Data[pair] * v
				}
			}
		}
	}
}

func strided[F num.Native](d cpu.Dense[F]) cpu.Strided[F] {
	return cpu.Strided[F]{Data: d.Data, RowStride: d.Stride, ColStride: 1}
}
