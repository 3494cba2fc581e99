package philox

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

func (d draw) onCPU() {
	state := core.Slice[int32](d.state)
	copy(core.Slice[int32](d.used), state)
	dst, source := pointwise.Flatten[float64](d.dst), WordsOf(state)
	parallel.For(d.dst.Len(), pointwise.Grain/4, func(lo, hi int) {
		var words [pointwise.Chunk]uint32
		var spare [pointwise.Chunk]float64
		for ; lo < hi; lo += len(words) {
			out := dst.Room(lo, spare[:min(len(words), hi-lo)])
			source.blocks(words[:(len(out)+3)&^3], uint64(d.skipped+lo)/4)
			for i := range out {
				// The conversion forbids a fused multiply-add, as draw.cu does.
				out[i] = d.shift + float64(d.scale*d.kind.variate(words[:], i))
			}
			dst.Write(lo, out)
		}
	})
	if state[2]++; state[2] == 0 {
		state[3]++
	}
}

// Words gives those of one draw.
type Words struct {
	keys   [10][2]uint32 // of the rounds
	number uint64        // of the draw
}

// WordsOf returns the draw that starts from a state.
func WordsOf(state []int32) *Words {
	return &Words{RoundKeys([2]uint32{uint32(state[0]), uint32(state[1])}), uint64(uint32(state[2])) | uint64(state[3])<<32}
}

// RoundKeys returns the key of each round of [Block].
func RoundKeys(key [2]uint32) (keys [10][2]uint32) {
	for i := range keys {
		keys[i] = [2]uint32{key[0] + uint32(i)*weyl0, key[1] + uint32(i)*weyl1}
	}
	return keys
}

// Drop sets dst to scale·x, or to 0 where the draw's word is under the threshold.
// The elements are numbered from first.
func Drop[F num.Native](dst, x []F, scale F, threshold, first uint64, draw *Words) {
	if threshold > math.MaxUint32 {
		clear(dst[:len(x)])
		return
	}
	var words [8 * simd.PhiloxGroup]uint32
	for len(x) > 0 {
		skipped := int(first % 4)
		n := min(len(x), len(words)-skipped)
		draw.blocks(words[:(skipped+n+3)&^3], first/4)
		simd.Drop(dst, x[:n], scale, words[skipped:], uint32(threshold))
		dst, x, first = dst[n:], x[n:], first+uint64(n)
	}
}

// blocks fills words with the blocks from first on. What the vector loop leaves takes [Block]
// unrolled, so that the processor overlaps one block's chain of products with the next's.
func (w *Words) blocks(words []uint32, first uint64) {
	k, low, high := &w.keys, uint32(w.number), uint32(w.number>>32)
	done := simd.Philox(words, first, w.number, k)
	for at, words := first+uint64(done/4), words[done:]; len(words) >= 4; at, words = at+1, words[4:] {
		a, b, c, d := round(uint32(at), uint32(at>>32), low, high, k[0][0], k[0][1])
		a, b, c, d = round(a, b, c, d, k[1][0], k[1][1])
		a, b, c, d = round(a, b, c, d, k[2][0], k[2][1])
		a, b, c, d = round(a, b, c, d, k[3][0], k[3][1])
		a, b, c, d = round(a, b, c, d, k[4][0], k[4][1])
		a, b, c, d = round(a, b, c, d, k[5][0], k[5][1])
		a, b, c, d = round(a, b, c, d, k[6][0], k[6][1])
		a, b, c, d = round(a, b, c, d, k[7][0], k[7][1])
		a, b, c, d = round(a, b, c, d, k[8][0], k[8][1])
		words[0], words[1], words[2], words[3] = round(a, b, c, d, k[9][0], k[9][1])
	}
}

// variate returns the standard number for word i. Normal ones come in pairs, by
// the Box–Muller transform.
func (k kind) variate(words []uint32, i int) float64 {
	if k == uniform {
		return float64(words[i]) * 0x1p-32
	}
	radius, angle := math.Sqrt(-2*math.Log((float64(words[i&^1])+1)*0x1p-32)), math.Pi*0x1p-31*float64(words[i|1])
	if i%2 == 0 {
		return radius * math.Cos(angle)
	}
	return radius * math.Sin(angle)
}
