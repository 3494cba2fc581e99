// Package newgraphs holds the suite of graphs that are used once: a list of edges on the
// device becomes a pattern, and takes part in a product and in one with its transpose.
package newgraphs

import (
	"cmp"
	"embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/python"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/spmm"
)

//go:embed index_add_peer.py
var scripts embed.FS

const width = 64

// sizes are the edges of the graphs, from a batch of molecules to a sampled block.
var sizes = []int{1_700, 10_000, 100_000, 1_000_000}

// Parts names the graphs by their edges.
func Parts() (names []string) {
	for _, edges := range sizes {
		names = append(names, strconv.Itoa(edges))
	}
	return names
}

// Run runs the given parts, or all. alone leaves out the peer.
func Run(r *measure.Run, parts []string, alone bool) {
	var all []pytorch.Comparison
	for _, edges := range sizes {
		if len(parts) == 0 || slices.Contains(parts, strconv.Itoa(edges)) {
			g := randomGraph(edges)
			all = append(all, g.comparison(false), g.comparison(true))
		}
	}
	pytorch.Run(r, all, pytorch.Options{Scripts: scripts, Alone: alone, Share: true})
}

// graph has distinct edges in no order, and half as many nodes.
type graph struct {
	nodes            int
	targets, sources []int32
}

func randomGraph(edges int) graph {
	g, random, seen := graph{nodes: edges / 2}, rand.New(rand.NewPCG(2, 3)), make(map[[2]int32]bool, edges)
	for len(g.targets) < edges {
		if edge := [2]int32{random.Int32N(int32(g.nodes)), random.Int32N(int32(g.nodes))}; !seen[edge] {
			seen[edge], g.targets, g.sources = true, append(g.targets, edge[0]), append(g.sources, edge[1])
		}
	}
	return g
}

// comparison has both sides make their calls, or both replay them.
func (g graph) comparison(replayed bool) pytorch.Comparison {
	line := result.Line{Op: result.NewGraph, Case: strconv.Itoa(len(g.targets)), Width: width, Peer: result.IndexAdd}
	shape := []int{g.nodes, width}
	problem := &pytorch.Problem{
		DType: "f32", Inputs: [][]int{shape}, Out: shape, Forward: true,
		Details: map[string]any{"edges": len(g.targets), "replayed": replayed}, Arrays: [][]byte{python.Bytes(g.targets), python.Bytes(g.sources)},
		Ours: func(c *measure.Case, line result.Line, peer, _ pytorch.Answer) {
			s := step{i: upload(c, g.targets), j: upload(c, g.sources), x: pytorch.Operand[float32](c, 0, shape), y: pytorch.Blank[float32](c, shape), z: pytorch.Blank[float32](c, shape)}
			emit := func(form string, run func() error) {
				c.Check(dense.Fill(c.H, s.z, math.NaN()))
				l := line
				l.Case, l.MS = fmt.Sprint(line.Case, "/", form), result.MS(wallTime(c, run))
				c.Emit(pytorch.Check(c, l, peer, s.z))
			}
			if replayed {
				emit("replayed", c.Replayed(func(h *handle.Handle) error { return s.run(h, csr.FromPaddedEdges) }))
				return
			}
			emit("exact", func() error { return s.run(c.H, csr.FromEdges) })
			emit("padded", func() error { return s.run(c.H, csr.FromPaddedEdges) })
		},
	}
	return pytorch.Comparison{Line: line, Script: "index_add_peer.py", Anywhere: !replayed, Make: func() (*pytorch.Problem, error) { return problem, nil }}
}

func upload(c *measure.Case, indices []int32) *dense.Tensor[int32] {
	t, err := dense.FromSlice(c.H, indices, len(indices))
	c.Check(err)
	c.Defer(t.Close)
	return t
}

// step computes y = a·x and z = aᵀ·y, where a has the entries (i, j).
type step struct {
	i, j    *dense.Tensor[int32]
	x, y, z *dense.Tensor[float32]
}

type constructor = func(h *handle.Handle, entries *dense.Tensor[int32], rows, cols int, i, j *dense.Tensor[int32]) (*csr.Pattern, error)

func (s step) run(h *handle.Handle, fromEdges constructor) error {
	nodes := s.x.Size(0)
	p, err := fromEdges(h, nil, nodes, nodes, s.i, s.j)
	if err != nil {
		return err
	}
	a, err := csr.New[float32](p, nil)
	return cmp.Or(err, spmm.Mul(h, s.y, a, s.x), spmm.Mul(h, s.z, a.T(), s.y), a.Close(), p.Close())
}

// wallTime returns the median time from the start of run until the device is done.
func wallTime(c *measure.Case, run func() error) time.Duration {
	const window, fewest = 50 * time.Millisecond, 3
	if !c.OK() || !c.Check(run()) || !c.Check(c.H.Sync()) { // That loads the kernels.
		return 0
	}
	var times []time.Duration
	for spent := time.Duration(0); len(times) < fewest || spent < window; spent += times[len(times)-1] {
		start := time.Now()
		c.Check(run())
		c.Check(c.H.Sync())
		times = append(times, time.Since(start))
	}
	return measure.Median(times)
}
