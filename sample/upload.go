package sample

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

// onGPU is a copy of an adjacency. All the lists but the first may be absent.
type onGPU struct {
	rowPtr, source, relation, edge, time, values core.Array
	// loops has the entries that are loops, if those are kept and times hide them from bisection.
	loops core.Array
	// These bound the rows of blocks.
	mostEntries, mostLoops int64 // of a node
	limits
}

func (d *onGPU) close() {
	for _, a := range []core.Array{d.rowPtr, d.source, d.relation, d.edge, d.time, d.values, d.loops} {
		a.Close()
	}
}

func (a *adjacency[T]) bytes() int {
	return 8*(len(a.offsets)+len(a.time)) + 4*(len(a.source)+len(a.relation)+len(a.edge)) + num.TypeOf[T]().Size()*len(a.values)
}

func (g *Graph[T]) upload(h *handle.Handle) error {
	if h.Backend() == handle.CPU {
		return nil
	}
	d := onGPU{limits: usualLimits}
	loops, err := g.survey(&d)
	for _, send := range []func(*handle.Handle) error{
		sender(&d.rowPtr, inWords(g.offsets)), sender(&d.source, g.source), sender(&d.relation, g.relation), sender(&d.edge, g.edge),
		sender(&d.time, g.time), sender(&d.values, g.values), sender(&d.loops, inWords(loops)),
	} {
		if err == nil {
			err = send(h)
		}
	}
	if err != nil {
		d.close()
		return err
	}
	g.onGPU = d
	return nil
}

// laneBytes is the least part of a list that gets a stream and a thread, of which one alone cannot fill the link.
var laneBytes = 128 << 20

// sender returns what uploads a list, which may be mapped, and waits, since any stream may sample. A nil list gives no array.
func sender[E num.Elem](dst *core.Array, list []E) func(*handle.Handle) error {
	const name, mostLanes = "uploading", 8
	return func(h *handle.Handle) error {
		if list == nil {
			return nil
		}
		var streams sideStreams
		failures := make([]error, min(max(len(list)*num.TypeOf[E]().Size()/laneBytes, 1), mostLanes))
		if err := core.Do((*core.Stream)(h), name, func(c *core.Call) error {
			*dst, _ = c.Alloc(num.TypeOf[E](), len(list))
			streams = newSideStreams(c, len(failures))
			c.Wait()
			return nil
		}); err != nil {
			return cmp.Or(err, streams.close())
		}
		var lanes sync.WaitGroup
		for lane := range failures {
			lo, hi := len(list)*lane/len(failures), len(list)*(lane+1)/len(failures)
			lanes.Go(func() {
				failures[lane] = core.Do(streams.of(lane, h), name, func(c *core.Call) error {
					defer c.Wait()
					return fileio.ReadMapped(theGraph, func() error {
						core.Upload(c, c.In(theGraph, dst.Borrow(dst.Narrow(0, lo, hi))), list[lo:hi])
						return nil
					})
				})
			})
		}
		lanes.Wait()
		return cmp.Or(cmp.Or(failures...), streams.close())
	}
}

// survey sets the bounds of d, and returns its loops.
func (g *Graph[T]) survey(d *onGPU) (loops []int64, err error) {
	var mu sync.Mutex
	err = inPieces(g.nodes(), func(first, last int) error {
		var mostEntries, mostLoops int64
		var own []int64
		for node := int32(first); node < int32(last); node++ {
			before, lo, hi := len(own), g.offsets[node], g.offsets[node+1]
			mostEntries = max(mostEntries, hi-lo)
			for lo < hi && g.options.KeepLoops && g.listed {
				_, end := g.relationAt(lo, hi)
				own, lo = g.from(own, lo, end, []int32{node}), end
			}
			mostLoops = max(mostLoops, int64(len(own)-before))
		}
		mu.Lock()
		defer mu.Unlock()
		if d.mostEntries, d.mostLoops = max(d.mostEntries, mostEntries), max(d.mostLoops, mostLoops); g.time != nil {
			loops = append(loops, own...)
		}
		return nil
	})
	if g.options.KeepLoops && !g.listed {
		d.mostLoops = 1
	}
	slices.Sort(loops)
	return loops, err
}

// inWords returns the memory of a list, since a tensor cannot hold int64.
func inWords[E any](list []E) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(list))), uintptr(len(list))*unsafe.Sizeof(*new(E))/4)
}
