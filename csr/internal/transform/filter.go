// Package transform makes patterns of the entries of others, chooses nodes, and turns degrees into factors.
//
// The functions trust their arguments, and do nothing once the call has failed. Views are contiguous.
package transform

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Filter keeps the entries that pass a test. It has a Mask, a Draw or Loops, or is used by [Filter.Among].
type Filter struct {
	From     sparse.Operand
	Capacity int
	// Entries, which may be absent or have any stride, gets the number that each entry had, and zeros in the padding.
	Entries core.View

	// Mask, of float32 or float64, is 0 for the entries to leave out.
	Mask core.View
	// Draw is a generator's state. It gives each pair of ends a word, which must reach Threshold.
	// The ends are renamed by IDs, if that is present, and if Undirected their order does not count.
	Draw, IDs  core.View
	Threshold  uint64
	Undirected bool
	// Loops adds the missing entries of the diagonal, in the rows below Count if that is
	// present. That of row i has the number From.Entries + i.
	Loops bool
	Count core.View

	// labels has each node's new number, or −1 to leave out its entries.
	labels core.View
}

// kept is where a filter puts its entries, row by row. Only rowPtr and cols are always present.
type kept struct{ rowPtr, rows, cols, numbers core.View }

func (f Filter) run(c *core.Call, to kept) {
	if to.numbers.Present() {
		c.Clear(to.numbers)
	}
	switch s := f.From.Structure(c); {
	case c.Err() != nil:
	case c.GPU() != nil:
		f.onCUDA(c, s, to)
	default:
		f.onCPU(c, s, to)
	}
}

// Pattern returns the padded pattern of the entries that f keeps.
func (f Filter) Pattern(c *core.Call) sparse.Pattern {
	p, rowPtr, colIdx := sparse.NewPadded(c, f.From.Rows, f.From.Cols, f.Capacity)
	staging := pointwise.NewStaging(c)
	f.run(c, kept{rowPtr: rowPtr, cols: colIdx, numbers: staging.Out(f.Entries, num.Int32)})
	staging.Finish()
	return p
}

// Among is like Pattern for the entries among some nodes, which are numbered by their places in the list.
// A node of −1 is padding, as are those past f.Count.
func (f Filter) Among(c *core.Call, nodes core.View) sparse.Pattern {
	room := func(n int, value float64) core.View {
		v := c.Scratch(num.Int32, n)
		pointwise.Fill(c, v, value)
		return v
	}
	f.labels = room(f.From.Rows, -1)
	edges := sparse.Edges{Rows: nodes.Len(), Cols: nodes.Len(), I: room(f.Capacity, -1), J: room(f.Capacity, -1)}
	to := kept{rowPtr: c.Scratch(num.Int32, f.From.Rows+1), rows: edges.I, cols: edges.J}
	if f.Entries.Present() {
		to.numbers, edges.Entries = c.Scratch(num.Int32, f.Capacity), c.Scratch(num.Int32, f.Capacity)
	}
	if c.GPU() != nil {
		f.labelCUDA(c, nodes)
	} else {
		f.labelCPU(c, nodes)
	}
	f.run(c, to)
	p := edges.Padded(c)
	if f.Entries.Present() {
		indexing.Unique(edges.Entries).Scatter(c, f.Entries, to.numbers, 0)
	}
	return p
}

const repeatedNode = "nodes holds {value} more than once"
