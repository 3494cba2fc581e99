package message

import (
	"math"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/cpu/simd"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

const (
	block     = interp.Block // the most columns of a tile
	batchSize = 2 * block    // the most elements of a batch
	group     = 8            // how many columns spread fills at once
)

// inOrder counts from 0.
var inOrder = sync.OnceValue(func() []int32 { return count(make([]int32, batchSize), 0) })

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
	direct              simd.Dense[F] // the same, if its rows can be used in place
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

// workers has a pool for each type, as their buffers cost more to make than a small graph takes.
var workers [2]sync.Pool

func sweeps[F num.Native](w walk) {
	pool := &workers[simd.SizeOf[F]()/8]
	for item := range w.items.Len() {
		for first := 0; first < w.width; first += block {
			s := newSweep[F](w, item, first)
			cpu.ForRows(s.RowPtr, s.width, func(lo, hi int) {
				k, ok := pool.Get().(*worker[F])
				if !ok {
					k = new(worker[F])
				}
				k.sweep = s
				k.run(lo, hi)
				k.sweep, k.hostBatch = nil, hostBatch[F]{} // An idle worker must not keep the caller's memory alive.
				pool.Put(k)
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
			t = table[F]{
				Flat: pointwise.Flatten[F](o.With(o.Item(2, item))), home: o.Home, pitch: o.Size(-1), first: first, width: s.width,
				adds: w.adds && o.Home == Entries && !w.narrow(o),
			}
			if sparse.IsStaged(o.View) {
				t.direct = sparse.Table[F](o.View, item)
			}
		}
		if w.narrow(o) {
			t.first, t.width = narrowAt, 1
		}
		return t
	}
	s.inputs, s.outputs = make([]table[F], len(w.inputs)), make([]table[F], len(w.outputs))
	for i, input := range w.inputs {
		s.inputs[i] = tableOf(input, 0)
	}
	for i, output := range w.outputs {
		s.outputs[i] = tableOf(output, first/block)
	}
	return s
}

// gather copies some rows to dst, one after another.
func (t *table[F]) gather(dst []F, rows []int32) {
	data, stride, first, width := t.direct.Data, t.direct.Stride, t.first, t.width
	switch {
	case data == nil:
		for j, row := range rows {
			room := dst[j*width:][:width]
			copy(room, t.Read(int(row)*t.pitch+first, room))
		}
	case width == 1:
		for j, row := range rows {
			dst[j] = data[int(row)*stride+first]
		}
	default:
		for j, row := range rows {
			copy(dst[j*width:][:width], data[int(row)*stride+first:])
		}
	}
}

// scatter writes some rows, which have so many columns in values.
func (t *table[F]) scatter(rows []int32, values []F, width int, spare []F) {
	data, stride, first := t.direct.Data, t.direct.Stride, t.first
	switch {
	case data == nil || t.width < width:
		for j, row := range rows {
			t.write(row, values[j*width:][:width], spare)
		}
	case t.adds:
		for j, row := range rows {
			dst := data[int(row)*stride+first:][:width]
			simd.Add(dst, values[j*width:], dst)
		}
	default:
		for j, row := range rows {
			copy(data[int(row)*stride+first:], values[j*width:][:width])
		}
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

// hostBatch is consecutive entries, which may start and stop within a row. Each step takes all of
// them at once, since a short row is not worth a call.
type hostBatch[F num.Native] struct {
	start, stop int32
	row, ended  int                  // the first row, and how many end in the batch
	rowPtr      []int32              // of those and of one that goes on, counted from start
	places      [Entries + 1][]int32 // the row of each entry, in a table of each home
	in          [maxInputs][]F       // in place, or in their rooms
	out         [maxOutputs][]F
}

// worker takes the entries of a range of rows in batches.
type worker[F num.Native] struct {
	*sweep[F]
	hostBatch[F]
	inRoom                      [maxInputs][batchSize + group]F
	outRoom                     [maxOutputs][batchSize + group]F
	spare                       [batchSize]F
	carried                     [maxOutputs][block]F // what a row that goes on has come to
	best                        [block]int32         // the entry that each column of a row has picked
	ptrRoom, rowRoom, entryRoom [batchSize + 1]int32
}

func (k *worker[F]) run(firstRow, endRow int) {
	for k.row, k.stop = firstRow, k.RowPtr[firstRow]; k.row < endRow; k.row += k.ended {
		k.advance(endRow)
		if k.start < k.stop {
			k.evaluate()
		}
		for i := range k.outputs {
			if k.outputs[i].home == Rows {
				k.reduce(i)
			}
		}
	}
}

// advance moves on to the next batch, which has room for as many rows as entries.
func (k *worker[F]) advance(endRow int) {
	most := batchSize / k.width
	ends := k.RowPtr[k.row+1 : min(k.row+most, endRow)+1]
	start := k.stop
	n := min(int32(most), ends[len(ends)-1]-start)
	ptr, rows, ended, j := k.ptrRoom[:1], k.rowRoom[:n], 0, int32(0)
	for i, end := range ends {
		if end -= start; end <= n {
			ended++
		} else if j == n {
			break
		}
		for ; j < min(end, n); j++ {
			rows[j] = int32(k.row + i)
		}
		ptr = append(ptr, j)
	}
	k.start, k.stop, k.rowPtr, k.ended = start, start+n, ptr, ended
	k.places[Rows], k.places[Columns] = rows, k.ColIdx[start:k.stop]
	if k.renumbered {
		k.places[Entries] = k.Numbers()[start:k.stop]
	} else {
		k.places[Entries] = count(k.entryRoom[:n], start)
	}
}

// count fills numbers with those from first on.
func count(numbers []int32, first int32) []int32 {
	for i := range numbers {
		numbers[i] = first + int32(i)
	}
	return numbers
}

// of returns the columns of the entry or row j in a buffer.
func (k *worker[F]) of(buffer []F, j int) []F { return buffer[j*k.width:][:k.width] }

// evaluate runs the program for the batch, and stores the outputs on the entries.
func (k *worker[F]) evaluate() {
	entries := k.places[Entries]
	at, size := int(k.start)*k.width, len(entries)*k.width
	for i := range k.inputs {
		k.in[i] = k.input(&k.inputs[i], k.inRoom[i][:size])
	}
	for i := range k.outputs {
		if k.out[i] = k.outRoom[i][:size]; k.isRun(&k.outputs[i]) && !k.outputs[i].adds {
			k.out[i] = k.outputs[i].Room(at, k.out[i])
		}
	}
	k.code.Run(k.out[:len(k.outputs)], k.in[:len(k.inputs)])
	for i := range k.outputs {
		for j := 0; k.targets != nowhere && k.reduction != Sum && j < len(entries); j++ {
			k.weigh(k.of(k.out[i], j), k.places[k.targets][j], entries[j])
		}
		switch output := &k.outputs[i]; {
		case k.isRun(output) && !output.adds:
			output.Write(at, k.out[i])
		case output.home == Entries:
			output.scatter(entries, k.out[i], k.width, k.spare[:])
		}
	}
}

// isWhole tells whether the tile has whole rows of t.
func (k *worker[F]) isWhole(t *table[F]) bool { return t.pitch == k.walk.width && t.pitch == k.width }

// isRun tells whether a batch has consecutive elements of t, which then need no copy.
func (k *worker[F]) isRun(t *table[F]) bool {
	return t.home == Entries && !k.renumbered && k.isWhole(t)
}

// input returns the batch's part of t, as the program takes it.
func (k *worker[F]) input(t *table[F], room []F) []F {
	switch rows := k.places[t.home]; {
	case t.pitch == 0: // It is not read.
	case t.home == nowhere:
		return t.Read(0, room[:1])
	case k.isRun(t):
		return t.Read(int(k.start)*k.width, room)
	case t.width < k.width:
		t.gather(k.spare[:], rows)
		return spread(room, k.spare[:len(rows)])
	default:
		t.gather(room, rows)
	}
	return room
}

// spread repeats each number over a row of room, which must have capacity for a group more.
// If they are all the same, as the weights of most graphs are, it returns just one.
func spread[F num.Native](room, numbers []F) []F {
	first := math.Float64bits(float64(numbers[0]))
	if !slices.ContainsFunc(numbers, func(v F) bool { return math.Float64bits(float64(v)) != first }) {
		return append(room[:0], numbers[0])
	}
	width := len(room) / len(numbers)
	for j, v := range numbers {
		for at := j * width; at < (j+1)*width; at += group {
			g := room[at : at+group]
			g[0], g[1], g[2], g[3], g[4], g[5], g[6], g[7] = v, v, v, v, v, v, v, v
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

// reduce reduces output i over the batch's rows, and stores those that end.
func (k *worker[F]) reduce(i int) {
	output, carried := &k.outputs[i], k.carried[i][:k.width]
	rows, resumes := len(k.rowPtr)-1, k.RowPtr[k.row] < k.start
	results := k.spare[:rows*k.width]
	if k.isWhole(output) {
		results = output.Room(k.row*k.width, results)
	}
	switch {
	case k.picks:
		if resumes {
			copy(results, carried)
		}
		for r := range rows {
			k.pick(k.of(results, r), r, r == 0 && resumes)
		}
	case k.start == k.stop:
		clear(results)
	default:
		ones := simd.Sparse[F]{RowPtr: k.rowPtr, ColIdx: inOrder()[:k.stop-k.start]}
		simd.SpMM(simd.Dense[F]{Data: results, Stride: k.width}, 1, ones, simd.Dense[F]{Data: k.out[i], Stride: k.width}, 0, k.width, false)
		if resumes {
			simd.Add(results[:k.width], results, carried)
		}
	}
	copy(carried, results[k.ended*k.width:])
	k.store(output, results[:k.ended*k.width])
}

// pick keeps in best the largest or smallest of each column in the batch's row r.
func (k *worker[F]) pick(best []F, r int, resumes bool) {
	sign, entries := num.Choose(k.reduction == Min, F(-1), 1), k.best[:len(best)]
	lo, hi := int(k.rowPtr[r]), int(k.rowPtr[r+1])
	for i := 0; lo == hi && i < len(best); i++ {
		best[i], entries[i] = 0, -1
	}
	for j := lo; j < hi; j++ {
		first, number := j == lo && !resumes, k.places[Entries][j]
		for i, v := range k.of(k.out[0], j)[:len(best)] {
			if first || sparse.Beats(sign*v, sign*best[i]) {
				best[i], entries[i] = v, number
			}
		}
	}
	if k.winners != nil && r < k.ended {
		copy(k.winnersOf(k.row+r), entries)
	}
}

// store writes the results of the rows that end in the batch.
func (k *worker[F]) store(output *table[F], results []F) {
	for r := 0; k.targets == nowhere && k.reduction == Mean && r < k.ended; r++ {
		values, length := k.of(results, r), F(max(k.RowPtr[k.row+r+1]-k.RowPtr[k.row+r], 1))
		for j := range values {
			values[j] /= length
		}
	}
	if k.isWhole(output) {
		output.Write(k.row*k.width, results)
	} else {
		output.scatter(count(k.rowRoom[:k.ended], int32(k.row)), results, k.width, nil)
	}
}
