package sample_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
)

// numbered returns features on the host in which each element is its own number.
func numbered(c *gputest.Case, nodes, width int) *sample.Features[float64] {
	x, err := sample.FromFunc(nodes, width, func(row []float64, node int) error {
		for j := range row {
			row[j] = float64(node*width + j)
		}
		return nil
	})
	return sparsetest.Own(c, x, err)
}

func rowsOf(nodes []int32, width int) []float64 {
	rows := make([]float64, len(nodes)*width)
	for i := range rows {
		rows[i] = float64(int(nodes[i/width])*width + i%width)
	}
	return rows
}

func placed[T dense.Float](c *gputest.Case, x *sample.Features[T], place sample.Place) *sample.Features[T] {
	x, err := x.To(c.H, place)
	return sparsetest.Own(c, x, err)
}

func loaderOf(c *gputest.Case, g *sample.Graph[float64], x *sample.Features[float64], nodes []int32, o sample.LoaderOptions) *sample.Loader[float64] {
	c.Helper()
	l, err := sample.NewLoader(c.H, g, x, nodes, o)
	return sparsetest.Own(c, l, err)
}

func epochOf(c *gputest.Case, l *sample.Loader[float64], number int) (batches []contents) {
	c.Helper()
	for b, err := range l.Epoch(number) {
		c.Must(err)
		batches = append(batches, read(c, b))
	}
	if len(batches) != l.Len() {
		c.Fatalf("the epoch has %d batches, and Len is %d", len(batches), l.Len())
	}
	return batches
}

func seedsOf(batches ...contents) (seeds []int32) {
	for _, b := range batches {
		seeds = append(seeds, b.Seeds...)
	}
	return seeds
}

func TestAnEpochIsTheSameWhereverItsDataAre(t *testing.T) {
	const nodes, width = 400, 5
	gputest.Run(t, func(c *gputest.Case) {
		a, train, o := skewed[float64](c, nodes, true), some(nodes, 100), sample.LoaderOptions{Fanout: []int{3, 2}, Batch: 16, Seed: 5}
		l := loaderOf(c, graphOf(c, a, sample.GraphOptions{}), numbered(c, nodes, width), train, o)
		want := epochOf(c, l, 1)
		for _, b := range want {
			if checkBatch(c, b, a, sample.GraphOptions{}, b.Seeds, o.Fanout); !slices.Equal(b.Features, rowsOf(b.Nodes, width)) || b.Total != len(b.Seeds) {
				c.Fatalf("the nodes %v, of a batch of %d, have the features %v", b.Nodes, b.Total, b.Features)
			}
		}
		order, next := seedsOf(want...), seedsOf(epochOf(c, l, 2)...)
		if slices.Equal(order, train) || slices.Equal(order, next) || !slices.Equal(slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(train))) {
			c.Errorf("two epochs have the orders %v and %v", order, next)
		}
		for _, graphPlace := range places {
			for _, featurePlace := range places {
				o.Ahead = (o.Ahead + 1) % 4
				l := loaderOf(c, graphOf(c, a, sample.GraphOptions{Place: graphPlace}), placed(c, numbered(c, nodes, width), featurePlace), train, o)
				if !reflect.DeepEqual(epochOf(c, l, 1), want) {
					c.Errorf("with the graph at %d and the features at %d the batches differ", graphPlace, featurePlace)
				}
			}
		}
	})
}

func TestRanksTogetherComputeWhatOneDoes(t *testing.T) {
	const nodes, ranks = 300, 3
	gputest.Run(t, func(c *gputest.Case) {
		g, x := graphOf(c, skewed[float64](c, nodes, false), sample.GraphOptions{}), numbered(c, nodes, 2)
		o := sample.LoaderOptions{Fanout: []int{4, 2}, Batch: 10, InOrder: true}
		train := some(nodes, 41) // The last batch leaves two ranks without a seed.
		results := func(o sample.LoaderOptions) (y [][]float64, totals []int) {
			for b, err := range loaderOf(c, g, x, train, o).Epoch(3) {
				c.Must(err)
				y, totals = append(y, gputest.Values(c, through(c, b, b.Features))), append(totals, b.Total)
			}
			return y, totals
		}
		want, _ := results(o)
		got := make([][]float64, len(want))
		for o.Rank, o.Ranks = 0, ranks; o.Rank < ranks; o.Rank++ {
			part, totals := results(o)
			if !slices.Equal(totals, []int{10, 10, 10, 10, 1}) {
				c.Fatalf("rank %d has the totals %v", o.Rank, totals)
			}
			for i := range part {
				got[i] = append(got[i], part[i]...)
			}
		}
		if !reflect.DeepEqual(got, want) {
			c.Errorf("the ranks give %v, and one gives %v", got, want)
		}
	})
}

// The loop never waits, so a batch whose memory were taken again too soon would spoil the sum.
func TestQueuedWorkOutlivesItsBatch(t *testing.T) {
	const nodes, width = 2000, 64
	sparsetest.Long(t)
	gputest.Run(t, func(c *gputest.Case) {
		g := graphOf(c, skewed[float64](c, nodes, false), sample.GraphOptions{})
		for name, place := range places {
			c.Run(name, func(c *gputest.Case) {
				l := loaderOf(c, g, placed(c, numbered(c, nodes, width), place), some(nodes, 640), sample.LoaderOptions{Fanout: []int{5}, Batch: 32})
				slow := sparsetest.Zeros[float64](c, 1<<16)
				sum := func(wait bool) []float64 {
					y := sparsetest.Zeros[float64](c, 32, width)
					for b, err := range l.Epoch(0) {
						c.Must(err)
						for range 20 {
							c.Must(dense.Sin(c.H, slow, slow))
						}
						a := b.Blocks[0].Matrix
						c.Must(spmm.MulAdd(c.H, y, 1, a, b.Features, 1))
						c.Must(spmm.Mul(c.H, b.Features, a.T(), y)) // So the transposes are made ahead too.
						if wait {
							c.Must(c.H.Sync())
						}
					}
					return gputest.Values(c, y)
				}
				if !slices.Equal(sum(false), sum(true)) {
					c.Error("the sum depends on waiting")
				}
			})
		}
	})
}

func TestALoaderStaysWithinTheHandlesLimit(t *testing.T) {
	const nodes, width, limit = 3000, 256, 2 << 20
	gputest.RunWith(t, handle.Options{MemoryLimit: limit}, func(c *gputest.Case) {
		g, x := graphOf(c, stars[float64](c, nodes, 0), sample.GraphOptions{}), placed(c, numbered(c, nodes, width), sample.Auto)
		before := c.H.Memory().InUse
		const batch = 700 // There is room for one.
		l := loaderOf(c, g, x, some(nodes, nodes), sample.LoaderOptions{Fanout: []int{2}, Batch: batch})
		for _, b := range epochOf(c, l, 0) {
			if !slices.Equal(b.Features, rowsOf(b.Nodes, width)) {
				c.Fatal("a batch has the wrong features")
			}
		}
		if m := c.H.Memory(); m.InUse != before || m.Peak < int64(batch*width*8) || m.Reserved > limit {
			c.Errorf("the memory is %+v, and %d were in use before", m, before)
		}
		var last error
		for _, last = range loaderOf(c, g, x, some(nodes, nodes), sample.LoaderOptions{Fanout: []int{2}, Batch: 1400}).Epoch(0) {
			continue
		}
		if !errors.Is(last, handle.ErrOutOfMemory) || c.H.Memory().InUse != before {
			c.Errorf("batches past the limit give %v, and leave %+v", last, c.H.Memory())
		}
	})
}

func TestLeavingAnEpochEarly(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		broken := errors.New("the store is away")
		x, err := sample.FromFunc(100, 1, func(_ []float64, node int) error { return map[int]error{57: broken}[node] })
		c.Must(err)
		all := slices.Sorted(slices.Values(some(100, 100)))
		l := loaderOf(c, graphOf(c, stars[float64](c, 100, 0), sample.GraphOptions{}), x, all, sample.LoaderOptions{Fanout: []int{1}, Batch: 10, InOrder: true})
		before := c.H.Memory().InUse
		for _, err := range l.Epoch(0) {
			c.Must(err)
			for _, err := range l.Epoch(1) {
				if !errors.Is(err, handle.ErrArgument) {
					c.Errorf("a loop within a loop gives %v", err)
				}
			}
			break
		}
		var outcomes []string
		for _, err := range l.Epoch(0) {
			outcomes = append(outcomes, fmt.Sprint(err))
		}
		want := append(slices.Repeat([]string{"<nil>"}, 5), "Loader.Epoch: reading node 57: the store is away")
		if !slices.Equal(outcomes, want) || c.H.Memory().InUse != before {
			c.Errorf("the outcomes are %q, and %d bytes are kept", outcomes, c.H.Memory().InUse-before)
		}
	})
}

func TestClosingUnderALoop(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, what := range []string{"handle", "graph", "features", "loader"} {
			h := sparsetest.Another(c, c.H.Backend())
			g, err := sample.NewGraph(h, skewed[float64](c, 200, false), sample.GraphOptions{})
			c.Must(err)
			x := numbered(c, 200, 4)
			l, err := sample.NewLoader(h, g, placed(c, x, sample.Host), some(200, 200), sample.LoaderOptions{Fanout: []int{2}, Batch: 10})
			c.Must(err)
			for _, err = range l.Epoch(0) {
				c.Must(map[string]func() error{"handle": h.Close, "graph": g.Close, "features": x.Close, "loader": l.Close}[what]())
			}
			if !errors.Is(err, handle.ErrClosed) {
				c.Errorf("after closing the %s the epoch ends with %v", what, err)
			}
			if c.Must(h.Close()); h.Memory().Reserved != 0 {
				c.Errorf("after closing the %s the handle keeps %+v", what, h.Memory())
			}
		}
	})
}

func TestLoaderRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		g := graphOf(c, stars[float64](c, 6, 2), sample.GraphOptions{})
		load := func(x *sample.Features[float64], nodes []int32, o sample.LoaderOptions) func() error {
			o.Fanout = []int{1}
			return func() error { _, err := sample.NewLoader(c.H, g, x, nodes, o); return err }
		}
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			"sample.NewLoader: Batch is 0, and must be at least 1":    load(nil, nil, sample.LoaderOptions{}),
			"sample.NewLoader: Rank is 1, and Ranks is 1":             load(nil, nil, sample.LoaderOptions{Batch: 1, Rank: 1}),
			"sample.NewLoader: Ahead is 65, and must be from 0 to 64": load(nil, nil, sample.LoaderOptions{Batch: 1, Ahead: 65}),
			"sample.NewLoader: node 1 is listed twice":                load(nil, []int32{1, 1}, sample.LoaderOptions{Batch: 1}),
		})
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			"sample.NewLoader: the features are 5x2, and the graph has 6 nodes": load(numbered(c, 5, 2), nil, sample.LoaderOptions{Batch: 1}),
		})
	})
}

func TestALoaderHeedsWhatIsTaken(t *testing.T) {
	const nodes, width, batch, limit = 3000, 256, 600, 16 << 20 // Three batches take 3.5 MiB.
	gputest.RunWith(t, handle.Options{MemoryLimit: limit}, func(c *gputest.Case) {
		sparsetest.Zeros[float64](c, 13<<20/8)
		g, before := graphOf(c, stars[float64](c, nodes, 0), sample.GraphOptions{}), c.H.Memory().InUse
		c.H.ResetPeak()
		epochOf(c, loaderOf(c, g, numbered(c, nodes, width), some(nodes, nodes), sample.LoaderOptions{Fanout: []int{2}, Batch: batch}), 0)
		if used := c.H.Memory().Peak - before; used >= 2*batch*width*8 {
			c.Errorf("the batches take %d bytes at once", used)
		}
	})
}
