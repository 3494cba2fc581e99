package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

type trainReport struct {
	Device        string       `json:"device"`
	DeviceName    string       `json:"device_name"`
	Ranks         int          `json:"ranks"`
	Task          dataset.Task `json:"task"`
	Model         string       `json:"model"`
	DType         string       `json:"dtype"`
	Seed          uint64       `json:"seed"`
	Folds         int          `json:"folds,omitempty"`
	Epochs        int          `json:"epochs"`
	BestEpoch     int          `json:"best_epoch"`
	Metric        string       `json:"metric"`
	ValScore      cli.Float    `json:"val_score"`
	TestScore     cli.Float    `json:"test_score"`
	BaselineScore cli.Float    `json:"baseline_score"`
	ValAccuracy   *cli.Float   `json:"val_accuracy,omitempty"`
	TestAccuracy  *cli.Float   `json:"test_accuracy,omitempty"`
	FinalLoss     cli.Float    `json:"final_loss"`
	EpochMS       cli.Float    `json:"epoch_ms"`
}

func runTrain(ctx context.Context, c *cli.Call) error {
	var options train.Options
	var data source
	var r request
	settingFlags(c.Flags, &r.settings)
	c.Flags.StringVar(&data.dir, "data", "", "a `folder` with edges.*, nodes.csv and perhaps features.*, or with a graph.yaml, or a set of Planetoid, OGB or TU (default generated data)")
	c.Flags.StringVar((*string)(&data.Task), "task", "", "the `task` to learn: "+taskNames()+" (default classify, or a published set's own)")
	c.Flags.StringVar(&data.On, "on", "", "the `type` of node or edge to predict, where several could be meant")
	c.Flags.BoolVar(&data.Directed, "directed", false, "send messages along an edge of -data only from its source to its target (for "+modelsThat((*recipe.Model).FollowsDirection)+
		"); on a graph.yaml with several types, rgcn then tells the two directions apart")
	c.Flags.StringVar(&options.Dir, "out", "", "a `folder` for the checkpoint, metrics.csv and "+curvesFile)
	c.Flags.BoolVar(&options.Resume, "resume", false, "go on from the checkpoint in -out, whose settings are then the defaults")
	c.Flags.DurationVar(&options.SaveEvery, "save-every", 0, "the `time` between checkpoints (default 10s, or more if saving is slow)")
	c.Flags.BoolVar(&r.shard, "shard", false, "under mpirun and with -fanout, have each rank read only its share of the features, or without any keep only its share of the learned ones, and fetch the other rows from their ranks")
	var memory int64
	memoryFlags(c.Flags, &memory, &options.Place)
	device, asJSON, force := c.DeviceFlag(), c.JSONFlag(), c.ForceFlag()
	if _, err := c.Parse(0, 0); err != nil {
		return err
	}
	r.given, r.place = givenFlags(c.Flags), options.Place
	return onEachRank(c, func(g *dist.Group) error {
		options.Group, options.Force = g, bool(*force)
		if err := r.check(options, data); err != nil {
			return err
		}
		if err := r.prepare(options, &data); err != nil {
			return err
		}
		report, err := r.train(ctx, c, handle.Options{Device: *device, MemoryLimit: memory}, data, options)
		if err != nil {
			return err
		}
		if *asJSON {
			return c.PrintJSON(report)
		}
		report.print(c)
		return nil
	})
}

func (r request) train(ctx context.Context, c *cli.Call, device handle.Options, from source, options train.Options) (report trainReport, err error) {
	if err := checkCurves(options); err != nil {
		return report, err
	}
	h, err := openRankDevice(c, options.Group, device)
	if err != nil {
		return report, err
	}
	defer h.Close()
	d, err := from.load(c, r.model())
	if err != nil {
		return report, err
	}
	defer d.graph.Close()
	s, err := r.resolve(d)
	if err != nil {
		return report, err
	}
	options.ShardEmbeddings = r.shard && d.graph != nil && d.graph.Features == nil
	announce(c, from, d, s, options.Group.Size())
	result, err := trainWithProgress(ctx, c, h, d, s, options)
	if options.Dir != "" && len(result.Epochs) > 0 && options.Group.Rank() == 0 {
		err = cmp.Or(err, writeCurves(filepath.Join(options.Dir, curvesFile), result.Metric, result.Epochs))
		if errors.Is(err, context.Canceled) {
			err = fmt.Errorf("%w; the run is saved, and -resume goes on with it", err)
		}
	}
	if err == nil && d.hasValidation() && s.Folds <= 1 && math.IsNaN(result.Best.ValScore) {
		c.Logf("note: the validation split has no %s, for which it needs rows with a class and rows without it, so the last epoch is taken", result.Metric)
	}
	report = trainReport{
		Device: h.Backend().String(), DeviceName: h.Info().Name, Ranks: options.Group.Size(), Task: d.task(), Model: s.Model, DType: s.DType,
		Seed: s.Seed, Folds: s.Folds, Epochs: result.Last.Number, BestEpoch: result.Best.Number,
		Metric: result.Metric, ValScore: cli.Float(result.Best.ValScore), TestScore: cli.Float(result.Best.TestScore), BaselineScore: cli.Float(result.Baseline),
		FinalLoss: cli.Float(result.Last.Loss), EpochMS: cli.Float(float64(result.EpochTime.Nanoseconds()) / 1e6),
	}
	if report.Task == dataset.Classify {
		report.ValAccuracy, report.TestAccuracy = new(cli.Float(result.Best.ValAccuracy)), new(cli.Float(result.Best.TestAccuracy))
	}
	return report, err
}

func openDevice(c *cli.Call, options handle.Options) (*handle.Handle, error) {
	h, err := handle.New(options)
	if err == nil {
		c.Logf("device: %v (%s): %s", h.Backend(), h.Info().Name, h.Info().Reason)
	}
	return h, err
}

// announce tells what was chosen for the data.
func announce(c *cli.Call, from source, d data, s train.Settings, ranks int) {
	choices := fmt.Sprintf("-model %s -layers %d -hidden %d -dropout %v -rate %v", s.Model, s.Layers, s.Hidden, s.Dropout, s.Rate)
	for _, field := range recipe.Fields {
		if on, _ := field.Value((*recipe.Settings)(&s)).Interface().(bool); on {
			choices += " -" + field.Name
		}
	}
	if s.Hide != "" {
		choices += " -hide " + s.Hide
	}
	c.Logf("recipe: %s", choices)
	if d.graph != nil && d.graph.RandomSplit {
		c.Logf("note: %s has no split, so one was drawn with seed %d: 60%% train, 20%% val and 20%% test", from.dir, s.Seed)
	}
	if d.task() == dataset.Link {
		announceLinks(c, d.graph, s)
	} else if d.graph != nil && !s.EdgeFeatures && slices.ContainsFunc(d.graph.Columns, func(c dataset.Column) bool { return c.Role == dataset.EdgeFeature }) {
		c.Logf("note: without -edge-features the model does not use the features of the edges")
	}
	if d.graph != nil && s.Fanout == "" && ranks > 1 {
		c.Logf("note: every rank computes the whole graph; only -fanout lets more ranks train faster")
	}
	if d.graphs != nil && ranks > s.Folds {
		c.Logf("note: each rank trains whole folds, so only %d of the %d ranks have work", s.Folds, ranks)
	}
}

func announceLinks(c *cli.Call, g *dataset.Graph, s train.Settings) {
	edges, notes, err := train.SplitLinks(g, s.Seed)
	if err != nil { // Training reports it.
		return
	}
	c.Logf("links: %s: %d train, %d val, %d test", printable(edges.Name), len(edges.Train), len(edges.Val), len(edges.Test))
	if g.Relations != nil && len(g.Relations.Names) > len(g.EdgeTypes) {
		notes = append(notes, "the relations of one file count as one type of edge, whose links are predicted whatever their relation")
	}
	if slices.ContainsFunc(g.EdgeTypes, func(e dataset.EdgeType) bool { return e.Weight != nil || e.Features != nil }) {
		notes = append(notes, "a model of links uses neither the weights nor the features of the edges")
	}
	for _, note := range notes {
		c.Logf("note: %s", printable(note))
	}
}

func trainWithProgress(ctx context.Context, c *cli.Call, h *handle.Handle, d data, s train.Settings, options train.Options) (train.Result, error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	progress := c.Progress("epoch")
	defer progress.Close()
	options.Progress = func(e train.Epoch) {
		progress.Set(e.Number, s.Epochs, fmt.Sprintf("loss %.4f  val %s", e.Loss, score(cli.Float(e.ValScore))))
	}
	return d.train(ctx, h, s, options)
}

func (r trainReport) print(c *cli.Call) {
	line := func(name, format string, values ...any) { c.Printf("%-20s %s\n", name, fmt.Sprintf(format, values...)) }
	folds := ""
	if r.Folds > 1 {
		folds = fmt.Sprintf(", mean of %d folds", r.Folds)
	}
	line("test "+r.Metric, "%s (epoch %d of %d%s)", score(r.TestScore), r.BestEpoch, r.Epochs, folds)
	line("without a model", "%s (by %s)", score(r.BaselineScore), recipe.TaskNamed(r.Task).Baseline)
	line("validation "+r.Metric, "%s", score(r.ValScore))
	if r.TestAccuracy != nil && r.Metric != recipe.Accuracy {
		line("test accuracy", "%s", score(*r.TestAccuracy))
	}
	line("final loss", "%.4f", r.FinalLoss)
	if r.EpochMS > 0 { // A run that was complete when it was resumed times nothing.
		line("time per epoch", "%.3f ms on %s", r.EpochMS, r.Device)
	}
}

// score writes that of a split, which is NaN if it has none. An error in small units keeps three digits.
func score(v cli.Float) string {
	switch {
	case math.IsNaN(float64(v)):
		return "none"
	case v > 0 && v < 0.1:
		return fmt.Sprintf("%.3g", v)
	}
	return fmt.Sprintf("%.3f", v)
}
