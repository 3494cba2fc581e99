package sample_test

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
)

var places = map[string]sample.Place{"device": sample.Device, "host": sample.Host}

// skewedGraph returns a directed graph with a few hubs, some isolated nodes and some loops.
func skewedGraph(nodes int) sparsetest.Graph {
	lengths := sparsetest.Cycle(nodes, 3, 0, 1, 17, 2, 6, 0, 40, 5, 9)
	for i := range lengths {
		if lengths[i] = min(lengths[i], nodes); i%97 == 4 {
			lengths[i] = nodes * 3 / 4
		}
	}
	return sparsetest.Scattered(nodes, lengths...)
}

func skewed[T dense.Float](c *gputest.Case, nodes int, weighted bool) *hostcsr.Matrix[T] {
	return onHost[T](c, skewedGraph(nodes), weighted)
}

func onHost[T dense.Float](c *gputest.Case, g sparsetest.Graph, weighted bool) *hostcsr.Matrix[T] {
	if !weighted {
		return sparsetest.Host[T](c, g, nil)
	}
	return sparsetest.Host[T](c, g, c.Random(g.Entries()))
}

func graphOf[T dense.Float](c *gputest.Case, a *hostcsr.Matrix[T], options sample.GraphOptions) *sample.Graph[T] {
	c.Helper()
	g, err := sample.NewGraph(c.H, a, options)
	return sparsetest.Own(c, g, err)
}

// some returns n distinct nodes in no order.
func some(nodes, n int) []int32 {
	list := make([]int32, n)
	for i, node := range rand.New(rand.NewPCG(1, uint64(n))).Perm(nodes)[:n] {
		list[i] = int32(node)
	}
	return list
}

// contents is a batch in Go memory.
type contents struct {
	Nodes, Seeds []int32
	Blocks       []blockContents
	Features     []float64
	Total        int
}

type blockContents struct {
	Cols                  int
	RowPtr, ColIdx, Edges []int32
	Values                []float64
}

func read[T dense.Float](c *gputest.Case, b *sample.Batch[T]) contents {
	c.Helper()
	got := contents{Nodes: integers(c, b.Nodes), Seeds: integers(c, b.Seeds), Total: b.Total}
	if b.Features != nil {
		got.Features = gputest.Values(c, b.Features)
	}
	for _, block := range b.Blocks {
		m, err := block.Matrix.Download(c.H)
		c.Must(err)
		part := blockContents{Edges: integers(c, block.Edges)}
		_, part.Cols = m.Dims()
		part.RowPtr, part.ColIdx, _ = m.Raw()
		if values := block.Matrix.Values(); values != nil {
			part.Values = gputest.Values(c, values)
		}
		got.Blocks = append(got.Blocks, part)
	}
	return got
}

func drawn[T dense.Float](c *gputest.Case, g *sample.Graph[T], seeds []int32, fanout []int, seed uint64) contents {
	c.Helper()
	b, err := g.Sample(c.H, seeds, fanout, seed)
	c.Must(err)
	defer b.Close()
	return read(c, b)
}

// checkBatch fails the test unless got is a batch that the package's doc allows.
func checkBatch[T dense.Float](c *gputest.Case, got contents, a *hostcsr.Matrix[T], o sample.GraphOptions, seeds []int32, fanout []int) {
	c.Helper()
	rowPtr, colIdx, values := a.Raw()
	nodes := slices.Clone(seeds)
	if !slices.Equal(got.Seeds, seeds) || len(got.Blocks) != len(fanout) {
		c.Fatalf("the seeds are %v in %d blocks, want %v in %d", got.Seeds, len(got.Blocks), seeds, len(fanout))
	}
	for hop, most := range fanout {
		b, fresh := got.Blocks[len(fanout)-1-hop], map[int32]bool{}
		if len(b.RowPtr) != len(nodes)+1 || len(b.Edges) > 0 && (b.Values != nil) != (values != nil || o.Rescale) {
			c.Fatalf("hop %d has %d rows and %d values, for %d targets", hop, len(b.RowPtr)-1, len(b.Values), len(nodes))
		}
		for row, target := range nodes {
			loops := 0
			if o.KeepLoops && slices.Contains(colIdx[rowPtr[target]:rowPtr[target+1]], target) {
				loops = 1
			}
			others := int(rowPtr[target+1]-rowPtr[target]) - loops
			taken := int(min(uint(others), uint(most)))
			for e := b.RowPtr[row]; e < b.RowPtr[row+1]; e++ {
				edge, source := b.Edges[e], got.Nodes[b.ColIdx[e]]
				if edge < rowPtr[target] || edge >= rowPtr[target+1] || colIdx[edge] != source {
					c.Fatalf("hop %d: %d → %d is not edge %d of the graph", hop, source, target, edge)
				}
				want := 1.0
				if values != nil {
					want = num.Widen(values[edge])
				}
				if fresh[source] = true; o.KeepLoops && source == target {
					loops = 0
				} else if o.Rescale {
					want *= float64(others) / float64(taken)
				}
				if b.Values != nil && b.Values[e] != num.Widen(num.Round[T](want)) {
					c.Fatalf("hop %d: edge %d has the value %v, want %v", hop, edge, b.Values[e], want)
				}
			}
			if length, want := int(b.RowPtr[row+1]-b.RowPtr[row]), taken+int(rowPtr[target+1]-rowPtr[target])-others; length != want || loops != 0 {
				c.Fatalf("hop %d: node %d has %d entries, want %d; %d loops are missing", hop, target, length, want, loops)
			}
		}
		for _, node := range nodes {
			delete(fresh, node)
		}
		if nodes = append(nodes, slices.Sorted(maps.Keys(fresh))...); b.Cols != len(nodes) {
			c.Fatalf("hop %d has %d columns, want %d", hop, b.Cols, len(nodes))
		}
	}
	if !slices.Equal(got.Nodes, nodes) {
		c.Fatalf("the nodes are %v, want %v", got.Nodes, nodes)
	}
}
