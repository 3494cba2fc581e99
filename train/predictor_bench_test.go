package train_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/train"
)

// likeArxiv gives a graph the 128 features and the 40 classes of ogbn-arxiv.
func likeArxiv(a *hostcsr.Matrix[float32]) *dataset.Graph {
	nodes, _ := a.Dims()
	r, x := rand.New(rand.NewPCG(1, 1)), &dataset.Dense{Rows: nodes, Cols: 128, Values: make([]float32, nodes*128)}
	for k := range x.Values {
		x.Values[k] = r.Float32()
	}
	return &dataset.Graph{Adjacency: a, Directed: true, Features: &dataset.Features{Dense: x}, Classes: 40, Labels: make([]int32, nodes), Train: []int32{0}}
}

// BenchmarkOneNode scores nodes that are drawn uniformly, from so many goroutines as -cpu gives.
// The smaller arxiv shape has the same mean degree and smaller hubs. A regular graph has
// just the same degrees at either size.
func BenchmarkOneNode(b *testing.B) {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	arxiv := generate.Shapes()[0]
	for _, kind := range []string{"arxiv", "regular"} {
		for _, divisor := range []int{1, 10} {
			shape := arxiv
			shape.Nodes, shape.Entries = arxiv.Nodes/divisor, arxiv.Entries/divisor
			graph := sync.OnceValue(func() *dataset.Graph {
				if kind == "regular" {
					return likeArxiv(must(generate.Regular(shape.Nodes, shape.Entries, 1)))
				}
				return likeArxiv(must(shape.Generate()))
			})
			for _, s := range []train.Settings{
				small("gcn", 1, func(s *train.Settings) { s.Hidden = 64 }),
				small("sage", 1, func(s *train.Settings) { s.Hidden, s.Layers, s.Residual = 64, 4, true }),
			} {
				b.Run(fmt.Sprintf("%s/%d/%s%d", kind, shape.Nodes, s.Model, s.Layers), func(b *testing.B) {
					dir := b.TempDir()
					must(train.ClassifyNodes(b.Context(), h, likeArxiv(must(generate.Regular(100, 1000, 1))), s, train.Options{Dir: dir}))
					p := must(train.NewPredictor(h, dir, graph(), train.PredictOptions{}))
					defer p.Close()
					timeRequests(b, func(node int) { must(p.Predict(train.Node{ID: strconv.Itoa(node)})) }, shape.Nodes)
				})
			}
		}
	}
}

func timeRequests(b *testing.B, request func(node int), nodes int) {
	var next atomic.Uint64
	latencies := make([]time.Duration, b.N)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			i, start := next.Add(1)-1, time.Now()
			request(rand.New(rand.NewPCG(i, 1)).IntN(nodes))
			latencies[i] = time.Since(start)
		}
	})
	slices.Sort(latencies)
	b.ReportMetric(latencies[b.N/2].Seconds()*1000, "median-ms")
	b.ReportMetric(latencies[b.N*99/100].Seconds()*1000, "p99-ms")
}
