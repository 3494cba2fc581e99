package sample

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/sample/internal/refill"
)

// padder is taken through the parts of a batch by its method pad. The zero value surveys them, and what pad
// returns is then of no use. One with a call hands out the fixed arrays, which hold those parts in their order.
type padder struct {
	parts []part
	key   []byte // all that a recording depends on
	size  int    // the rows and the entries
	unfit bool   // the batch has something that cannot be padded
	err   error

	c         *core.Call
	arrays    []core.Array
	structure []refill.Copy // that the call owes to the patterns
}

// part is an array of a batch, or with no source a number, and the fixed array that it goes to.
type part struct {
	src   core.Array
	elem  num.Type
	shape []int
	rest  int32
}

// axis is some rows or entries of a batch. Its count is nil if it is not padded.
type axis struct {
	length, capacity int
	count            *core.Count
}

// capacityFor rounds a length up. Small batches vary most and their padding costs least, so they share few capacities.
func capacityFor(length int) int {
	const least, coarse, fine = 256, 1 << 14, 1 << 16
	unit := max(1<<bits.Len(uint(max(length, 1)-1)), least)
	switch {
	case length > fine:
		unit /= 32
	case length > coarse:
		unit /= 8
	}
	return num.CeilDiv(max(length, 1), unit) * unit
}

// depend notes numbers that a recording depends on.
func (p *padder) depend(numbers ...int) {
	for _, n := range numbers {
		p.key = binary.AppendVarint(p.key, int64(n))
	}
}

func (p *padder) add(a part) (fixed core.Array) {
	p.depend(int(a.elem), len(a.shape))
	p.depend(a.shape...)
	if p.c != nil {
		fixed = p.arrays[len(p.parts)]
	}
	p.parts = append(p.parts, a)
	return fixed.Borrow(fixed.Layout)
}

// exact returns an axis that is not padded.
func exact(length int) axis { return axis{length: length, capacity: length} }

// padded returns an axis with a capacity of at least 2.
func (p *padder) padded(length, capacity int) axis {
	p.size += length
	return axis{length, capacity, &core.Count{Array: p.add(part{elem: num.Int32, rest: int32(length)}), Capacity: capacity}}
}

// rows pads the first axis of src, which may be absent, with a number.
func (p *padder) rows(src core.Array, a axis, rest int) core.Array {
	if p.err = cmp.Or(p.err, src.Err); !src.Present() {
		p.depend(-1)
		return src
	}
	if src.Rank == 0 || src.Size(0) != a.length {
		p.unfit = true
		return src
	}
	fixed := p.add(part{src, src.Type, slices.Concat([]int{a.capacity}, src.Dims()[1:]), int32(rest)})
	if p.c == nil {
		return fixed
	}
	return fixed.Padded(a.count)
}

// padTensor pads the rows of x, which may be nil.
func padTensor[E dense.Elem](p *padder, x *dense.Tensor[E], rows axis) *dense.Tensor[E] {
	var src core.Array
	if x != nil {
		src = core.Unwrap(x)
	}
	return tensor[E](p.rows(src, rows, 0))
}

// padMatrix pads m to a capacity of entries, and also returns their axis.
func padMatrix[T dense.Float](p *padder, m *csr.Matrix[T], rows, cols axis, capacity int) (*csr.Matrix[T], axis) {
	from, entries := sparse.Unwrap(m), axis{length: m.Entries(), capacity: capacity}
	if r, c := m.Dims(); r != rows.length || c != cols.length || from.Pattern.Padded() || from.Pattern.Transposed() || from.Values.Rank > 1 {
		p.unfit = true
	}
	p.size += entries.length
	p.depend(cols.capacity)
	rowPtr, colIdx := from.Pattern.Arrays()
	rowPtr, colIdx = p.rows(rowPtr, axis{length: rows.length + 1, capacity: rows.capacity + 1}, entries.length), p.rows(colIdx, entries, 0)
	var pattern sparse.Pattern
	if c := p.c; c != nil {
		var ptr, col core.View
		c.Fail(sparse.CheckSize(rows.capacity, cols.capacity, capacity))
		pattern, ptr, col = sparse.NewPadded(c, rows.capacity, cols.capacity, capacity)
		p.structure = append(p.structure, refill.Copy{Dst: ptr, Src: c.In("the batch", rowPtr)}, refill.Copy{Dst: col, Src: c.In("the batch", colIdx)})
		pattern.SetCounts(rows.count, cols.count)
		entries.count = pattern.EntryCount()
	}
	return (*csr.Matrix[T])(sparse.Wrap[T](sparse.Parts{Pattern: pattern, Values: p.rows(from.Values, entries, 0)})), entries
}

// pad leaves the seeds as they are, so a loss needs no count.
func (b *Batch[T]) pad(p *padder) *Batch[T] {
	if b == nil {
		p.err = errs.Argument("the batch is nil")
		return nil
	}
	if b.Types != nil || b.Times != nil || b.Nodes == nil || b.Seeds.Len() == 0 || len(b.Blocks) == 0 ||
		slices.ContainsFunc(b.Blocks, func(block Block[T]) bool { return block.List != nil }) {
		p.unfit = true
		return nil
	}
	p.depend(b.Total, len(b.Blocks))
	nodes := exact(b.Seeds.Len())
	padded := &Batch[T]{Total: b.Total, Blocks: make([]Block[T], len(b.Blocks)), Seeds: padTensor(p, b.Seeds, nodes), Examples: padTensor(p, b.Examples, nodes)}
	first := &core.Count{Capacity: nodes.length}
	for i, block := range slices.Backward(b.Blocks) {
		const apart = 8 // A slice of the first rows is known by its length.
		_, sources := block.Matrix.Dims()
		targets := nodes
		if targets.count != nil || sources > targets.length { // Else they are just the seeds.
			nodes = p.padded(sources, max(capacityFor(sources), targets.capacity+apart))
			nodes.count.First, first = first, nodes.count
		}
		matrix, entries := padMatrix(p, block.Matrix, targets, nodes, capacityFor(block.Matrix.Entries()))
		padded.Blocks[i] = Block[T]{Matrix: matrix, Edges: padTensor(p, block.Edges, entries)}
	}
	padded.Nodes, padded.Features = padTensor(p, b.Nodes, nodes), padTensor(p, b.Features, nodes)
	if x := b.SparseFeatures; x != nil {
		_, width := x.Dims()
		matrix, entries := padMatrix(p, x, nodes, exact(width), capacityFor(x.Entries()))
		padded.SparseFeatures, padded.FeatureEntries = matrix, padTensor(p, b.FeatureEntries, entries)
	}
	return padded
}
