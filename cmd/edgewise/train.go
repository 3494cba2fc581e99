package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/train"
)

type trainReport struct {
	Device       string    `json:"device"`
	DeviceName   string    `json:"device_name"`
	Model        string    `json:"model"`
	Seed         uint64    `json:"seed"`
	Epochs       int       `json:"epochs"`
	BestEpoch    int       `json:"best_epoch"`
	ValAccuracy  cli.Float `json:"val_accuracy"`
	TestAccuracy cli.Float `json:"test_accuracy"`
	FinalLoss    cli.Float `json:"final_loss"`
	EpochMS      cli.Float `json:"epoch_ms"`
}

func runTrain(ctx context.Context, c *cli.Call) error {
	var options train.Options
	models := strings.Join(train.Models(), ", ")
	dir := c.Flags.String("data", "", "a `folder` with edges.*, features.* and nodes.csv (default a generated graph)")
	c.Flags.StringVar(&options.Model, "model", "gcn", "the `model` to train: "+models)
	c.Flags.Func("epochs", "the `number` of epochs (default the model's own)", func(text string) (err error) {
		if options.Epochs, err = strconv.Atoi(text); err != nil || options.Epochs < 1 {
			return errors.New("it must be a whole number from 1")
		}
		return nil
	})
	c.Flags.Uint64Var(&options.Seed, "seed", 1, "the `number` that decides the first weights and the dropout")
	device, asJSON := c.DeviceFlag(), c.JSONFlag()
	if _, err := c.Parse(0, 0); err != nil {
		return err
	}
	if !slices.Contains(train.Models(), options.Model) {
		return cli.Usagef("unknown model %q: the models are %s", options.Model, models)
	}

	h, err := handle.New(handle.Options{Device: *device})
	if err != nil {
		return err
	}
	defer h.Close()
	c.Logf("device: %v (%s): %s", h.Backend(), h.Info().Name, h.Info().Reason)
	g, err := loadGraph(c, *dir)
	if err != nil {
		return err
	}
	result, err := trainWithProgress(ctx, c, h, g, options)
	if err != nil {
		return err
	}
	report := trainReport{
		Device: h.Backend().String(), DeviceName: h.Info().Name, Model: options.Model, Seed: options.Seed,
		Epochs: result.Last.Number, BestEpoch: result.Best.Number,
		ValAccuracy: cli.Float(result.Best.ValAccuracy), TestAccuracy: cli.Float(result.Best.TestAccuracy),
		FinalLoss: cli.Float(result.Last.Loss), EpochMS: cli.Float(float64(result.EpochTime.Nanoseconds()) / 1e6),
	}
	if *asJSON {
		return c.PrintJSON(report)
	}
	report.print(c)
	return nil
}

func loadGraph(c *cli.Call, dir string) (g *dataset.Graph, err error) {
	if dir == "" {
		dir = "generated"
		g, err = dataset.Generate(1) // One graph for every seed, so that runs compare.
	} else {
		g, err = dataset.Load(dir, dataset.Options{})
	}
	if err != nil {
		return nil, err
	}
	_, features := g.Features.Dims()
	c.Logf("graph: %s: %d nodes (%d train, %d val, %d test), %d directed edges, %d features, %d classes",
		dir, g.Nodes(), len(g.Train), len(g.Val), len(g.Test), g.Adjacency.Entries(), features, g.Classes)
	return g, nil
}

func trainWithProgress(ctx context.Context, c *cli.Call, h *handle.Handle, g *dataset.Graph, options train.Options) (train.Result, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	progress := c.Progress("epoch")
	defer progress.Close()
	options.Progress = func(e train.Epoch, epochs int) {
		progress.Set(e.Number, epochs, fmt.Sprintf("loss %.4f  val %s", e.Loss, accuracy(e.ValAccuracy)))
	}
	return train.ClassifyNodes(ctx, h, g, options)
}

func (r trainReport) print(c *cli.Call) {
	c.Printf("test accuracy        %s (epoch %d of %d)\n", accuracy(float64(r.TestAccuracy)), r.BestEpoch, r.Epochs)
	c.Printf("validation accuracy  %s\n", accuracy(float64(r.ValAccuracy)))
	c.Printf("final loss           %.4f\n", r.FinalLoss)
	c.Printf("time per epoch       %.3f ms on %s\n", r.EpochMS, r.Device)
}

// accuracy writes that of a split, which is NaN if it has no nodes.
func accuracy(v float64) string {
	if math.IsNaN(v) {
		return "none"
	}
	return fmt.Sprintf("%.3f", v)
}
