// Package generate generates the graphs that benchmarks run on. They are square,
// have no values, and depend on their parameters alone, not on the number of
// threads.
package generate

import (
	"math"
	"math/rand/v2"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

const (
	// CommunitySize is the number of consecutive ids in a community.
	CommunitySize = 1000

	insideShare = 0.8

	// pieceEdges is how many edges come from one random stream.
	pieceEdges = 1 << 16
)

// Shape describes a symmetric graph with skewed degrees. Each end of an edge is
// node ⌊Nodes·u^Skew⌋ for a uniform u, and the ids are then shuffled.
type Shape struct {
	Name  string
	Nodes int

	// Entries is how many are drawn, counting both directions of an edge. The
	// graph has fewer, because repeated ones count once.
	Entries int

	Skew float64

	// Communities sends 80% of the edges to a uniform node in the first end's
	// group of [CommunitySize] consecutive ids. Those are the ids after the
	// shuffle, so the locality shows in the order of the nodes.
	Communities bool

	Seed uint64
}

// Shapes returns the shapes of the benchmark suite, which have the sizes of
// ogbn-arxiv, Reddit and ogbn-products: "arxiv", "arxiv+c", "reddit", "reddit+c",
// "products" and "products+c". Those with "+c" have communities.
func Shapes() []Shape {
	var shapes []Shape
	for _, plain := range []Shape{
		{Name: "arxiv", Nodes: 169_343, Entries: 2_315_598, Skew: 2.0},
		{Name: "reddit", Nodes: 232_965, Entries: 114_615_892, Skew: 1.5},
		{Name: "products", Nodes: 2_449_029, Entries: 123_718_280, Skew: 1.7},
	} {
		grouped := plain
		grouped.Name, grouped.Communities = plain.Name+"+c", true
		shapes = append(shapes, plain, grouped)
	}
	return shapes
}

// Generate draws the graph.
func (s Shape) Generate() (*hostcsr.Matrix[float32], error) {
	const call = "generate.Generate"
	if err := checkSize(s.Nodes, s.Entries); err != nil {
		return nil, errs.In(call, err)
	}
	if !(s.Skew > 0) {
		return nil, errs.In(call, errs.Argument("the skew is %g, not positive", s.Skew))
	}
	id := stream(s.Seed, 0).Perm(s.Nodes)
	end := func(r *rand.Rand) int {
		return id[min(int(float64(s.Nodes)*math.Pow(r.Float64(), s.Skew)), s.Nodes-1)]
	}
	edges := s.Entries / 2
	i, j := make([]int32, 2*edges), make([]int32, 2*edges)
	parallel.For(edges, pieceEdges, func(lo, hi int) {
		r := stream(s.Seed, 1+lo)
		for e := lo; e < hi; e++ {
			first, second := end(r), 0
			if s.Communities && r.Float64() < insideShare {
				start := first - first%CommunitySize
				second = start + r.IntN(min(CommunitySize, s.Nodes-start))
			} else {
				second = end(r)
			}
			i[2*e], j[2*e] = int32(first), int32(second)
			i[2*e+1], j[2*e+1] = int32(second), int32(first)
		}
	})
	m, err := hostcsr.FromCOO[float32](s.Nodes, s.Nodes, i, j, nil)
	return m, errs.In(call, err)
}

// stream returns one of the independent random streams of a seed.
func stream(seed uint64, number int) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(number)))
}

func checkSize(nodes, entries int) error {
	if nodes < 1 || entries < 0 {
		return errs.Argument("cannot make a graph of %d nodes and %d entries", nodes, entries)
	}
	// Each entry is held as a pair of indices, and again in the matrix.
	return coo.Size{Rows: int64(nodes), Cols: int64(nodes), Entries: int64(entries), EntryBytes: 12}.Check(0)
}
