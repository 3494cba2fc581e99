package simd

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/internal/num"
)

// The sum is that of AVX2, so what is proved there of every float32 holds for NEON. A change
// to the order of a sum or to a polynomial changes it, on both.
func TestEveryProcessorGivesTheSameBits(t *testing.T) {
	if !hasVectors {
		t.Skip("only the Go twins run here")
	}
	if got, want := [2]uint32{checksum[float32](ops), checksum[float64](OpExp)}, [2]uint32{0x354fa574, 0x3384ec3}; got != want {
		t.Errorf("the checksums of float32 and float64 are %#x, want %#x", got, want)
	}
}

// checksum runs the loops, and the operations before end, on numbers that make them round.
func checksum[F num.Native](end Op) (sum uint32) {
	const rows, stride = 9, 112
	random := rand.New(rand.NewPCG(1, 2))
	matrix := func() Dense[F] {
		data := make([]F, rows*stride)
		for i := range data {
			data[i] = F(random.Int64()-1<<62) / (1 << 59)
		}
		return Dense[F]{data, stride}
	}
	a, b, w := matrix(), matrix(), matrix().Data
	run := func(loop func(out Dense[F])) {
		out := matrix()
		loop(out)
		for _, v := range out.Data {
			if !math.IsNaN(float64(v)) { // Its sign is the processor's choice.
				sum = crc32.Update(sum, crc32.IEEETable, binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(v))))
			}
		}
	}

	rowIdx, colIdx := []int32{0, 0, 0, 1, 1, 1, 1}, []int32{8, 2, 5, 0, 3, 7, 1}
	for _, width := range []int{3, 7, 16, 43, 111} {
		p := Pairs[F]{a, b, rowIdx, colIdx, width, 0.2}
		run(func(y Dense[F]) { SpMM(y, 0.3, Sparse[F]{[]int32{0, 3, 7}, colIdx, w}, b, 0.7, width, false) })
		run(func(y Dense[F]) { Dots(y.Data[:len(rowIdx)], 0.3, a, rowIdx, b, colIdx, 0.7, width) })
		run(func(y Dense[F]) { Gemm(y, 0.3, Strided[F]{a.Data, stride, 1}, b.Data, 0.7, rows, width, rows) })
		run(func(y Dense[F]) { LeakyDots(y.Data, p, w) })
		run(func(y Dense[F]) { LeakySums(y, w, p, nil) })
		norm := Norm[F]{X: a.Data[:rows*width], Mean: w[:rows], Scale: w[:rows], Width: width}
		run(func(y Dense[F]) { norm.Moments(y.Data[:rows], y.Data[rows:][:rows]) })
	}
	for op := range end {
		run(func(y Dense[F]) { Map(op, y.Data, y.Data, a.Data, b.Data) })
	}
	if end > OpExp {
		run(func(y Dense[F]) { Exp(y.Data) })
	}
	return sum
}
