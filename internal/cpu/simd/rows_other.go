//go:build !(amd64 || arm64) || purego

package simd

import "github.com/edgewise-go/edgewise/internal/num"

func runRows[F num.Native](rowLoop, int, int, ...[]F) bool { return false }

func runPhilox([]uint32, int, uint64, uint64, *[10][2]uint32) bool { return false }
