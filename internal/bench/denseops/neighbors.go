package denseops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/spmm"
)

const knnPart, radiusPart = "knn", "radius"

// search is a graph of neighbours in each cloud of a batch. Each point is one of its own.
type search struct {
	name   string
	sizes  []int
	width  int
	k      int
	radius float64 // 0 for the k nearest
}

func clouds(graphs, points, width int) search {
	return search{name: fmt.Sprint("16-of-", shapeName([]int{graphs, points, width})), sizes: slices.Repeat([]int{points}, graphs), width: width, k: 16}
}

// molecules have from 9 to 29 atoms, and about three fifths of their pairs are edges.
func molecules(graphs int) search {
	s := search{name: fmt.Sprint(graphs, "-molecules"), width: 3, k: 32, radius: 1.5}
	for g := range graphs {
		s.sizes = append(s.sizes, 9+g*8%21)
	}
	return s
}

// neighbors runs the parts on searches that are wanted.
func neighbors(r *measure.Run, wanted func(part string) bool, alone bool) {
	var compared, large []pytorch.Comparison
	if graphs, points := 32, 1<<20; wanted(knnPart) {
		if !r.GPU() {
			graphs, points = 1, 1<<15
		}
		compared = append(compared, clouds(graphs, 4096, 3).comparison(), clouds(graphs, 4096, 64).comparison())
		large = append(large, clouds(1, points, 3).comparison()) // It has too many pairs for the peer.
	}
	if wanted(radiusPart) {
		compared = append(compared, molecules(4096).comparison())
	}
	pytorch.Run(r, compared, pytorch.Options{Scripts: scripts, Alone: alone, Share: true})
	pytorch.Run(r, large, pytorch.Options{Alone: true})
}

var squaredGap = formula.MustParse(`func(a, b) { return (a - b) * (a - b) }`)

// comparison checks, for each point, the sum over its neighbours of their squared distances less the
// squared radius. That hardly changes where the peer's rounding picks another neighbour at the boundary.
func (s search) comparison() pytorch.Comparison {
	offsets, op := []int32{0}, result.KNN
	for g, size := range s.sizes {
		offsets = append(offsets, offsets[g]+int32(size))
	}
	if s.radius > 0 {
		op = result.Radius
	}
	shape := []int{int(offsets[len(s.sizes)]), s.width}
	problem := &pytorch.Problem{
		DType: "f32", Inputs: [][]int{shape}, Out: shape[:1], Forward: true,
		Details: map[string]any{"sizes": s.sizes, "k": s.k, "radius": s.radius},
	}
	problem.Ours = func(c *measure.Case, line result.Line, peer, _ pytorch.Answer) {
		t := autograd.NewTape(c.H, autograd.Options{Inference: true})
		defer t.Close()
		points, options := pytorch.Operand[float32](c, 0, shape), csr.NeighborOptions[float32]{Offsets: autograd.Indices(t, offsets), SelfLoops: true}
		graph := func(t *autograd.Tape) *autograd.Sparse[float32] {
			if s.radius > 0 {
				return autograd.Radius(t, autograd.Const(t, points), s.radius, s.k, options)
			}
			return autograd.KNN(t, autograd.Const(t, points), s.k, options)
		}
		line.MS = pytorch.Time[float32](c, func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{Inference: true})
			graph(t)
			return cmp.Or(t.Err(), t.Close())
		})
		a, x := graph(t), autograd.Const(t, points)
		squares := autograd.Sum(t, autograd.Message(t, spmm.Sum, a.Pattern(), squaredGap, autograd.OnTargets(x), autograd.OnSources(x)), 1)
		sums := autograd.AddScaled(t, 1, squares, -s.radius*s.radius, autograd.RowSum(t, a))
		if c.Check(t.Err()) {
			c.Emit(pytorch.Check(c, line, peer, sums.Value()))
		}
	}
	return pytorch.Comparison{
		Line:   result.Line{Op: op, Case: s.name, Peer: result.PyTorch},
		Script: "neighbor_peer.py", Anywhere: true,
		Make: func() (*pytorch.Problem, error) { return problem, nil },
	}
}
