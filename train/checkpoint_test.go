package train_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/train"
)

func TestResumingGivesTheSameFiles(t *testing.T) {
	cases := map[string]train.Settings{
		"bf16":         small("gat", 5, inBFloat16, func(s *train.Settings) { s.Schedule, s.Clip, s.Optimizer = "cosine", 0.1, "adamw" }),
		"gin bf16":     small("gin", 5, inBFloat16),
		"patience":     small("gcn", 100, func(s *train.Settings) { s.Patience, s.Optimizer = 3, "sgd" }),
		"sampled":      small("sage", 5, inBatches("1,1", 3), func(s *train.Settings) { s.Schedule = "cosine" }),
		"sampled bf16": small("gat", 5, inBatches("1,1", 3), inBFloat16),
	}
	for _, model := range train.Models() {
		cases[model] = small(model, 5)
	}
	for name, s := range cases {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				whole, parts := train.Options{Dir: c.TempDir()}, train.Options{Dir: c.TempDir()}
				want := classify(c, ring(), s, whole)
				for _, stop := range []int{0, 2, 3} {
					ctx, cancel := context.WithCancel(c.Context())
					parts.Progress = func(e train.Epoch) {
						if e.Number == stop {
							cancel()
						}
					}
					parts.Progress(train.Epoch{})
					result, err := try(ctx, c.H, ring(), s, parts)
					if cancel(); !errors.Is(err, context.Canceled) || result.Last.Number != stop {
						c.Fatalf("got %v after epoch %d", err, result.Last.Number)
					}
					parts.Resume = true
				}
				for range 2 { // The second time nothing is left to do.
					got := classify(c, ring(), s, parts)
					if fmt.Sprint(got.Best, got.Epochs) != fmt.Sprint(want.Best, want.Epochs) || files(parts.Dir) != files(whole.Dir) {
						c.Errorf("the files differ, or %+v and %+v do", got, want)
					}
				}
			})
		})
	}
}

func TestResumingWithMoreEpochs(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for _, model := range []string{"sage", "gin"} {
			dir := saved(c, bareRing(), small(model, 3))
			classify(c, bareRing(), small(model, 6), train.Options{Dir: dir, Resume: true})
			if files(dir) != files(saved(c, bareRing(), small(model, 6))) {
				c.Errorf("%s: 3 epochs and 3 more are not 6", model)
			}
		}
	})
}

func TestRefusalsLeaveTheCheckpoint(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		s := small("gcn", 3)
		dir := saved(c, ring(), s)
		before := files(dir)
		changed := func(change func(g *dataset.Graph)) *dataset.Graph { g := ring(); change(g); return g }
		for _, test := range []struct {
			want string
			g    *dataset.Graph
			s    train.Settings
		}{
			{"model is gat, and the checkpoint was trained with gcn", ring(), small("gat", 3)},
			{"rate is 0.5, and the checkpoint was trained with 0.01", ring(), small("gcn", 3, func(s *train.Settings) { s.Rate = 0.5 })},
			{"epochs is 2, and the checkpoint has completed 3", ring(), small("gcn", 2)},
			{"other data", measuredRing(), s},
			{"other data", changed(func(g *dataset.Graph) { g.Adjacency = must(g.Adjacency.Transpose()) }), s},
			{"other data", changed(func(g *dataset.Graph) { g.Labels[0]++ }), s},
			{"other data", changed(func(g *dataset.Graph) { g.Val, g.Test = g.Test, g.Val }), s},
		} {
			_, err := try(c.Context(), c.H, test.g, test.s, train.Options{Dir: dir, Resume: true})
			wantError(c, err, handle.ErrArgument, test.want)
		}
		_, err := try(c.Context(), c.H, ring(), s, train.Options{Dir: dir})
		wantError(c, err, handle.ErrArgument, "holds a checkpoint already")
		_, err = try(c.Context(), c.H, ring(), s, train.Options{Dir: c.TempDir(), Resume: true})
		wantError(c, err, fs.ErrNotExist, "holds no checkpoint")
		if files(dir) != before {
			c.Error("the files changed")
		}
	})
}

func TestSavingFollowsTime(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		for every, want := range map[time.Duration]string{time.Hour: "[1 1 1]", time.Nanosecond: "[1 2 3]"} {
			dir := c.TempDir()
			var got []int
			classify(c, ring(), small("gcn", 3), train.Options{Dir: dir, SaveEvery: every, Progress: func(train.Epoch) {
				got = append(got, len(must(train.Inspect(dir)).Epochs))
			}})
			if lines := strings.Count(files(dir)[1], "\n"); fmt.Sprint(got) != want || lines != 4 {
				c.Errorf("saving every %v, the checkpoints have %v epochs, and the metrics %d lines", every, got, lines)
			}
		}
	})
}

func TestDivergenceLeavesTheLastGoodEpoch(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		// Such a decay multiplies the weights by about −1,000 in each step.
		s := small("sage", 100, func(s *train.Settings) { s.Optimizer, s.Rate, s.WeightDecay = "sgd", 1, 1000 })
		dir := c.TempDir()
		result, err := try(c.Context(), c.H, ring(), s, train.Options{Dir: dir, SaveEvery: time.Hour})
		s.Epochs = result.Last.Number
		wantError(c, err, train.ErrDiverged, fmt.Sprintf("in epoch %d;", s.Epochs+1))
		wantError(c, err, train.ErrDiverged, fmt.Sprintf("keeps the checkpoint of epoch %d", s.Epochs))
		if s.Epochs < 3 || files(dir)[1] != files(saved(c, ring(), s))[1] {
			c.Errorf("the metrics are %s", files(dir)[1])
		}
		for name, tensor := range must(tensorfile.Read(filepath.Join(dir, checkpointFile))).Tensors {
			for _, v := range tensorfile.Values[float64](tensor) {
				if math.IsNaN(v) || math.IsInf(v, 0) {
					c.Fatalf("%s holds %v", name, v)
				}
			}
		}

		s.Rate, dir = 3e38, c.TempDir()
		_, err = try(c.Context(), c.H, ring(), s, train.Options{Dir: dir})
		wantError(c, err, train.ErrDiverged, "in epoch 1;")
		if left := must(os.ReadDir(dir)); len(left) > 0 {
			c.Errorf("a run without a good epoch leaves %v", left)
		}
	})
}

// The files in testdata/v1 are never made again. A new version adds its own.
func TestVersion1OpensForEver(t *testing.T) {
	for _, model := range []string{"gcn", "sage", "gat", "gatv2", "transformer", "rgcn", "gin", "sampled", "gin-bf16"} {
		t.Run(model, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				dir := c.TempDir()
				c.Must(os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "v1", model))))
				summary := must(train.Inspect(dir))
				g := map[string]*dataset.Graph{"gcn": measuredRing(), "sage": bareRing()}[model]
				if g == nil {
					g = ring()
				}
				tolerance := map[string]float64{"f32": 1e-4, "bf16": 0.02}[summary.Settings.DType]
				want := strings.NewReader(string(must(os.ReadFile(filepath.Join(dir, "predictions.txt")))))
				for i, got := range predict(c, dir, g) {
					var p train.Prediction
					must(fmt.Fscan(want, &p.Label, &p.Probability))
					if got.Label != p.Label || math.Abs(got.Probability-p.Probability) > tolerance {
						c.Errorf("row %d is %v, and was %v", i, got, p)
					}
				}
				summary.Settings.Epochs++
				result := classify(c, g, summary.Settings, train.Options{Dir: dir, Resume: true})
				if result.Last.Number != 31 || result.Last.Loss > result.Epochs[0].Loss/2 || summary.Metadata["note"] != "kept" {
					c.Errorf("it has %v, and goes on to %+v", summary.Metadata, result.Last)
				}
			})
		})
	}
}

// storedRuns are those in testdata/v2, with their data.
func storedRuns() map[string]any {
	typed := shops()
	for user, label := range typed.Labels[:shopUsers] {
		typed.EdgeTypes[0].Features.Dense.Values[user] += 1000 * float32(label)
	}
	return map[string]any{"typed": typed, "labels": partners(dataset.Multilabel), "bonds": bonds(dataset.Regress), "links": newcomers()}
}

// Beside each run are the loss and the validation score of the epoch that would have come next.
func TestVersion2OpensForEver(t *testing.T) {
	for name, data := range storedRuns() {
		t.Run(name, func(t *testing.T) {
			gputest.Run(t, func(c *gputest.Case) {
				dir := c.TempDir()
				c.Must(os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "v2", name))))
				var loss, score float64
				must(fmt.Sscan(string(must(os.ReadFile(filepath.Join(dir, "next.txt")))), &loss, &score))
				s := must(train.Inspect(dir)).Settings
				s.Epochs++
				got := must(learn(c.Context(), c.H, data, s, train.Options{Dir: dir, Resume: true})).Last
				if got.Number != s.Epochs || !(math.Abs(got.Loss/loss-1) < 0.02 && math.Abs(got.ValScore/score-1) < 0.05) {
					c.Errorf("it goes on to %+v, want the loss %v and the score %v", got, loss, score)
				}
			})
		})
	}
}

// The first resumption migrates the digest of the data, and the second meets the new one.
func TestVersion1RefusesOtherFeatures(t *testing.T) {
	for model, resume := range map[string]func(c *gputest.Case, s train.Settings, o train.Options, change float32) error{
		"gcn": func(c *gputest.Case, s train.Settings, o train.Options, change float32) error {
			g := measuredRing()
			g.Features.Dense.Values[5] += change
			_, err := train.ClassifyNodes(c.Context(), c.H, g, s, o)
			return err
		},
		"gin": func(c *gputest.Case, s train.Settings, o train.Options, change float32) error {
			graphs := paths()
			graphs.Features.Values[5] += change
			_, err := train.ClassifyGraphs(c.Context(), c.H, graphs, s, o)
			return err
		},
		"sampled": func(c *gputest.Case, s train.Settings, o train.Options, change float32) error {
			g := ring()
			_, _, values := g.Features.Sparse.Raw()
			values[5] += change
			_, err := train.ClassifyNodes(c.Context(), c.H, g, s, o)
			return err
		},
	} {
		onCPU(t, func(c *gputest.Case) {
			options := train.Options{Dir: c.TempDir(), Resume: true}
			c.Must(os.CopyFS(options.Dir, os.DirFS(filepath.Join("testdata", "v1", model))))
			s := must(train.Inspect(options.Dir)).Settings
			for range 2 {
				s.Epochs++
				wantError(c, resume(c, s, options, 1), handle.ErrArgument, "other data")
				c.Must(resume(c, s, options, 0))
			}
		})
	}
}

func TestUnreadableCheckpoints(t *testing.T) {
	for want, spoil := range map[string]func(f tensorfile.File){
		"version is 3, and this release reads up to 2": func(f tensorfile.File) { f.Metadata["edgewise.checkpoint"] = "3" },
		"not a checkpoint":      func(f tensorfile.File) { delete(f.Metadata, "edgewise.checkpoint") },
		"written by train.Save": func(f tensorfile.File) { delete(f.Metadata, "edgewise.run") },
		"malformed":             func(f tensorfile.File) { f.Metadata["edgewise.run"] = "{" },
		"wrong size":            func(f tensorfile.File) { delete(f.Tensors, "metrics") },
	} {
		f, dir := must(tensorfile.Read(filepath.Join("testdata", "v1", "gcn", checkpointFile))), t.TempDir()
		spoil(f)
		if err := tensorfile.Write(filepath.Join(dir, checkpointFile), f); err != nil {
			t.Fatal(err)
		}
		_, err := train.Inspect(dir)
		wantError(t, err, handle.ErrArgument, want)
	}
}
