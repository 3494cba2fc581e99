// Package pinned has a GPU gather rows from the host's memory by itself, and keep the most used ones.
package pinned

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Table is a row-major matrix on the host, with the scaling of its rows.
type Table struct {
	values      []byte
	elem        num.Type
	rows, width int
	scaling     *num.Scaling
	divisor     func(row int) float64
	constant    bool

	mu     sync.Mutex
	caches []*cache // one for each handle that has pinned it
	closed bool
}

// NewTable borrows the values. Unless they are constant, they may change between the runs of a [Gatherer].
func NewTable[S num.Float](values []S, rows, width int, scaling *num.Scaling, constant bool) *Table {
	elem := num.TypeOf[S]()
	return &Table{
		values: unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), cap(values)*elem.Size())[:len(values)*elem.Size()],
		elem:   elem, rows: rows, width: width, scaling: scaling, constant: constant,
		divisor: func(row int) float64 { return num.Divisor(scaling, values[row*width:][:width]) },
	}
}

// Options tell how a table will be used.
type Options struct {
	// Reads is about how many rows will be gathered. With 0 a table is only shared, if it is pinned.
	Reads int
	// Use grows with how often a row is gathered. Without it from any user there is no cache.
	Use func(row int) int64
	// Shard tells that the other ranks of the machine have tables of their own, and gather from
	// this one outside its runs too. So it must be constant.
	Shard bool
}

// readsToPin is how many times over threads can read a table in the time that it takes to pin it.
const readsToPin = 4

// Pin returns what gathers from t on the stream of c, and on its sides. It is nil, and threads
// must read the rows, on the CPU, if t is nil, or if pinning does not pay or is not possible.
// The caller closes it.
func (t *Table) Pin(c *core.Call, o Options) *Gatherer {
	if c.Immediate("pinning memory"); t == nil || c.Err() != nil || c.GPU() == nil || len(t.values) == 0 || o.Shard && !t.constant {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.caches, func(k *cache) bool { return k.spare.Serves(c) }); i >= 0 {
		return newGatherer(t.caches[i], o.Use)
	}
	if t.closed || o.Reads/readsToPin < t.rows {
		return nil
	}
	m := t.lock(c.GPU(), o.Shard)
	if m == nil {
		return nil
	}
	k := newCache(c, t, m)
	if c.Err() != nil {
		c.Fail(k.close())
		return nil
	}
	t.caches = append(t.caches, k)
	return newGatherer(k, o.Use)
}

// leave closes k if that was its last user.
func (t *Table) leave(k *cache) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if k.users--; k.users > 0 {
		return nil
	}
	t.caches = slices.DeleteFunc(t.caches, func(other *cache) bool { return other == k })
	return k.close()
}

// Close waits for the gathers that are queued, and lets go of the values. It is safe twice, and on nil.
func (t *Table) Close() (err error) {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, k := range t.caches {
		err = cmp.Or(err, k.close())
	}
	t.caches, t.closed = nil, true
	return err
}

// memory is a table as a GPU can address it.
type memory struct {
	gpu              *cuda.Device
	values, divisors cuda.Pinned
	copied           bool
	charge           int64
}

// charged is the bytes of the machine that tables keep from being paged out, counting those that other
// ranks are taken to pin likewise.
var charged atomic.Int64

// afford sets what m counts for, and tells whether all tables stay within the memory limit.
func (m *memory) afford(bytes int64) bool {
	total := charged.Add(bytes - m.charge)
	m.charge = bytes
	return total <= memlimit.Default()
}

// leastRegistered keeps an array from being pinned in place if it may share a page with others. The
// driver refuses a copy to memory that is only partly pinned.
const leastRegistered = 64 << 10

// lock pins the values in place, so that the ranks which map one file share its pages, or else
// copies them. It returns nil if it can do neither.
func (t *Table) lock(gpu *cuda.Device, private bool) *memory {
	m, ranks := &memory{gpu: gpu}, int64(job.RanksOnMachine())
	shared, own := int64(len(t.values)), int64(0)
	if t.scaling.Rows {
		own = 8 * int64(t.rows)
	}
	if private {
		shared *= ranks
	}
	pinned := false
	if m.afford(shared+own*ranks) && cap(t.values) >= leastRegistered {
		values, err := gpu.Register(t.values)
		m.values, pinned = values, err == nil
	}
	if !pinned && t.constant && m.afford((int64(len(t.values))+own)*ranks) {
		pinned = m.copy(t.values)
	}
	if !pinned || t.scaling.Rows && !m.sumRows(t) {
		_ = m.close() // The threads will report a file or a device that has failed.
		return nil
	}
	return m
}

func (m *memory) copy(values []byte) bool {
	const pieceBytes = 4 << 20
	var err error
	m.values, err = m.gpu.AllocPinned(num.CeilDiv(len(values), chunkBytes) * chunkBytes)
	m.copied = true
	return err == nil && readsAll(len(values), pieceBytes, func(lo, hi int) { copy(m.values.Bytes[lo:], values[lo:hi]) })
}

// sumRows finds the divisors on the host, where a row's sum has the order that the CPU gives it.
func (m *memory) sumRows(t *Table) bool {
	const pieceElements = 1 << 16
	var err error
	if m.divisors, err = m.gpu.AllocPinned(8 * t.rows); err != nil {
		return false
	}
	divisors := unsafe.Slice((*float64)(unsafe.Pointer(&m.divisors.Bytes[0])), t.rows)
	return readsAll(t.rows, pieceElements/t.width, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			divisors[row] = t.divisor(row)
		}
	})
}

// readsAll is [parallel.For] over what may be a mapped file. It tells whether all of that could be read.
func readsAll(n, grain int, read func(lo, hi int)) bool {
	var failed atomic.Bool
	parallel.For(n, grain, func(lo, hi int) {
		if fileio.ReadMapped("the features", func() error { read(lo, hi); return nil }) != nil {
			failed.Store(true)
		}
	})
	return !failed.Load()
}

func (m *memory) close() error {
	defer m.afford(0)
	free := m.gpu.Unregister
	if m.copied {
		free = m.gpu.FreePinned
	}
	return cmp.Or(free(m.values), m.gpu.FreePinned(m.divisors))
}
