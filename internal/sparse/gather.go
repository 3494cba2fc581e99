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

// WorthPacking tells whether gathering the rows of v so many times in all is
// faster from a copy in packs, counting the copy.
func WorthPacking(v core.View, gathers int) bool {
	rows, width := v.Size(-2), v.Size(-1)
	switch {
	case width*v.Type.Size() < PackBytes/2 || width == 1 || v.Step(-1) == 0 || v.Step(-2) == 0:
		return false
	case v.Step(-1) > 1: // Each element of a row would cost a whole sector.
		return 2*gathers >= rows
	default:
		return gathers >= 128*rows
	}
}

// Repack copies v to scratch whose rows are padded to whole packs, and straddle
// no more cache lines than they must. That is at most twice its size. The
// padding is zeros if cleared is set, and else anything.
func Repack(c *core.Call, v core.View, cleared bool) core.View {
	size := v.Type.Size()
	pitch := PackBytes * LanesFor(v.Size(-1)*size, PackBytes, 1, LineBytes/PackBytes)
	return Restride(c, v, v.Type, core.CeilDiv(v.Size(-1)*size, pitch)*pitch/size, cleared)
}
