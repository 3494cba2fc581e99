package sparse

import "github.com/edgewise-go/edgewise/internal/core"

const (
	// PackBytes is the widest load of a lane.
	PackBytes = 16
	// LineBytes is a line of the GPU's caches.
	LineBytes = 128
)

// Near tells whether the rows of v are contiguous, and they and the distances
// between them are under 4 GiB, so that kernels address them in 32 bits.
func Near(v core.View) bool {
	return v.Aligned(v.Type.Size()) && int64(max(v.Step(-2), v.Size(-1))*v.Type.Size()) < 1<<32
}

// InPacks tells whether the rows of v are near, and are whole, aligned packs.
func InPacks(v core.View) bool {
	return Near(v) && v.Aligned(PackBytes) && v.Size(-1)*v.Type.Size()%PackBytes == 0
}

// Scattered tells whether gathering the rows of v so many times in all is faster
// from a copy, because each element of a row would cost a whole sector.
func Scattered(v core.View, gathers int) bool {
	return v.Size(-1) > 1 && v.Step(-1) > 1 && v.Step(-2) != 0 && 2*gathers >= v.Size(-2)
}
