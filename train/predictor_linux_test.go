package train_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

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

// BenchmarkOneNode scores nodes that are drawn uniformly, one after another.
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

// timeRequests also takes the CPU time of the process, which other programs on the machine do not lengthen.
func timeRequests(b *testing.B, request func(node int), nodes int) {
	now := func(clock int32) float64 {
		var t unix.Timespec
		must(0, unix.ClockGettime(clock, &t))
		return float64(t.Nano()) / 1e6
	}
	r, times := rand.New(rand.NewPCG(1, 1)), map[string][]float64{}
	for b.Loop() {
		wall, cpu := now(unix.CLOCK_MONOTONIC), now(unix.CLOCK_PROCESS_CPUTIME_ID)
		request(r.IntN(nodes))
		times["cpu"], times["wall"] = append(times["cpu"], now(unix.CLOCK_PROCESS_CPUTIME_ID)-cpu), append(times["wall"], now(unix.CLOCK_MONOTONIC)-wall)
	}
	for clock, ms := range times {
		slices.Sort(ms)
		b.ReportMetric(ms[len(ms)/2], clock+"-median-ms")
		b.ReportMetric(ms[len(ms)*99/100], clock+"-p99-ms")
	}
}
