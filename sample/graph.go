package sample

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Place is where a graph or its features are kept. It changes no result.
type Place int

const (
	// Auto is the device if the data take at most half of what is left of the handle's
	// limit, and of the memory that other programs have left free.
	Auto Place = iota
	// Device is the memory of the handle.
	Device
	// Host is the program's own memory.
	Host
)

// put calls toDevice if so many bytes belong there, and tells whether they are there.
func (p Place) put(h *handle.Handle, bytes int, toDevice func() error) (onDevice bool, err error) {
	switch {
	case p < Auto || p > Host:
		return false, errs.Argument("Place is %d", p)
	case p == Host || p == Auto && int64(bytes) > room(h)/2:
		return false, nil
	}
	if err = toDevice(); p == Auto && errors.Is(err, errs.ErrOutOfMemory) { // Another program has just taken it.
		return false, nil
	}
	return err == nil, err
}

func room(h *handle.Handle) int64 { return (*core.Stream)(h).Room() }

// GraphOptions configure a graph. The zero value is the common case.
type GraphOptions struct {
	Place Place
	// KeepLoops has a node take its own loop, if it has one, beside the neighbours
	// that it draws. GCN and GAT want that.
	KeepLoops bool
	// Rescale multiplies the values of the drawn entries by the number that there
	// were over the number drawn, so that the mean of a block's product is that of
	// the whole graph. Layers that sum, as GCN does, want that.
	Rescale bool
}

// Graph is an adjacency matrix to sample from. Any goroutine may use it.
type Graph[T dense.Float] struct {
	options        GraphOptions
	rowPtr, colIdx []int32 // If the graph is on a GPU, only rowPtr is kept here.
	values         []T
	onGPU          struct{ rowPtr, colIdx, values core.Array }
	weighted       bool // whether blocks have values

	labels sync.Pool // of *labels, for the CPU
	closed atomic.Bool
}

// NewGraph prepares a square matrix for sampling. On the host, and for a handle on
// the CPU, it shares a's memory. The caller closes the graph.
func NewGraph[T dense.Float](h *handle.Handle, a *hostcsr.Matrix[T], options GraphOptions) (*Graph[T], error) {
	const name = "sample.NewGraph"
	g := &Graph[T]{options: options}
	g.rowPtr, g.colIdx, g.values = a.Raw()
	g.weighted = g.values != nil || options.Rescale
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		switch rows, cols := a.Dims(); {
		case len(g.rowPtr) == 0:
			return errs.Argument("a is nil, or was not made by package hostcsr")
		case rows != cols:
			return errs.Shape("a is %dx%d, not square", rows, cols)
		}
		c.Immediate("making a graph")
		return nil
	})
	if err != nil {
		return nil, err
	}
	bytes := 4*(len(g.rowPtr)+len(g.colIdx)) + num.TypeOf[T]().Size()*len(g.values)
	if _, err := options.Place.put(h, bytes, func() error { return g.upload(h) }); err != nil {
		return nil, errs.In(name, err)
	}
	return g, nil
}

func (g *Graph[T]) upload(h *handle.Handle) error {
	if h.Backend() == handle.CPU {
		return nil
	}
	there := g.onGPU
	err := core.Do((*core.Stream)(h), "uploading", func(c *core.Call) error {
		there.rowPtr, there.colIdx = core.UploadNew(c, g.rowPtr), core.UploadNew(c, g.colIdx)
		if g.values != nil {
			there.values = core.UploadNew(c, g.values)
		}
		c.Wait() // Any stream may sample.
		return nil
	})
	if err == nil {
		g.onGPU, g.colIdx, g.values = there, nil, nil
	}
	return err
}

// Place returns Device if a GPU samples g, and else Host.
func (g *Graph[T]) Place() Place {
	if g != nil && g.onGPU.rowPtr.Present() {
		return Device
	}
	return Host
}

// Close frees g. Its batches stay valid. It is safe twice, and on nil.
func (g *Graph[T]) Close() error {
	if g != nil {
		g.closed.Store(true)
		g.onGPU.rowPtr.Close()
		g.onGPU.colIdx.Close()
		g.onGPU.values.Close()
	}
	return nil
}

func (g *Graph[T]) nodes() int { return len(g.rowPtr) - 1 }

func (g *Graph[T]) check() error {
	switch {
	case g == nil || g.rowPtr == nil:
		return errs.Argument("the graph is nil, or was not made by NewGraph")
	case g.closed.Load():
		return errs.Closed("the graph is closed")
	}
	return nil
}
