package decode

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/attention/internal/modify"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const (
	cpuChunk  = 128 // keys. The bits depend on it, and on nothing below
	cpuTile   = 32  // rows, which share each chunk once it is gathered
	cpuSpread = 32  // keys, by which the starts of their chunks may differ
)

// host is a call on the CPU, in the arithmetic of F.
type host[F num.Native] struct {
	*call
	formula   *modify.Evaluator[F] // nil without one
	checkPage core.HostIndexCheck
	ahead     int // chunks of a tile that are reduced at once, on several threads
	rooms     sync.Pool
}

// row is a query of one head, which takes the keys from lo up to hi.
type row[F num.Native] struct {
	head, token, lo, hi, position int
	q                             []F
	whole                         partial[F]
}

// partial is the softmax over some keys: their greatest score, Σ exp(score − top), and the values summed with those weights.
type partial[F num.Native] struct {
	top, sum F
	out      []F
}

// room is what a thread needs to reduce a chunk.
type room[F num.Native] struct {
	keys, values                     []F
	scores, unwanted                 [cpuChunk]F
	zeros, places, queries, numbered [cpuChunk]int32
}

func onCPU[F num.Native](c *core.Call, p *call) {
	formula := p.Modify
	formula.FirstQuery = 0 // The rows have their positions.
	h := &host[F]{call: p, formula: modify.NewEvaluator[F](c, formula, expr.Want{})}
	if p.paged() {
		h.checkPage = c.CheckHostIndex(pageOperand, p.step.Pages)
	}
	h.rooms.New = func() any {
		return &room[F]{keys: make([]F, (cpuChunk+cpuSpread)*p.Width), values: make([]F, (cpuChunk+cpuSpread)*p.ValueWidth)}
	}
	tiles := num.CeilDiv(p.Queries*p.Group(), cpuTile)
	c.Run(func() {
		const mostAhead = 64
		all := p.sequences * p.KeyHeads * tiles
		if h.ahead = 1; all < 4*runtime.GOMAXPROCS(0) {
			h.ahead = mostAhead
		}
		parallel.For(all, 1, func(i, _ int) { h.attend(i/tiles/p.KeyHeads, i/tiles%p.KeyHeads, tiles-1-i%tiles) })
	})
}

// place returns that of a row among all those of the call.
func (h *host[F]) place(sequence, head, token int) int {
	return (sequence*h.Heads+head)*h.Queries + token
}

// rowOf gives no keys to a token that its sequence does not have.
func (h *host[F]) rowOf(sequence, head, token int) row[F] {
	r := row[F]{head: head, token: token, position: h.Modify.FirstQuery + token}
	if h.paged() {
		if length, count := h.step.span(sequence); token < count {
			r.position = length + token
			r.lo, r.hi = max(r.position+1-h.window, 0), r.position+1
		}
		return r
	}
	ends := core.Slice[int32](h.ranges)[2*(h.planes.Of(sequence, head)*h.Queries+token):]
	if r.lo, r.hi = int(ends[0]), int(ends[1]); h.Modify.Positions.Present() {
		r.position = int(core.Slice[int32](h.Modify.Positions)[h.place(sequence, head, token)])
	}
	return r
}

// attend computes a tile of the rows that share a key head, which are numbered token by token.
func (h *host[F]) attend(sequence, keyHead, tile int) {
	group, size := h.Group(), h.Width+h.ValueWidth
	memory, scratch := cpu.Borrow[F](cpuTile * size)
	defer scratch.Release()
	q, rows := pointwise.Flatten[F](h.Q), make([]row[F], min(cpuTile, h.Queries*group-tile*cpuTile))
	for i := range rows {
		r, own := &rows[i], memory[i*size:][:size]
		*r = h.rowOf(sequence, keyHead*group+(tile*cpuTile+i)%group, (tile*cpuTile+i)/group)
		if r.whole = emptied(own[h.Width:]); h.Width > 0 {
			r.q = q.Read(h.place(sequence, r.head, r.token)*h.Width, own[:h.Width])
		}
	}
	slices.SortFunc(rows, func(a, b row[F]) int { return a.lo - b.lo })
	for rest := rows; len(rest) > 0; {
		near, _ := slices.BinarySearchFunc(rest, rest[0].lo+cpuSpread, func(r row[F], key int) int { return r.lo - key })
		h.pass(sequence, keyHead, rest[:near])
		rest = rest[near:]
	}
	for i := range rows {
		h.finish(sequence, &rows[i])
	}
}

// pass takes rows whose first keys rise, and are near each other, through all their keys.
func (h *host[F]) pass(sequence, keyHead int, rows []row[F]) {
	var chunks int
	for _, r := range rows {
		chunks = max(chunks, num.CeilDiv(r.hi-r.lo, cpuChunk))
	}
	parts := make([]partial[F], min(h.ahead, chunks)*len(rows))
	memory, scratch := cpu.Borrow[F](len(parts) * h.ValueWidth)
	defer scratch.Release()
	for first := 0; first < chunks; first += h.ahead {
		for i := range parts {
			parts[i] = emptied(memory[i*h.ValueWidth:][:h.ValueWidth])
		}
		parallel.For(min(h.ahead, chunks-first), 1, func(i, _ int) { h.reduce(parts[i*len(rows):], sequence, keyHead, rows, (first+i)*cpuChunk) })
		for i, part := range parts {
			rows[i%len(rows)].whole.join(part)
		}
	}
}

// reduce fills each row's part, which is empty, from the chunk that starts so far past its first key.
func (h *host[F]) reduce(parts []partial[F], sequence, keyHead int, rows []row[F], past int) {
	m := h.rooms.Get().(*room[F])
	defer h.rooms.Put(m)
	begin, end := math.MaxInt, 0
	for _, r := range rows {
		if lo := r.lo + past; lo < r.hi {
			begin, end = min(begin, lo), max(end, min(lo+cpuChunk, r.hi))
		}
	}
	h.gather(m.keys, h.K, sequence, keyHead, begin, end)
	h.gather(m.values, h.V, sequence, keyHead, begin, end)
	for i, r := range rows {
		lo := r.lo + past
		if lo >= r.hi {
			continue
		}
		scores := m.scores[:min(cpuChunk, r.hi-lo)]
		if clear(scores); h.Width > 0 {
			keys := cpu.Dense[F]{Data: m.keys[(lo-begin)*h.Width:], Stride: h.Width}
			simd.Dots(scores, F(h.Score.Scale), cpu.Dense[F]{Data: r.q}, m.zeros[:len(scores)], keys, chunk.Counting(len(scores)), 0, h.Width)
		}
		if h.formula != nil {
			queries, keys := m.queries[:len(scores)], m.numbered[:len(scores)]
			for j := range scores {
				queries[j], keys[j] = int32(r.position), int32(lo+j)
			}
			spare := m.unwanted[:len(scores)]
			h.formula.Apply(modify.Entries[F]{Batch: sequence, Head: r.head, Queries: queries, Keys: keys, Scores: scores, Slopes: spare, Partials: spare})
		}
		parts[i].fill(scores, m.places[:0], m.values[(lo-begin)*h.ValueWidth:])
	}
}

// gather copies the rows of a sequence's keys or values from begin up to end. Those of a page that is reported are zeros.
func (h *host[F]) gather(dst []F, v core.View, sequence, keyHead, begin, end int) {
	width := v.Size(-1)
	for key := begin; key < end && width > 0; {
		page, first, n := sequence, key, end-key
		if h.paged() {
			first = key % h.step.PageSize
			page, n = int(h.step.pagesOf(sequence, key, key+1)[0]), min(n, h.step.PageSize-first)
		}
		if rows := dst[(key-begin)*width:][:n*width]; h.paged() && !h.checkPage.Allows(int32(page)) {
			clear(rows)
		} else {
			loadRows(rows, v.With(v.Item(2, page*h.KeyHeads+keyHead).Narrow(0, first, first+n)))
		}
		key += n
	}
}

// loadRows converts a matrix.
func loadRows[F num.Native](dst []F, v core.View) {
	switch v.Type {
	case num.Float16:
		loadRowsOf[half.Float16](dst, v)
	case num.BFloat16:
		loadRowsOf[half.BFloat16](dst, v)
	default:
		loadRowsOf[F](dst, v)
	}
}

func loadRowsOf[T num.Float, F num.Native](dst []F, v core.View) {
	src, width := core.Slice[T](v), v.Size(1)
	if v.Contiguous() {
		num.Load(dst, src, 1)
		return
	}
	for i := range v.Size(0) {
		num.Load(dst[i*width:][:width], src[i*v.Step(0):], v.Step(1))
	}
}

// finish adds any sink to a row, and stores its results.
func (h *host[F]) finish(sequence int, r *row[F]) {
	whole, place := &r.whole, h.place(sequence, r.head, r.token)
	if h.Sinks.Present() {
		whole.join(partial[F]{top: core.Slice[F](h.Sinks)[sequence*h.Heads+r.head], sum: 1})
	}
	if whole.sum != 0 {
		whole.scale(1 / whole.sum)
	}
	if out := pointwise.Flatten[F](h.Out); h.ValueWidth > 0 {
		result := out.Room(place*h.ValueWidth, whole.out)
		copy(result, whole.out)
		out.Write(place*h.ValueWidth, result)
	}
	if h.LogSumExp.Present() {
		core.Slice[float64](h.LogSumExp.With(h.LogSumExp.Item(1, place)))[0] = float64(whole.top) + math.Log(float64(whole.sum))
	}
}

func emptied[F num.Native](out []F) partial[F] {
	clear(out)
	return partial[F]{top: F(math.Inf(-1)), out: out}
}

// scale multiplies the values.
func (p *partial[F]) scale(factor F) {
	if len(p.out) > 0 {
		simd.Scale(p.out, p.out, factor)
	}
}

// fill makes p, which is empty, the softmax of scores, which it overwrites. It lists those above −Inf in places.
func (p *partial[F]) fill(scores []F, places []int32, values []F) {
	weights := scores[:0]
	for j, score := range scores {
		if !math.IsInf(float64(score), -1) {
			weights, places, p.top = append(weights, score), append(places, int32(j)), max(p.top, score)
		}
	}
	if len(weights) == 0 {
		return
	}
	for j := range weights {
		weights[j] -= p.top
	}
	simd.Exp(weights)
	if p.sum = chunk.Sum(weights); len(p.out) > 0 {
		row := cpu.Sparse[F]{RowPtr: []int32{0, int32(len(places))}, ColIdx: places, Values: weights}
		simd.SpMM(cpu.Dense[F]{Data: p.out, Stride: len(p.out)}, 1, row, cpu.Dense[F]{Data: values, Stride: len(p.out)}, 0, len(p.out), false)
	}
}

// join adds a part, which it overwrites. A part without values adds zeros.
func (p *partial[F]) join(part partial[F]) {
	if math.IsInf(float64(part.top), -1) {
		return
	}
	lower, shrink := &part, F(math.Exp(-math.Abs(float64(part.top-p.top))))
	if part.top > p.top {
		lower, p.top = p, part.top
	}
	lower.sum *= shrink
	lower.scale(shrink)
	p.sum += part.sum
	simd.Add(p.out[:len(part.out)], p.out, part.out)
}
