package simd

import "github.com/edgewise-go/edgewise/internal/num"

// TileRows is the number of rows of c that Gemm computes together.
const TileRows = 6

const panelBytes = 64

// PanelCols returns the number of columns in a panel of a packed matrix.
func PanelCols[F num.Native]() int { return panelBytes / SizeOf[F]() }

// Pack copies b, which is k×n and not empty, into dst as a series of row-major
// panels of k rows and PanelCols columns. It pads the last with zeros.
func Pack[F num.Native](dst []F, b Strided[F], k, n int) {
	switch {
	case hasVectors && b.ColStride == 1:
		packRowsVectors(dst, b, k, n)
	case hasVectors && b.RowStride == 1 && k >= 4:
		packColumnsVectors(dst, b, k, n)
	default:
		packGo(dst, b, k, n)
	}
}

func packGo[F num.Native](dst []F, b Strided[F], k, n int) {
	cols := PanelCols[F]()
	for first := 0; first < n; first += cols {
		panel := dst[first*k:][:cols*k]
		if n-first < cols {
			clear(panel)
		}
		for j := range min(cols, n-first) {
			column := b.From(0, first+j).Data
			for p := range k {
				panel[p*cols+j] = column[p*b.RowStride]
			}
		}
	}
}

// Gemm computes c = alpha·a·b + beta·c, where a is m×k, and b is k×n and comes
// from Pack. No size is 0. The bits of an element do not depend on m or n.
func Gemm[F num.Native](c Dense[F], alpha F, a Strided[F], b []F, beta F, m, n, k int) {
	if hasVectors {
		gemmVectors(c, alpha, a, b, beta, m, n, k)
	} else {
		gemmGo(c, alpha, a, b, beta, m, n, k)
	}
}

func gemmGo[F num.Native](c Dense[F], alpha F, a Strided[F], b []F, beta F, m, n, k int) {
	cols := PanelCols[F]()
	for i := range m {
		row, out := a.From(i, 0).Data, c.From(i, 0).Data[:n]
		for first := 0; first < n; first += 8 {
			sums := dot8(row, a.ColStride, b[first/cols*cols*k+first%cols:], k)
			for j, sum := range sums[:min(8, n-first)] {
				Blend(&out[first+j], alpha*sum, beta)
			}
		}
	}
}

// dot8 multiplies a strided row by eight columns of a panel. The sums are
// separate variables because an array would not stay in registers.
func dot8[F num.Native](row []F, stride int, panel []F, k int) [8]F {
	var s0, s1, s2, s3, s4, s5, s6, s7 F
	for p := range k {
		u, v := row[p*stride], (*[8]F)(panel[p*PanelCols[F]():])
		s0, s1, s2, s3 = s0+u*v[0], s1+u*v[1], s2+u*v[2], s3+u*v[3]
		s4, s5, s6, s7 = s4+u*v[4], s5+u*v[5], s6+u*v[6], s7+u*v[7]
	}
	return [8]F{s0, s1, s2, s3, s4, s5, s6, s7}
}
