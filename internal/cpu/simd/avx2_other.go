//go:build !amd64 || purego

package simd

import "github.com/edgewise-go/edgewise/internal/num"

// The functions below are named only in branches that this constant rules out.
const hasAVX2 = false

func spmmAVX2[F num.Native](Dense[F], F, Sparse[F], Dense[F], F, int, bool) {}

func dotsAVX2[F num.Native]([]F, F, Dense[F], []int32, Dense[F], []int32, F, int) {}

func packAVX2[F num.Native]([]F, Strided[F], int, int) {}

func gemmAVX2[F num.Native](Dense[F], F, Strided[F], []F, F, int, int, int) {}

func expAVX2[F num.Native]([]F) {}

func arithmeticAVX2[F num.Native](Op, []F, []F, []F, []F) {}

func functionAVX2[F num.Native](Op, []F, []F, []F, [][]F) [][]F { return nil }

func leakyDotsAVX2[F num.Native]([]F, Pairs[F], []F) {}

func leakySumsAVX2[F num.Native](Dense[F], []F, Pairs[F], []F) {}
