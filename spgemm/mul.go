package spgemm

import (
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Options say how the pattern of a product is made. With the zero value it is exact: the
// call waits once for the device, and cannot be captured.
type Options struct {
	// Capacity, if it is not 0, makes a padded pattern with room for so many entries. The call
	// then waits for nothing, and can be captured. A product that has more is an error, which is
	// reported as a bad index is, and leaves every row empty.
	Capacity int
}

// Mul returns a·b, on a new pattern. It always has values. The caller closes it.
func Mul[T dense.Float](h *handle.Handle, a, b *csr.Matrix[T], options Options) (*csr.Matrix[T], error) {
	var parts sparse.Parts
	err := core.Do((*core.Stream)(h), "spgemm.Mul", func(c *core.Call) error {
		p := product{a: sparse.In(c, "a", a), b: sparse.In(c, "b", b)}
		heads := p.heads(c)
		parts.Pattern = p.pattern(c, options)
		inheritCounts(parts.Pattern, sparse.Unwrap(a).Pattern, sparse.Unwrap(b).Pattern)
		p.c = sparse.InPattern(c, "the product", &parts.Pattern)
		parts.Values, p.c.Values = c.Alloc(num.TypeOf[T](), append(heads, p.c.Entries)...)
		p.values(c)
		return nil
	})
	if err != nil {
		parts.Pattern.Close()
		return nil, err
	}
	return (*csr.Matrix[T])(sparse.Wrap[T](parts)), nil
}

// Pattern returns the pattern of the product of matrices on a and b. The caller closes it.
func Pattern(h *handle.Handle, a, b *csr.Pattern, options Options) (*csr.Pattern, error) {
	var made sparse.Pattern
	err := core.Do((*core.Stream)(h), "spgemm.Pattern", func(c *core.Call) error {
		p := product{a: sparse.InPattern(c, "a", (*sparse.Pattern)(a)), b: sparse.InPattern(c, "b", (*sparse.Pattern)(b))}
		if made = p.pattern(c, options); c.Err() == nil {
			inheritCounts(made, sparse.Pattern(*a), sparse.Pattern(*b))
		}
		return nil
	})
	if err != nil {
		made.Close()
		return nil, err
	}
	return (*csr.Pattern)(&made), nil
}

// Masked computes dst = a·b at the entries of dst, whatever their values were. dst may have
// any pattern, and may be a transposed view. Its values must not overlap those of a or b.
// On the pattern of the product it gives the bits of [Mul]. It waits for nothing.
func Masked[T dense.Float](h *handle.Handle, dst, a, b *csr.Matrix[T]) error {
	return core.Do((*core.Stream)(h), "spgemm.Masked", func(c *core.Call) error {
		p := product{c: sparse.Out(c, "dst", dst), a: sparse.In(c, "a", a), b: sparse.In(c, "b", b)}
		p.checkMasked(c)
		p.values(c)
		return nil
	})
}

// product is c = a·b.
type product struct {
	a, b, c sparse.Operand
	// noLongRows tells that a is known to have no row of more than longRow entries.
	noLongRows bool
}

// builder is a back end's two passes over the terms.
type builder interface {
	// count queues the setting of each row's length.
	count(c *core.Call, lengths core.View)
	// total waits for that, and returns the sum, or any number past the limit. It makes
	// row pointers of the lengths.
	total(c *core.Call, lengths core.View) int
	fill(c *core.Call, rowPtr, colIdx core.View)
}

// pattern makes that of the product, or the zero Pattern if c fails.
func (p *product) pattern(c *core.Call, options Options) sparse.Pattern {
	if p.checkPattern(c, options); c.Err() != nil {
		return sparse.Pattern{}
	}
	a, b := p.a.Unplanned(c), p.b.Unplanned(c)
	var passes builder = &cpuBuilder{a: a, b: b}
	if c.GPU() != nil {
		passes = &cudaBuilder{product: p, a: a, b: b}
	}
	if options.Capacity > 0 {
		padded, rowPtr, colIdx := sparse.NewPadded(c, a.Rows, b.Cols, options.Capacity)
		passes.count(c, rowPtr)
		sparse.ScanLengths(c, rowPtr, options.Capacity)
		passes.fill(c, rowPtr, colIdx)
		return padded
	}
	rowPtr, pointers := c.Alloc(num.Int32, a.Rows+1)
	passes.count(c, pointers)
	entries := passes.total(c, pointers)
	if c.Wait(); entries > coo.MaxCount {
		c.Fail(errs.Shape("a is %v, b is %v, and their product has more than the limit of %d entries", p.a, p.b, coo.MaxCount))
	}
	colIdx, columns := c.Alloc(num.Int32, entries)
	passes.fill(c, pointers, columns)
	return sparse.NewExact(c, b.Cols, func(*core.Call) (core.Array, core.Array) { return rowPtr, colIdx })
}

// inheritCounts gives the new pattern of a·b the padded rows of a, and the padded columns of b.
// A square operand without counts may be padded or not, and so may a square product of it.
func inheritCounts(made, a, b sparse.Pattern) {
	unknown := func(p sparse.Pattern) bool {
		rows, cols := p.Dims()
		return rows == cols && !p.HasCounts()
	}
	if unknown(made) && (unknown(a) || unknown(b)) {
		return
	}
	rows, _ := a.Counts()
	_, cols := b.Counts()
	made.SetCounts(rows, cols)
}

// values queues the values of c.
func (p *product) values(c *core.Call) {
	if c.Err() != nil {
		return
	}
	items := sparse.ItemsOf(c, p.c.Values, 1)
	p.a.Values, p.b.Values = items.Broadcast(p.a.Values, p.a.Entries), items.Broadcast(p.b.Values, p.b.Entries)
	switch {
	case c.Err() != nil || p.c.Values.Len() == 0:
	case c.GPU() != nil:
		p.valuesCUDA(c, items)
	default:
		p.valuesCPU(c, items)
	}
}
