package sample_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
)

type request struct {
	graph    sparsetest.Graph
	seeds    int
	weighted bool
	options  sample.GraphOptions
	fanout   []int
	seed     uint64
}

// checkRequest also has the device and the host agree.
func checkRequest[T dense.Float](c *gputest.Case, r request) {
	a, seeds := onHost[T](c, r.graph, r.weighted), some(r.graph.Rows, r.seeds)
	r.options.Place = sample.Device
	got := drawn(c, graphOf(c, a, r.options), seeds, r.fanout, r.seed)
	checkBatch(c, got, a, r.options, seeds, r.fanout)
	if g := graphOf(c, a, r.options); g.Place() == sample.Device && !reflect.DeepEqual(got, drawn(c, g.Strain(1+r.seed%7), seeds, r.fanout, r.seed)) {
		c.Errorf("the ways %03b give other blocks", 1+r.seed%7)
	}
	r.options.Place = sample.Host
	if other := drawn(c, graphOf(c, a, r.options), seeds, r.fanout, r.seed); !reflect.DeepEqual(got, other) {
		c.Error("the graph on the host gives other blocks")
	}
}

func TestRandomRequests(t *testing.T) {
	sparsetest.Property(t, func(r *rapid.T) request {
		g := sparsetest.DrawGraph(r, property.Budget(r)/4)
		if g.Rows, g.Cols = max(g.Rows, g.Cols), max(g.Rows, g.Cols); property.Below(r, 4) == 0 {
			g = skewedGraph(property.Below(r, 600))
		}
		return request{
			graph: g, seeds: property.Sizes(r, 1, g.Rows)[0], weighted: rapid.Bool().Draw(r, "weighted"),
			options: sample.GraphOptions{KeepLoops: rapid.Bool().Draw(r, "loops"), Rescale: rapid.Bool().Draw(r, "rescale"), Method: property.OneOf(r, sample.Uniform, sample.LABOR)},
			fanout:  rapid.SliceOfN(rapid.SampledFrom([]int{2, 5, 1, sample.All, 0, 16, 33, 129, math.MaxInt}), 1, 3).Draw(r, "fanout"),
			seed:    rapid.Uint64().Draw(r, "seed"),
		}
	}, checkRequest[float32], checkRequest[float64], checkRequest[half.Float16], checkRequest[half.BFloat16])
}

func TestLargeRequests(t *testing.T) {
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		for _, fanout := range [][]int{{15, 10, 5}, {300, 128}} {
			checkRequest[float32](c, request{graph: skewedGraph(9000), seeds: 4500, options: sample.GraphOptions{KeepLoops: true, Rescale: true}, fanout: fanout})
		}
	})
}

// stars returns a graph in which each of so many nodes has the first few as neighbours.
func stars[T dense.Float](c *gputest.Case, nodes, neighbours int) *hostcsr.Matrix[T] {
	row := make([]int32, neighbours)
	for j := range row {
		row[j] = int32(j)
	}
	return sparsetest.Host[T](c, sparsetest.Listed(nodes, slices.Repeat([][]int32{row}, nodes)...), nil)
}

// checkEven fails the test if a count is five deviations from its binomial mean.
func checkEven[K comparable](c *gputest.Case, counts map[K]int, kinds, trials int, p float64) {
	c.Helper()
	if len(counts) != kinds {
		c.Errorf("%d of %d kinds were drawn", len(counts), kinds)
	}
	mean := float64(trials) * p
	for kind, count := range counts {
		if math.Abs(float64(count)-mean) > 5*math.Sqrt(mean*(1-p)) {
			c.Errorf("%v was drawn %d times, want about %.0f", kind, count, mean)
		}
	}
}

func TestEachNeighbourAndEachSetIsEquallyLikely(t *testing.T) {
	const draws = 10000
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct{ neighbours, fanout, sets int }{{5, 2, 10}, {7, 3, 35}, {6, 5, 6}, {3, 1, 3}, {40, 25, 0}} {
			g := graphOf(c, stars[float32](c, draws, test.neighbours), sample.GraphOptions{})
			got := drawn(c, g, some(draws, draws), []int{test.fanout}, 7)
			each, sets := map[int32]int{}, map[uint64]int{}
			for row := range slices.Chunk(got.Blocks[0].ColIdx, test.fanout) {
				set := uint64(0)
				for _, col := range row {
					each[got.Nodes[col]]++
					set |= 1 << got.Nodes[col]
				}
				sets[set]++
			}
			checkEven(c, each, test.neighbours, draws, float64(test.fanout)/float64(test.neighbours))
			if test.sets > 0 {
				checkEven(c, sets, test.sets, draws, 1/float64(test.sets))
			}
		}
	})
}

func TestOneNodeDrawsEvenlyOverSeedsAndHops(t *testing.T) {
	const draws = 10000
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		g := graphOf(c, stars[float32](c, 6, 5), sample.GraphOptions{})
		each, pairs := map[int32]int{}, map[[2]int32]int{}
		for seed := range uint64(draws) {
			got := drawn(c, g, []int32{5}, []int{2, 1, 1}, seed)
			each[got.Nodes[1]]++
			each[got.Nodes[2]]++
			pairs[[2]int32{got.Blocks[0].Edges[0], got.Blocks[1].Edges[0]}]++
		}
		checkEven(c, each, 5, draws, 0.4)
		checkEven(c, pairs, 25, draws, 1.0/25)
	})
}

// through applies the blocks of b in turn to its features.
func through(c *gputest.Case, b *sample.Batch[float64], x *dense.Tensor[float64]) *dense.Tensor[float64] {
	for _, block := range b.Blocks {
		rows, _ := block.Matrix.Dims()
		y := sparsetest.Zeros[float64](c, rows, x.Shape()[1])
		c.Must(spmm.Mul(c.H, y, block.Matrix, x))
		x = y
	}
	return x
}

func TestAFanoutAboveEveryDegreeGivesTheWholeGraphsProduct(t *testing.T) {
	const nodes, width = 300, 3
	gputest.Run(t, func(c *gputest.Case) {
		a := skewed[float64](c, nodes, false)
		values := make([]float64, nodes*width) // Whole numbers, so that the order of a sum is nothing to it.
		for i := range values {
			values[i] = float64(i%7 - 3)
		}
		whole := gputest.SpMM(width, 1, a, gputest.SpMM(width, 1, a, values, 0, nil).Values, 0, nil).Values
		x, err := sample.FromSlice(values, nodes, width)
		c.Must(err)
		seeds := some(nodes, 40)
		var want []float64
		for _, seed := range seeds {
			want = append(want, whole[seed*width:][:width]...)
		}
		for name, place := range places {
			for _, fanout := range []int{nodes, sample.All} {
				c.Run(fmt.Sprint(name, fanout), func(c *gputest.Case) {
					b, err := graphOf(c, a, sample.GraphOptions{Place: place, Rescale: true}).Sample(c.H, seeds, []int{fanout, fanout}, 1)
					b = sparsetest.Own(c, b, err)
					b.Features, err = x.Gather(c.H, read(c, b).Nodes)
					c.Must(err)
					gputest.Equal(c, through(c, b, b.Features), want)
				})
			}
		}
	})
}

// A resumed run should go on with the draws that it would have had.
func TestDrawsAreStable(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		got := drawn(c, graphOf(c, stars[float32](c, 100, 100), sample.GraphOptions{}), []int32{42}, []int{4}, 1).Nodes
		if want := []int32{42, 39, 43, 76, 96}; !slices.Equal(got, want) {
			c.Errorf("the nodes are %#v, want %v", got, want)
		}
	})
}

func TestRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a := stars[float32](c, 6, 5)
		g, closed := graphOf(c, a, sample.GraphOptions{}), graphOf(c, a, sample.GraphOptions{})
		c.Must(closed.Close())
		draw := func(g *sample.Graph[float32], nodes []int32, fanout ...int) func() error {
			return func() error { _, err := g.Sample(c.H, nodes, fanout, 0); return err }
		}
		prepare := func(a *hostcsr.Matrix[float32], place sample.Place) func() error {
			return func() error { _, err := sample.NewGraph(c.H, a, sample.GraphOptions{Place: place}); return err }
		}
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"Graph.Sample: node 2 is listed twice":                                                  draw(g, []int32{2, 1, 2}, 1),
			"Graph.Sample: nodes[1] is 6, and there are 6 nodes":                                    draw(g, []int32{2, 6}, 1),
			"Graph.Sample: nodes[0] is -1, and there are 6 nodes":                                   draw(g, []int32{-1}, 1),
			"Graph.Sample: the fan-out is [], and needs for each layer a number from 0, or All":     draw(g, nil),
			"Graph.Sample: the fan-out is [2 -2], and needs for each layer a number from 0, or All": draw(g, nil, 2, -2),
			"Graph.Sample: the graph is nil, or was not made by this package":                       draw(nil, nil, 1),
			"sample.NewGraph: a is nil, or was not made by package hostcsr":                         prepare(nil, sample.Auto),
			"sample.NewGraph: Place is 3":                                                           prepare(a, 3),
			"handle.Capture: Graph.Sample: sampling cannot be captured": func() error {
				_, err := c.H.Capture(func(h *handle.Handle) error { _, err := g.Sample(h, nil, []int{1}, 0); return err })
				return err
			},
		})
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"sample.NewGraph: a is 1x2, not square: give hostcsr.Bipartite of it to NewTypedGraph": prepare(sparsetest.Host[float32](c, sparsetest.Listed(2, nil), nil), sample.Auto),
		})
		sparsetest.Refuse(c, handle.ErrClosed, sparsetest.Refusals{"Graph.Sample: the graph is closed": draw(closed, nil, 1)})
	})
}

func TestOffsetsPastTwoToThe32OnAGPU(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() == handle.CPU {
			c.Skip("TestEntriesPastTwoToThe32 is for the CPU")
		}
		for _, method := range []sample.Method{sample.Uniform, sample.LABOR} {
			g, seeds, fanout := graphOf(c, skewed[float32](c, 300, false), sample.GraphOptions{KeepLoops: true, Method: method}), some(300, 40), []int{3, 20}
			want := drawn(c, g, seeds, fanout, 5)
			if c.Must(g.Displace(c.H)); !reflect.DeepEqual(drawn(c, g, seeds, fanout, 5), want) {
				c.Errorf("method %d: the batches differ", method)
			}
		}
	})
}

func TestFromCSR(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		a, o, seeds := skewed[float32](c, 300, false), sample.GraphOptions{KeepLoops: true}, some(300, 40)
		rowPtr, sources, _ := a.Raw()
		var offsets []int64
		for _, offset := range rowPtr {
			offsets = append(offsets, int64(offset))
		}
		g, err := sample.FromCSR[float32](c.H, offsets, sources, nil, o)
		if !reflect.DeepEqual(drawn(c, sparsetest.Own(c, g, err), seeds, []int{3, 20}, 5), drawn(c, graphOf(c, a, o), seeds, []int{3, 20}, 5)) {
			c.Error("the batch is not that of the matrix")
		}
		prepare := func(offsets []int64, sources ...int32) func() error {
			return func() error { _, err := sample.FromCSR[float32](c.H, offsets, sources, nil, o); return err }
		}
		for _, bad := range [][]int64{{1, 1, 2}, {0, 3, 2}, {0, 1, 1}} {
			sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{"sample.FromCSR: the offsets must go from 0 to the 2 sources, and never fall": prepare(bad, 0, 1)})
		}
		for _, bad := range [][]int32{{1, 0}, {1, 1}, {-1, 0}, {0, 2}} {
			sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{"sample.FromCSR: the graph: its edges are out of order or out of range": prepare([]int64{0, 0, 2}, bad...)})
		}
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{"sample.FromCSR: there are 0 offsets, and a graph has from 0 to 2147483647 nodes and one offset more": prepare(nil)})
	})
}

func TestAGraphThatDoesNotFitStaysOnTheHost(t *testing.T) {
	gputest.RunWith(t, handle.Options{MemoryLimit: 1 << 20}, func(c *gputest.Case) {
		small, large := graphOf(c, stars[float32](c, 100, 100), sample.GraphOptions{}), graphOf(c, stars[float32](c, 600, 600), sample.GraphOptions{})
		if onGPU := c.H.Backend() == handle.CUDA; (small.Place() == sample.Device) != onGPU || large.Place() != sample.Host {
			c.Errorf("the small graph is at %d, and the large one at %d", small.Place(), large.Place())
		}
		if got := drawn(c, large, []int32{3}, []int{4}, 1); len(got.Blocks[0].Edges) != 4 {
			c.Errorf("the batch is %v", got)
		}
	})
}
