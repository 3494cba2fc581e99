package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

type trainReport struct {
	Device       string    `json:"device"`
	DeviceName   string    `json:"device_name"`
	Ranks        int       `json:"ranks"`
	Model        string    `json:"model"`
	DType        string    `json:"dtype"`
	Seed         uint64    `json:"seed"`
	Folds        int       `json:"folds,omitempty"`
	Epochs       int       `json:"epochs"`
	BestEpoch    int       `json:"best_epoch"`
	ValAccuracy  cli.Float `json:"val_accuracy"`
	TestAccuracy cli.Float `json:"test_accuracy"`
	FinalLoss    cli.Float `json:"final_loss"`
	EpochMS      cli.Float `json:"epoch_ms"`
}

func runTrain(ctx context.Context, c *cli.Call) error {
	var options train.Options
	var data source
	settingFlags(c.Flags, new(recipe.Settings))
	c.Flags.StringVar(&data.dir, "data", "", "a `folder` with edges.*, nodes.csv and perhaps features.*, a set of Planetoid or OGB, or for "+modelsThat(classifiesGraphs)+" one in the TU layout (default generated data)")
	c.Flags.BoolVar(&data.Directed, "directed", false, "send messages along an edge of -data only from its source to its target (for "+modelsThat((*recipe.Model).FollowsDirection)+")")
	c.Flags.StringVar(&options.Dir, "out", "", "a `folder` for the checkpoint, metrics.csv and "+curvesFile)
	c.Flags.BoolVar(&options.Resume, "resume", false, "go on from the checkpoint in -out, whose settings are then the defaults")
	c.Flags.DurationVar(&options.SaveEvery, "save-every", 0, "the `time` between checkpoints (default 10s, or more if saving is slow)")
	var memory int64
	memoryFlags(c.Flags, &memory, &options.Place)
	device, asJSON, force := c.DeviceFlag(), c.JSONFlag(), c.ForceFlag()
	if _, err := c.Parse(0, 0); err != nil {
		return err
	}
	return onEachRank(c, func(g *dist.Group) error {
		options.Group, options.Force = g, bool(*force)
		return trainAndReport(ctx, c, handle.Options{Device: *device, MemoryLimit: memory}, *asJSON, data, options)
	})
}

func trainAndReport(ctx context.Context, c *cli.Call, device handle.Options, asJSON bool, data source, options train.Options) error {
	settings, err := resolveSettings(givenFlags(c.Flags), options, &data)
	if err != nil {
		return err
	}
	if err := checkCurves(options); err != nil {
		return err
	}
	h, err := openRankDevice(c, options.Group, device)
	if err != nil {
		return err
	}
	defer h.Close()
	result, err := trainWithProgress(ctx, c, h, data, settings, options)
	if options.Dir != "" && len(result.Epochs) > 0 && options.Group.Rank() == 0 {
		err = cmp.Or(err, writeCurves(filepath.Join(options.Dir, curvesFile), result.Epochs))
		if errors.Is(err, context.Canceled) {
			err = fmt.Errorf("%w; the run is saved, and -resume goes on with it", err)
		}
	}
	if err != nil {
		return err
	}
	report := trainReport{
		Device: h.Backend().String(), DeviceName: h.Info().Name, Ranks: options.Group.Size(), Model: settings.Model, DType: settings.DType,
		Seed: settings.Seed, Folds: settings.Folds, Epochs: result.Last.Number, BestEpoch: result.Best.Number,
		ValAccuracy: cli.Float(result.Best.ValAccuracy), TestAccuracy: cli.Float(result.Best.TestAccuracy),
		FinalLoss: cli.Float(result.Last.Loss), EpochMS: cli.Float(float64(result.EpochTime.Nanoseconds()) / 1e6),
	}
	if asJSON {
		return c.PrintJSON(report)
	}
	report.print(c)
	return nil
}

func openDevice(c *cli.Call, options handle.Options) (*handle.Handle, error) {
	h, err := handle.New(options)
	if err == nil {
		c.Logf("device: %v (%s): %s", h.Backend(), h.Info().Name, h.Info().Reason)
	}
	return h, err
}

func trainWithProgress(ctx context.Context, c *cli.Call, h *handle.Handle, data source, s train.Settings, options train.Options) (train.Result, error) {
	data.SplitSeed, data.MapFeatures = s.Seed, s.Fanout != ""
	graph, graphs, err := data.load(c, s.Model)
	if err != nil {
		return train.Result{}, err
	}
	if graph != nil && graph.RandomSplit {
		c.Logf("note: %s has no split, so one was drawn with seed %d: of each class 60%% train, 20%% val and 20%% test", data.dir, s.Seed)
	}
	if graph != nil && s.Fanout == "" && options.Group.Size() > 1 {
		c.Logf("note: every rank computes the whole graph; only -fanout lets more ranks train faster")
	}
	if ranks := options.Group.Size(); graphs != nil && ranks > s.Folds {
		c.Logf("note: each rank trains whole folds, so only %d of the %d ranks have work", s.Folds, ranks)
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	progress := c.Progress("epoch")
	defer progress.Close()
	options.Progress = func(e train.Epoch) {
		progress.Set(e.Number, s.Epochs, fmt.Sprintf("loss %.4f  val %s", e.Loss, accuracy(e.ValAccuracy)))
	}
	if graphs != nil {
		return train.ClassifyGraphs(ctx, h, graphs, s, options)
	}
	defer graph.Close()
	return train.ClassifyNodes(ctx, h, graph, s, options)
}

func (r trainReport) print(c *cli.Call) {
	folds := ""
	if r.Folds > 1 {
		folds = fmt.Sprintf(", mean of %d folds", r.Folds)
	}
	c.Printf("test accuracy        %s (epoch %d of %d%s)\n", accuracy(float64(r.TestAccuracy)), r.BestEpoch, r.Epochs, folds)
	c.Printf("validation accuracy  %s\n", accuracy(float64(r.ValAccuracy)))
	c.Printf("final loss           %.4f\n", r.FinalLoss)
	if r.EpochMS > 0 { // A run that was complete when it was resumed times nothing.
		c.Printf("time per epoch       %.3f ms on %s\n", r.EpochMS, r.Device)
	}
}

// accuracy writes that of a split, which is NaN if it is empty.
func accuracy(v float64) string {
	if math.IsNaN(v) {
		return "none"
	}
	return fmt.Sprintf("%.3f", v)
}
