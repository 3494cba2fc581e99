package sparse

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// NewExact makes a pattern of the valid structure that build allocates and fills.
// That is queued at once, even under capture, and nothing waits for it.
func NewExact(c *core.Call, cols int, build func(c *core.Call) (rowPtr, colIdx core.Array)) (p Pattern) {
	c.Now(func(c *core.Call) error {
		rowPtr, colIdx := build(c)
		s := newShared(rowPtr.Len()-1, cols, colIdx.Len(), false)
		s.direct.rowPtr, s.direct.colIdx = rowPtr, colIdx
		p = s.own(c, c.Origin(core.View{}))
		return nil
	})
	return p
}

// BuildPattern is like [NewExact], but waits for the device, and on a GPU surveys the structure meanwhile.
func BuildPattern(c *core.Call, cols int, build func(c *core.Call) (rowPtr, colIdx core.Array)) Pattern {
	p := NewExact(c, cols, build)
	if c.GPU() == nil {
		return p
	}
	c.Build(core.Array{}, func(c *core.Call) error {
		v := newSurvey(c)
		v.queue(c, InPattern(c, "the pattern", &p).Unplanned(c))
		p.count.learn(v.read(c))
		return nil
	})
	if c.Err() != nil {
		p.Close()
		return Pattern{}
	}
	return p
}

// Upload makes a pattern of valid arrays in Go memory. Only for a large one does it wait,
// since the device surveys that much sooner than the host.
func Upload(c *core.Call, cols int, host HostRows) Pattern {
	const large = 1 << 16
	upload := func(c *core.Call) (core.Array, core.Array) {
		return core.UploadNew(c, host.RowPtr), core.UploadNew(c, host.ColIdx)
	}
	if len(host.ColIdx) > large {
		return BuildPattern(c, cols, upload)
	}
	p := NewExact(c, cols, upload)
	if c.Err() == nil && c.GPU() != nil {
		p.count.learn(surveyOnHost(host, cols))
	}
	return p
}

// Exact waits for the device, and returns a new pattern with the entries of a, and no padding.
func (a Operand) Exact(c *core.Call) Pattern {
	var v survey
	if c.Immediate("making an exact pattern"); c.GPU() != nil {
		v = newSurvey(c)
	}
	p, _ := exactOf(c, a.Direct().Unplanned(c), v)
	p.transposed = a.Transposed()
	return p
}

// exactOf waits for the device, and returns a pattern with the entries of s, with what v finds of them on a GPU.
func exactOf(c *core.Call, s Structure, v survey) (p Pattern, f findings) {
	if c.GPU() != nil {
		v.queue(c, s)
		f = v.read(c)
	}
	if c.Wait(); c.Err() != nil {
		return p, f
	}
	if c.GPU() == nil {
		f.entries = int32(s.Host().Count())
	}
	s.ColIdx.Layout = s.ColIdx.Narrow(0, 0, int(f.entries))
	if p = s.copied(c); c.Err() == nil && c.GPU() != nil {
		p.count.learn(f)
	}
	return p, f
}

// Clone returns a new pattern that has the rows of the exact a as its own, and what is known of them, but nothing derived.
func (a Operand) Clone(c *core.Call) Pattern {
	p, side := a.Unplanned(c).copied(c), Flag(a.Transposed())
	a.locked(c, func(s *shared) {
		p.count.facts, p.count.symmetric = [2]facts{s.facts[side], s.facts[1-side]}, s.symmetric
	})
	return p
}

func (s Structure) copied(c *core.Call) Pattern {
	return NewExact(c, s.Cols, func(c *core.Call) (core.Array, core.Array) { return clone(c, s.RowPtr), clone(c, s.ColIdx) })
}

func clone(c *core.Call, v core.View) core.Array {
	array, dst := c.Alloc(num.Int32, v.Len())
	pointwise.Copy(c, dst, v)
	return array
}
