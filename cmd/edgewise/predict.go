package main

import (
	"context"
	"encoding/csv"
	"regexp"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/internal/learn"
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
	device := c.DeviceFlag()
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
	if options.Place == sample.Host && !learn.Applies(saved.Settings.Model, "fanout") {
		return cli.Usagef("-place host does not apply to %s", saved.Settings.Model)
	}
	h, err := openDevice(c, handle.Options{Device: *device, MemoryLimit: memory})
	if err != nil {
		return err
	}
	defer h.Close()
	data.directed, data.seed = saved.Metadata[directedKey] == "true", saved.Settings.Seed
	data.mapped = saved.Settings.Fanout != "" || options.Place == sample.Host
	graph, graphs, err := data.load(c, saved.Settings.Model)
	if err != nil {
		return err
	}
	// The ids are those of the files: nodes without names count from 0, and graphs from 1.
	unit, first := "node", 0
	var predictions []train.Prediction
	if graphs != nil {
		unit, first = "graph", 1
		predictions, err = train.PredictGraphs(h, *dir, graphs, options)
	} else {
		defer graph.Close()
		predictions, err = train.PredictNodes(h, *dir, graph, options)
	}
	if err != nil {
		return err
	}
	w := csv.NewWriter(c.Stdout)
	_ = w.Write([]string{unit, "label", "probability"}) // Error reports a failure.
	for i, p := range predictions {
		id := strconv.Itoa(first + i)
		if graph != nil && graph.NodeNames != nil {
			id = asText(graph.NodeNames[i])
		}
		_ = w.Write([]string{id, asText(p.Label), strconv.FormatFloat(p.Probability, 'f', 6, 64)})
	}
	w.Flush()
	return w.Error()
}

var negativeNumber = regexp.MustCompile(`^-[1-9][0-9]{0,14}$`)

// asText puts an apostrophe before a name that a spreadsheet would run as a formula.
// A short number such as −1 is none, and shows there as it is written.
func asText(name string) string {
	if start := strings.TrimLeft(name, " "); strings.IndexAny(start, "=+-@\t\r\n") == 0 && !negativeNumber.MatchString(start) {
		return "'" + name
	}
	return name
}
