package sample

import (
	"cmp"
	"io"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/job"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/sample/internal/pinned"
)

// Features have a row for each node, on the device or on the host. Any goroutine may
// use them.
type Features[T dense.Float] struct {
	nodes, width int
	// Either the rows are a tensor, or read gives one, or bring puts several on the device.
	tensor *dense.Tensor[T]
	read   func(row []T, node int) error
	bring  func(c *core.Call, nodes []int32) core.Array
	matrix *hostcsr.Matrix[T] // what read reads, if the features are sparse
	group  *job.Group         // whose ranks call bring together, or nil
	types  []*Features[T]     // nil unless the features are by type
	table  *pinned.Table      // what read reads, if a GPU could read that too
	shards *shards[T]         // what bring fetches from, or nil
	subset *numbering         // of the nodes that have rows, or nil if all do

	mu     sync.RWMutex // held for reading while rows are read
	owned  io.Closer    // may be nil
	lender *Features[T] // whose rows these are, or nil
	closed bool
}

// FromTensor makes features of the rows of a matrix, which they borrow.
func FromTensor[T dense.Float](x *dense.Tensor[T]) (*Features[T], error) {
	a := core.Unwrap(x)
	if a.Err == nil && a.Rank != 2 {
		a.Err = errs.Shape("x is %v, and must be nodes×width", a.Layout)
	}
	return newFeatures("sample.FromTensor", a.Err, &Features[T]{nodes: a.Shape[0], width: a.Shape[1], tensor: x})
}

// FromSlice makes features on the host of row-major values, which they borrow. Those may
// change between the epochs of a loader.
func FromSlice[T dense.Float](values []T, nodes, width int) (*Features[T], error) {
	return newFeatures("sample.FromSlice", checkCount(len(values), nodes, width), inSlice[T](values, nodes, width, num.Scaling{}, false))
}

// Scaling is applied to each row as it is fetched: element j becomes (v − Mean[j]) / Deviation[j], and that
// is divided by the row's sum. This is done in float64, and rounded to float32 unless the values are
// float64. The zero value changes nothing.
type Scaling struct {
	// Rows divides by the sum of the absolute values of the row as it is stored, unless that is 0.
	Rows bool
	// Mean and Deviation are nil, or have a finite number for each column. A deviation is above 0.
	Mean, Deviation []float64
}

// FromScaled makes features on the host of row-major values that are stored in any type, such as
// half precision, and are scaled and rounded to T as they are fetched. They borrow the values, which
// can be a mapped file, and must not change until the caller closes the features.
func FromScaled[T, S dense.Float](values []S, nodes, width int, s Scaling) (*Features[T], error) {
	err := checkCount(len(values), nodes, width)
	if s.Mean != nil && len(s.Mean) != width || s.Deviation != nil && len(s.Deviation) != width {
		err = errs.Shape("there are %d means and %d deviations for a width of %d", len(s.Mean), len(s.Deviation), width)
	}
	s.Mean, s.Deviation = slices.Clone(s.Mean), slices.Clone(s.Deviation)
	return newFeatures("sample.FromScaled", cmp.Or(err, s.check()), inSlice[T](values, nodes, width, num.Scaling(s), true))
}

func (s Scaling) check() error {
	if j := slices.IndexFunc(s.Mean, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }); j >= 0 {
		return errs.Argument("Mean[%d] is %v, and must be finite", j, s.Mean[j])
	}
	if j := slices.IndexFunc(s.Deviation, func(v float64) bool { return !(v > 0 && v <= math.MaxFloat64) }); j >= 0 {
		return errs.Argument("Deviation[%d] is %v, and must be finite and above 0: give 1 for a constant column", j, s.Deviation[j])
	}
	return nil
}

func checkCount(values, nodes, width int) error {
	if values != nodes*width {
		return errs.Shape("there are %d values for %d nodes of width %d", values, nodes, width)
	}
	return nil
}

func inSlice[T, S dense.Float](values []S, nodes, width int, s num.Scaling, constant bool) *Features[T] {
	return &Features[T]{nodes: nodes, width: width, table: pinned.NewTable(values, nodes, width, &s, constant), read: func(row []T, node int) error {
		num.ScaleRow(&s, row, values[node*width:][:width])
		return nil
	}}
}

// FromFunc makes features on the host whose rows come from read. It must set all of
// row, and make no call on a handle. Many goroutines call it at once, and its error
// becomes that of the batch. If it panics or calls [runtime.Goexit], so does the call
// or the loop that asked for the rows, on its own goroutine.
func FromFunc[T dense.Float](nodes, width int, read func(row []T, node int) error) (*Features[T], error) {
	var err error
	if read == nil {
		err = errs.Argument("read is nil")
	}
	return newFeatures("sample.FromFunc", err, &Features[T]{nodes: nodes, width: width, read: read})
}

// MapFile makes features on the host of a .npy file, which can be larger than memory:
// only the rows that are used are read, and rounded to T. It must hold a little-endian
// matrix in C order, not compressed. The caller closes the features.
func MapFile[T dense.Float](path string) (*Features[T], error) {
	const name = "sample.MapFile"
	m, err := npy.Map(path)
	if err != nil {
		return nil, errs.In(name, err)
	}
	x := &Features[T]{owned: m, read: func(row []T, node int) error {
		npy.Decode(row, m, node*len(row))
		return nil
	}}
	if len(m.Shape) == 2 {
		x.nodes, x.width = m.Shape[0], m.Shape[1]
		x.table = cmp.Or(tableOf[half.Float16](m), tableOf[float32](m), tableOf[float64](m))
	} else {
		err = errs.Shape("%s has the shape %v, and must be nodes×width", path, m.Shape)
	}
	return newFeatures(name, err, x)
}

// tableOf returns nil unless a matrix holds S.
func tableOf[S dense.Float](m *npy.Mapped) *pinned.Table {
	if m.Kind != 'f' || m.Size != num.TypeOf[S]().Size() {
		return nil
	}
	return pinned.NewTable(unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(m.Data))), m.Len()), m.Shape[0], m.Shape[1], new(num.Scaling), true)
}

func newFeatures[T dense.Float](call string, err error, x *Features[T]) (*Features[T], error) {
	if min(x.nodes, x.width) < 0 || max(x.nodes, x.width) > math.MaxInt32 {
		err = errs.Shape("the features are %dx%d, and each side must be from 0 to %d", x.nodes, x.width, math.MaxInt32)
	}
	if err != nil {
		return nil, errs.In(call, cmp.Or(err, x.Close()))
	}
	return x, nil
}

// Dims returns the numbers of nodes and of features.
func (x *Features[T]) Dims() (nodes, width int) {
	if x == nil {
		return 0, 0
	}
	return x.nodes, x.width
}

// Tensor returns the rows if they are a tensor on the device, and else nil. It is borrowed. A model
// that reads it through [Batch.Nodes], with a loader that has no features, saves a copy of each batch.
func (x *Features[T]) Tensor() *dense.Tensor[T] {
	if x == nil {
		return nil
	}
	return x.tensor
}

// To returns a copy of x on the device, if x is dense, on the host and not sharded, and place
// says so. Otherwise the result borrows x. The caller closes it.
func (x *Features[T]) To(h *handle.Handle, place Place) (*Features[T], error) {
	const name = "Features.To"
	if err := x.whileOpen(func() error { return nil }); err != nil {
		return nil, errs.In(name, err)
	}
	var copied core.Array
	onDevice, err := place.put(h, x.bytes(x.nodes), func() error {
		if x.read == nil || x.matrix != nil {
			return nil
		}
		return core.Do((*core.Stream)(h), "uploading", func(c *core.Call) error {
			copied = x.fetchAll(c)
			return nil
		})
	})
	switch {
	case err != nil:
		return nil, errs.In(name, err)
	case onDevice && copied.Present():
		return owning(tensor[T](copied)), nil
	}
	return x.borrowed(), nil
}

func (x *Features[T]) borrowed() *Features[T] {
	return &Features[T]{nodes: x.nodes, width: x.width, tensor: x.tensor, read: x.read, bring: x.bring, matrix: x.matrix, group: x.group, types: x.types,
		table: x.table, shards: x.shards, subset: x.subset, lender: x}
}

func owning[T dense.Float](t *dense.Tensor[T]) *Features[T] {
	shape := t.Shape()
	return &Features[T]{nodes: shape[0], width: shape[1], tensor: t, owned: t}
}

// Gather returns the rows of some nodes on h's device. The caller closes the tensor.
func (x *Features[T]) Gather(h *handle.Handle, nodes []int32) (*dense.Tensor[T], error) {
	var rows core.Array
	err := core.Do((*core.Stream)(h), "Features.Gather", func(c *core.Call) error {
		if err := x.whileOpen(func() error { return checkRange(nodes, x.nodes) }); err != nil {
			return err
		}
		rows = x.take(c, nodes)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return tensor[T](rows), nil
}

// Close frees what x owns. It is safe twice, and on nil.
func (x *Features[T]) Close() error {
	if x == nil {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	var err error
	if x.closed = true; x.lender == nil {
		err = x.table.Close()
	}
	if x.owned != nil {
		err = cmp.Or(err, x.owned.Close())
	}
	return errs.In("Features.Close", err)
}

func (x *Features[T]) whileOpen(f func() error) error {
	if x == nil || x.tensor == nil && x.read == nil && x.bring == nil {
		return errs.Argument("the features are nil, or were not made by this package")
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	switch {
	case x.closed:
		return errs.Closed("the features are closed")
	case x.lender != nil:
		return x.lender.whileOpen(f)
	}
	return f()
}

func (x *Features[T]) bytes(rows int) int { return rows * x.width * num.TypeOf[T]().Size() }
