package train_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/datadir"
	"github.com/edgewise-go/edgewise/train"
)

func classify(c *gputest.Case, g *dataset.Graph, options train.Options) train.Result {
	result, err := train.ClassifyNodes(c.Context(), c.H, g, options)
	c.Must(err)
	return result
}

func TestPublishedAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains 20 models")
	}
	for name, least := range map[string]float64{"cora": 0.81, "citeseer": 0.70} {
		t.Run(name, func(t *testing.T) {
			g, err := dataset.Load(datadir.Path(t, "planetoid", name), dataset.Options{})
			if err != nil {
				t.Fatal(err)
			}
			gputest.Run(t, func(c *gputest.Case) {
				const seeds = 10
				var result train.Result
				mean := 0.0
				for seed := range uint64(seeds) {
					result = classify(c, g, train.Options{Seed: seed + 1})
					mean += result.Best.TestAccuracy / seeds
				}
				if c.Logf("mean test accuracy %.4f, %v a step", mean, result.EpochTime); mean < least {
					c.Errorf("want at least %v", least)
				}
			})
		})
	}
}

func TestSeedDecidesTheBits(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		loss := func(seed uint64) float64 {
			return classify(c, train.Ring(c, 1), train.Options{Epochs: 4, Seed: seed}).Last.Loss
		}
		if first, again, other := loss(1), loss(1), loss(2); first != again || first == other {
			c.Errorf("seeds 1, 1 and 2 give the losses %v, %v and %v", first, again, other)
		}
	})
}

func TestThreadsMakeNoDifference(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		g, err := dataset.Generate(1)
		c.Must(err)
		last := func(threads int) train.Epoch {
			runtime.GOMAXPROCS(threads)
			return classify(c, g, train.Options{Epochs: 20}).Last
		}
		if one, five := last(1), last(5); one != five {
			c.Errorf("one thread gives %+v, and five give %+v", one, five)
		}
	})
}

func TestMemoryStaysFlat(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	gputest.Run(t, func(c *gputest.Case) {
		options := train.Options{Epochs: 1000}
		if testing.Short() {
			options.Epochs = 5
		}
		var warm handle.MemoryStats
		options.Progress = func(e train.Epoch, _ int) {
			if got := c.H.Memory(); e.Number == 1 {
				warm = got
			} else if got != warm {
				c.Fatalf("epoch %d has %+v, and the first had %+v", e.Number, got, warm)
			}
		}
		classify(c, train.Ring(c, 1), options)
	})
}

func TestBestEpoch(t *testing.T) {
	if testing.Short() {
		t.Skip("repeats the same kernels for 23 epochs")
	}
	gputest.Run(t, func(c *gputest.Case) {
		g := train.Ring(c, 3)
		var seen []train.Epoch
		options := train.Options{Epochs: 20, Progress: func(e train.Epoch, epochs int) {
			if seen = append(seen, e); e.Number != len(seen) || epochs != 20 {
				c.Errorf("call %d is for epoch %d of %d", len(seen), e.Number, epochs)
			}
		}}
		result := classify(c, g, options)
		want := slices.MaxFunc(seen, func(a, b train.Epoch) int { return cmp.Compare(a.ValAccuracy, b.ValAccuracy) })
		if result.Best != want || result.Last != seen[19] || want.Number == 1 || want.Number == 20 {
			c.Errorf("got %+v of %+v", result, seen)
		}

		g.Val = nil
		best := classify(c, g, train.Options{Epochs: 3}).Best
		if best.Number != 3 || !math.IsNaN(best.ValAccuracy) || best.TestAccuracy != seen[2].TestAccuracy {
			c.Errorf("without validation nodes the best is %+v", best)
		}
	})
}

func TestCancel(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		ctx, cancel := context.WithCancel(c.Context())
		defer cancel()
		result, err := train.ClassifyNodes(ctx, c.H, train.Ring(c, 1), train.Options{Progress: func(e train.Epoch, _ int) {
			if e.Number == 2 {
				cancel()
			}
		}})
		if !errors.Is(err, context.Canceled) || result.Last.Number != 2 {
			c.Errorf("got %v after epoch %d", err, result.Last.Number)
		}
	})
}

func TestFailures(t *testing.T) {
	type (
		graph   = *dataset.Graph
		options = *train.Options
	)
	gputest.RunWith(t, handle.Options{MemoryLimit: 64 << 20}, func(c *gputest.Case) {
		for _, test := range []struct {
			want  string
			kind  error
			spoil func(g graph, o options)
		}{
			{`Model is "mlp"`, handle.ErrArgument, func(_ graph, o options) { o.Model = "mlp" }},
			{"Epochs is -1", handle.ErrArgument, func(_ graph, o options) { o.Epochs = -1 }},
			{"is nil", handle.ErrArgument, func(g graph, _ options) { g.Features = nil }},
			{"23 labels", handle.ErrShape, func(g graph, _ options) { g.Labels = g.Labels[1:] }},
			{"no nodes to train on", handle.ErrArgument, func(g graph, _ options) { g.Train = nil }},
			{"node 24", handle.ErrArgument, func(g graph, _ options) { g.Test[0] = 24 }},
			{"label -1", handle.ErrArgument, func(g graph, _ options) { g.Labels[0] = dataset.NoLabel }},
			{"first.weight", handle.ErrOutOfMemory, func(g graph, _ options) {
				g.Features.Sparse = must(hostcsr.FromCOO(24, math.MaxInt32, []int{0}, []int{0}, []float32{1}))
			}},
			{"the loss is NaN in epoch 1", train.ErrDiverged, func(g graph, _ options) {
				nans := slices.Repeat([]float32{float32(math.NaN())}, len(g.Train))
				g.Features.Sparse = must(hostcsr.FromCOO(24, 24, g.Train, g.Train, nans))
			}},
		} {
			g, options := train.Ring(c, 1), train.Options{}
			test.spoil(g, &options)
			if _, err := train.ClassifyNodes(c.Context(), c.H, g, options); !errors.Is(err, test.kind) || !strings.Contains(err.Error(), test.want) {
				c.Errorf("got %v, want %q and %v", err, test.want, test.kind)
			}
		}
	})
}
