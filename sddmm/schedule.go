package sddmm

import (
	"github.com/edgewise-go/edgewise/internal/core"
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
	k := kernel{name: "spaced", schedule: sparse.Schedule{Batch: 4, Threads: 1024, Tiles: 1, Items: p.items.Len(), Chunk: 2048}}
	columns, size := 2, p.a.Type.Size()
	if p.pack(c, s.Entries) {
		k.name, columns = "aligned", sparse.PackBytes/size
	}
	k.schedule.Lanes = sparse.LanesFor(p.width(), columns, 4, 8)
	k.passWidth = max(p.width(), 1)
	return k
}

// pack copies the operands for which that pays, and tells whether both are then
// in packs. A width that is not whole packs is made so with zeros.
func (p *product) pack(c *core.Call, entries int) bool {
	operands := []*core.View{&p.a, &p.b}
	ready, worth := true, false
	for _, v := range operands {
		if !sparse.InPacks(*v) {
			ready, worth = false, worth || sparse.WorthPacking(*v, entries)
		}
	}
	if ready || !worth {
		return ready
	}
	for _, v := range operands {
		if !sparse.InPacks(*v) {
			pack := sparse.PackBytes / v.Type.Size()
			*v = sparse.Repack(c, *v, true)
			v.Layout = v.Narrow(-1, 0, core.CeilDiv(v.Size(-1), pack)*pack)
		}
	}
	return true
}
