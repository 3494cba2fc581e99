package train_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

var sampledModels = []string{"gcn", "sage", "gat", "gatv2", "transformer", "rgcn"}

func inBatches(fanout string, batch int) func(*train.Settings) {
	return func(s *train.Settings) { s.Fanout, s.Batch = fanout, batch }
}

// tangle returns a directed graph with weights, some loops, a node without edges, and
// dense features that hint at the classes.
func tangle(nodes, width int) *dataset.Graph {
	r := rand.New(rand.NewPCG(1, 0))
	g := &dataset.Graph{Classes: 3, Features: &dataset.Features{Dense: &dataset.Dense{Rows: nodes, Cols: width}}}
	var targets, sources []int
	var weights []float32
	for node := range nodes {
		for range min(node, 1+r.IntN(8)) {
			targets, sources, weights = append(targets, node), append(sources, 1+r.IntN(nodes-1)), append(weights, 0.5+r.Float32())
		}
		for j := range width {
			g.Features.Dense.Values = append(g.Features.Dense.Values, r.Float32()+float32((node+j)%3))
		}
		split := []*[]int32{&g.Train, &g.Train, &g.Val, &g.Test}[node%4]
		g.Labels, *split = append(g.Labels, int32(node%3)), append(*split, int32(node))
	}
	g.Adjacency = must(hostcsr.FromCOO(nodes, nodes, targets, sources, weights))
	return g
}

func withFeatures(g *dataset.Graph, x *dataset.Features) *dataset.Graph {
	changed := *g
	changed.Features = x
	return &changed
}

func TestAllNeighboursInOneBatchAreTheWholeGraph(t *testing.T) {
	g := tangle(60, 5)
	for _, model := range sampledModels {
		for features, g := range map[string]*dataset.Graph{"dense": g, "no": withFeatures(g, nil), "sparse": ring()} {
			t.Run(model+"/"+features, func(t *testing.T) {
				gputest.Run(t, func(c *gputest.Case) {
					s := small(model, 3, func(s *train.Settings) { s.Optimizer, s.Rate = "sgd", 0.3 })
					whole, sampled := train.Options{Dir: c.TempDir()}, train.Options{Dir: c.TempDir()}
					want := classify(c, g, s, whole).Epochs
					inBatches("all,9", 1000)(&s)
					for i, got := range classify(c, g, s, sampled).Epochs {
						near := math.Abs(got.Loss-want[i].Loss) < 1e-5
						if got.Loss = want[i].Loss; !near || got != want[i] {
							c.Errorf("epoch %d differs in its loss (%v), or is %+v and not %+v", i+1, !near, got, want[i])
						}
					}
					predictions := predict(c, whole.Dir, g)
					wantNear(c, predict(c, sampled.Dir, g), predictions)
					wantNear(c, must(train.PredictNodes(c.H, whole.Dir, g, train.PredictOptions{Place: sample.Host})), predictions)
				})
			})
		}
	}
}

// A GPU takes these features in one pass, which must drop what the whole graph's step does.
func TestJoinedFeaturesAreTheWholeGraph(t *testing.T) {
	g := tangle(60, 8)
	g.Adjacency = must(hostcsr.FromCOO(60, 60, slices.Repeat(ids.Range(0, 60), 2), slices.Concat(ids.Range(7, 60), ids.Range(0, 7), ids.Range(30, 60), ids.Range(0, 30)), g.Features.Dense.Values[:120]))
	gputest.Run(t, func(c *gputest.Case) {
		for i, model := range []string{"sage", "gcn", "sage"} {
			s := small(model, 3, func(s *train.Settings) { s.Optimizer, s.Rate, s.Dropout, s.Layers = "sgd", 0.3, 0.4, 1+i })
			want := classify(c, g, s, train.Options{}).Last.Loss
			inBatches("9"+strings.Repeat(",9", i), 1000)(&s)
			if got := classify(c, g, s, train.Options{}).Last.Loss; math.Abs(got-want) > 1e-5 {
				c.Errorf("the loss of %s is %v, and on the whole graph %v", model, got, want)
			}
		}
	})
}

func TestSampledRelationsAreTheWholeGraph(t *testing.T) {
	for name, change := range map[string]func(*train.Settings){
		"plain": func(*train.Settings) {}, "bases": func(s *train.Settings) { s.Bases = 2 }, "residual": inResidual, "one layer": func(s *train.Settings) { s.Layers = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				for _, g := range []*dataset.Graph{bareRing(), town(true, false, "relation").load(c, dataset.Options{}), shops()} {
					s := small("rgcn", 3, change, func(s *train.Settings) { s.Optimizer, s.Rate, s.Dropout = "sgd", 0.3, 0.2 })
					want := classify(c, g, s, train.Options{}).Last
					inBatches("all"+strings.Repeat(",all", s.Layers-1), 1000)(&s)
					if got := classify(c, g, s, train.Options{Place: sample.Host}).Last; math.Abs(got.Loss-want.Loss) > 1e-5 || got.ValAccuracy != want.ValAccuracy {
						c.Errorf("batches give %+v, and the whole graph %+v", got, want)
					}
				}
			})
		})
	}
}

func TestEverySampledModelLearns(t *testing.T) {
	g := tangle(60, 5)
	rowPtr, colIdx, _ := g.Adjacency.Raw()
	var targets, sources []int32
	for node := range int32(60) { // Each edge is moved to a source of its target's class.
		for _, source := range colIdx[rowPtr[node]:rowPtr[node+1]] {
			targets, sources = append(targets, node), append(sources, source-source%3+node%3)
		}
	}
	g.Adjacency = must(hostcsr.FromCOO[float32](60, 60, targets, sources, nil))
	for _, model := range sampledModels {
		for _, dtype := range []string{"f32", "bf16"} {
			t.Run(model+"/"+dtype, func(t *testing.T) {
				gputest.Run(t, func(c *gputest.Case) {
					s := small(model, 12, inBatches("2,2", 11), func(s *train.Settings) { s.DType, s.Dropout, s.Rate = dtype, 0.1, 0.04 })
					if result := classify(c, g, s, train.Options{}); result.Last.Loss > result.Epochs[0].Loss/2 || result.Best.TestAccuracy < 0.8 {
						c.Errorf("it goes from %+v to %+v", result.Epochs[0], result.Last)
					}
				})
			})
		}
	}
}

// With a rate too small to change a weight, the batches' losses must add up to the whole graph's.
func TestTheLossIsTheMeanOverTheNodes(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g, s := tangle(60, 5), small("sage", 1, func(s *train.Settings) { s.Dropout, s.Rate = 0, 1e-20 })
		loss := func(change func(*train.Settings)) float64 {
			change(&s)
			return classify(c, g, s, train.Options{}).Last.Loss
		}
		if whole, uneven, few := loss(inBatches("", 0)), loss(inBatches("-1,-1", 13)), loss(inBatches("1,1", 13)); math.Abs(whole-uneven) > 1e-6 || math.Abs(whole-few) < 1e-4 {
			c.Errorf("the whole graph gives %v, uneven batches %v, and few neighbours %v", whole, uneven, few)
		}
	})
}

// mapped returns the features x from a file.
func mapped(t testing.TB, x *dataset.Dense) *dataset.Features {
	dir := t.TempDir()
	file := must(os.Create(filepath.Join(dir, "features.npy")))
	edges := fmt.Sprintf("%%%%MatrixMarket matrix coordinate pattern general\n%d %d 1\n1 2\n", x.Rows, x.Rows)
	if err := errors.Join(npy.Write(file, x.Values, x.Rows, x.Cols), file.Close(), os.WriteFile(filepath.Join(dir, "edges.mtx"), []byte(edges), 0o600)); err != nil {
		t.Fatal(err)
	}
	g := must(dataset.Load(dir, dataset.Options{MapFeatures: true}))
	t.Cleanup(func() { _ = g.Close() })
	if !g.Features.Mapped() {
		t.Fatal("the features are not mapped")
	}
	return g.Features
}

func TestEveryPlaceGivesTheSameFiles(t *testing.T) {
	for name, s := range map[string]train.Settings{
		"joined": small("sage", 2, inBatches("3,2", 8), inBFloat16),
		"gcn":    small("gcn", 2, inBatches("3,2", 8)),
		"sage":   small("sage", 2, inBatches("3,2", 8), func(s *train.Settings) { s.Scaling = "none" }),
		"gat":    small("gat", 2, inBatches("3,2", 8), inBFloat16, func(s *train.Settings) { s.Scaling = "rows" }),
		"rgcn":   small("rgcn", 2, inBatches("3,2", 8)),
	} {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				g := tangle(60, 130)
				if name == "joined" { // A GPU takes a multiple of 4 features in one pass.
					g = tangle(60, 132)
				}
				want := files(saved(c, g, s))
				for _, g := range []*dataset.Graph{g, withFeatures(g, mapped(c, g.Features.Dense))} {
					for _, place := range []sample.Place{sample.Device, sample.Host} {
						options := train.Options{Dir: c.TempDir(), Place: place}
						if classify(c, g, s, options); files(options.Dir) != want {
							c.Errorf("the files differ in place %d, with mapped features: %v", place, g.Features.Mapped())
						}
					}
				}
			})
		})
	}
}

func TestFeaturesLargerThanTheDevice(t *testing.T) {
	const limit = 2 << 20
	g, s := tangle(3000, 256), small("sage", 1, inBatches("3,3", 16))
	g.Train = g.Train[:64]
	gputest.Run(t, func(c *gputest.Case) {
		capped := must(handle.New(handle.Options{Device: c.H.Backend(), MemoryLimit: limit}))
		defer capped.Close()
		_, err := try(c.Context(), capped, g, small("sage", 1), train.Options{})
		wantError(c, err, handle.ErrOutOfMemory, "")

		want, dir := saved(c, g, s), c.TempDir()
		must(try(c.Context(), capped, g, s, train.Options{Dir: dir}))
		if files(dir) != files(want) {
			c.Error("the cap changes the files")
		}
		wantNear(c, must(train.PredictNodes(capped, dir, g, train.PredictOptions{})), predict(c, want, g))
	})
}

func TestAStepHoldsItsFeaturesOnce(t *testing.T) {
	const nodes, width = 400, 10<<10 + 512 // A GPU would pad a smaller batch, to replay its step.
	g := tangle(nodes, width)
	g.Val, g.Test = nil, nil
	gputest.Run(t, func(c *gputest.Case) {
		c.H.ResetPeak()
		classify(c, g, small("sage", 1, inBatches("all,all", nodes)), train.Options{Place: sample.Host})
		if peak, features := c.H.Memory().Peak, int64(4*nodes*width); peak < features/2 || peak > features*7/4 {
			c.Errorf("the peak is %d bytes, and the features take %d", peak, features)
		}
	})
}

// fuse is a context that ends once it has been asked so many times.
type fuse struct {
	context.Context
	left atomic.Int32
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestStoppingWithinAnEpoch(t *testing.T) {
	g, s := tangle(16, 5), small("gcn", 4, inBatches("1,1", 2))
	gputest.Run(t, func(c *gputest.Case) {
		want := files(saved(c, g, s))
		for _, test := range []struct {
			saveEvery time.Duration
			questions int32 // after epoch 2: one before the next, one for each of 4 batches, and then in evaluating
			says      string
			epochs    int
		}{
			{1, 3, "stopped in epoch 3", 2},
			{1, 5, "stopped in epoch 3", 2},
			{time.Hour, 3, "stopped after 3", 3}, // Epoch 2 has not been saved.
		} {
			ctx := &fuse{Context: c.Context()}
			ctx.left.Store(1000)
			options := train.Options{Dir: c.TempDir(), SaveEvery: test.saveEvery, Progress: func(e train.Epoch) {
				if e.Number == 2 {
					ctx.left.Store(test.questions)
				}
			}}
			_, err := try(ctx, c.H, g, s, options)
			if wantError(c, err, context.Canceled, test.says); len(must(train.Inspect(options.Dir)).Epochs) != test.epochs {
				c.Errorf("%+v: the checkpoint has other epochs", test)
			}
			if classify(c, g, s, train.Options{Dir: options.Dir, Resume: true}); files(options.Dir) != want {
				c.Errorf("%+v: the files differ", test)
			}
		}
	})
}

func TestSampledFailures(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for want, s := range map[string]train.Settings{
			"for 3 layers":             small("gcn", 1, inBatches("2,2,2", 4)),
			`"2,0"`:                    small("gcn", 1, inBatches("2,0", 4)),
			`"2,"`:                     small("gcn", 1, inBatches("2,", 4)),
			"batch is 0":               small("gcn", 1, inBatches("2,2", 0)),
			"without a fanout":         small("gcn", 1, inBatches("", 4)),
			"cannot stay on the host:": small("gcn", 1),
		} {
			_, err := try(c.Context(), c.H, ring(), s, train.Options{Place: sample.Host})
			wantError(c, err, handle.ErrArgument, want)
		}
		dir := saved(c, ring(), small("gcn", 1))
		_, err := try(c.Context(), c.H, ring(), small("gcn", 2, inBatches("2,2", 4)), train.Options{Dir: dir, Resume: true})
		wantError(c, err, handle.ErrArgument, "fanout is 2,2, and the checkpoint was trained with none")
		_, err = train.PredictNodes(c.H, dir, ring(), train.PredictOptions{Place: 7})
		wantError(c, err, handle.ErrArgument, "Place is 7")
		_, err = try(c.Context(), c.H, ring(), small("gcn", 9, inBatches("2,2", 4), func(s *train.Settings) { s.Rate = 3e38 }), train.Options{})
		wantError(c, err, train.ErrDiverged, "in epoch 1")
	})
}
