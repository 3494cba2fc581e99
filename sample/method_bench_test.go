package sample_test

import (
	"fmt"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
	"github.com/edgewise-go/edgewise/sample"
)

// BenchmarkMethods counts the nodes of a batch of 1,024 seeds, on real graphs without direction.
func BenchmarkMethods(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	h, err := handle.New(handle.Options{Device: handle.CPU})
	must(err)
	defer h.Close()
	for _, name := range []string{"blogcatalog", "soc-Slashdot0902", "cit-HepPh", "cnr-2000", "road-FLA"} {
		a, err := hostcsr.ReadFile[float32](datadir.Path(b, "graphs", name+".mtx.gz"))
		must(err)
		a, err = a.Symmetrize()
		must(err)
		nodes, _ := a.Dims()
		seeds := some(nodes, 1024)
		for method, called := range []string{sample.Uniform: "uniform", sample.LABOR: "labor"} {
			g, err := sample.NewGraph(h, a, sample.GraphOptions{Method: sample.Method(method)})
			must(err)
			b.Run(fmt.Sprint(name, "/", called), func(b *testing.B) {
				total := 0
				for seed := uint64(0); b.Loop(); seed++ {
					batch, err := g.Sample(h, seeds, []int{15, 10, 5}, seed)
					must(err)
					total += batch.Nodes.Len()
					must(batch.Close())
				}
				b.ReportMetric(float64(total)/float64(b.N), "nodes")
			})
		}
	}
}
