package main

import (
	"context"
	"flag"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

// prediction is a run of the command predict.
type prediction struct {
	*train.Predictor
	data
	task dataset.Task
	on   string // the type that the model predicts

	top        int
	pairs      string
	embeddings string
	force      *cli.Force
	out        *recordWriter
}

func runPredict(_ context.Context, c *cli.Call) (err error) {
	var p prediction
	var data source
	dir := c.Flags.String("checkpoint", "", "the `folder` that was given to train as -out")
	c.Flags.StringVar(&data.dir, "data", "", "a `folder` as for train, which needs no labels (default the generated data)")
	c.Flags.IntVar(&p.top, "top", 0, "write only the `K` best classes or labels, or for links the K best new targets of each source (default all, or for links "+strconv.Itoa(defaultRecommendations)+")")
	c.Flags.StringVar(&p.pairs, "pairs", "", "for links, score the pairs in a `file` with the columns source and target")
	c.Flags.StringVar(&p.embeddings, "embeddings", "", "write the embeddings to a .npy `file`, and print the id of each of its rows in place of predictions")
	var options train.PredictOptions
	var memory int64
	memoryFlags(c.Flags, &memory, &options.Place)
	device, asJSON := c.DeviceFlag(), c.JSONFlag()
	p.force = c.ForceFlag()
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
	data.preparation, data.Options = saved.Preparation, saved.Preparation.LoadOptions()
	data.MapFeatures = saved.Settings.Fanout != "" || options.Place == sample.Host
	data.HalfFeatures, data.Large = data.MapFeatures, true
	data.collection = recipe.Settings(saved.Settings).Target() == recipe.Graphs
	if options.Place == sample.Host && data.collection {
		return cli.Usagef("-place host does not apply to %s", saved.Settings.Model)
	}
	p.task, p.on = data.Task, data.On
	if err := p.checkFlags(c.Flags); err != nil {
		return err
	}
	h, err := openDevice(c, handle.Options{Device: *device, MemoryLimit: memory})
	if err != nil {
		return err
	}
	defer h.Close()
	if p.data, err = data.load(c, recipe.ModelNamed(saved.Settings.Model)); err != nil {
		return err
	}
	defer p.graph.Close()
	if p.Predictor, err = train.NewPredictor(h, *dir, p.graph, options); err != nil {
		return err
	}
	defer p.Close()
	p.out = newRecordWriter(c.Stdout, *asJSON)
	switch {
	case p.embeddings != "":
		return p.writeEmbeddings()
	case p.task == dataset.Link:
		return p.writeLinks(c)
	}
	return p.writeOutputs()
}

func (p *prediction) checkFlags(flags *flag.FlagSet) error {
	given := givenFlags(flags)
	switch {
	case given["top"] && p.top < 1:
		return cli.Usagef("-top is %d, and must be at least 1", p.top)
	case given["top"] && p.task == dataset.Regress:
		return cli.Usagef("-top does not apply to the task %s", p.task)
	case given["pairs"] && (p.task != dataset.Link || p.pairs == ""):
		return cli.Usagef("-pairs needs a file, and a model of links")
	case given["top"] && given["pairs"] || given["embeddings"] && (given["top"] || given["pairs"]):
		return cli.Usagef("give only one of -top, -pairs and -embeddings")
	case !given["embeddings"]:
		return nil
	case !strings.EqualFold(filepath.Ext(p.embeddings), ".npy"):
		return cli.Usagef("-embeddings is %q, and must end in .npy", p.embeddings)
	}
	return p.force.Check(p.embeddings)
}

// unit returns the name of the first column, and what a row is about. Graphs count from 1, as in TU's files.
func (p *prediction) unit(nodes []train.Node) (string, func(row int) subject) {
	if p.graphs != nil {
		return "graph", func(row int) subject { return subject{Graph: rawjson.String(strconv.Itoa(row + 1))} }
	}
	return "node", func(row int) subject { return subject{Node: rawjson.String(nodes[row].ID)} }
}

func (p *prediction) writeOutputs() error {
	nodes := slices.DeleteFunc(p.Nodes(), func(n train.Node) bool { return n.Type != p.on })
	unit, subjectOf := p.unit(nodes)
	header, report := p.reporter(p.Labels())
	p.out.begin("predictions", append([]string{unit}, header...)...)
	write := func(i int, row []float64) error { return p.out.write(report(subjectOf(i), row)) }
	if p.graphs == nil {
		return p.out.end(p.PredictEach(nodes, write))
	}
	rows, err := p.PredictGraphs(p.graphs)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = write(i, rows[i])
	}
	return p.out.end(err)
}

// reporter returns the columns after the first, and what makes a record of a row of results.
func (p *prediction) reporter(labels []string) (header []string, report func(subject, []float64) record) {
	switch {
	case p.task == dataset.Regress:
		return labels, func(s subject, row []float64) record {
			return valuesReport{s, nil, p.out.named(labels, row), row, formatNumber}
		}
	case p.task == dataset.Multilabel && p.top == 0:
		return labels, func(s subject, row []float64) record {
			return valuesReport{s, p.out.named(labels, row), nil, row, formatProbability}
		}
	}
	header = []string{"label", "probability"}
	for k, label := range labels {
		if rank := strconv.Itoa(k + 1); p.top == 0 {
			header = append(header, "probability_"+label)
		} else if k > 0 && k < p.top {
			header = append(header, "label_"+rank, "probability_"+rank)
		}
	}
	return header, func(s subject, row []float64) record {
		var best []classReport
		for _, class := range p.TopClasses(row, max(p.top, 1)) {
			best = append(best, classReport{rawjson.String(labels[class]), row[class]})
		}
		if p.top > 0 {
			row = nil
		}
		return classesReport{s, best[0], p.out.named(labels, row), best[1:], row}
	}
}

func (p *prediction) writeEmbeddings() (err error) {
	var x *dataset.Dense
	nodes := p.Nodes()
	if p.graphs != nil {
		x, err = p.EmbedGraphs(p.graphs)
	} else {
		x, err = p.Embed(nodes...)
	}
	if err == nil {
		err = p.force.Check(p.embeddings) // It may have appeared meanwhile.
	}
	if err == nil {
		err = fileio.WriteFile(p.embeddings, func(w io.Writer) error { return npy.Write(w, x.Values, x.Rows, x.Cols) })
	}
	unit, subjectOf := p.unit(nodes)
	header, typed := []string{"row", unit}, p.graph != nil && p.graph.NodeTypes != nil
	if typed {
		header = append(header, "type")
	}
	p.out.begin("rows", header...)
	for i := 0; err == nil && i < x.Rows; i++ {
		r := rowReport{Row: i, subject: subjectOf(i)}
		if typed {
			r.Type = rawjson.String(nodes[i].Type)
		}
		err = p.out.write(r)
	}
	return p.out.end(err)
}
