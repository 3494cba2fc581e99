package train_test

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

func TestEveryModelLearns(t *testing.T) {
	if testing.Short() {
		t.Skip("repeats the same kernels for many epochs")
	}
	for _, model := range train.Models() {
		for _, dtype := range []string{"f32", "bf16"} {
			t.Run(model+"/"+dtype, func(t *testing.T) {
				gputest.Run(t, func(c *gputest.Case) {
					s := small(model, 30, func(s *train.Settings) { s.DType, s.Dropout, s.Rate = dtype, 0, 0.05 })
					for features, g := range map[string]*dataset.Graph{"sparse": ring(), "dense": measuredRing(), "no": bareRing()} {
						if model == "gin" && features != "dense" {
							continue
						}
						result := classify(c, g, s, train.Options{})
						if first := result.Epochs[0]; result.Last.Loss > first.Loss/2 || features != "no" && result.Last.TestAccuracy < 0.6 {
							c.Errorf("with %s features it goes from %+v to %+v", features, first, result.Last)
						}
					}
				})
			})
		}
	}
}

func TestEverySettingCounts(t *testing.T) {
	type s = *train.Settings
	onCPU(t, func(c *gputest.Case) {
		for i, test := range []struct {
			model  string
			change func(s)
		}{
			{"gcn", func(s) {}},
			{"gcn", inBFloat16},
			{"gcn", func(s s) { s.Seed = 0 }},
			{"gcn", func(s s) { s.Scaling = "none" }},
			{"gcn", func(s s) { s.Scaling = "columns" }},
			{"gcn", func(s s) { s.Layers = 1 }},
			{"gcn", func(s s) { s.Layers = 3 }},
			{"gcn", func(s s) { s.Hidden = 5 }},
			{"gcn", func(s s) { s.Dropout = 0 }},
			{"gcn", func(s s) { s.Optimizer = "adamw" }},
			{"gcn", func(s s) { s.Optimizer = "sgd" }},
			{"gcn", func(s s) { s.Rate = 0.02 }},
			{"gcn", func(s s) { s.WeightDecay = 0 }},
			{"gcn", func(s s) { s.Schedule = "cosine" }},
			{"gcn", func(s s) { s.Clip = 0.01 }},
			{"gat", func(s s) { s.Heads = 3 }},
			{"sage", func(s s) { s.Aggregator = "max" }},
			{"rgcn", func(s s) { s.Bases = 2 }},
			{"gin", func(s s) { s.Batch = 5 }},
			{"gin", func(s s) { s.Folds = 1 }},
			{"gin", func(s s) { s.Seed = 2 }},
		} {
			g := must(dataset.Generate(1))
			loss := func(s train.Settings) float64 { return classify(c, g, s, train.Options{}).Last.Loss }
			if before, after := loss(small(test.model, 3)), loss(small(test.model, 3, test.change)); (before == after) != (i == 0) {
				c.Errorf("case %d: the loss goes from %v to %v", i, before, after)
			}
		}
	})
}

func TestStepScheduleCountsEpochs(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for _, model := range []string{"gcn", "gin"} {
			epochs := func(schedule string) []train.Epoch {
				return classify(c, ring(), small(model, 52, func(s *train.Settings) { s.Schedule = schedule }), train.Options{}).Epochs
			}
			if steady, halved := epochs("constant"), epochs("step"); steady[49].Loss != halved[49].Loss || steady[51].Loss == halved[51].Loss {
				c.Errorf("%s ends with %v, and with halving %v", model, steady[49:], halved[49:])
			}
		}
	})
}

func TestThreadsMakeNoDifference(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	onCPU(t, func(c *gputest.Case) {
		g := must(dataset.Generate(1))
		for _, model := range train.Models() {
			last := func(threads int) string {
				runtime.GOMAXPROCS(threads)
				return fmt.Sprint(classify(c, g, small(model, 3), train.Options{}).Last)
			}
			if one, five := last(1), last(5); one != five {
				c.Errorf("%s: one thread gives %s, and five give %s", model, one, five)
			}
		}
	})
}

// The collector runs only to measure, so that it cannot hide a leak on the device.
func TestMemoryStaysFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("takes 10,000 steps")
	}
	goMemory := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The first leaves what pools and cleanups held.
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, s := range []train.Settings{
		small("gcn", 10_000),
		small("gin", 500, func(s *train.Settings) { s.Layers, s.Folds, s.Batch = 1, 1, 7 }), // not captured
	} {
		t.Run(s.Model, func(t *testing.T) {
			defer debug.SetGCPercent(debug.SetGCPercent(-1))
			gputest.Run(t, func(c *gputest.Case) {
				const warmUp = 50
				var device handle.MemoryStats
				var host int64
				classify(c, ring(), s, train.Options{Dir: c.TempDir(), Progress: func(e train.Epoch) {
					switch got := c.H.Memory(); {
					case e.Number == warmUp:
						device, host = got, goMemory()
					case e.Number > warmUp && (got.InUse != device.InUse || s.Model != "gin" && got != device):
						c.Fatalf("epoch %d has %+v, and epoch %d had %+v", e.Number, got, warmUp, device)
					case e.Number == s.Epochs: // The metrics take 32 bytes an epoch, and room to grow.
						if grown := goMemory() - host; grown > 48*int64(s.Epochs)+64<<10 {
							c.Errorf("Go's memory grows by %d bytes", grown)
						}
					}
				}})
			})
		})
	}
}

func TestBestEpochAndPatience(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		g := ring()
		var seen []train.Epoch
		result := classify(c, g, small("gcn", 100), train.Options{Progress: func(e train.Epoch) { seen = append(seen, e) }})
		want := slices.MaxFunc(seen, func(a, b train.Epoch) int { return cmp.Compare(a.ValAccuracy, b.ValAccuracy) })
		if !slices.Equal(result.Epochs, seen) || result.Best != want || result.Last.Number != 100 || want.Number == 1 || want.Number == 100 {
			c.Errorf("got %+v of %+v", result, seen)
		}

		patient := classify(c, g, small("gcn", 100, func(s *train.Settings) { s.Patience = 7 }), train.Options{})
		if patient.Last.Number != patient.Best.Number+7 || patient.Last != seen[patient.Last.Number-1] {
			c.Errorf("with a patience of 7 the best is %+v, and the last %+v", patient.Best, patient.Last)
		}

		g.Val = nil
		best := classify(c, g, small("gcn", 3), train.Options{}).Best
		if best.Number != 3 || !math.IsNaN(best.ValAccuracy) || best.TestAccuracy != seen[2].TestAccuracy {
			c.Errorf("without validation nodes the best is %+v", best)
		}
	})
}

func TestFailures(t *testing.T) {
	type call struct {
		*dataset.Graph
		train.Settings
		train.Options
	}
	onCPU(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want  string
			kind  error
			spoil func(c *call)
		}{
			{`model is "cnn"`, handle.ErrArgument, func(c *call) { c.Model = "cnn" }},
			{"gin is for graphs", handle.ErrArgument, func(c *call) { c.Settings = small("gin", 1) }},
			{"epochs is 0", handle.ErrArgument, func(c *call) { c.Epochs = 0 }},
			{"heads is 2, but does not apply to gcn", handle.ErrArgument, func(c *call) { c.Heads = 2 }},
			{"dropout is 1", handle.ErrArgument, func(c *call) { c.Dropout = 1 }},
			{"rate is NaN", handle.ErrArgument, func(c *call) { c.Rate = math.NaN() }},
			{"no validation split", handle.ErrArgument, func(c *call) { c.Val, c.Patience = nil, 3 }},
			{"Dir is empty", handle.ErrArgument, func(c *call) { c.Resume = true }},
			{"reserved", handle.ErrArgument, func(c *call) { c.Metadata = map[string]string{"edgewise.run": ""} }},
			{"is nil", handle.ErrArgument, func(c *call) { c.Graph = nil }},
			{"either Sparse or Dense", handle.ErrArgument, func(c *call) { c.Features.Sparse = nil }},
			{"have 0 values", handle.ErrShape, func(c *call) { c.Features = &dataset.Features{Dense: &dataset.Dense{Rows: 24, Cols: 1}} }},
			{"features hold NaN", handle.ErrArgument, func(c *call) { c.Graph = measuredRing(); c.Features.Dense.Values[5] = float32(math.NaN()) }},
			{"23 labels", handle.ErrShape, func(c *call) { c.Labels = c.Labels[1:] }},
			{"2 LabelNames", handle.ErrShape, func(c *call) { c.LabelNames = c.LabelNames[1:] }},
			{"no nodes with labels", handle.ErrArgument, func(c *call) { c.Train = nil }},
			{"node 24", handle.ErrArgument, func(c *call) { c.Test[0] = 24 }},
			{"label -1", handle.ErrArgument, func(c *call) { c.Labels[0] = dataset.NoLabel }},
			{"relation 2", handle.ErrArgument, func(c *call) { c.Settings, c.Relations.Relation[0] = small("rgcn", 1), 2 }},
			{"layer1.weight", handle.ErrOutOfMemory, func(c *call) {
				c.Features.Sparse = must(hostcsr.FromCOO(24, math.MaxInt32, []int{0}, []int{0}, []float32{1}))
			}},
		} {
			call := &call{ring(), small("gcn", 1), train.Options{}}
			test.spoil(call)
			_, err := train.ClassifyNodes(c.Context(), c.H, call.Graph, call.Settings, call.Options)
			wantError(c, err, test.kind, test.want)
		}
		_, err := train.ClassifyGraphs(c.Context(), c.H, paths(), small("gcn", 1), train.Options{})
		wantError(c, err, handle.ErrArgument, "gcn is for nodes")
		_, err = train.ClassifyGraphs(c.Context(), c.H, paths(), small("gin", 1, func(s *train.Settings) { s.Folds = 15 }), train.Options{})
		wantError(c, err, handle.ErrArgument, "15")
	})
}

func TestSplitsShareNoNode(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for want, spoil := range map[string]func(g *dataset.Graph){
			"node 0 is in both Train and Test": func(g *dataset.Graph) { g.Test = g.Train },
			"node 3 is in both Train and Val":  func(g *dataset.Graph) { g.Val = append(g.Val, 3) },
			"node 4 is in both Val and Test":   func(g *dataset.Graph) { g.Test = append(g.Test, 4) },
			"node 6 is twice in Train":         func(g *dataset.Graph) { g.Train = append(g.Train, 6) },
			"node 2 is twice in Test":          func(g *dataset.Graph) { g.Test = append(g.Test, 2) },
		} {
			g := ring()
			spoil(g)
			for _, s := range []train.Settings{small("gcn", 1), small("gcn", 1, inBatches("2,2", 4))} {
				_, err := try(c.Context(), c.H, g, s, train.Options{})
				wantError(c, err, handle.ErrArgument, want)
			}
		}
	})
}

// A batch of one graph then has no row for batch norm, or one.
func TestGraphsWithoutNodesOrEdgesTrain(t *testing.T) {
	graphs := &dataset.Collection{
		Adjacency: must(hostcsr.FromCOO[float32](3, 3, []int{}, []int{}, nil)), GraphOf: []int32{1, 3, 3}, Labels: []int32{0, 1, 0, 1}, Classes: 2,
	}
	gputest.Run(t, func(c *gputest.Case) {
		for batch := range 4 {
			dir := c.TempDir()
			_, err := train.ClassifyGraphs(c.Context(), c.H, graphs, small("gin", 2, inBatches("", batch+1)), train.Options{Dir: dir})
			c.Must(err)
			_, err = train.PredictGraphs(c.H, dir, graphs, train.PredictOptions{})
			c.Must(err)
		}
	})
}
