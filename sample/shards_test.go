package sample_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/testing/mpitest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
)

const shardedNodes, shardedWidth = 250, 3

var everyPlace = []sample.Place{sample.Device, sample.Host, sample.Auto}

// sharded is [numbered] in shards. Of three ranks, the first has its rows on the device, and the second has none. It cannot read the node broken.
func sharded[T dense.Float](c *gputest.Case, g *dist.Group, broken int) *sample.Features[T] {
	starts := map[int][]int{1: {0, shardedNodes}, 3: {0, 60, 60, shardedNodes}}[g.Size()][g.Rank():]
	own, err := sample.FromFunc(starts[1]-starts[0], shardedWidth, func(row []T, at int) error {
		if starts[0]+at == broken {
			return errors.New("the disk has failed")
		}
		copy(row, gputest.Round[T](rowsOf([]int32{int32(starts[0] + at)}, shardedWidth)))
		return nil
	})
	if broken < 0 { // A loader can pin these.
		own, err = sample.FromScaled[T](rowsOf(ids.Range(starts[0], starts[1]), shardedWidth), starts[1]-starts[0], shardedWidth, sample.Scaling{})
	}
	if own = sparsetest.Own(c, own, err); g.Rank() == 0 {
		own = placed(c, own, sample.Device)
	}
	x, err := sample.FromShards(own, g)
	return sparsetest.Own(c, x, err)
}

func TestShards(t *testing.T) {
	all := func(c *gputest.Case, g *dist.Group) {
		for _, check := range []func(*gputest.Case, *dist.Group){
			checkShardsGather[float32], checkShardsGather[float64], checkShardsGather[half.Float16], checkShardsGather[half.BFloat16],
			checkShardsLoad, checkInferOfSomeNodes,
		} {
			check(c, g)
		}
	}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("alone", func(c *gputest.Case) { all(c, nil) })
		c.Run("3", func(c *gputest.Case) {
			mpitest.Run(c, 3, func(g *dist.Group) {
				*sample.RoundBytes = 1500
				all(c, g)
				checkShardsFailTogether(c, g)
			})
		})
	})
}

func checkShardsGather[T dense.Float](c *gputest.Case, g *dist.Group) {
	x := sharded[T](c, g, -1)
	for i, place := range everyPlace {
		list := [][]int32{{249, 0, 60, 59, 60}, nil, some(shardedNodes, shardedNodes)}[(i+g.Rank())%3]
		rows, err := placed(c, x, place).Gather(c.H, list)
		got, err := sparsetest.Own(c, rows, err).ToSlice(c.H)
		if c.Must(err); !slices.Equal(got, gputest.Round[T](rowsOf(list, shardedWidth))) {
			c.Errorf("the rows of %v are %v", list, got)
		}
	}
}

// checkShardsLoad has a collective in the loop, leaves an epoch early, and ends one with a batch of one seed.
func checkShardsLoad(c *gputest.Case, g *dist.Group) {
	graph, seeds := graphOf(c, skewed[float64](c, shardedNodes, false), sample.GraphOptions{}), some(shardedNodes, 29)
	options := sample.LoaderOptions{Fanout: []int{3, 2}, Batch: 7, Rank: g.Rank(), Ranks: g.Size()}
	want := epochOf(c, loaderOf(c, graph, numbered(c, shardedNodes, shardedWidth), seeds, options), 0)
	loader := loaderOf(c, graph, sharded[float64](c, g, -1), seeds, options)
	for _, batches := range []int{2, len(want)} {
		var got []contents
		for b, err := range loader.Epoch(0) {
			c.Must(err)
			count := gputest.Output[int32](c, gputest.Contiguous, []float64{float64(b.Seeds.Len())}, 1)
			c.Must(dist.AllReduce(c.H, count, count, g, dist.Sum))
			gputest.Equal(c, count, []float64{float64(b.Total)})
			if got = append(got, read(c, b)); len(got) == batches {
				break
			}
		}
		if !reflect.DeepEqual(got, want[:batches]) {
			c.Errorf("the first %d batches differ from those of whole features", batches)
		}
	}
}

func checkInferOfSomeNodes(c *gputest.Case, g *dist.Group) {
	const nodes, width = shardedNodes, shardedWidth
	a := skewed[float64](c, nodes, false)
	rowPtr, colIdx, _ := a.Raw()
	whole := gputest.SpMM(width, 1, a, gputest.SpMM(width, 1, a, rowsOf(slices.Sorted(slices.Values(some(nodes, nodes))), width), 0, nil).Values, 0, nil).Values
	for i, held := range [][]int32{{200, 7, 131, 7, 64}, {100}, {}, some(nodes, nodes)} {
		place := everyPlace[i%len(everyPlace)]
		graph := graphOf(c, a, sample.GraphOptions{Place: place})
		var want []float64
		reached := slices.Clone(held)
		for _, node := range held {
			want, reached = append(want, whole[node*width:][:width]...), append(reached, colIdx[rowPtr[node]:rowPtr[node+1]]...)
		}
		near, err := graph.Neighborhood(c.H, held)
		if c.Must(err); !slices.Equal(near, slices.Compact(slices.Sorted(slices.Values(reached)))) {
			c.Fatalf("the neighbourhood of %v is %v", held, near)
		}
		x := sharded[float64](c, g, -1)
		for _, targets := range [][]int32{near, held} {
			options := sample.InferOptions{Chunk: 40 + 100*g.Rank(), Nodes: targets, Group: g}
			if g.Size() == 1 {
				options.Place = place
			}
			var seeds []int32
			y, err := sample.Infer(c.H, graph, x, width, func(y *dense.Tensor[float64], b *sample.Batch[float64]) error {
				seeds = append(seeds, seedsOf(read(c, b))...)
				return spmm.Mul(c.H, y, b.Blocks[0].Matrix, b.Features)
			}, options)
			x = sparsetest.Own(c, y, err)
			shares, err := dist.AllToAll(slices.Repeat([][]int32{seeds}, g.Size()), g)
			if c.Must(err); !slices.Equal(slices.Concat(shares...), slices.Compact(slices.Sorted(slices.Values(targets)))) || len(targets) == nodes && len(seeds) == 0 {
				c.Errorf("for %v the ranks compute %v", targets, shares)
			}
		}
		got, err := x.Gather(c.H, held)
		gputest.Equal(c, sparsetest.Own(c, got, err), want)
		if len(held) < nodes {
			if _, err := x.Gather(c.H, []int32{8}); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "node 8 has no row") {
				c.Errorf("a row that was not computed gives %v", err)
			}
		}
	}
}

func checkShardsFailTogether(c *gputest.Case, g *dist.Group) {
	fails := func(want string) func(any, error) {
		return func(_ any, err error) {
			if !strings.Contains(fmt.Sprint(err), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	}
	x := sharded[float64](c, g, 70)
	fails("rank 2: reading node 10: the disk has failed")(x.Gather(c.H, [][]int32{some(shardedNodes, shardedNodes), nil, {1}}[g.Rank()]))
	fails("rank 1 at FromShards of 2 f64")(sample.FromShards(numbered(c, 5, 1+g.Rank()), g))
	fails("and not sharded itself")(sample.FromShards(x, g))
	graph, layer := graphOf(c, stars[float64](c, 9, 2), sample.GraphOptions{}), func(*dense.Tensor[float64], *sample.Batch[float64]) error { return nil }
	fails("rank 1 at Infer of 1 nodes")(sample.Infer(c.H, graph, nil, 1, layer, sample.InferOptions{Nodes: []int32{int32(g.Rank())}, Group: g}))
	fails("stays on the host")(sample.Infer(c.H, graph, nil, 1, layer, sample.InferOptions{Place: sample.Device, Group: g}))
	fails("nodes[0] is 99")(sample.Infer(c.H, graph, nil, 1, layer, sample.InferOptions{Nodes: []int32{99}}))
	fails("nodes[0] is -1")(graph.Neighborhood(c.H, []int32{-1}))
	rows, err := x.Gather(c.H, []int32{3})
	gputest.Equal(c, sparsetest.Own(c, rows, err), rowsOf([]int32{3}, shardedWidth))
}
