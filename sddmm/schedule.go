package sddmm

import (
	"math/bits"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// kernel is a kernel of sample.cuh, and how to launch it.
type kernel struct {
	name      string
	schedule  sparse.Schedule
	passWidth int // columns that one launch takes
}

// prepare picks the kernel for p, and may replace p.a and p.b by copies that are
// faster to gather.
func (p *product) prepare(c *core.Call, s sparse.Structure) kernel {
	for _, v := range []*core.View{&p.a, &p.b} {
		if sparse.Scattered(*v, s.Entries) {
			*v = pointwise.Restride(c, *v, v.Type, p.width())
		}
	}
	packed := sparse.InPacks(p.a) && sparse.InPacks(p.b)
	k := kernel{passWidth: p.passWidth(c.GPU(), s)}
	if !packed {
		const step = 16 * nearColumns // of the widest group
		k.passWidth = min(num.CeilDiv(k.passWidth, step)*step, max(p.width(), 1))
	}
	passBytes := k.passWidth * p.a.Type.Size()
	reader, lanes := "strided", 8
	switch {
	case packed:
		// Sixteen lanes pay for their longer butterfly only on wide rows.
		reader, lanes = "packs", sparse.LanesFor(passBytes, sparse.PackBytes, 4, 8)
		if passBytes >= 4*sparse.LineBytes && !s.FitsL2(c.GPU(), passBytes) {
			lanes = 16
		}
	case sparse.Near(p.a) && sparse.Near(p.b):
		reader, lanes = "near", 4
		if k.passWidth > 24 {
			lanes = 16
		}
	}
	v := variantOf(p.a.Type, reader, lanes, s.Degree() >= sparse.LongRow)
	k.name = v.kernel(p.a.Type)
	k.schedule = sparse.Schedule{
		Lanes: v.lanes, Batch: v.batch, Resident: v.resident,
		Threads: 128, WarpBytes: 2 << 10, Tiles: 1, Items: p.items.Len(), RowBytes: passBytes,
	}
	return k
}

// passWidth returns how many columns a launch takes. Where b outgrows L2 and a
// part of its columns does not, several passes are faster. They add up in s,
// which takes a type that does not round, and no scales.
func (p *product) passWidth(gpu *cuda.Device, s sparse.Structure) int {
	whole, size := max(p.width(), 1), p.a.Type.Size()
	bytes := gpu.L2 / max(s.Cols, 1)
	if s.Local { // L1 then takes most of the gathers, and short rows gain nothing.
		if bytes *= 2; s.Degree() < sparse.LongRow {
			return whole
		}
	}
	if s.Cols*whole*size > gpu.L2/4 { // The near half of L2 then keeps a pass's rows of b beside those of a.
		bytes = min(bytes, 16*sparse.LineBytes)
	}
	if bytes < sparse.LineBytes || bytes >= whole*size || s.Degree() < 8 || p.a.Type != p.a.Type.Compute() || p.scales.Present() {
		return whole
	}
	return 1 << (bits.Len(uint(bytes)) - 1) / size
}
