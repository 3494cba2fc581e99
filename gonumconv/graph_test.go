package gonumconv_test

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/multi"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/edgewise-go/edgewise/gonumconv"
	"github.com/edgewise-go/edgewise/handle"
)

func TestFromGraph(t *testing.T) {
	directed, weighted := simple.NewDirectedGraph(), simple.NewWeightedDirectedGraph(9, 9)
	undirected, lines := simple.NewWeightedUndirectedGraph(9, 9), multi.NewWeightedDirectedGraph()
	for _, e := range []simple.WeightedEdge{{F: simple.Node(1 << 40), T: simple.Node(-5), W: 2}, {F: simple.Node(-5), T: simple.Node(7), W: 0}} {
		directed.SetEdge(e)
		weighted.SetWeightedEdge(e)
		undirected.SetWeightedEdge(e)
	}
	directed.AddNode(simple.Node(3))
	for _, line := range [][3]int64{{4, 8, 1}, {4, 8, 2}, {8, 8, 5}} {
		lines.SetWeightedLine(lines.NewWeightedLine(multi.Node(line[0]), multi.Node(line[1]), float64(line[2])))
	}
	for want, g := range map[string]graph.Graph{
		"[-5 3 7 1099511627776] 4x4 [0 1 1 2 2] [3 0] []":        directed,
		"[-5 7 1099511627776] 3x3 [0 1 2 2] [2 0] [2 0]":         weighted,
		"[-5 7 1099511627776] 3x3 [0 2 3 4] [1 2 0 0] [0 2 0 2]": undirected,
		"[4 8] 2x2 [0 0 2] [0 1] [3 5]":                          lines,
		"[] 0x0 [0] [] []":                                       simple.NewDirectedGraph(),
	} {
		m, ids, err := gonumconv.FromGraph[float32](g)
		if got := fmt.Sprint(ids, " ", describe(m)); got != want || err != nil {
			t.Errorf("%T: got %s, %v, want %s", g, got, err, want)
		}
	}
}

// forgetful lists none of the nodes that its edges reach.
type forgetful struct{ *simple.DirectedGraph }

func (g forgetful) Nodes() graph.Nodes { return g.To(2) }

func TestMalformedGraphsAreRefused(t *testing.T) {
	g := forgetful{simple.NewDirectedGraph()}
	g.SetEdge(simple.Edge{F: simple.Node(1), T: simple.Node(2)})
	_, _, err := gonumconv.FromGraph[float32](g)
	wantError(t, err, handle.ErrArgument, "an edge from 1 to 2, which is not one of its nodes")
	_, _, err = gonumconv.FromGraph[float32](nil)
	wantError(t, err, handle.ErrArgument, "gonumconv.FromGraph: g is nil")
}
