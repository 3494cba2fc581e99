package sample

import (
	"errors"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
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

// Method is how a node draws its neighbours.
type Method int

const (
	// Uniform gives each set of them the same probability, whatever other nodes draw.
	Uniform Method = iota
	// LABOR is the layer-neighbour sampling of Balın and Çatalyürek. Each node draws with the same
	// probabilities, but the nodes of a hop prefer the same neighbours. So a batch has fewer nodes,
	// and takes time for every edge of its targets. It is for graphs without times.
	LABOR
	// Recent takes the latest edges, of a graph with times.
	Recent
)

// GraphOptions configure a graph. The zero value is the common case.
type GraphOptions struct {
	// Place is where the graph is sampled.
	Place  Place
	Method Method
	// KeepLoops has a node take its own loop, if it has one, beside the neighbours
	// that it draws. GCN and GAT want that.
	KeepLoops bool
	// Rescale multiplies the values of the drawn entries by the number that there
	// were over the number drawn, so that the mean of a block's product is that of
	// the whole graph. Layers that sum, as GCN does, want that.
	Rescale bool
}

// Graph is an adjacency matrix or a list of edges to sample from. Any goroutine may use it.
type Graph[T dense.Float] struct {
	options GraphOptions
	adjacency[T]
	onGPU    onGPU
	weighted bool // whether blocks have values
	joins    []csr.Join

	labels sync.Pool    // of *labels, for the CPU
	mu     sync.RWMutex // held for reading while the entries are read
	file   io.Closer    // that has them, or nil
	closed atomic.Bool
}

// NewGraph prepares a square matrix for sampling. It shares a's entries. The caller closes the graph.
func NewGraph[T dense.Float](h *handle.Handle, a *hostcsr.Matrix[T], options GraphOptions) (*Graph[T], error) {
	return newGraph(h, "sample.NewGraph", options, func(g *Graph[T]) error {
		var rowPtr []int32
		rowPtr, g.source, g.values = a.Raw()
		switch rows, cols := a.Dims(); {
		case len(rowPtr) == 0:
			return errs.Argument("a is nil, or was not made by package hostcsr")
		case rows != cols:
			return errs.Shape("a is %dx%d, not square: give hostcsr.Bipartite of it to NewTypedGraph", rows, cols)
		}
		g.offsets = converted[int64](rowPtr)
		return nil
	})
}

// FromCSR is [NewGraph] for a matrix that may have 2³¹ entries or more. Node i receives from
// sources[offsets[i]:offsets[i+1]], which must rise. The values may be nil. It checks the lists, and shares them.
func FromCSR[T dense.Float](h *handle.Handle, offsets []int64, sources []int32, values []T, options GraphOptions) (*Graph[T], error) {
	return newGraph(h, "sample.FromCSR", options, func(g *Graph[T]) error {
		nodes := len(offsets) - 1
		switch {
		case nodes < 0 || nodes > math.MaxInt32:
			return errs.Shape("there are %d offsets, and a graph has from 0 to %d nodes and one offset more", len(offsets), math.MaxInt32)
		case offsets[0] != 0 || offsets[nodes] != int64(len(sources)) || !slices.IsSorted(offsets):
			return errs.Argument("the offsets must go from 0 to the %d sources, and never fall", len(sources))
		}
		g.offsets, g.source, g.values = offsets, sources, values
		return errs.In(theGraph, g.verify())
	})
}

func converted[To, From int32 | int64](list []From) []To {
	result := make([]To, len(list))
	for i, n := range list {
		result[i] = To(n)
	}
	return result
}

// newGraph has fill set the adjacency of a graph, and puts that in its place.
func newGraph[T dense.Float](h *handle.Handle, name string, options GraphOptions, fill func(*Graph[T]) error) (*Graph[T], error) {
	err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
		c.Immediate("making a graph")
		return nil
	})
	if err != nil {
		return nil, err
	}
	g := &Graph[T]{options: options}
	if err = fill(g); err == nil {
		g.weighted = g.values != nil || options.Rescale
		err = g.findJoins()
	}
	if err == nil {
		err = g.place(h)
	}
	if err != nil {
		return nil, errs.In(name, errors.Join(err, g.Close()))
	}
	return g, nil
}

func (g *Graph[T]) place(h *handle.Handle) error {
	switch method := g.options.Method; {
	case method < Uniform || method > Recent:
		return errs.Argument("Method is %d", method)
	case method == LABOR && g.time != nil:
		return errs.Argument("the method LABOR is for a graph without times")
	case method == Recent && g.time == nil && g.edges() > 0:
		return errs.Argument("the method Recent needs a graph with times")
	}
	_, err := g.options.Place.put(h, g.bytes(), func() error { return g.upload(h) })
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
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed.Store(true)
	g.onGPU.close()
	if g.file == nil {
		return nil
	}
	return errs.In("Graph.Close", g.file.Close())
}

func (g *Graph[T]) whileOpen(f func() error) error {
	if g != nil {
		g.mu.RLock()
		defer g.mu.RUnlock()
	}
	if err := g.check(); err != nil {
		return err
	}
	return f()
}

func (g *Graph[T]) check() error {
	switch {
	case g == nil || g.offsets == nil:
		return errs.Argument("the graph is nil, or was not made by this package")
	case g.closed.Load():
		return errs.Closed("the graph is closed")
	}
	return nil
}
