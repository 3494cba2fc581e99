// Package messages holds the suite of the layers whose messages are formulas.
package messages

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

//go:embed message_peer.py
var scripts embed.FS

// Options narrow the suite. The zero value runs all of it.
type Options struct {
	File        string // a graph to take instead of the suite's
	Only, Parts []string
	Widths      []int
	Alone       bool // without the peer
}

// Parts names the layers.
func Parts() (names []string) {
	for _, l := range layers {
		names = append(names, l.name)
	}
	return names
}

// Graphs returns those of the suite on which the peer has room for a few tensors on the edges.
func Graphs() []graphs.Source {
	return slices.DeleteFunc(graphs.Suite(), func(s graphs.Source) bool { return s.Large })
}

// Run runs the cases that o selects.
func Run(r *measure.Run, o Options) {
	widths := []int{128}
	if !r.GPU() {
		r.Notef("the peer of message needs a GPU: it is timed alone, by default at width 16, and not checked")
		widths = []int{16}
	}
	if len(o.Widths) > 0 {
		widths = o.Widths
	}
	sources := []graphs.Source{graphs.File(o.File)}
	if o.File == "" {
		sources = graphs.Select(r, Graphs(), o.Only)
	}
	var all []pytorch.Comparison
	for _, s := range sources {
		load := sync.OnceValues(s.Load)
		for _, l := range layers {
			for i := 0; i < len(widths) && (len(o.Parts) == 0 || slices.Contains(o.Parts, l.name)); i++ {
				all = append(all, l.comparison(s.Name, load, widths[i]))
			}
		}
	}
	pytorch.Run(r, all, pytorch.Options{Scripts: scripts, Alone: o.Alone, Share: true})
}

func (l layer) comparison(graph string, load func() (*graphs.Matrix, error), width int) pytorch.Comparison {
	line := result.Line{Op: result.Message, Case: fmt.Sprintf("%s/%s/%d", graph, l.name, width), Graph: graph, Width: width, Peer: result.PyG}
	return pytorch.Comparison{Line: line, Script: "message_peer.py", Make: func() (*pytorch.Problem, error) {
		m, err := load()
		if err != nil {
			return nil, err
		}
		rows, cols := m.Dims()
		rowPtr, colIdx, _ := m.Raw()
		p := pytorch.Problem{
			Out: []int{rows, l.results * width}, Backward: true,
			Details: map[string]any{"layer": l.peer, "cols": cols}, Arrays: [][]byte{python.Bytes(rowPtr), python.Bytes(colIdx)},
		}
		const size = 4
		inputBytes, outBytes := 0, size*rows*l.results*width
		for _, n := range slices.Concat(slices.Repeat([]int{rows}, l.targets), slices.Repeat([]int{cols}, l.sources), slices.Repeat([]int{m.Entries()}, l.edges)) {
			p.Inputs, inputBytes = append(p.Inputs, []int{n, width}), inputBytes+size*n*width
		}
		floor := pytorch.Floor{Forward: inputBytes + outBytes, Backward: 2*inputBytes + outBytes}
		return pytorch.OnTape(p, floor, func(c *measure.Case) pytorch.Function[float32] {
			a, err := csr.Upload(c.H, m)
			c.Check(err)
			c.Defer(a.Close)
			return func(t *autograd.Tape, inputs []*variable) *variable {
				return l.ours(t, a.Pattern(), inputs, l.operands(inputs))
			}
		}), nil
	}}
}
