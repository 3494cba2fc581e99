//go:build !(amd64 || arm64) || purego

package simd

import "github.com/edgewise-go/edgewise/internal/num"

// The functions below are named only in branches that these constants rule out.
const hasVectors, hasAVX2 = false, false

func spmmVectors[F num.Native](Dense[F], F, Sparse[F], Dense[F], F, int, bool) {}

func dotsVectors[F num.Native]([]F, F, Dense[F], []int32, Dense[F], []int32, F, int) {}

func packRowsVectors[F num.Native]([]F, Strided[F], int, int) {}

func packColumnsVectors[F num.Native]([]F, Strided[F], int, int) {}

func gemmVectors[F num.Native](Dense[F], F, Strided[F], []F, F, int, int, int) {}

func expVectors[F num.Native]([]F) {}

func arithmeticVectors[F num.Native](Op, []F, []F, []F, []F) {}

func functionVectors[F num.Native](Op, []F, []F, []F, [][]F) [][]F { return nil }

func leakyDotsVectors[F num.Native]([]F, Pairs[F], []F) {}

func leakySumsVectors[F num.Native](Dense[F], []F, Pairs[F], []F) {}

func distancesVectors[F num.Native]([]F, Dense[F], Dense[F], int) {}

func leaksVectors[F num.Native]([]F, []F, F) {}

func entryWordsVectors([]uint32, []int32, []int32, *EntryDraw) {}
