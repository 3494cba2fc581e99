//go:build (amd64 || arm64) && !purego

package simd

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/edgewise-go/edgewise/internal/num"
)

var (
	hasAVX2    = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	hasVectors = hasAVX2 || runtime.GOARCH == "arm64" // which always has NEON
	// Only SpMM uses AVX-512. It sums each column by itself, so the bits are those of AVX2.
	hasAVX512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ
)

// These match the kernels in gen.
const (
	vectorBytes  = 32
	lineBytes    = 64
	spmmBytes    = 12 * vectorBytes // the widest row that is summed in registers
	spmmBytes512 = 16 * lineBytes
	dotGroup     = 4
)

// lookAhead returns how many entries early a row of n bytes is prefetched, given
// how many entries follow. About 8 KiB on its way covers the latency of memory
// and leaves room in the first-level cache.
func lookAhead(n, following int) int { return min(8192/n, 64, following) }

func addr[E any](s []E) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func spmmVectors[F num.Native](y Dense[F], alpha F, a Sparse[F], x Dense[F], beta F, width int, stream bool) {
	size, rows := SizeOf[F](), len(a.RowPtr)-1
	values, valueStep := []F{1}, 0
	if a.Values != nil {
		values, valueStep = a.Values[a.RowPtr[0]:], size
	}
	// Streaming pays only for whole cache lines.
	stream = stream && (uintptr(unsafe.Pointer(addr(y.Data)))|uintptr((y.Stride|width)*size))%lineBytes == 0

	most := spmmBytes
	if hasAVX512 {
		most = spmmBytes512
	}
	for j := 0; j < width; j += most / size {
		n := min((width-j)*size, most)
		ahead, wide := lookAhead(n, len(a.ColIdx)-int(a.RowPtr[rows])), hasAVX512 && n >= lineBytes
		if size == 4 {
			spmmF32(addr(y.Data[j:]), y.Stride*size, &a.RowPtr[0], rows, &a.ColIdx[0], addr(values), valueStep,
				addr(x.Data[j:]), x.Stride*size, n, float64(alpha), float64(beta), ahead, stream, wide)
		} else {
			spmmF64(addr(y.Data[j:]), y.Stride*size, &a.RowPtr[0], rows, &a.ColIdx[0], addr(values), valueStep,
				addr(x.Data[j:]), x.Stride*size, n, float64(alpha), float64(beta), ahead, stream, wide)
		}
	}
}

func dotsVectors[F num.Native](out []F, alpha F, a Dense[F], rowIdx []int32, b Dense[F], colIdx []int32, beta F, width int) {
	size, n := SizeOf[F](), len(out)&^(dotGroup-1)
	if n < len(out) {
		// Fill up the last group, so that an entry's bits do not depend on its place.
		var last [dotGroup]F
		var rows, cols [dotGroup]int32
		for i := range last {
			e := min(n+i, len(out)-1)
			rows[i], cols[i] = rowIdx[e], colIdx[e]
		}
		if beta != 0 {
			copy(last[:], out[n:])
		}
		dotsVectors(last[:], alpha, a, rows[:], b, cols[:], beta, width)
		copy(out[n:], last[:])
	}
	if n == 0 {
		return
	}
	ahead := lookAhead(width*size, len(colIdx)-n)
	if size == 4 {
		dotsF32(addr(out), n, addr(a.Data), a.Stride*size, &rowIdx[0], addr(b.Data), b.Stride*size, &colIdx[0],
			width*size, float64(alpha), float64(beta), ahead)
	} else {
		dotsF64(addr(out), n, addr(a.Data), a.Stride*size, &rowIdx[0], addr(b.Data), b.Stride*size, &colIdx[0],
			width*size, float64(alpha), float64(beta), ahead)
	}
}

func packRowsVectors[F num.Native](dst []F, b Strided[F], k, n int) {
	size := SizeOf[F]()
	packRows(addr(dst), addr(b.Data), b.RowStride*size, k, n*size)
}

func packColumnsVectors[F num.Native](dst []F, b Strided[F], k, n int) {
	size, cols := SizeOf[F](), PanelCols[F]()
	for j := 0; j < n; j += cols {
		switch panel, from := dst[j*k:], b.From(0, j); {
		case n-j < cols:
			packGo(panel, from, k, n-j)
		case size == 4:
			packColumnsF32(addr(panel), addr(from.Data), b.ColStride*size, k*size)
		default:
			packColumnsF64(addr(panel), addr(from.Data), b.ColStride*size, k*size)
		}
	}
}

func gemmVectors[F num.Native](c Dense[F], alpha F, a Strided[F], b []F, beta F, m, n, k int) {
	size := SizeOf[F]()
	tiles := func(i, j, end, ahead int) {
		to, from, rows := addr(c.Data[i*c.Stride+j:]), addr(a.Data[i*a.RowStride:]), min(TileRows, m-i)
		if size == 4 {
			gemmF32(to, c.Stride*size, rows, (end-j)*size, from, a.RowStride*size, a.ColStride*size,
				addr(b[j*k:]), k, float64(alpha), float64(beta), ahead)
		} else {
			gemmF64(to, c.Stride*size, rows, (end-j)*size, from, a.RowStride*size, a.ColStride*size,
				addr(b[j*k:]), k, float64(alpha), float64(beta), ahead)
		}
	}
	for i := 0; i < m; i += TileRows {
		if a.RowStride != 1 {
			tiles(i, 0, n, max(TileRows*a.RowStride*size, 2*lineBytes))
			continue
		}
		// The lines of a transposed a do not stay in the first-level cache, so a prefetch costs as
		// much as a load. Only one of the tiles that share those lines asks for later ones.
		first := 0
		if i*size%lineBytes < TileRows*size {
			first = min(n, PanelCols[F]())
			tiles(i, 0, first, 2*lineBytes)
		}
		if first < n {
			tiles(i, first, n, 0)
		}
	}
}

func expVectors[F num.Native](x []F) { roughExpF32(addr(x), addr(x), nil, nil, 4*len(x)) }

// arithmeticLoops has those of float32 and of float64.
var arithmeticLoops = [OpExp][2]func(dst, x, y, z *byte, size int) (passed bool){
	OpAdd:       {addF32, addF64},
	OpSub:       {subF32, subF64},
	OpMul:       {mulF32, mulF64},
	OpDiv:       {divF32, divF64},
	OpNeg:       {negF32, negF64},
	OpAbs:       {absF32, absF64},
	OpLess:      {lessF32, lessF64},
	OpLessEqual: {lessEqualF32, lessEqualF64},
	OpEqual:     {equalF32, equalF64},
	OpNotEqual:  {notEqualF32, notEqualF64},
	OpWhere:     {whereF32, whereF64},
	OpFloor:     {floorF32, floorF64},
	OpSqrt:      {sqrtF32, sqrtF64},
}

var functionLoops = [ops]func(dst, x, y, z *byte, size int, a, b, c, d uintptr) (passed bool){
	OpExp: expF32, OpExpm1: expm1F32, OpLog: logF32, OpLog1p: log1pF32, OpSin: sinF32, OpCos: cosF32,
	OpTanh: tanhF32, OpErf: erfF32, OpErfc: erfcF32, OpPow: powF32,
}

func arithmeticVectors[F num.Native](op Op, dst, x, y, z []F) {
	arithmeticLoops[op][SizeOf[F]()/8](addr(dst), addr(x), addr(y), addr(z), len(dst)*SizeOf[F]())
}

func functionVectors[F num.Native](op Op, dst, x, y []F, streams [][]F) (left [][]F) {
	size, here := 4*len(dst), uintptr(unsafe.Pointer(addr(dst)))
	soon := [...]uintptr{here, here, here, here}
	taken := min(len(soon), len(streams))
	for i, s := range streams[:taken] {
		soon[i] = uintptr(unsafe.Pointer(addr(s))) + uintptr(size)
	}
	if functionLoops[op](addr(dst), addr(x), addr(y), nil, size, soon[0], soon[1], soon[2], soon[3]) {
		for i, v := range dst {
			if v < -1 || v > 1 { // No sine or cosine, but a huge angle that the loop passed on.
				dst[i] = F(functions[op](float64(v)))
			}
		}
	}
	return streams[taken:]
}

func distancesVectors[F num.Native](out []F, query, points Dense[F], width int) {
	size, kernel := SizeOf[F](), distancesF32
	if size == 8 {
		kernel = distancesF64
	}
	kernel(addr(out), len(out)*size, addr(query.Data), query.Stride*size, addr(points.Data), points.Stride*size, width)
}

func leakyDotsVectors[F num.Native](out []F, p Pairs[F], w []F) {
	size, n, kernel := SizeOf[F](), len(p.RowIdx), leakyDotsF32
	if size == 8 {
		kernel = leakyDotsF64
	}
	kernel(addr(out), n, addr(p.A.Data), p.A.Stride*size, &p.RowIdx[0], addr(p.B.Data), p.B.Stride*size, &p.ColIdx[0],
		addr(w), p.Width*size, 1, float64(p.Slope), lookAhead(p.Width*size, len(p.ColIdx)-n))
}

func leakySumsVectors[F num.Native](y Dense[F], g []F, p Pairs[F], w []F) {
	size, n, kernel := SizeOf[F](), len(p.RowIdx), leakySumsF32
	if size == 8 {
		kernel = leakySumsF64
	}
	kernel(addr(y.Data), y.Stride*size, addr(g), n, addr(p.A.Data), p.A.Stride*size, &p.RowIdx[0], addr(p.B.Data), p.B.Stride*size, &p.ColIdx[0],
		addr(w), p.Width*size, 1, float64(p.Slope), lookAhead(p.Width*size, len(p.ColIdx)-n))
}
