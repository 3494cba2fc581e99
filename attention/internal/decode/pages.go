package decode

import (
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/kernel/divisor"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

var pagesKernels cuda.Module

// Step says where the tokens of some sequences lie in a cache. Its views are contiguous.
type Step struct {
	Table           core.View // [sequences, places]. Only the places that a span reaches are filled
	Spans           core.View // [sequences, 2]: the tokens that a sequence had before the step, and those that it adds
	Pages, PageSize int
	Window          int // how many keys a query takes at most
}

// What a step's faults are reported under.
const (
	pageOperand   = "Table"
	lengthOperand = "Lengths"
	countOperand  = "Counts"
	lastFault     = "a token would be at position {value} of a sequence, which has room for {bound}"
	sharedFault   = "a page that the step writes is listed in other places of Table too"
)

//cuda:shared
const stepThreads, appendThreads = 256, 128

type operand struct {
	data                                 cuda.Ptr
	pageStep, headStep, rowStep, colStep int
}

func operandOf(v core.View) operand {
	return operand{v.Ptr(), v.Step(-4), v.Step(-3), v.Step(-2), v.Step(-1)}
}

//cuda:shared
type pagesArgs struct {
	table, spans cuda.Ptr
	check        core.IndexCheck
	size         divisor.Uint32
	width        int
}

//cuda:shared
type stepArgs struct {
	pages                       pagesArgs
	table, lengths, counts      cuda.Ptr
	listings, positions         cuda.Ptr
	length, count, last, others core.IndexCheck
	tokens, _                   uint32
}

//cuda:shared
type appendArgs struct {
	pages         pagesArgs
	to, from      [2]operand
	widths        [2]uint32
	rows          int
	heads, tokens uint32
}

func (s Step) args(c *core.Call) pagesArgs {
	return pagesArgs{s.Table.Ptr(), s.Spans.Ptr(), c.CheckIndex(pageOperand, s.Pages), divisor.NewUint32(s.PageSize), s.Table.Size(1)}
}

// Capacity returns how many tokens a sequence can have.
func (s Step) Capacity() int { return s.Table.Size(1) * s.PageSize }

// span returns that of a sequence, on the CPU.
func (s Step) span(sequence int) (length, count int) {
	spans := core.Slice[int32](s.Spans)
	return int(spans[2*sequence]), int(spans[2*sequence+1])
}

// pagesOf returns those that have a sequence's keys from lo up to hi, on the CPU.
func (s Step) pagesOf(sequence, lo, hi int) []int32 {
	return core.Slice[int32](s.Table)[sequence*s.Table.Size(1):][lo/s.PageSize : num.CeilDiv(hi, s.PageSize)]
}

// Fill queues the making of s, and of its positions, [sequences, tokens], from the caller's arrays, of
// which counts may be absent. A sequence that cannot take its tokens is reported, and gets none.
func (s Step) Fill(c *core.Call, positions, table, lengths, counts core.View) {
	table, lengths, counts = pointwise.Packed(c, table), pointwise.Packed(c, lengths), pointwise.PackedAs(c, counts, num.Int32)
	listings, tokens := c.Scratch(num.Int32, s.Pages), positions.Size(1)
	if c.Clear(listings); c.GPU() == nil {
		s.fillOnCPU(c, positions, table, lengths, counts, listings)
		return
	}
	args := stepArgs{
		pages: s.args(c), table: table.Ptr(), lengths: lengths.Ptr(), counts: counts.Ptr(), listings: listings.Ptr(), positions: positions.Ptr(),
		length: c.CheckIndex(lengthOperand, s.Capacity()+1), count: c.CheckIndex(countOperand, tokens+1),
		last: c.Check(lastFault, s.Capacity()), others: c.Check(sharedFault, 1), tokens: uint32(tokens),
	}
	for _, kernel := range []string{"pages_list", "pages_check", "pages_positions"} {
		core.Launch(c, &pagesKernels, kernel, cuda.Grid{Blocks: lengths.Len(), Threads: stepThreads}, args)
	}
}

func (s Step) fillOnCPU(c *core.Call, positions, table, lengths, counts, listings core.View) {
	tokens, given := positions.Size(1), s
	given.Table = table
	checkPage, checkOthers := c.CheckHostIndex(pageOperand, s.Pages), c.CheckOnHost(sharedFault, 1)
	checkLength, checkCount := c.CheckHostIndex(lengthOperand, s.Capacity()+1), c.CheckHostIndex(countOperand, tokens+1)
	checkLast := c.CheckOnHost(lastFault, s.Capacity())
	c.Run(func() {
		spans, listed := core.Slice[int32](s.Spans), core.Slice[int32](listings)
		for i, length := range core.Slice[int32](lengths) {
			count := int32(tokens)
			if counts.Present() {
				count = core.Slice[int32](counts)[i]
			}
			if !checkLength.Allows(length) {
				length, count = 0, 0
			}
			if !checkCount.Allows(count) || count > 0 && !checkLast.Allows(int32(min(int(length)+int(count)-1, math.MaxInt32))) {
				count = 0
			}
			spans[2*i], spans[2*i+1] = length, count
			pages := given.pagesOf(i, 0, int(length+count))
			copy(s.pagesOf(i, 0, int(length+count)), pages)
			for _, page := range pages {
				if page >= 0 && int(page) < s.Pages {
					listed[page]++
				}
			}
		}
		refused := func(page int32) bool { return !checkPage.Allows(page) || !checkOthers.Allows(listed[page]-1) }
		places := core.Slice[int32](positions)
		clear(places)
		for i := range lengths.Len() {
			length, count := s.span(i)
			if count > 0 && slices.ContainsFunc(s.pagesOf(i, length, length+count), refused) {
				spans[2*i+1], count = 0, 0
			}
			for token := range count {
				places[i*tokens+token] = int32(length + token)
			}
		}
	})
}

// Append queues the copy of the step's keys and values, [sequences, heads, tokens, width], to their pages.
func (s Step) Append(c *core.Call, to, from [2]core.View) {
	heads, tokens, size := from[0].Size(1), from[0].Size(2), from[0].Type.Size()
	rows := from[0].Leading(1).Len()
	if c.GPU() != nil {
		args := appendArgs{pages: s.args(c), rows: rows, heads: uint32(heads), tokens: uint32(tokens)}
		for i := range to {
			args.to[i], args.from[i], args.widths[i] = operandOf(to[i]), operandOf(from[i]), uint32(to[i].Size(-1))
		}
		grid := cuda.Grid{Blocks: num.CeilDiv(32*rows, appendThreads), Threads: appendThreads, Dependent: true}
		core.Launch(c, &pagesKernels, fmt.Sprint("pages_append_", size), grid, args)
		return
	}
	c.Run(func() {
		const grain = 256
		parallel.For(rows, grain, func(lo, hi int) {
			for row := lo; row < hi; row++ {
				sequence, head, token := row/tokens/heads, row/tokens%heads, row%tokens
				if length, count := s.span(sequence); token < count {
					key := length + token
					page := int(s.pagesOf(sequence, key, key+1)[0])
					for i := range to {
						copyRow(to[i], offsetOf(&to[i].Layout, page, head, key%s.PageSize), from[i], offsetOf(&from[i].Layout, sequence, head, token))
					}
				}
			}
		})
	})
}

// offsetOf returns how many elements past the first a row of a tensor of four axes starts.
func offsetOf(l *layout.Layout, page, head, row int) int {
	return page*l.Stride[0] + head*l.Stride[1] + row*l.Stride[2]
}

// copyRow keeps every bit.
func copyRow(to core.View, toOffset int, from core.View, fromOffset int) {
	dst, src, run, runs := core.Bytes(to), core.Bytes(from), to.Type.Size(), to.Size(-1)
	size := run
	if to.Step(-1) == 1 && from.Step(-1) == 1 && runs > 0 {
		run, runs = run*runs, 1
	}
	for i := range runs {
		copy(dst[(toOffset+i*to.Step(-1))*size:][:run], src[(fromOffset+i*from.Step(-1))*size:])
	}
}
