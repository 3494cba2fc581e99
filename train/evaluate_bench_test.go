package train_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

// fewLabels returns a random graph with the degree, the features, the classes and the shares
// of the splits of papers100M.
func fewLabels(nodes int) (g *dataset.Graph, err error) {
	const degree, width, classes = 29, 128, 172
	r := rand.New(rand.NewPCG(1, 2))
	var rows, cols []int32
	for range nodes * degree / 2 {
		i, j := r.Int32N(int32(nodes)), r.Int32N(int32(nodes))
		rows, cols = append(rows, i, j), append(cols, j, i)
	}
	x := &dataset.Dense{Rows: nodes, Cols: width, Values: make([]float32, nodes*width)}
	for i := range x.Values {
		x.Values[i] = r.Float32() - 0.5
	}
	g = &dataset.Graph{Features: &dataset.Features{Dense: x}, Classes: classes}
	for class := range classes {
		g.LabelNames = append(g.LabelNames, fmt.Sprint(class))
	}
	for node := range int32(nodes) {
		switch g.Labels = append(g.Labels, r.Int32N(classes)); {
		case node%1000 < 11:
			g.Train = append(g.Train, node)
		case node%1000 < 12:
			g.Val = append(g.Val, node)
		case node%1000 < 14:
			g.Test = append(g.Test, node)
		default:
			g.Labels[node] = dataset.NoLabel
		}
	}
	g.Adjacency, err = hostcsr.FromCOO[float32](nodes, nodes, rows, cols, nil)
	return g, err
}

// BenchmarkEvaluation reports the time of an epoch's training, and that of its evaluation. It
// can run under mpirun, with -benchtime 1x.
func BenchmarkEvaluation(b *testing.B) {
	h, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	g, err := fewLabels(200_000)
	if err != nil {
		b.Fatal(err)
	}
	err = dist.Run(func(group *dist.Group) error {
		for layers, fanout := range []string{2: "15,10", 3: "15,10,5"} {
			if fanout == "" {
				continue
			}
			b.Run(fanout, func(b *testing.B) {
				s, _ := train.Recipe("sage")
				s.Layers, s.Hidden, s.Fanout, s.Batch, s.Epochs = layers, 256, fanout, 1024, 2+b.N
				var ends []time.Time
				result, err := train.ClassifyNodes(b.Context(), h, g, s, train.Options{Group: group, Progress: func(train.Epoch) { ends = append(ends, time.Now()) }})
				if err != nil {
					b.Fatal(err)
				}
				whole := ends[len(ends)-1].Sub(ends[0]) / time.Duration(len(ends)-1)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(1e3*result.EpochTime.Seconds(), "ms/training")
				b.ReportMetric(1e3*(whole-result.EpochTime).Seconds(), "ms/evaluation")
			})
		}
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
}
