package sample

import (
	"slices"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// RoundBytes lets a small fetch take several rounds.
var RoundBytes = &roundBytes

// LaneBytes lets a small graph be uploaded on several streams.
var LaneBytes = &laneBytes

// MostNumbered lets a small graph stand for one of 2³¹ edges.
var MostNumbered = &mostNumbered

// Strain has a GPU draw from a small graph as it does from a large one. The bits of ways choose
// long rows, a wait in each hop, and several rounds.
func (g *Graph[T]) Strain(ways uint64) *Graph[T] {
	for bit, limit := range []*int{&g.onGPU.shortRow, &g.onGPU.unseen, &g.onGPU.firstWords} {
		if ways>>bit&1 == 1 {
			*limit = 1
		}
	}
	return g
}

// Displace has a GPU find the entries of a graph without values 2³² places further on.
func (g *Graph[T]) Displace(h *handle.Handle) error {
	const distance = 1 << 32
	offsets := slices.Clone(g.offsets)
	for i := range offsets {
		offsets[i] += distance
	}
	g.onGPU.source.Offset -= distance
	return core.Do((*core.Stream)(h), "Displace", func(c *core.Call) error {
		core.Upload(c, c.In("", g.onGPU.rowPtr), inWords(offsets))
		return nil
	})
}

// StopRecording has r act as it does when its memory is used up.
func (r *Recorder[B]) StopRecording() { r.full = true }
