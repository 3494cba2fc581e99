package sample

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
	"github.com/edgewise-go/edgewise/sample/internal/refill"
)

// packet uploads arrays. If it joins them they take one copy and one launch together, since
// a GPU's driver needs longer to start the copy of a small array than to do it.
type packet struct {
	c      *core.Call
	joins  bool
	words  []int32
	copies []refill.Copy
	starts []int // of each copy, in words
}

// send returns a new array, which holds the values once p is flushed. The caller owns it.
func send[E num.Elem](p *packet, values []E, shape ...int) core.Array {
	a, v := p.c.Alloc(num.TypeOf[E](), shape...)
	if !p.joins || len(values) == 0 {
		core.Upload(p.c, v, values)
		return a
	}
	const align = 2 // words, for float64
	bytes, start := asBytes(values), len(p.words)
	p.words = append(p.words, make([]int32, num.CeilDiv(len(bytes), 4*align)*align)...)
	copy(asBytes(p.words[start:]), bytes)
	p.copies, p.starts = append(p.copies, refill.Copy{Dst: v}), append(p.starts, start)
	return a
}

func asBytes[E num.Elem](values []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*num.TypeOf[E]().Size())
}

// pattern is send for the arrays of a valid structure.
func (p *packet) pattern(cols int, rowPtr, colIdx []int32) sparse.Pattern {
	if !p.joins {
		return sparse.Upload(p.c, cols, sparse.HostRows{RowPtr: rowPtr, ColIdx: colIdx})
	}
	pointers, columns := send(p, rowPtr, len(rowPtr)), send(p, colIdx, len(colIdx))
	return sparse.NewExact(p.c, cols, func(*core.Call) (core.Array, core.Array) { return pointers, columns })
}

// flush queues what p has joined.
func (p *packet) flush() {
	if len(p.copies) == 0 {
		return
	}
	all := p.c.Scratch(num.Int32, len(p.words))
	core.Upload(p.c, all, p.words)
	for i := range p.copies {
		k := &p.copies[i]
		k.Src = all.With(layout.RowMajor(k.Dst.Len()))
		k.Src.Type, k.Src.Offset = k.Dst.Type, p.starts[i]*4/k.Dst.Type.Size()
	}
	refill.Run(p.c, p.copies)
	p.c.Fence() // Kernels read a pattern before they await the launch before them.
}
