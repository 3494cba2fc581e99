package train_test

import (
	"errors"
	"flag"
	"math"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
	"github.com/edgewise-go/edgewise/train"
)

var full = flag.Bool("full", false, "measure the published accuracies on the CPU too, which takes minutes")

// TestPublishedAccuracy logs the table of docs/performance.md: the mean test accuracy
// of each recipe over the seeds 1 to 10. A GPU measures all of it. Without -full the
// CPU measures only the GCN in float32.
func TestPublishedAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains many models")
	}
	for _, test := range []struct {
		model, folder, data string
		least               float64
	}{
		{"gcn", "planetoid", "cora", 0.81},
		{"gcn", "planetoid", "citeseer", 0.70},
		{"sage", "planetoid", "cora", 0.80},
		{"gat", "planetoid", "cora", 0.82},
		{"gat", "planetoid", "citeseer", 0.71},
		{"rgcn", "relational", "aifb", 0.94},
		{"gin", "tu", "MUTAG", 0.82},
	} {
		t.Run(test.model+"-"+test.data, func(t *testing.T) {
			dir := datadir.Path(t, test.folder, test.data)
			gputest.Run(t, func(c *gputest.Case) {
				everything := *full || c.H.Backend() == handle.CUDA
				if !everything && test.model != "gcn" {
					c.Skip("on the CPU this needs -full")
				}
				s := must(train.Recipe(test.model))
				single := meanAccuracy(c, dir, s)
				if single < test.least {
					c.Errorf("want at least %v", test.least)
				}
				if inBFloat16(&s); everything && math.Abs(meanAccuracy(c, dir, s)-single) > 0.01 {
					c.Error("want bfloat16 within 0.01 of float32")
				}
			})
		})
	}
}

// TestDefaultAccuracy logs the table of docs/performance.md for the settings that suit each set: the
// mean test score over the seeds 1 to 5. On the CPU it needs -full.
func TestDefaultAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains many models")
	}
	for _, test := range []struct {
		data, metric string
		goal         float64
	}{{"minesweeper.npz", "auc", 0.92}, {"ogbg_molesol", "rmse", 1.17}, {"cora-typed", "accuracy", 0.70}} {
		t.Run(test.data, func(t *testing.T) {
			dir := datadir.Path(t, "tasks", test.data)
			gputest.Run(t, func(c *gputest.Case) {
				if !*full && c.H.Backend() == handle.CPU {
					c.Skip("on the CPU this needs -full")
				}
				var data any
				var s train.Settings
				if must(dataset.Detect(dir)).IsCollection() {
					graphs := must(dataset.LoadCollection(dir, dataset.Options{}))
					data, s = graphs, must(train.RecipeFor(graphs, ""))
				} else {
					g := must(dataset.Load(dir, dataset.Options{}))
					data, s = g, must(train.RecipeFor(g, ""))
				}
				s.Metric = test.metric
				if mean := meanScore(c, dir, data, s, 5); (mean < test.goal) != (test.metric == "rmse") {
					c.Errorf("the goal is %v", test.goal)
				}
			})
		})
	}
}

// TestSampledAccuracy holds GraphSAGE on batches against its recipe on the whole graph.
// With four steps in an epoch, a quarter of the epochs are as many steps.
func TestSampledAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains many models")
	}
	dir := datadir.Path(t, "planetoid", "cora")
	gputest.Run(t, func(c *gputest.Case) {
		s := must(train.Recipe("sage"))
		whole := meanAccuracy(c, dir, s)
		s.Fanout, s.Batch, s.Epochs = "5,5", 35, s.Epochs/4
		if sampled := meanAccuracy(c, dir, s); math.Abs(sampled-whole) > 0.015 {
			c.Errorf("the accuracy is %v, and on the whole graph %v", sampled, whole)
		}
	})
}

// TestLinkAccuracy is [TestDefaultAccuracy] for links.
func TestLinkAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("trains many models")
	}
	for _, test := range []struct {
		folder, data string
		goal         float64
	}{{"tasks", "lastfm", 0.245}, {"tasks", "bitcoin-otc", 0.87}, {"planetoid", "cora", 0.90}} {
		t.Run(test.data, func(t *testing.T) {
			dir := datadir.Path(t, test.folder, test.data)
			gputest.Run(t, func(c *gputest.Case) {
				if !*full && c.H.Backend() == handle.CPU {
					c.Skip("on the CPU this needs -full")
				}
				g := must(dataset.Load(dir, dataset.Options{Task: dataset.Link}))
				if meanScore(c, dir, g, must(train.RecipeFor(g, "")), 5) < test.goal {
					c.Errorf("the goal is %v", test.goal)
				}
			})
		})
	}
}

func meanAccuracy(c *gputest.Case, dir string, s train.Settings) float64 {
	if s.Model == "gin" {
		return meanScore(c, dir, must(dataset.LoadCollection(dir, dataset.Options{})), s, 10)
	}
	return meanScore(c, dir, must(dataset.Load(dir, dataset.Options{})), s, 10)
}

// meanScore trains the seeds side by side, each on a handle of its own.
func meanScore(c *gputest.Case, dir string, data any, s train.Settings, seeds int) (mean float64) {
	results := make([]train.Result, seeds)
	var running errgroup.Group
	running.SetLimit(runtime.GOMAXPROCS(0))
	for i := range seeds {
		running.Go(func() error {
			h, err := handle.New(handle.Options{Device: c.H.Backend()})
			if s := s; err == nil {
				s.Seed = uint64(i + 1)
				results[i], err = learn(c.Context(), h, data, s, train.Options{})
			}
			return errors.Join(err, h.Close())
		})
	}
	c.Must(running.Wait())
	lowest, highest := math.Inf(1), 0.0
	for _, result := range results {
		score := result.Best.TestScore
		mean, lowest, highest = mean+score/float64(seeds), min(lowest, score), max(highest, score)
	}
	c.Logf("| %s | %s | %v | %s | %s %.4f | %.3f to %.3f | %.3f without a model |",
		s.Model, filepath.Base(dir), c.H.Backend(), s.DType, results[0].Metric, mean, lowest, highest, results[0].Baseline)
	return mean
}
