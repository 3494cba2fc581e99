package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var planKernels cuda.Module

// plan lets a kernel start at any entry and know its row, so that work is cut
// by entries whatever the rows' lengths. It takes two bits an entry, and a word
// a row if some may be empty. See Rows in rows.cuh.
type plan struct {
	marks core.Array // the ends, and the ranks
	order core.Array // absent if all rows are known to have entries
}

// Rows is a planned structure, as a kernel takes it.
type Rows struct {
	ptr, col, number, ends, ranks, order cuda.Ptr
	count, filled, entries, _            int32
}

// Count tells a kernel how many entries there are. See count.cuh.
type Count struct{ onDevice cuda.Ptr }

// Count returns the count of s for the arguments of a kernel.
func (s Structure) Count() Count {
	if !s.Padded {
		return Count{}
	}
	return Count{s.RowPtr.Ptr() + cuda.Ptr(4*s.Rows)}
}

// words is the length of ends and of ranks, which go one word past the entries.
func (s Structure) words() int { return num.CeilDiv(s.Entries, warp) + 1 }

// Device returns s for the arguments of a kernel.
func (s Structure) Device() Rows {
	return Rows{
		ptr: s.RowPtr.Ptr(), col: s.ColIdx.Ptr(), number: s.Number.Ptr(),
		ends: s.marks.Ptr(), ranks: s.marks.Ptr() + cuda.Ptr(4*(s.marks.Len()/2)), order: s.order.Ptr(),
		count: int32(s.Rows), filled: int32(s.filled), entries: int32(s.Entries),
	}
}

// WithoutEmptyRows returns s for a walk that is to leave the results of empty rows alone.
func (s Structure) WithoutEmptyRows() Structure {
	s.Rows = s.filled
	return s
}

//cuda:shared
type planArgs struct {
	rows      Rows
	stretches stretches
}

// Close frees the plan, which may be nil.
func (p *plan) Close() {
	if p != nil {
		p.marks.Close()
		p.order.Close()
	}
}

// hold holds the plan, which may be nil, for the call, as that of s.
func (p *plan) hold(c *core.Call, name string, s *Structure) {
	if p == nil {
		return
	}
	if s.marks = c.In(name, p.marks); s.filled != s.Rows {
		s.order = c.In(name, p.order)
	}
}

// newPlan allocates the plan of s, and holds it as that.
func newPlan(c *core.Call, s *Structure) *plan {
	var p plan
	if p.marks, s.marks = c.Alloc(num.Int32, 2*s.words()); s.filled != s.Rows {
		p.order, s.order = c.Alloc(num.Int32, s.Rows+1)
	}
	return &p
}

// queuePlan fills the plan that s holds.
func queuePlan(c *core.Call, s Structure) {
	rows, grid := stretchesOf(c, s.Rows, max(s.Rows, s.words()))
	for _, name := range scanKernels("plan", grid) {
		core.Launch(c, &planKernels, name, grid, planArgs{s.Device(), rows})
	}
}

func buildPlan(c *core.Call, s Structure) *plan {
	p := newPlan(c, &s)
	queuePlan(c, s)
	return p
}
