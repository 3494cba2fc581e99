package nn_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// Papers receive over three types of edge, of which two join the same nodes, and venues over none.
var library = nn.Schema{
	Nodes: []string{"author", "venue", "paper"},
	Edges: []nn.EdgeType{
		{From: "author", Name: "wrote", To: "paper"}, {From: "paper", Name: "by", To: "author"},
		{From: "author", Name: "read", To: "paper"}, {From: "venue", Name: "printed", To: "paper"},
	},
}

// edgeLists number the nodes of each type from 0, as PyG does.
type edgeLists struct {
	Nodes, Targets []int
	Source, Target [][]int32
}

// joined numbers the targets of all types first, as a sampled block does.
func (l edgeLists) joined() nn.TypedEdges {
	e, numbers := nn.TypedEdges{Relations: len(library.Edges)}, map[string][]int32{}
	for _, counts := range [][]int{l.Targets, l.Nodes} {
		e.Targets = e.Sources
		for kind, name := range slices.Backward(library.Nodes) {
			for len(numbers[name]) < counts[kind] {
				numbers[name], e.NodeType = append(numbers[name], int32(e.Sources)), append(e.NodeType, int32(kind))
				e.Sources++
			}
		}
	}
	for r, kind := range library.Edges {
		for k, source := range l.Source[r] {
			e.Source, e.Target, e.Relation = append(e.Source, numbers[kind.From][source]), append(e.Target, numbers[kind.To][l.Target[r][k]]), append(e.Relation, int32(r))
		}
	}
	return e
}

// libraryLists are those of the script. The first edge is listed twice.
func libraryLists() edgeLists {
	return edgeLists{
		Nodes: []int{3, 2, 4}, Targets: []int{3, 2, 4},
		Source: [][]int32{{2, 0, 2, 0}, {3, 1, 0}, {2, 1}, {1, 1}},
		Target: [][]int32{{1, 1, 1, 2}, {0, 0, 1}, {1, 0}, {2, 1}},
	}
}

var libraryWidths = []int{4, 2, 3}

func TestHGT(t *testing.T) {
	inEachType(t, plainForms[:1], tryHGT[float64], tryHGT[float32], tryHGT[half.BFloat16], 3)
}

func tryHGT[T dense.Float](s *scene[T], variant int) {
	m, lists := closing(s.c, nn.NewModel[T](s.c.H, 1)), libraryLists()
	switch variant {
	case 1: // a block, without repeats, and with an empty type of edge
		lists.Targets = []int{2, 0, 3}
		lists.Source[0], lists.Target[0], lists.Source[2], lists.Target[2] = lists.Source[0][1:], lists.Target[0][1:], nil, nil
	case 2:
		lists.Source, lists.Target = make([][]int32, 4), make([][]int32, 4)
	}
	g, l := closing(s.c, must(nn.NewTypedGraph[T](s.c.H, library, lists.joined()))), nn.NewHGT(m, "layer", library, libraryWidths, 4, nn.HGTOptions{Heads: 2 - variant})
	var x []*nn.Param[T]
	for i, kind := range library.Nodes {
		x = append(x, m.NewParam(kind, nil, lists.Nodes[i], libraryWidths[i]))
	}
	checkLayer(s.c, m, func(t *autograd.Tape) *autograd.Var[T] {
		return autograd.Concat(t, 0, l.Forward(t, g, []*autograd.Var[T]{x[0].Var(t), x[1].Var(t), x[2].Var(t)})...)
	}, func() (want []float64) {
		for kind, targets := range lists.Targets {
			for i := range targets {
				want = append(want, hgtFormula(s.c, l, lists, x, kind, i)...)
			}
		}
		return want
	})
}

// hgtFormula returns the result for node i of a type.
func hgtFormula[T dense.Float](c *gputest.Case, l *nn.HGT[T], lists edgeLists, x []*nn.Param[T], kind, i int) []float64 {
	heads, width := l.Key.Value.Shape()[0], l.Key.Value.Shape()[2]
	var message []float64
	for h := range heads {
		part := func(kind, node, third int) []float64 {
			return linearOf(c, l.Project[kind])(tableOf(c, x[kind].Value)[node])[(third*heads+h)*width:][:width]
		}
		var scores []float64
		var values table
		for r, e := range library.Edges {
			from := slices.Index(library.Nodes, e.From)
			for k, j := range lists.Source[r] {
				if e.To == library.Nodes[kind] && int(lists.Target[r][k]) == i {
					key := affine(c, l.Key.Value.Index(0, h).Index(0, r), nil)(part(from, int(j), 0))
					scores = append(scores, tableOf(c, l.Prior.Value)[h][r]*floats.Dot(part(kind, i, 1), key)/math.Sqrt(float64(width)))
					values = append(values, affine(c, l.Value.Value.Index(0, h).Index(0, r), nil)(part(from, int(j), 2)))
				}
			}
		}
		sum := make([]float64, width)
		for k, weight := range softmaxOf(scores) {
			floats.AddScaled(sum, weight, values[k])
		}
		for _, v := range sum {
			message = append(message, v*math.Erfc(-v/math.Sqrt2)/2)
		}
	}
	y := linearOf(c, l.Output[kind])(message)
	if l.Skip[kind] == nil {
		return y
	}
	s := 1 / (1 + math.Exp(-gputest.Values(c, l.Skip[kind].Value)[0]))
	return blend(s, y, 1-s, tableOf(c, x[kind].Value)[i])
}

func TestHGTGivesPyGsResultsAndGradients(t *testing.T) {
	comparePyG(t, "hgt", func(m *nn.Model[float32]) pygPass {
		l := nn.NewHGT(m, "hgt", library, libraryWidths, 4, nn.HGTOptions{Heads: 2})
		return func(in pygInputs) map[string]var32 {
			g := closing(in.c, must(nn.NewTypedGraph[float32](in.c.H, library, libraryLists().joined())))
			y := l.Forward(in.t, g, []var32{in.watch("author"), in.watch("venue"), in.watch("paper")})
			return map[string]var32{"hgt.author": y[0], "hgt.paper": y[2]}
		}
	})
}

func TestTypedGraphRefusesBadLists(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want string
			kind error
			edit func(*nn.Schema, *nn.TypedEdges)
		}{
			{"no type of edge", handle.ErrArgument, func(s *nn.Schema, _ *nn.TypedEdges) { s.Edges = nil }},
			{`"author" twice`, handle.ErrArgument, func(s *nn.Schema, _ *nn.TypedEdges) { s.Nodes[1] = "author" }},
			{`"wrote" "book"`, handle.ErrArgument, func(s *nn.Schema, _ *nn.TypedEdges) { s.Edges[0].To = "book" }},
			{"listed twice", handle.ErrArgument, func(s *nn.Schema, _ *nn.TypedEdges) { s.Edges[2].Name = "wrote" }},
			{"one of the types", handle.ErrArgument, func(_ *nn.Schema, e *nn.TypedEdges) { e.NodeType = nil }},
			{"one of the types", handle.ErrArgument, func(_ *nn.Schema, e *nn.TypedEdges) { e.NodeType[0] = 3 }},
			{"5 relations for 4 types", handle.ErrShape, func(_ *nn.Schema, e *nn.TypedEdges) { e.Relations = 5 }},
			{"10 targets among 9", handle.ErrShape, func(_ *nn.Schema, e *nn.TypedEdges) { e.NodeType, e.Targets = nil, 10 }},
			{"11 sources, 0 targets", handle.ErrShape, func(_ *nn.Schema, e *nn.TypedEdges) { e.Target = nil }},
			{"have weights", handle.ErrArgument, func(_ *nn.Schema, e *nn.TypedEdges) { e.Weight = make([]float64, 11) }},
			{`goes from a "paper" to a "paper"`, handle.ErrArgument, func(_ *nn.Schema, e *nn.TypedEdges) { e.Source[0] = 0 }},
			{"from 9 to 1", handle.ErrArgument, func(_ *nn.Schema, e *nn.TypedEdges) { e.Source[0] = 9 }},
		} {
			schema, lists := nn.Schema{Nodes: slices.Clone(library.Nodes), Edges: slices.Clone(library.Edges)}, libraryLists().joined()
			test.edit(&schema, &lists)
			_, err := nn.NewTypedGraph[float32](c.H, schema, lists)
			expectRefusal(c, err, test.kind, test.want)
		}
	})
}

func TestHGTRefusesBadInputs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, r, g := newModel(c, 1), &refuser{c: c}, closing(c, must(nn.NewTypedGraph[float64](c.H, library, libraryLists().joined())))
		l := nn.NewHGT(m, "l", library, libraryWidths, 4, nn.HGTOptions{})
		other := nn.NewHGT(m, "other", nn.Schema{Nodes: library.Nodes, Edges: library.Edges[1:]}, libraryWidths, 4, nn.HGTOptions{})
		x := func(papers int) []var64 { return []var64{r.input(3, 4), r.input(2, 2), r.input(papers, 3)} }
		r.refused(handle.ErrShape, "nn.HGT: paper: x is [5 3]", func() var64 { return l.Forward(r.t, g, x(5))[0] })
		r.refused(handle.ErrShape, "x 2 types", func() var64 { return l.Forward(r.t, g, x(4)[:2])[0] })
		r.refused(handle.ErrShape, "the layer has the schema", func() var64 { return other.Forward(r.t, g, x(4))[0] })
	})
}
