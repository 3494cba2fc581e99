package sample_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
)

func typedGraphOf(c *gputest.Case, e hostcsr.TypedEdges, options sample.GraphOptions) *sample.Graph[float64] {
	c.Helper()
	g, err := sample.NewTypedGraph[float64](c.H, e, options)
	return sparsetest.Own(c, g, err)
}

// listOf returns the entries of a matrix, in their order.
func listOf(a *hostcsr.Matrix[float64]) (e hostcsr.TypedEdges) {
	var rowPtr []int32
	rowPtr, e.Source, e.Weight = a.Raw()
	e.Targets, e.Sources = a.Dims()
	for row := range int32(e.Targets) {
		e.Target = append(e.Target, slices.Repeat([]int32{row}, int(rowPtr[row+1]-rowPtr[row]))...)
	}
	return e
}

func TestAListDrawsWhatItsMatrixDoes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a, o, seeds := skewed[float64](c, 300, true), sample.GraphOptions{KeepLoops: true, Rescale: true}, some(300, 40)
		if !reflect.DeepEqual(drawn(c, typedGraphOf(c, listOf(a), o), seeds, []int{3, 20}, 5), drawn(c, graphOf(c, a, o), seeds, []int{3, 20}, 5)) {
			c.Error("the batches differ")
		}
	})
}

func TestLinksOfAMatrixAreDrawnEvenly(t *testing.T) {
	const links = 3000
	gputest.Run(t, func(c *gputest.Case) {
		// Each link hides node 2 of its source's five neighbours.
		sources := some(links+5, links+5)
		sources = slices.DeleteFunc(sources, func(node int32) bool { return node < 5 })
		e := listOf(stars[float64](c, links+5, 5))
		e.NodeType = append(make([]int32, 5), slices.Repeat([]int32{1}, links)...)
		for _, g := range []*sample.Graph[float64]{graphOf(c, stars[float64](c, links+5, 5), sample.GraphOptions{}), typedGraphOf(c, e, sample.GraphOptions{})} {
			l, err := sample.NewLinkLoader(c.H, g, nil, sources, slices.Repeat([]int32{2}, links), 2, sample.LoaderOptions{Fanout: []int{2}, Batch: links})
			b := epochOf(c, sparsetest.Own(c, l, err), 0)[0]
			neighbours, negatives := map[int32]int{}, map[[2]int32]int{}
			for i := range links {
				neighbours[b.Nodes[b.Blocks[0].ColIdx[2*i]]]++
				neighbours[b.Nodes[b.Blocks[0].ColIdx[2*i+1]]]++
				negatives[[2]int32{b.Seeds[2*links+i], b.Seeds[3*links+i]}]++
			}
			if checkEven(c, neighbours, 4, links, 0.5); len(negatives) < links/2 { // They are of the target's type.
				checkEven(c, negatives, 16, links, 1.0/16)
			}
		}
	})
}

func TestRelationsDrawIndependently(t *testing.T) {
	const draws = 5000
	gputest.Run(t, func(c *gputest.Case) {
		e := listOf(stars[float64](c, draws, 3))
		e.Relations, e.Relation = 2, append(make([]int32, 3*draws), slices.Repeat([]int32{1}, 3*draws)...)
		e.Source, e.Target = slices.Repeat(e.Source, 2), slices.Repeat(e.Target, 2)
		b, err := typedGraphOf(c, e, sample.GraphOptions{}).Sample(c.H, some(draws, draws), []int{1}, 1)
		pairs := map[[2]int32]int{}
		for edges := range slices.Chunk(integers(c, sparsetest.Own(c, b, err).Blocks[0].ListEdges), 2) {
			pairs[[2]int32{slices.Min(edges) % 3, slices.Max(edges) % 3}]++
		}
		checkEven(c, pairs, 9, draws, 1.0/9)
	})
}

func TestLABORGivesEachEdgeAndEachSetItsProbability(t *testing.T) {
	const draws = 5000
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		// Node 0 has five neighbours, which node 1 has too. Node 2 has three edges from one of its two.
		e := hostcsr.TypedEdges{
			Sources: 8, Targets: 8, Relations: 1, Relation: make([]int32, 14),
			Source: []int32{3, 4, 5, 6, 7, 3, 4, 5, 6, 7, 3, 3, 3, 4}, Target: []int32{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2},
		}
		g := typedGraphOf(c, e, sample.GraphOptions{Method: sample.LABOR})
		each, sets, repeated := map[int32]int{}, map[[2]int32]int{}, map[int32]int{}
		for seed := range uint64(draws) {
			b, err := g.Sample(c.H, []int32{0, 1, 2}, []int{2}, seed)
			c.Must(err)
			edges := integers(c, b.Blocks[0].ListEdges)
			if c.Must(b.Close()); edges[2] != edges[0]+5 || edges[3] != edges[1]+5 {
				c.Fatalf("two nodes with the same neighbours draw the edges %v", edges[:4])
			}
			sets[[2]int32(edges)]++
			for i := range 2 {
				each[edges[i]]++
				repeated[edges[4+i]]++
			}
		}
		checkEven(c, each, 5, draws, 0.4)
		checkEven(c, sets, 10, draws, 0.1)
		checkEven(c, repeated, 4, draws, 0.5)
	})
}

func TestFeaturesByType(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		e := listOf(skewed[float64](c, 60, false))
		e.NodeType = slices.Concat(make([]int32, 10), slices.Repeat([]int32{1}, 20), slices.Repeat([]int32{2}, 30))
		x, err := sample.ByType(numbered(c, 10, 3), nil, placed(c, numbered(c, 30, 2), sample.Device))
		x = placed(c, sparsetest.Own(c, x, err), sample.Auto)
		for b, err := range loaderOf(c, typedGraphOf(c, e, sample.GraphOptions{}), x, some(60, 20), sample.LoaderOptions{Fanout: []int{2}, Batch: 3}).Epoch(0) {
			if c.Must(err); b.Features != nil || b.Types[1].Features != nil {
				c.Error("there are features that were not given")
			}
			gputest.Equal(c, b.Types[0].Features, rowsOf(integers(c, b.Types[0].Nodes), 3))
			gputest.Equal(c, b.Types[2].Features, rowsOf(integers(c, b.Types[2].Nodes), 2))
		}
	})
}

func TestRefusalsOfTypesTimesAndLinks(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		type edges = hostcsr.TypedEdges
		type options = sample.LoaderOptions
		e := edges{Sources: 3, Targets: 3, Relations: 1, Source: []int32{0}, Target: []int32{1}, Relation: []int32{0}, NodeType: []int32{0, 1, 1}, Time: []float64{1}}
		a := stars[float64](c, 3, 2)
		typed, plain := typedGraphOf(c, e, sample.GraphOptions{}), graphOf(c, a, sample.GraphOptions{})
		prepare := func(e edges, o sample.GraphOptions) func() error {
			return func() error { _, err := sample.NewTypedGraph[float64](c.H, e, o); return err }
		}
		matrix := func(o sample.GraphOptions) func() error {
			return func() error { _, err := sample.NewGraph(c.H, a, o); return err }
		}
		load := func(g *sample.Graph[float64], x *sample.Features[float64], o options) func() error {
			o.Fanout, o.Batch = []int{1}, 1
			return func() error { _, err := sample.NewLoader(c.H, g, x, []int32{1}, o); return err }
		}
		link := func(g *sample.Graph[float64], negatives int, targets ...int32) func() error {
			return func() error {
				_, err := sample.NewLinkLoader(c.H, g, nil, []int32{1}, targets, negatives, options{Fanout: []int{1}, Batch: 1})
				return err
			}
		}
		byType := func(types ...*sample.Features[float64]) *sample.Features[float64] {
			x, err := sample.ByType(types...)
			return sparsetest.Own(c, x, err)
		}
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"sample.NewTypedGraph: Place is 3":                                                            prepare(e, sample.GraphOptions{Place: 3}),
			"sample.NewGraph: Method is 3":                                                                matrix(sample.GraphOptions{Method: 3}),
			"sample.NewGraph: the method Recent needs a graph with times":                                 matrix(sample.GraphOptions{Method: sample.Recent}),
			"sample.NewTypedGraph: the method LABOR is for a graph without times":                         prepare(e, sample.GraphOptions{Method: sample.LABOR}),
			"sample.NewTypedGraph: NodeType does not rise: the nodes of each type must follow each other": prepare(edges{Sources: 2, Targets: 2, NodeType: []int32{1, 0}}, sample.GraphOptions{}),
			"sample.NewLoader: FanoutOf has the relation 1, and the graph has 1":                          load(typed, nil, options{FanoutOf: map[int][]int{1: {1}}}),
			"sample.NewLoader: FanoutOf[0] is [], and needs for each of 1 layers a number from 0, or All": load(typed, nil, options{FanoutOf: map[int][]int{0: nil}}),
			"sample.NewLoader: the seeds have Times, and the edges of the graph have none":                load(plain, nil, options{Times: []float64{1}}),
			"sample.NewLoader: Times[0] is NaN":                                                           load(typed, nil, options{Times: []float64{math.NaN()}}),
			"sample.NewLinkLoader: negatives is -1, and must be from 0 to 65536":                          link(typed, -1, 2),
			"sample.NewLinkLoader: the targets: nodes[0] is 3, and there are 3 nodes":                     link(typed, 1, 3),
			"sample.NewLinkLoader: the target 0 is the only node of its type, so it has no negative":      link(typed, 1, 0),
			"sample.ByType: the features of a type are sparse, or are by type themselves":                 func() error { _, err := sample.ByType(byType()); return err },
			"Features.Gather: the features are by type: use those of one type":                            func() error { _, err := byType(numbered(c, 1, 1)).Gather(c.H, []int32{0}); return err },
		})
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"sample.NewTypedGraph: Sources is 2 and Targets 1: number the nodes of both types together, as hostcsr.Bipartite does": prepare(edges{Sources: 2, Targets: 1}, sample.GraphOptions{}),
			"sample.NewLoader: Times has 2 elements for a list of 1":                                                               load(typed, nil, options{Times: []float64{1, 2}}),
			"sample.NewLinkLoader: there are 1 sources and 0 targets":                                                              link(typed, 1),
			"sample.NewLoader: the features are for 1 types of node, and the graph has 2":                                          load(typed, byType(nil), options{}),
			"sample.NewLoader: the features are 3x1, and their type has 2 nodes":                                                   load(typed, byType(nil, numbered(c, 3, 1)), options{}),
		})
	})
}
