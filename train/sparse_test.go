package train_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

// fewOfMany returns features in both forms. A node has up to five, of either sign, and
// neighbours often have the same ones.
func fewOfMany(nodes, width int) (sparse, full *dataset.Features) {
	r, x := rand.New(rand.NewPCG(2, 0)), &dataset.Dense{Rows: nodes, Cols: width, Values: make([]float32, nodes*width)}
	var rows, cols []int
	var values []float32
	for node := range nodes {
		for k := range node % 6 {
			col, v := k*width/5+r.IntN(1+k*k), float32(r.NormFloat64())
			rows, cols, values, x.Values[node*width+col] = append(rows, node), append(cols, col), append(values, v), v
		}
	}
	return &dataset.Features{Sparse: must(hostcsr.FromCOO(nodes, width, rows, cols, values))}, &dataset.Features{Dense: x}
}

func byMaximum(s *train.Settings) { s.Aggregator = "max" }

func TestSparseFeaturesStaySparse(t *testing.T) {
	const nodes, width = 200, 2000
	sparse, full := fewOfMany(nodes, width)
	weighted := tangle(nodes, 1)
	rowPtr, colIdx, _ := weighted.Adjacency.Raw()
	plain := *weighted
	plain.Adjacency = must(hostcsr.New[float32](nodes, nodes, rowPtr, colIdx, nil))
	for name, test := range map[string]struct {
		g *dataset.Graph
		s train.Settings
	}{
		"whole gcn":          {weighted, small("gcn", 2)},
		"sampled gcn":        {weighted, small("gcn", 2, inBatches("4,4", 60))},
		"sampled gat":        {weighted, small("gat", 2, inBatches("4,4", 60))},
		"maximum":            {weighted, small("sage", 2, byMaximum)},
		"unweighted maximum": {&plain, small("sage", 2, byMaximum)},
		"sampled maximum":    {weighted, small("sage", 2, byMaximum, inBatches("4,4", 99))},
	} {
		t.Run(name, func(t *testing.T) {
			// Under this limit a GPU makes only a few rows dense for the sake of speed.
			gputest.RunWith(t, handle.Options{MemoryLimit: 16 << 20, NoCuBLAS: true}, func(c *gputest.Case) {
				s := test.s
				s.Hidden, s.Dropout, s.Optimizer, s.Rate, s.Scaling = 2, 0, "sgd", 0.3, "none"
				run := func(x *dataset.Features) (train.Result, []train.Prediction) {
					g, dir := withFeatures(test.g, x), c.TempDir()
					result := classify(c, g, s, train.Options{Dir: dir})
					return result, must(train.PredictNodes(c.H, dir, g, train.PredictOptions{Place: sample.Host}))
				}
				c.H.ResetPeak()
				got, predictions := run(sparse)
				if peak := c.H.Memory().Peak; peak > 4*nodes*width/2 {
					c.Errorf("the peak is %d bytes, and dense features take %d", peak, 4*nodes*width)
				}
				want, wanted := run(full)
				if wantNear(c, predictions, wanted); math.Abs(got.Last.Loss-want.Last.Loss) > 1e-5 {
					c.Errorf("the loss is %v, and with dense features %v", got.Last.Loss, want.Last.Loss)
				}
			})
		})
	}
}

func TestTheMaximumDropsTheSameInBatches(t *testing.T) {
	sparse, _ := fewOfMany(60, 2000)
	g := withFeatures(tangle(60, 1), sparse)
	gputest.RunWith(t, handle.Options{MemoryLimit: 16 << 20, NoCuBLAS: true}, func(c *gputest.Case) {
		loss := func(change func(*train.Settings)) float64 {
			return classify(c, g, small("sage", 3, byMaximum, change), train.Options{}).Last.Loss
		}
		if whole, sampled := loss(inBatches("", 0)), loss(inBatches("all,all", 60)); math.Abs(whole-sampled) > 1e-5 {
			c.Errorf("the whole graph gives %v, and one batch of it %v", whole, sampled)
		}
	})
}

// Batches of one seed, some of which have no edge and no feature.
func TestASampledBatchOfAnySizeTrains(t *testing.T) {
	sparse, _ := fewOfMany(8, 200)
	nothing := &dataset.Features{Sparse: must(hostcsr.FromCOO[float32](8, 200, []int{}, []int{}, nil))}
	gputest.Run(t, func(c *gputest.Case) {
		for _, x := range []*dataset.Features{sparse, nothing, nil} {
			g := withFeatures(tangle(8, 1), x)
			for _, model := range sampledModels {
				classify(c, g, small(model, 1, inBatches("1,1", 1)), train.Options{})
			}
			classify(c, g, small("sage", 1, byMaximum, inBatches("1,1", 1)), train.Options{})
			classify(c, g, small("sage", 1, byMaximum), train.Options{})
		}
	})
}
