package sample_test

import (
	"errors"
	"iter"
	"reflect"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
)

// paths has 11 graphs. Graph g is a directed path of g%4 nodes, whose node k has the feature
// 10g+k. Its edges have the weight 2 and the feature g, and its label is g.
func paths(c *gputest.Case) *dataset.Collection {
	all := &dataset.Collection{Labels: ids.Range(0, 11), Features: &dataset.Dense{Cols: 1}, EdgeFeatures: &dataset.Dense{Cols: 1}}
	var source, target []int
	for _, g := range all.Labels {
		for k := range g % 4 {
			if node := len(all.GraphOf); k > 0 {
				source, target, all.EdgeFeatures.Values = append(source, node-1), append(target, node), append(all.EdgeFeatures.Values, float32(g))
			}
			all.GraphOf, all.Features.Values = append(all.GraphOf, g), append(all.Features.Values, float32(10*g+k))
		}
	}
	all.Features.Rows, all.EdgeFeatures.Rows = len(all.GraphOf), len(source)
	var err error
	all.Adjacency, err = hostcsr.FromCOO(len(all.GraphOf), len(all.GraphOf), target, source, slices.Repeat([]float32{2}, len(source)))
	c.Must(err)
	return all
}

// checkPaths checks that b has the graphs of its IDs.
func checkPaths[T dense.Float](c *gputest.Case, b *sample.Graphs[T]) {
	var labels, x, edges, received, sizes []float64
	for _, g := range b.IDs {
		labels, sizes = append(labels, float64(g)), append(sizes, float64(g%4))
		for k := range g % 4 {
			if x, received = append(x, float64(10*g+k)), append(received, float64(2*min(k, 1))); k > 0 {
				edges = append(edges, float64(g))
			}
		}
	}
	gputest.Equal(c, b.Labels, labels)
	gputest.Equal(c, b.Features, x)
	gputest.Equal(c, b.EdgeFeatures, edges)
	ones := gputest.Input[T](c, gputest.Contiguous, slices.Repeat([]float64{1}, len(x)), len(x), 1)
	ofNodes, ofGraphs := gputest.Output[T](c, gputest.Contiguous, nil, len(x), 1), gputest.Output[T](c, gputest.Contiguous, nil, len(sizes), 1)
	c.Must(errors.Join(spmm.Mul(c.H, ofNodes, b.Adjacency.T(), ones), spmm.Mul(c.H, ofNodes, b.Adjacency, ones), spmm.Mul(c.H, ofGraphs, b.Members, ones)))
	gputest.Equal(c, ofNodes, received)
	gputest.Equal(c, ofGraphs, sizes)
}

func collectionLoader[T dense.Float](c *gputest.Case, all *dataset.Collection, o sample.CollectionOptions) *sample.CollectionLoader[T] {
	l, err := sample.NewCollectionLoader[T](c.H, all, o)
	c.Must(err)
	c.Cleanup(func() { c.Must(l.Close()) })
	return l
}

func checkedIDs[T dense.Float](c *gputest.Case, batches iter.Seq2[*sample.Graphs[T], error]) (lists [][]int32, totals []int) {
	for b, err := range batches {
		c.Must(err)
		checkPaths(c, b)
		lists, totals = append(lists, b.IDs), append(totals, b.Total)
	}
	return lists, totals
}

func testBatchesOfGraphs[T dense.Float](c *gputest.Case) {
	all := paths(c)
	whole, err := sample.UploadGraphs[T](c.H, all)
	c.Must(err)
	defer whole.Close()
	checkPaths(c, whole)
	for _, ahead := range []int{0, 2} {
		l := collectionLoader[T](c, all, sample.CollectionOptions{Batch: 3, Ahead: ahead})
		// The last batch is a graph without nodes.
		want := [][]int32{{7, 1, 7}, {10, 3, 0}, {4}}
		if got, totals := checkedIDs(c, l.InOrder(slices.Concat(want...))); !slices.EqualFunc(got, want, slices.Equal) || !slices.Equal(totals, []int{3, 3, 1}) {
			c.Errorf("the batches are %v, of %v", got, totals)
		}
	}
}

func TestBatchesOfGraphs(t *testing.T) {
	gputest.RunFloats(t, testBatchesOfGraphs[float32], testBatchesOfGraphs[float64], testBatchesOfGraphs[half.Float16], testBatchesOfGraphs[half.BFloat16])
}

// A GPU gets the arrays of a small batch in one copy, and those of a large one in several.
func TestLargeAndSmallBatchesOfGraphs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		all := trees(c, 3, 9000, 5, 9001)
		for b, err := range collectionLoader[float32](c, all, sample.CollectionOptions{Batch: 1, Ahead: 2}).InOrder([]int32{1, 0, 3, 1, 2}) {
			c.Must(err)
			want, err := all.Batch(b.IDs)
			c.Must(err)
			adjacency, err := b.Adjacency.Download(c.H)
			c.Must(err)
			edges, err := b.EdgeFeatures.ToSlice(c.H)
			if c.Must(err); !reflect.DeepEqual(adjacency, want.Adjacency) || !slices.Equal(edges, want.EdgeFeatures.Values) {
				c.Errorf("the batch of %v has other edges", b.IDs)
			}
		}
	})
}

func TestRanksShareTheShuffledGraphs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		all := paths(c)
		epoch := func(rank, ranks int, seed uint64, number int) [][]int32 {
			l := collectionLoader[float32](c, all, sample.CollectionOptions{Batch: 5, Rank: rank, Ranks: ranks})
			lists, totals := checkedIDs(c, l.Shuffled(all.Labels, seed, number))
			if !slices.Equal(totals, []int{5, 5, 1}) {
				c.Errorf("the totals are %v", totals)
			}
			return lists
		}
		whole, first, second := epoch(0, 0, 1, 4), epoch(0, 2, 1, 4), epoch(1, 2, 1, 4)
		for i := range whole {
			if !slices.Equal(whole[i], slices.Concat(first[i], second[i])) {
				c.Errorf("the ranks have %v and %v of %v", first[i], second[i], whole[i])
			}
		}
		order := slices.Concat(whole...)
		if !slices.Equal(slices.Sorted(slices.Values(order)), ids.Range(0, 11)) ||
			slices.Equal(order, slices.Concat(epoch(0, 0, 2, 4)...)) || slices.Equal(order, slices.Concat(epoch(0, 0, 1, 5)...)) {
			c.Errorf("%v is no order that the seed and the epoch decide", order)
		}
	})
}

func TestTargetsTakeThePlaceOfLabels(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		all := paths(c)
		all.Features, all.EdgeFeatures, all.Targets = nil, nil, &dataset.Dense{Rows: 11, Cols: 2, Values: make([]float32, 22)}
		all.Targets.Values[7] = 1001
		for b, err := range collectionLoader[half.BFloat16](c, all, sample.CollectionOptions{Batch: 2}).InOrder([]int32{3, 1}) {
			c.Must(err)
			if gputest.Equal(c, b.Targets, []float64{0, 1001, 0, 0}); b.Labels != nil || b.Features != nil || b.EdgeFeatures != nil {
				c.Errorf("the batch has parts that the collection lacks: %+v", b)
			}
		}
	})
}

func TestCollectionLoaderRefusals(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		all := paths(c)
		want := func(kind, err error) {
			if c.Helper(); !errors.Is(err, kind) {
				c.Errorf("got %v, want %v", err, kind)
			}
		}
		first := func(batches iter.Seq2[*sample.Graphs[float32], error]) error {
			for _, err := range batches {
				return err
			}
			return nil
		}
		for _, o := range []sample.CollectionOptions{{}, {Batch: 1, Rank: 1}, {Batch: 1, Ahead: -1}} {
			_, err := sample.NewCollectionLoader[float32](c.H, all, o)
			want(handle.ErrArgument, err)
		}
		_, err := sample.NewCollectionLoader[float32](c.H, nil, sample.CollectionOptions{Batch: 1})
		want(handle.ErrArgument, err)

		l, before := collectionLoader[float32](c, all, sample.CollectionOptions{Batch: 1, Ahead: 3}), c.H.Memory().InUse
		want(handle.ErrArgument, first(l.InOrder([]int32{0, 1, 11})))
		for _, err := range l.InOrder(all.Labels) {
			c.Must(err)
			want(handle.ErrArgument, first(l.InOrder(all.Labels)))
			break
		}
		if after := c.H.Memory().InUse; after != before {
			c.Errorf("leaving a loop keeps %d bytes", after-before)
		}
		c.Must(errors.Join(first(l.InOrder(all.Labels)), l.Close()))
		want(handle.ErrClosed, first(l.InOrder(all.Labels)))

		all.GraphOf[0] = 5
		_, err = sample.UploadGraphs[float32](c.H, all)
		want(handle.ErrArgument, err)
	})
}
