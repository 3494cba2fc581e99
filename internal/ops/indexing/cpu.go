package indexing

import (
	"fmt"
	"math/bits"
	"runtime"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// offset returns how far element i of l, in row-major order, is from its first.
func offset(l *layout.Layout, i int) int {
	at := 0
	for axis := l.Rank - 1; axis > 0; axis-- {
		at += i % l.Shape[axis] * l.Stride[axis]
		i /= l.Shape[axis]
	}
	return at + i*l.Stride[0]
}

func (m movement) onCPU(c *core.Call) {
	check := c.CheckHostIndex(m.index.Name, m.bound())
	switch m.items.Type.Size() {
	case 2:
		c.Run(func() { moveAs[half.Float16](&m, check) })
	case 4:
		c.Run(func() { moveAs[int32](&m, check) })
	case 8:
		c.Run(func() { moveAs[float64](&m, check) })
	default:
		panic(fmt.Sprint("indexing: no case for ", m.items.Type))
	}
}

func moveAs[T num.Elem](m *movement, check core.HostIndexCheck) {
	items, table, index := core.Slice[T](m.items), core.Slice[T](m.table), core.Slice[int32](m.index)
	width, step := m.layouts[0].Size(-1), m.table.Stride[m.axis]
	itemStep, placeStep, indexStep := m.layouts[0].Step(-1), m.layouts[1].Step(-1), m.layouts[2].Step(-1)
	wholeRuns := itemStep == 1 && placeStep == 1 && indexStep == 0
	parallel.For(m.items.Len(), pointwise.Grain, func(lo, hi int) {
		if wholeRuns && len(table)*m.table.Type.Size() > cachedBytes {
			fetchRuns(m, table, index, lo, hi)
		}
		for n := 0; lo < hi; lo += n {
			n = min(width-lo%width, hi-lo)
			item, place, entry := offset(&m.layouts[0], lo), offset(&m.layouts[1], lo), offset(&m.layouts[2], lo)
			atOnce := 1
			if wholeRuns {
				atOnce = n
			}
			for i := 0; i < n; i += atOnce {
				row := index[entry+i*indexStep]
				if m.vetted && row < 0 || !check.Allows(row) {
					if !m.toTable {
						clear(items[item+i*itemStep:][:atOnce])
					}
					continue
				}
				dst, src := items[item+i*itemStep:], table[place+i*placeStep+int(row)*step:]
				if m.toTable {
					dst, src = src, dst
				}
				if dst[0] = src[0]; wholeRuns {
					copy(dst[:n], src)
				}
			}
		}
	})
}

const (
	lineBytes = 64
	// cachedBytes is the size up to which a table is taken to stay in a core's own cache.
	cachedBytes = 1 << 20
)

// fetchRuns brings into the cache the places of the items from lo up to hi, whose runs are contiguous.
// Its loads wait for memory together, where those of the copies would wait one after another.
func fetchRuns[T num.Elem](m *movement, table []T, index []int32, lo, hi int) {
	const streamed = 8 // lines, after which the processor fetches ahead by itself
	width, line, bound := m.layouts[0].Size(-1), lineBytes/m.table.Type.Size(), m.bound()
	var room [64]int
	for run := lo / width; run*width < hi; {
		starts := room[:0]
		for ; run*width < hi && len(starts) < len(room); run++ {
			if row := index[offset(&m.layouts[2], run*width)]; row >= 0 && int(row) < bound {
				starts = append(starts, offset(&m.layouts[1], run*width)+int(row)*m.table.Stride[m.axis])
			}
		}
		for at := 0; at < min(width, streamed*line); at += line {
			for _, start := range starts {
				runtime.KeepAlive(table[start+at])
			}
		}
	}
}

// thin tells whether sorting the entries would cost more than adding them on one
// thread, to a copy of the whole table.
func (l lists) thin() bool {
	return l.items.Len()/l.entries.Len() < 16 && l.table.Len() <= 4*l.items.Len()
}

// addInTurn gives the sums that addAs does, without sorting.
func (p problem) addInTurn(c *core.Call) {
	table := p.table
	p.table = c.Scratch(num.Float64, table.Dims()...)
	pointwise.Copy(c, p.table, table)
	m, check, overflow := p.arrange(), c.CheckHostIndex(p.index.Name, p.bound()), pointwise.OverflowOnHost(c, table.Type)
	c.Run(func() {
		sums, index := core.Slice[float64](m.table), core.Slice[int32](m.index)
		items := pointwise.Flatten[float64](m.items.With(m.layouts[0]))
		width, step, placeStep, indexStep := m.layouts[0].Size(-1), m.table.Stride[m.axis], m.layouts[1].Step(-1), m.layouts[2].Step(-1)
		var spare [pointwise.Chunk]float64
		place, entry, left := 0, 0, 0 // of the run along the last axis
		for lo, end := 0, m.items.Len(); lo < end; lo += len(spare) {
			for i, v := range items.Read(lo, spare[:min(len(spare), end-lo)]) {
				if left == 0 {
					place, entry, left = offset(&m.layouts[1], lo+i), offset(&m.layouts[2], lo+i), width
				}
				if row := index[entry]; check.Allows(row) {
					sums[place+int(row)*step] += v
				}
				place, entry, left = place+placeStep, entry+indexStep, left-1
			}
		}
		pointwise.CheckFit(overflow, sums)
	})
	pointwise.Copy(c, table, p.table)
}

// sortCPU is a radix sort, from the lowest digit.
func (s sorted) sortCPU(c *core.Call, entries core.View) {
	const digitBits, digitMask = 11, 1<<11 - 1
	check, spare := c.CheckHostIndex(s.index.Name, s.bound()), c.Scratch(num.Int32, 2, entries.Len())
	passes := num.CeilDiv(bits.Len(uint(s.bound())), digitBits)
	c.Run(func() {
		keys, order, room := core.Slice[int32](s.keys), core.Slice[int32](s.order), core.Slice[int32](spare)
		nextKeys, nextOrder := room[:len(keys)], room[len(keys):]
		if passes%2 == 1 { // The last pass must write to s.
			keys, order, nextKeys, nextOrder = nextKeys, nextOrder, keys, order
		}
		for i, key := range core.Slice[int32](entries) {
			if keys[i], order[i] = key, int32(i); !check.Allows(key) {
				keys[i] = int32(s.bound())
			}
		}
		for shift := 0; shift < passes*digitBits; shift += digitBits {
			var next [digitMask + 2]int32
			for _, key := range keys {
				next[key>>shift&digitMask+1]++
			}
			for digit := range digitMask {
				next[digit+1] += next[digit]
			}
			for i, key := range keys {
				at := &next[key>>shift&digitMask]
				nextKeys[*at], nextOrder[*at] = key, order[i]
				*at++
			}
			keys, order, nextKeys, nextOrder = nextKeys, nextOrder, keys, order
		}
	})
}

// runs is a sorted index in Go memory.
type runs struct {
	keys, order   []int32
	length, bound int32
}

func (s sorted) runs() runs {
	return runs{core.Slice[int32](s.keys), core.Slice[int32](s.order), int32(s.length()), int32(s.bound())}
}

// last tells whether the next entry belongs in another place than entry i.
func (e *runs) last(i int) bool {
	return i+1 == len(e.keys) || e.keys[i] != e.keys[i+1] || e.order[i]/e.length != e.order[i+1]/e.length
}

func (s sorted) winnersCPU(winners []int32) {
	e := s.runs()
	parallel.For(len(winners), pointwise.Grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if winners[e.order[i]] = -1; e.keys[i] < e.bound && e.last(i) {
				winners[e.order[i]] = e.keys[i]
			}
		}
	})
}

func (s sorted) addCPU(c *core.Call) {
	add := [...]func(sorted, pointwise.HostOverflow){
		num.Float32: addAs[float32], num.Float64: addAs[float64],
		num.Float16: addAs[half.Float16], num.BFloat16: addAs[half.BFloat16], num.Int32: addAs[int32],
	}[s.items.Type]
	overflow := pointwise.OverflowOnHost(c, s.table.Type)
	c.Run(func() { add(s, overflow) })
}

// addAs gives each place to the thread that has its first entry. That adds them
// one by one, in float64, which keeps a long sum accurate.
func addAs[T num.Elem](s sorted, overflow pointwise.HostOverflow) {
	e, table, items := s.runs(), core.Slice[T](s.table), core.Slice[T](s.items)
	outer, inner := s.layouts(s.outer), s.layouts(s.inner)
	columns, width, tableStep, itemStep := inner[0].Len(), inner[0].Size(-1), inner[0].Step(-1), inner[1].Step(-1)
	parallel.For(len(e.keys), pointwise.Grain/columns, func(lo, hi int) {
		var sums, terms [pointwise.Chunk]float64
		for lo > 0 && lo < hi && !e.last(lo-1) {
			lo++
		}
		for lo < hi && e.keys[lo] < e.bound {
			end := lo + 1
			for !e.last(end - 1) {
				end++
			}
			list := int(e.order[lo] / e.length)
			place, first := offset(&outer[0], list)+int(e.keys[lo])*s.table.Stride[s.axis], offset(&outer[1], list)
			for column, n := 0, 0; column < columns; column += n {
				n = min(width-column%width, len(sums))
				dst, src := table[place+offset(&inner[0], column):], items[first+offset(&inner[1], column):]
				num.Load(sums[:n], dst, tableStep)
				for _, at := range e.order[lo:end] {
					num.Load(terms[:n], src[(int(at)-list*int(e.length))*s.items.Stride[s.axis]:], itemStep)
					for i, v := range terms[:n] {
						sums[i] += v
					}
				}
				pointwise.CheckFit(overflow, sums[:n])
				num.Store(dst, tableStep, sums[:n])
			}
			lo = end
		}
	})
}
