package attention

import (
	"cmp"
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// BlockOptions are the settings of [FromBlocks]. With the zero value each query chooses single keys.
type BlockOptions struct {
	// GroupSize consecutive queries share a list, and a block is BlockSize consecutive keys.
	// Each is from 1 to 128, and 0 stands for 1. The last group and the last block may be short.
	GroupSize, BlockSize int
	// Queries is needed only where the last group is short, and Within is nil.
	Queries int
	// Causal leaves a query no key past its own position. The queries are at the last
	// positions, as for a [Rule], or where Within has them.
	Causal bool
	// Within, if not nil, leaves a query only the keys that it has there too, such as those of its document.
	// It is a mask of [FromRanges], or one of [NewMask] in which each query has one run of keys. It is copied.
	Within *Mask
}

// FromBlocks makes, on the device, the mask in which each group of queries takes the blocks of keys that
// it lists. index is [batch…, key heads, groups, k], such as [dense.TopK] gives, and its leading axes broadcast
// to those of a call. With the query heads in place of the key heads, each chooses for itself. A list is
// in any order, −1 is padding, and a block that is listed twice counts once. The caller closes the mask.
//
// It copies index and does not wait. It can be captured, and each replay reads index again; until the first the mask is empty.
// An index that is no block is left out, and is an error of the call that reads anything computed with the mask: see package [handle].
func FromBlocks(h *handle.Handle, index *dense.Tensor[int32], keys int, options BlockOptions) (*Mask, error) {
	var m *masks.Mask
	err := core.Do((*core.Stream)(h), "attention.FromBlocks", func(c *core.Call) error {
		b := masks.Chosen{Index: core.In(c, "index", index), Queries: options.Queries, Keys: keys, Causal: options.Causal, Within: options.Within.stored()}
		b.Group, b.Size = cmp.Or(options.GroupSize, 1), cmp.Or(options.BlockSize, 1)
		if b.Within != nil {
			b.Within.Hold(c)
		}
		if c.Err() == nil {
			c.Fail(checkChosen(&b))
		}
		if c.Err() == nil {
			m = masks.FromBlocks(c, b)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return (*Mask)(m), nil
}

// checkChosen also fills in the number of queries.
func checkChosen(b *masks.Chosen) error {
	const largest = 128
	switch {
	case min(b.Group, b.Size) < 1 || max(b.Group, b.Size) > largest:
		return errs.Argument("GroupSize is %d and BlockSize is %d, and each must be from 1 to %d", b.Group, b.Size, largest)
	case b.Index.Rank < 2:
		return errs.Shape("index is %v, and must be [batch…, key heads, groups, k]", b.Index.Layout)
	}
	groups := b.Index.Size(-2)
	if b.Within != nil {
		queries, keys := b.Within.Dims()
		if b.Queries = cmp.Or(b.Queries, queries); b.Queries != queries || b.Keys != keys {
			return errs.Shape("Within is %dx%d, and the mask is %dx%d", queries, keys, b.Queries, b.Keys)
		}
		if _, placed := b.Within.FirstQuery(); b.Causal && !placed {
			return errs.Argument("Causal is set, and Within does not say where its queries are: make it with attention.FromRangesAt, or make it causal itself")
		}
	} else {
		b.Queries = cmp.Or(b.Queries, min(groups, math.MaxInt32)*b.Group)
	}
	switch most := math.MaxInt32 - 2*largest; {
	case min(b.Queries, b.Keys) < 0 || max(b.Queries, b.Keys) > most:
		return errs.Shape("the mask is %dx%d, and each side must be from 0 to %d", b.Queries, b.Keys, most)
	case groups != num.CeilDiv(b.Queries, b.Group):
		return errs.Shape("index is %v, and %d queries are %d groups of %d", b.Index.Layout, b.Queries, num.CeilDiv(b.Queries, b.Group), b.Group)
	}
	return nil
}
