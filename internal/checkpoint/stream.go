package checkpoint

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// piece is how many elements of a file are read at once.
const piece = 1 << 20

// Load is [Arrays.Restore] for tensors that are still in their files. It reads them all first.
func (a Arrays) Load(s *core.Stream, entries map[string]tensorfile.Entry) error {
	tensors, err := tensorfile.ReadAll(entries)
	if err != nil {
		return err
	}
	return a.Restore(s, tensors)
}

// Stream is [Arrays.Load] a piece at a time. All that Restore refuses is found before the
// first write, so only a failure to read or to allocate can leave some of the arrays changed.
func (a Arrays) Stream(s *core.Stream, entries map[string]tensorfile.Entry) error {
	if err := core.Do(s, restoring, func(c *core.Call) error { return a.checkEntries(c, entries) }); err != nil {
		return err
	}
	var buffer tensorfile.Buffer
	for _, name := range sortedKeys(a) {
		first := 0
		for _, part := range cut(a[name].Layout, piece) {
			t, err := buffer.Read(entries[name], first, part.Dims()...)
			if err != nil {
				return err
			}
			if err := write(s, name, a[name].Borrow(part), t); err != nil {
				return err
			}
			first += part.Len()
		}
	}
	return nil
}

// write converts t on the device, which takes no more of the host's memory.
func write(s *core.Stream, name string, dst core.Array, t tensorfile.Tensor) error {
	return core.Do(s, restoring, func(c *core.Call) error {
		src := c.Scratch(t.Type, t.Shape...)
		transfers[t.Type].upload(c, src, t)
		pointwise.Copy(c, c.Out(name, dst), pointwise.PackedAs(c, src, dst.Type))
		return nil
	})
}

// cut returns the parts of l in row-major order, each of at most so many elements.
func cut(l layout.Layout, most int) (pieces []layout.Layout) {
	switch {
	case l.Len() <= most:
		return []layout.Layout{l}
	case l.Size(0) == 1:
		return cut(l.Drop(0), most)
	}
	rows := max(most/(l.Len()/l.Size(0)), 1)
	for row := 0; row < l.Size(0); row += rows {
		pieces = append(pieces, cut(l.Narrow(0, row, min(row+rows, l.Size(0))), most)...)
	}
	return pieces
}

// checkEntries reads no element until all the names, shapes and types fit, and then only
// those that may be out of range.
func (a Arrays) checkEntries(c *core.Call, entries map[string]tensorfile.Entry) error {
	c.Immediate("restoring")
	listed := map[string]bool{}
	for name, e := range entries {
		if _, ok := a[name]; !ok && name != e.Name {
			name = e.Name + ", renamed " + name
		}
		listed[name] = true
	}
	c.Fail(checkNames(a, listed))
	var narrowed []string
	for _, name := range sortedKeys(a) {
		dst, e := c.In(name, a[name]), entries[name]
		c.Distinct(dst)
		t, err := e.Type()
		c.Fail(err)
		c.Fail(checkFit(e.Name, dst.Layout, dst.Type, e.Shape, t))
		if tensorfile.MayOverflow(t, dst.Type) {
			narrowed = append(narrowed, name)
		}
	}
	var buffer tensorfile.Buffer
	for _, name := range narrowed {
		e := entries[name]
		for first := 0; first < e.Len() && c.Err() == nil; first += piece {
			t, err := buffer.Read(e, first, min(piece, e.Len()-first))
			c.Fail(cmp.Or(err, t.CheckRange(e.Name, a[name].Type)))
		}
	}
	return nil
}

// Same tells whether a and b have one shape, one type and the same bits.
func Same(a, b tensorfile.Entry) (bool, error) {
	var ofA, ofB tensorfile.Buffer
	same := slices.Equal(a.Shape, b.Shape)
	for first := 0; same && first < a.Len(); first += piece {
		n := min(piece, a.Len()-first)
		x, err := ofA.Read(a, first, n)
		if err != nil {
			return false, err
		}
		y, err := ofB.Read(b, first, n)
		if err != nil {
			return false, err
		}
		same = x.Type == y.Type && bytes.Equal(x.Bytes(), y.Bytes())
	}
	return same, nil
}
