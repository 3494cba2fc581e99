// Loops runs each of the CPU's inner loops once, for scripts/count-instructions. Around
// each it prints a line that starts with "loop", and the second has its elements and its name.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

const (
	rows, width = 128, 64
	size        = rows * width
	degree      = 16
	entries     = rows * degree
)

func run(name string, elements int, loop func()) {
	fmt.Fprintln(os.Stderr, "loop")
	loop()
	fmt.Fprintf(os.Stderr, "loop\t%d\t%s\n", elements, name)
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	x, y, out := make([]float32, size), make([]float32, size), make([]float32, size)
	for i := range x {
		x[i], y[i] = 3*random.Float32(), 2*random.Float32()-1
	}
	products(x, y, out)

	const few = size / 4 // The log of a slow loop is long.
	run("attention's `exp`", few, func() { simd.Exp(out[:few]) })
	for _, f := range []struct {
		name string
		op   simd.Op
	}{{"+", simd.OpAdd}, {"where", simd.OpWhere}, {"exp", simd.OpExp}, {"log", simd.OpLog}, {"tanh", simd.OpTanh}, {"erf", simd.OpErf}, {"pow", simd.OpPow}} {
		run("a formula's `"+f.name+"`", few, func() { simd.Map(f.op, out[:few], x, y, y) })
	}
	norm := simd.Norm[float32]{X: x, Mean: y[:rows], Scale: y[:rows], Width: width}
	run("layer norm, given the statistics", size, func() { norm.Apply(out, y[:width], y[:width]) })
	draw := philox.WordsOf(make([]int32, 4))
	run("dropout", size, func() { philox.Drop(out, x, 2, 1<<31, 0, draw) })

	short, brain := make([]half.Float16, size), make([]half.BFloat16, size)
	run("float32 to float16", size, func() { num.Store(short, 1, x) })
	run("float16 to float32", size, func() { num.Load(out, short, 1) })
	run("float32 to bfloat16", size, func() { num.Store(brain, 1, x) })
	run("bfloat16 to float32", size, func() { num.Load(out, brain, 1) })

	adam := simd.Adam[float32]{Root: 1, Epsilon: 1}
	second := make([]float32, size)
	run("Adam", size, func() { adam.Step(out, y, x, second) })
}

func products(x, y, out []float32) {
	matrix := func(data []float32) simd.Dense[float32] { return simd.Dense[float32]{Data: data, Stride: width} }
	const m, k = 2 * simd.TileRows, rows
	run("gemm", m*width*k, func() {
		simd.Gemm(matrix(out), 1, simd.Strided[float32]{Data: x, RowStride: k, ColStride: 1}, y, 0, m, width, k)
	})
	run("gemm, with a transposed", m*width*k, func() {
		simd.Gemm(matrix(out), 1, simd.Strided[float32]{Data: x, RowStride: 1, ColStride: m}, y, 0, m, width, k)
	})

	// The columns go on, so that the loops prefetch.
	rowPtr, rowIdx, colIdx := make([]int32, rows+1), make([]int32, entries), make([]int32, 2*entries)
	for e := range int32(entries) {
		rowPtr[e/degree+1], rowIdx[e], colIdx[e] = e+1, e/degree, e*7%rows
	}
	for _, n := range []int{width, 7} {
		a := simd.Sparse[float32]{RowPtr: rowPtr, ColIdx: colIdx, Values: y}
		run(fmt.Sprint("SpMM, width ", n), entries*n, func() { simd.SpMM(matrix(out), 1, a, matrix(x), 0, n, false) })
		run(fmt.Sprint("SDDMM, width ", n), entries*n, func() { simd.Dots(out[:entries], 1, matrix(x), rowIdx, matrix(y), colIdx, 0, n) })
	}
	pairs := simd.Pairs[float32]{A: matrix(x), B: matrix(y), RowIdx: rowIdx, ColIdx: colIdx, Width: width, Slope: 0.2}
	run("GATv2's scores", entries*width, func() { simd.LeakyDots(out, pairs, y) })
	copy(out, y)
}
