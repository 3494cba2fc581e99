package main

import (
	"context"
	"encoding/csv"
	"strconv"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

func runPredict(_ context.Context, c *cli.Call) error {
	var data source
	dir := c.Flags.String("checkpoint", "", "the `folder` that was given to train as -out")
	c.Flags.StringVar(&data.dir, "data", "", "a `folder` as for train, which needs no labels (default the generated data)")
	var options train.PredictOptions
	var memory int64
	memoryFlags(c.Flags, &memory, &options.Place)
	device, asJSON := c.DeviceFlag(), c.JSONFlag()
	if _, err := c.Parse(0, 0); err != nil {
		return err
	}
	if *dir == "" {
		return cli.Usagef("-checkpoint is missing")
	}
	saved, err := train.Inspect(*dir)
	if err != nil {
		return err
	}
	if options.Place == sample.Host && !recipe.ModelNamed(saved.Settings.Model).Sampled {
		return cli.Usagef("-place host does not apply to %s", saved.Settings.Model)
	}
	h, err := openDevice(c, handle.Options{Device: *device, MemoryLimit: memory})
	if err != nil {
		return err
	}
	defer h.Close()
	data.preparation, data.Options = saved.Preparation, saved.Preparation.LoadOptions()
	data.MapFeatures = saved.Settings.Fanout != "" || options.Place == sample.Host
	data.collection = recipe.Settings(saved.Settings).Target() == recipe.Graphs
	loaded, err := data.load(c, recipe.ModelNamed(saved.Settings.Model))
	if err != nil {
		return err
	}
	graph, graphs := loaded.graph, loaded.graphs
	var predictions []train.Prediction
	if graphs != nil {
		predictions, err = train.PredictGraphs(h, *dir, graphs, options)
	} else {
		defer graph.Close()
		predictions, err = train.PredictNodes(h, *dir, graph, options)
	}
	if err != nil {
		return err
	}
	report := reportPredictions(predictions, graph)
	if *asJSON {
		return c.PrintJSON(report)
	}
	unit := "node"
	if graphs != nil {
		unit = "graph"
	}
	w := csv.NewWriter(c.Stdout)
	_ = w.Write([]string{unit, "label", "probability"}) // Error reports a failure.
	for _, p := range report.Predictions {
		_ = w.Write([]string{table.AsText(string(p.Node + p.Graph)), table.AsText(string(p.Label)), strconv.FormatFloat(p.Probability, 'f', 6, 64)})
	}
	w.Flush()
	return w.Error()
}

type predictReport struct {
	Predictions []predictionReport `json:"predictions"`
}

type predictionReport struct {
	Node        rawjson.String `json:"node,omitempty"`
	Graph       rawjson.String `json:"graph,omitempty"`
	Label       rawjson.String `json:"label"`
	Probability float64        `json:"probability"`
}

// reportPredictions gives them the ids of the files: nodes without names count from 0, and
// graphs, for which g is nil, from 1.
func reportPredictions(predictions []train.Prediction, g *dataset.Graph) predictReport {
	reports := make([]predictionReport, len(predictions))
	for i, p := range predictions {
		switch reports[i] = (predictionReport{Label: rawjson.String(p.Label), Probability: p.Probability}); {
		case g == nil:
			reports[i].Graph = rawjson.String(strconv.Itoa(i + 1))
		case g.NodeNames == nil:
			reports[i].Node = rawjson.String(strconv.Itoa(i))
		default:
			reports[i].Node = rawjson.String(g.NodeNames[i])
		}
	}
	return predictReport{reports}
}
