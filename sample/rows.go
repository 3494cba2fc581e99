package sample

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/indexing"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/sample/internal/pinned"
)

// take puts rows on the device, wherever they are.
func (x *Features[T]) take(c *core.Call, nodes []int32) core.Array {
	switch {
	case x.read != nil:
		return x.fetch(c, nodes)
	case x.bring != nil:
		c.Fail(x.whileOpen(func() error { return nil }))
		return x.bring(c, nodes)
	}
	index := c.Scratch(num.Int32, len(nodes))
	core.Upload(c, index, nodes)
	return x.gather(c, index)
}

// gather copies rows of features that are on the device.
func (x *Features[T]) gather(c *core.Call, nodes core.View) core.Array {
	var table core.View
	c.Fail(x.whileOpen(func() error {
		table = core.In(c, "the features", x.tensor)
		return nil
	}))
	array, rows := c.Alloc(num.TypeOf[T](), nodes.Len(), x.width)
	if c.Err() == nil {
		nodes, _ = indexing.Spread(nodes, rows.Dims(), 0)
		indexing.Gather(c, rows, table, nodes, 0)
	}
	return array
}

// fetch brings rows of features that are on the host to the device.
func (x *Features[T]) fetch(c *core.Call, nodes []int32) core.Array {
	array, rows := x.allocRows(c, len(nodes))
	x.fetchInto(c, rows, nodes)
	return array
}

func (x *Features[T]) allocRows(c *core.Call, n int) (core.Array, core.View) {
	c.Immediate("reading features on the host")
	return c.Alloc(num.TypeOf[T](), n, x.width)
}

// fetchAll is fetch for all the rows. To pin many takes less time than to copy them.
func (x *Features[T]) fetchAll(c *core.Call) core.Array {
	const manyBytes = 1 << 20
	array, rows := x.allocRows(c, x.nodes)
	if x.subset == nil && x.bytes(x.nodes) >= manyBytes {
		if gatherer := x.table.Pin(c, pinned.Options{Reads: math.MaxInt}); gatherer != nil {
			gatherer.Copy(c, rows)
			c.Fail(gatherer.Close())
			return array
		}
	}
	x.fetchInto(c, rows, ids.Range(0, x.nodes))
	return array
}

// fetchInto has threads read the rows, a part at a time.
func (x *Features[T]) fetchInto(c *core.Call, rows core.View, nodes []int32) {
	const partBytes = 16 << 20
	if c.Err() == nil && c.GPU() == nil {
		x.readRows(c, core.Slice[T](rows), nodes)
		return
	}
	most := min(len(nodes), partBytes/max(x.bytes(1), 1)+1)
	part := make([]T, most*x.width)
	for lo := 0; lo < len(nodes) && c.Err() == nil; lo += most {
		hi := min(lo+most, len(nodes))
		x.readRows(c, part, nodes[lo:hi])
		core.Upload(c, rows.With(rows.Narrow(0, lo, hi)), part[:(hi-lo)*x.width])
	}
}

var errNoReturn = errors.New("the reader of the features did not return")

// readRows is readAll for a call. A panic fails c too, so that it closes what it made.
func (x *Features[T]) readRows(c *core.Call, dst []T, nodes []int32) {
	err := errNoReturn
	defer func() { c.Fail(err) }()
	err = x.readAll(dst, nodes)
}

// readAll reads on several threads.
func (x *Features[T]) readAll(dst []T, nodes []int32) error {
	const pieceBytes = 256 << 10
	return x.whileOpen(func() error {
		var failure atomic.Pointer[error]
		parallel.For(len(nodes), pieceBytes/max(x.bytes(1), 1), func(lo, hi int) {
			if failure.Load() != nil {
				return
			}
			if err := x.readPiece(dst[lo*x.width:], nodes[lo:hi]); err != nil {
				failure.Store(&err)
			}
		})
		return *cmp.Or(failure.Load(), new(error))
	})
}

// readPiece survives a mapped file that has shrunk, or whose disk fails.
func (x *Features[T]) readPiece(dst []T, nodes []int32) error {
	return fileio.ReadMapped("the features", func() error {
		for i, node := range nodes {
			if err := x.read(dst[i*x.width:][:x.width:x.width], int(node)); err != nil {
				return errs.In(fmt.Sprint("reading node ", node), err)
			}
		}
		return nil
	})
}

// stagedRows is the features of a batch in pinned memory, which a GPU copies from at
// the full speed of its bus while it computes.
type stagedRows[T dense.Float] struct {
	gpu  *cuda.Device
	sent cuda.Event // passes when the GPU has the rows

	mu          sync.Mutex // The stream that sends the rows need not be the one that closes them.
	memory      cuda.Pinned
	rows, width int
}

type stagedKey struct{}

// stage reads rows into the pinned memory of the call's stream, which serves one T.
func (x *Features[T]) stage(c *core.Call, nodes []int32) *stagedRows[T] {
	p := core.Resource(c, stagedKey{}, func() (*stagedRows[T], error) {
		sent, err := c.GPU().NewEvent()
		return &stagedRows[T]{gpu: c.GPU(), sent: sent}, err
	})
	if c.Err() != nil {
		return nil
	}
	c.Fail(p.sent.Sync())
	if bytes := x.bytes(len(nodes)); c.Err() == nil && bytes > len(p.memory.Bytes) {
		c.Fail(p.gpu.FreePinned(p.memory))
		var err error
		p.memory, err = p.gpu.AllocPinned(bytes + bytes/16) // Batches vary a little, and pinning is slow.
		c.Fail(err)
	}
	if c.Err() == nil {
		p.rows, p.width = len(nodes), x.width
		x.readRows(c, unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(p.memory.Bytes))), p.rows*p.width), nodes)
	}
	return p
}

// send queues the copy of the rows to the device.
func (p *stagedRows[T]) send(c *core.Call) core.Array {
	p.mu.Lock()
	defer p.mu.Unlock()
	array, rows := c.Alloc(num.TypeOf[T](), p.rows, p.width)
	switch bytes := rows.Len() * rows.Type.Size(); {
	case bytes > len(p.memory.Bytes):
		c.Fail(errs.Closed("the loader is closed"))
	case bytes > 0:
		c.Queue(func(s cuda.Stream) error {
			if err := s.Upload(rows.Ptr(), p.memory.Bytes[:bytes]); err != nil {
				return err
			}
			return s.Record(p.sent)
		})
	}
	return array
}

func (p *stagedRows[T]) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() { p.memory = cuda.Pinned{} }()
	return cmp.Or(p.sent.Sync(), p.gpu.FreePinned(p.memory), p.sent.Close())
}
