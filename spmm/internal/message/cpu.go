package message

import (
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// block is the most elements that the program takes at once, and so the most columns of a tile.
const block = 1024

// inOrder counts from 0.
var inOrder = sync.OnceValue(func() []int32 {
	numbers := make([]int32, block)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
})

func (w walk) queueCPU(c *core.Call) {
	for i, input := range w.inputs {
		if input.Home != Entries { // Those are read once, and the others for each entry.
			w.inputs[i].View = sparse.Stage(c, input.View)
		}
	}
	staging := pointwise.NewStaging(c)
	if w.picks() {
		w.winners.View = staging.Out(w.winners.View, num.Int32)
	} else {
		w.winners.View = pointwise.Packed(c, w.winners.View)
	}
	finish := w.splitTotals(c, block)
	run := sweeps[float32]
	if w.outputs[0].Type == num.Float64 {
		run = sweeps[float64]
	}
	c.Run(func() { run(w) })
	finish()
	staging.Finish()
}

// table is a tile of the columns of one item of an operand.
type table[F num.Native] struct {
	pointwise.Flat[F]
	home                Home
	pitch, first, width int
	adds                bool // write adds to what it holds
}

// sweep is a walk for a tile of the columns of one item.
type sweep[F num.Native] struct {
	walk
	sparse.HostRows
	code              *interp.Code[F]
	inputs, outputs   []table[F]
	winners           []int32
	lengths           []int32 // the row pointers of walk.targetPtr
	first, width      int
	picks, renumbered bool
}

func sweeps[F num.Native](w walk) {
	// Workers are kept, as their buffers cost more to make than a small range of rows takes.
	var workers sync.Pool
	for item := range w.items.Len() {
		for first := 0; first < w.width; first += block {
			s := newSweep[F](w, item, first)
			cpu.ForRows(s.RowPtr, s.width, func(lo, hi int) {
				k, ok := workers.Get().(*worker[F])
				if !ok {
					k = newWorker[F](w)
				}
				k.sweep = s
				k.run(lo, hi)
				workers.Put(k)
			})
		}
	}
}

func newSweep[F num.Native](w walk, item, first int) *sweep[F] {
	s := &sweep[F]{
		walk: w, HostRows: w.Host(), code: interp.Compile[F](w.program), first: first, width: min(block, w.width-first),
		picks: w.picks(), renumbered: w.Number.Present(), lengths: core.Slice[int32](w.targetPtr),
	}
	if winners := w.winners; winners.Present() {
		s.winners = core.Slice[int32](winners.With(winners.Item(2, item)))
	}
	tableOf := func(o Operand, narrowAt int) (t table[F]) {
		if o.Present() {
			t = table[F]{pointwise.Flatten[F](o.With(o.Item(2, item))), o.Home, o.Size(-1), first, s.width, w.adds && o.Home == Entries && !w.narrow(o)}
		}
		if w.narrow(o) {
			t.first, t.width = narrowAt, 1
		}
		return t
	}
	for _, input := range w.inputs {
		s.inputs = append(s.inputs, tableOf(input, 0))
	}
	for _, output := range w.outputs {
		s.outputs = append(s.outputs, tableOf(output, first/block))
	}
	return s
}

func (t *table[F]) read(row int32, dst []F) {
	copy(dst, t.Read(int(row)*t.pitch+t.first, dst[:t.width]))
	for k := t.width; k < len(dst); k++ {
		dst[k] = dst[0]
	}
}

// write stores a row, or in a narrow table its sum.
func (t *table[F]) write(row int32, values, spare []F) {
	for _, v := range values[t.width:] {
		values[0] += v
	}
	at := int(row)*t.pitch + t.first
	if t.adds {
		for k, v := range t.Read(at, spare[:t.width]) {
			values[k] += v
		}
	}
	room := t.Room(at, values[:t.width])
	copy(room, values)
	t.Write(at, room)
}

// worker takes the entries of a range of rows in batches, each of which fills a block.
type worker[F num.Native] struct {
	*sweep[F]
	batch                    [][Entries + 1]int32 // the row of each entry, in a table of each home
	in, out                  [][]F                // of the batch, in place or in their rooms
	inRoom, outRoom, reduced [][]F
	best                     [block]int32 // the entry that each column of a row has picked
	segment                  [2]int32
}

func newWorker[F num.Native](w walk) *worker[F] {
	buffers := func(n int) (all [][]F) {
		for range n {
			all = append(all, make([]F, min(block, max(w.Entries, 1)*w.width)))
		}
		return all
	}
	return &worker[F]{
		in: make([][]F, len(w.inputs)), out: make([][]F, len(w.outputs)),
		inRoom: buffers(len(w.inputs)), outRoom: buffers(len(w.outputs)), reduced: buffers(len(w.outputs)),
	}
}

func (k *worker[F]) run(firstRow, endRow int) {
	ptr := k.RowPtr
	var start, stop int32 // of the batch
	for row := firstRow; row < endRow; row++ {
		for _, reduced := range k.reduced {
			clear(reduced[:k.width])
		}
		for e := ptr[row]; e < ptr[row+1]; e = min(stop, ptr[row+1]) {
			if e >= stop {
				start, stop = e, e+min(int32(block/k.width), ptr[endRow]-e)
				k.evaluate(row, start, stop)
			}
			k.fold(int(e-start), int(min(stop, ptr[row+1])-start), e == ptr[row])
		}
		k.endRow(row, ptr[row+1]-ptr[row])
	}
}

// of returns the columns of the batch's entry j in a buffer.
func (k *worker[F]) of(buffer []F, j int) []F { return buffer[j*k.width:][:k.width] }

// evaluate runs the program for the entries from start, which is in the given row, to stop.
func (k *worker[F]) evaluate(row int, start, stop int32) {
	k.batch = k.batch[:0]
	for e := start; e < stop; e++ {
		for e >= k.RowPtr[row+1] {
			row++
		}
		k.batch = append(k.batch, [...]int32{Rows: int32(row), Columns: k.ColIdx[e], Entries: int32(k.Number(e))})
	}
	for i := range k.inputs {
		k.in[i] = k.gather(&k.inputs[i], k.inRoom[i])
	}
	for i := range k.outputs {
		if k.out[i] = k.outRoom[i][:len(k.batch)*k.width]; k.isRun(&k.outputs[i]) && !k.outputs[i].adds {
			k.out[i] = k.outputs[i].Room(int(start)*k.width, k.out[i])
		}
	}
	k.code.Run(k.out, k.in)
	for i := range k.outputs {
		for j := 0; k.targets != nowhere && k.reduction != Sum && j < len(k.batch); j++ {
			k.weigh(k.of(k.out[i], j), k.batch[j][k.targets], k.batch[j][Entries])
		}
		switch output := &k.outputs[i]; {
		case k.isRun(output) && !output.adds:
			output.Write(int(start)*k.width, k.out[i])
		case output.home == Entries:
			for j := range k.batch {
				output.write(k.batch[j][Entries], k.of(k.out[i], j), k.reduced[i])
			}
		}
	}
}

// isRun tells whether a batch has consecutive elements of t, which then need no copy.
func (k *worker[F]) isRun(t *table[F]) bool {
	return t.home == Entries && !k.renumbered && t.pitch == k.walk.width && t.pitch == k.width
}

// gather returns an input for the batch, as the program takes it.
func (k *worker[F]) gather(t *table[F], room []F) []F {
	room = room[:len(k.batch)*k.width]
	switch {
	case t.pitch == 0: // It is not read.
	case t.home == nowhere:
		return t.Read(0, room[:1])
	case k.isRun(t):
		return t.Read(int(k.batch[0][Entries])*k.width, room)
	default:
		for j := range k.batch {
			t.read(k.batch[j][t.home], k.of(room, j))
		}
	}
	return room
}

// weigh scales the gradients from a message by its part in the reduction.
func (k *worker[F]) weigh(values []F, target, number int32) {
	switch {
	case k.reduction == Mean:
		share := 1 / F(k.lengths[target+1]-k.lengths[target])
		for i := range values {
			values[i] *= share
		}
	case k.reduction.Picks():
		for i, winner := range k.winnersOf(int(target)) {
			values[i] = num.Choose(winner != number, 0, values[i])
		}
	}
}

// winnersOf returns the tile's columns of a row of the winners, which are present.
func (k *worker[F]) winnersOf(row int) []int32 { return k.winners[row*k.walk.width+k.first:][:k.width] }

// fold reduces the batch's entries from lo to hi, which are all in one row, and may be its first.
func (k *worker[F]) fold(lo, hi int, first bool) {
	for j := lo; k.picks && j < hi; j++ {
		k.pick(j, first && j == lo)
	}
	k.segment = [...]int32{int32(lo), int32(hi)}
	for i := range k.outputs {
		if k.outputs[i].home == Rows && !k.picks {
			ones := simd.Sparse[F]{RowPtr: k.segment[:], ColIdx: inOrder()}
			simd.SpMM(simd.Dense[F]{Data: k.reduced[i]}, 1, ones, simd.Dense[F]{Data: k.out[i], Stride: k.width}, 1, k.width, false)
		}
	}
}

// pick keeps the columns in which the batch's entry j is the largest or smallest so far.
func (k *worker[F]) pick(j int, first bool) {
	sign, number := F(1), k.batch[j][Entries]
	if k.reduction == Min {
		sign = -1
	}
	values := k.of(k.out[0], j)
	best, entries := k.reduced[0][:len(values)], k.best[:len(values)]
	for i, v := range values {
		if first || sparse.Beats(sign*v, sign*best[i]) {
			best[i], entries[i] = v, number
		}
	}
}

func (k *worker[F]) endRow(row int, length int32) {
	if k.picks && k.winners != nil {
		for i := 0; length == 0 && i < k.width; i++ {
			k.best[i] = -1
		}
		copy(k.winnersOf(row), k.best[:])
	}
	for i := range k.outputs {
		if k.outputs[i].home != Rows {
			continue
		}
		values := k.reduced[i][:k.width]
		for j := 0; k.targets == nowhere && k.reduction == Mean && j < len(values); j++ {
			values[j] /= F(max(length, 1))
		}
		k.outputs[i].write(int32(row), values, nil)
	}
}
