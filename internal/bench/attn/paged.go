package attn

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
)

// paged has batches whose first sequence is the longest. The others are uniform, from an eighth of that.
func paged() (all []pytorch.Comparison) {
	const heads, keyHeads = 32, 8
	for _, b := range []struct{ sequences, longest, pageSize, width int }{
		{1, 131_072, 64, 128}, {1, 8192, 16, 128}, {8, 32_768, 256, 128}, {16, 8192, 64, 64}, {64, 4096, 16, 128},
	} {
		random, lengths := rand.New(rand.NewPCG(1, 5)), []int{b.longest}
		for len(lengths) < b.sequences {
			lengths = append(lengths, b.longest-random.IntN(b.longest*7/8))
		}
		p := problem{
			DType: "bf16", Q: []int{b.sequences, heads, 1, b.width}, K: []int{b.sequences, keyHeads, b.longest, b.width},
			Lengths: lengths, pageSize: b.pageSize,
		}
		all = append(all, onSequence(libraryScript, result.PagedDecode, fmt.Sprintf("%dx%d/pages-%d", b.sequences, b.longest, b.pageSize), result.CuDNN, p))
	}
	return all
}

// timePaged moves the keys and values to pages in a random order. A step serves all
// the layers, so its making is not timed.
func timePaged(c *measure.Case, line result.Line, p *problem, peer pytorch.Answer) {
	type T = half.BFloat16
	s := newOperands[T](c, p)
	sequences, keyHeads, each, width := p.K[0], p.K[1], p.K[2]/p.pageSize, p.K[3]
	var table, before []int32
	for _, page := range rand.New(rand.NewPCG(1, 6)).Perm(sequences * each) {
		table = append(table, int32(page))
	}
	var keys int
	for _, length := range p.Lengths {
		before, keys = append(before, int32(length-1)), keys+length
	}
	paging := attention.Paging{Pages: len(table), PageSize: p.pageSize, Table: upload(c, table, sequences, each), Lengths: upload(c, before, sequences)}
	inPages := func(t *dense.Tensor[T]) *dense.Tensor[T] {
		page := []int{keyHeads, p.pageSize, width}
		inOrder, pool := measure.Zeros[T](c, slices.Concat([]int{sequences, each}, page)...), measure.Zeros[T](c, append([]int{len(table)}, page...)...)
		c.Check(dense.Copy(c.H, inOrder, t.Reshape(sequences, keyHeads, each, p.pageSize, width).Permute(0, 2, 1, 3, 4)))
		c.Check(dense.Scatter(c.H, pool, 0, paging.Table.Reshape(len(table)), inOrder.Reshape(pool.Shape()...)))
		return pool
	}
	k, v := inPages(s.k), inPages(s.v)
	step, err := attention.NewStep(c.H, paging, 1)
	if c.Defer(step.Close); !c.Check(err) {
		return
	}
	s.held = c.H.Memory().InUse
	decode := func(h *handle.Handle) error { return attention.Decode(h, s.out, step, s.q, k, v, s.options) }
	line.FloorMS = result.MS(c.Clock.Floor(2 * keys * keyHeads * width * num.TypeOf[T]().Size()))
	usual := s.timeAndCheck(c, line, decode, peer)
	c.Emit(usual)

	s.options.Invariant = true
	line = s.timeAndCheck(c, line, decode, peer)
	line.Op, line.Peer, line.PeerMS, line.Algorithm = result.Invariant, "our usual call", usual.MS, ""
	c.Emit(line)
}
