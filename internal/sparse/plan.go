package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var planKernels cuda.Module

// plan lets a kernel start at any entry and know its row, so that work is cut
// by entries whatever the rows' lengths. It takes two bits an entry, and a word
// a row if some are empty. See Rows in rows.cuh.
type plan struct {
	marks  core.Array // the ends, the ranks, and the count of rows that are local
	order  core.Array // absent if no row is empty
	filled int        // rows with entries
	local  bool
}

// Rows is a planned structure, as a kernel takes it.
type Rows struct {
	ptr, col, number, ends, ranks, order cuda.Ptr
	count, filled, entries, _            int32
}

// Count tells a kernel how many entries there are. See count.cuh.
type Count struct{ onDevice cuda.Ptr }

// Count returns the count of s for the arguments of a kernel.
func (s Structure) Count() Count { return Count{} }

// words is the length of ends and of ranks, which go one word past the entries.
func (s Structure) words() int { return num.CeilDiv(s.Entries, warp) + 1 }

// Device returns s for the arguments of a kernel.
func (s Structure) Device() Rows {
	return Rows{
		ptr: s.RowPtr.Ptr(), col: s.ColIdx.Ptr(), number: s.Number.Ptr(),
		ends: s.marks.Ptr(), ranks: s.marks.Ptr() + cuda.Ptr(4*s.words()), order: s.order.Ptr(),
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
	rows Rows
	cols int64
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
	if p != nil {
		s.marks, s.order, s.filled, s.Local = c.In(name, p.marks), c.In(name, p.order), p.filled, p.local
	}
}

func buildPlan(c *core.Call, s Structure) *plan {
	var p plan
	words := s.words()
	p.marks, s.marks = c.Alloc(num.Int32, 2*words+1)
	c.Clear(s.marks)
	core.Launch(c, &planKernels, "plan_marks", EachOf(s.Rows), planArgs{s.Device(), int64(s.Cols)})
	Scan(c, s.marks.With(s.marks.Narrow(0, words, 2*words)))

	var counts [2]int32 // The last rank counts the filled rows.
	core.Download(c, counts[:], s.marks.With(s.marks.Narrow(0, 2*words-1, 2*words+1)))
	s.filled = int(counts[0])
	p.filled, p.local = s.filled, 2*int(counts[1]) > s.filled
	if s.filled < s.Rows {
		p.order, s.order = c.Alloc(num.Int32, s.Rows)
		core.Launch(c, &planKernels, "plan_order", EachOf(s.Rows), planArgs{rows: s.Device()})
	}
	return &p
}
