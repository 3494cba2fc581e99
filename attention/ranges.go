package attention

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// FromRanges makes, on the device, the mask in which a query takes the keys lo ≤ j < hi. ranges is
// [batch…, heads, queries, 2], and its leading axes broadcast to those of a call, so a ragged
// batch whose heads are alike has [batch, 1, queries, 2]. The caller closes the mask.
//
// It copies ranges and does not wait. It can be captured: each replay reads ranges again, and until
// the first the mask is empty. Unless 0 ≤ lo ≤ hi ≤ keys, the query gets no keys. Like a bad index,
// that is an error of the call that reads anything computed with the mask: see package [handle].
//
// With as many queries as keys, query i is at position i. Otherwise the ranges do not say where the
// queries are, so a formula that reads query, and rotary embeddings, need [FromRangesAt].
func FromRanges(h *handle.Handle, ranges *dense.Tensor[int32], keys int) (*Mask, error) {
	return fromRanges(h, "attention.FromRanges", ranges, keys, func(*core.Call) core.View { return core.View{} })
}

// FromRangesAt is [FromRanges] for queries at the given positions, which broadcast to
// [batch…, heads, queries]. Key j is at position j, so a query's position is the place of its own
// token among all the keys, and not in its document. It must be from lo up to keys, and is ignored
// where the range is empty.
func FromRangesAt(h *handle.Handle, ranges, positions *dense.Tensor[int32], keys int) (*Mask, error) {
	return fromRanges(h, "attention.FromRangesAt", ranges, keys, func(c *core.Call) core.View { return core.In(c, "positions", positions) })
}

func fromRanges(h *handle.Handle, name string, ranges *dense.Tensor[int32], keys int, holdPositions func(*core.Call) core.View) (*Mask, error) {
	var m *masks.Mask
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		ranges, positions := core.In(c, "ranges", ranges), holdPositions(c)
		switch {
		case c.Err() != nil:
			return c.Err()
		case ranges.Rank < 2 || ranges.Size(-1) != 2:
			return errs.Shape("ranges is %v, and must be [batch…, heads, queries, 2]", ranges.Layout)
		case keys < 0 || max(ranges.Size(-2), keys) >= math.MaxInt32:
			return errs.Shape("the mask is %dx%d, and each side must be from 0 to %d", ranges.Size(-2), keys, math.MaxInt32-1)
		}
		rows := ranges.Leading(1).Dims()
		positions, ok := sparse.BroadcastLeading(positions, rows, nil)
		if !ok {
			return errs.Shape("positions is %v, and must broadcast to %s", positions.Layout, layout.FormatShape(rows))
		}
		m = masks.FromRanges(c, ranges, positions, keys)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*Mask)(m), nil
}

// Positions returns the checked positions of a mask of [FromRangesAt], as a view that is valid while m is
// open, and must not be written. For a mask of [FromRanges] that cannot know them it returns an error,
// and for any other nil.
func (m *Mask) Positions() (*dense.Tensor[int32], error) {
	if m == nil {
		return nil, nil
	}
	if a := m.stored().Positions(); a.Present() {
		return (*dense.Tensor[int32])(core.Wrap[int32](a.Borrow(a.Layout))), nil
	}
	if _, known := m.stored().FirstQuery(); !known && m.stored().OnDevice() {
		return nil, errs.In("attention.Mask.Positions", errUnplaced(m.stored()))
	}
	return nil, nil
}

func errUnplaced(m *masks.Mask) error {
	queries, keys := m.Dims()
	return errs.Argument("ranges do not say where %d queries are among %d keys: make the mask with attention.FromRangesAt", queries, keys)
}
