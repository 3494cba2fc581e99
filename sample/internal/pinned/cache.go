package pinned

import (
	"cmp"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// cache is the rows of a table that are on the device, as they are stored, in numbered slots.
//
// The rows are ranked by their use. The first slots keep the rows of the same ranks, each from the
// first time that it is gathered. The others stage the further rows of one gather. The spare's first
// piece is the [index], and the rest have the slots, so the least used rows give way first.
type cache struct {
	table           *Table
	memory          *memory
	use             atomic.Pointer[func(row int) int64]
	mean, deviation core.Array
	users           int // guarded by the table

	spare                   *core.Spare // guards the rest
	slotBytes, slotsInPiece int
	kept                    int // slots that keep a row
	largest                 int // of the gathers so far
	untilGrowth             int // gathers
	closed                  bool
}

const (
	// gathersToSettle lets a loader, which makes three batches before the first step, see one step.
	gathersToSettle = 5
	mostAtOnce      = 1 << 22
)

// newCache returns one to be closed even if c fails.
func newCache(c *core.Call, t *Table, m *memory) *cache {
	k := &cache{table: t, memory: m, untilGrowth: gathersToSettle}
	k.slotBytes = k.span(chunkBytes)
	k.slotsInPiece = max(int(c.Config().MemoryLimit)/mostPieces/k.slotBytes, 1)
	if s := t.scaling; s.Mean != nil {
		k.mean = core.UploadNew(c, s.Mean)
	}
	if s := t.scaling; s.Deviation != nil {
		k.deviation = core.UploadNew(c, s.Deviation)
	}
	c.Wait() // Any stream may gather.
	k.spare = c.NewSpare()
	return k
}

func (k *cache) rowBytes() int { return k.table.width * k.table.elem.Size() }

// span returns the most bytes that a row touches, in aligned units of a power of two.
func (k *cache) span(unit int) int {
	step := min(k.rowBytes()&-k.rowBytes(), unit) // between the places in a unit at which rows start
	last := unit - step + int(k.memory.values.Ptr)%step
	return num.CeilDiv(last+k.rowBytes(), unit) * unit
}

// atOnce is the most rows that one launch gathers.
func (k *cache) atOnce() int { return min(k.table.rows, mostAtOnce) }

func (k *cache) slots() int { return min(max(k.spare.Pieces()-1, 0)*k.slotsInPiece, k.table.rows) }

func (k *cache) whileOpen(f func() error) error {
	k.spare.Lock()
	defer k.spare.Unlock()
	if k.closed {
		return errs.Closed("the features or their loader are closed")
	}
	return f()
}

// adapt divides the slots, of which some may have given way, for a gather of so many rows.
func (k *cache) adapt(c *core.Call, rows int) {
	k.largest, k.kept = max(k.largest, min(rows, k.atOnce())), min(k.kept, k.slots())
	if k.untilGrowth--; k.untilGrowth == 0 && k.use.Load() != nil {
		k.grow(c)
	}
	// A staged row is always used, and a kept one only in some gathers. But staging gains only
	// what the bus can bring during a step.
	kept := k.slots()
	if kept < k.table.rows {
		kept -= min(k.largest, kept/4)
	}
	if first := k.kept / 32; kept > k.kept {
		k.spare.InTurn(c, func() { zero(c, k.index().filled+cuda.Ptr(4*first), num.CeilDiv(kept, 32)-first) })
	}
	k.kept = kept
}

func zero(c *core.Call, p cuda.Ptr, words int) {
	c.Queue(func(s cuda.Stream) error { return s.Clear(p, 4*words) })
}

func (k *cache) grow(c *core.Call) {
	if _, bytes := k.layOut(0); k.spare.Pieces() == 0 {
		if !k.spare.Grow(bytes) {
			return
		}
		ranks := rank(k.table.rows, *k.use.Load())
		k.spare.InTurn(c, func() {
			c.Queue(func(s cuda.Stream) error {
				return s.Upload(k.index().rank, unsafe.Slice((*byte)(unsafe.Pointer(&ranks[0])), 4*len(ranks)))
			})
		})
	}
	for k.slots() < k.table.rows && k.spare.Pieces() <= mostPieces {
		if !k.spare.Grow(min(k.slotsInPiece, k.table.rows-k.slots()) * k.slotBytes) {
			return
		}
	}
}

func (k *cache) index() index {
	x, _ := k.layOut(k.spare.Piece(0))
	return x
}

// layOut returns the index that starts at p, and its bytes.
func (k *cache) layOut(p cuda.Ptr) (x index, bytes int) {
	take := func(words int) cuda.Ptr {
		bytes += 4 * words
		return p + cuda.Ptr(bytes-4*words)
	}
	x.counts, x.missing, x.slot = take(2), take(2*k.atOnce()), take(k.atOnce())
	x.filled, x.rank = take(num.CeilDiv(k.table.rows, 32)), take(k.table.rows)
	return x, bytes
}

// rank returns the place of each row by falling use. It is a counting sort, for which uses that
// differ by 3% are the same.
func rank(rows int, use func(row int) int64) []int32 {
	const classes, mostParts = 64 * 32, 64
	classOf := func(row int) int {
		const one = 127 * 32
		return classes - 1 - (int(math.Float32bits(float32(use(row)+1))>>18) - one)
	}
	grain := max(num.CeilDiv(rows, mostParts), 1<<16)
	next, ranks := make([][classes]int32, num.CeilDiv(rows, grain)), make([]int32, rows)
	parallel.For(rows, grain, func(lo, hi int) {
		for counts, row := &next[lo/grain], lo; row < hi; row++ {
			ranks[row] = int32(classOf(row))
			counts[ranks[row]]++
		}
	})
	var before int32
	for class := range classes {
		for part := range next {
			next[part][class], before = before, before+next[part][class]
		}
	}
	parallel.For(rows, grain, func(lo, hi int) {
		for next, row := &next[lo/grain], lo; row < hi; row++ {
			class := ranks[row]
			ranks[row] = next[class]
			next[class]++
		}
	})
	return ranks
}

// close is safe twice.
func (k *cache) close() (err error) {
	if k.spare != nil {
		k.spare.Lock()
		defer k.spare.Unlock()
		if k.closed {
			return nil
		}
		k.closed, err = true, k.spare.Close()
	}
	k.mean.Close()
	k.deviation.Close()
	return cmp.Or(err, k.memory.close())
}
