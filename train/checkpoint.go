package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/rawjson"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// The files of a run's folder, and what its checkpoint has beyond that of [Save].
const (
	checkpointFile = "checkpoint.safetensors"
	metricsFile    = "metrics.csv"

	runKey        = reserved + "run"
	metricsTensor = "metrics"
)

// description is what a checkpoint says of its run, as JSON.
type description struct {
	Settings    recipe.Settings `json:"settings"`
	Sizes       recipe.Sizes    `json:"sizes"`
	Preparation preparation     `json:"preparation"`
	// Metric is the one that picks the epoch, and Prior that of the training answers.
	Metric string       `json:"metric"`
	Prior  recipe.Prior `json:"prior"`
	// These are the names of the classes or targets, of the relations, and of a collection's
	// kinds of node and of edge, which are the last of their features.
	Labels    rawjson.Strings `json:"labels"`
	Relations rawjson.Strings `json:"relations,omitempty"`
	Kinds     rawjson.Strings `json:"kinds,omitempty"`
	EdgeKinds rawjson.Strings `json:"edge_kinds,omitempty"`
	// Symmetric lists the relations whose edges have no direction.
	Symmetric []int32 `json:"symmetric,omitempty"`
	// EdgeScaling is that of the features of a collection's edges.
	EdgeScaling scaling `json:"edge_scaling,omitzero"`
	// Graph is the digest of the edges, and Data that of all the data. Nodes is that of
	// the nodes' ids, if each learns an embedding. Version 1 lacks it.
	Graph string `json:"graph"`
	Data  string `json:"data"`
	Nodes string `json:"nodes,omitempty"`
}

func (d *description) model() *recipe.Model { return recipe.ModelNamed(d.Settings.Model) }

func (d *description) task() *recipe.Task { return recipe.TaskNamed(d.Sizes.Task) }

func (d *description) metric() recipe.Metric {
	m, _ := d.task().Metric(d.Metric) // It was checked when d was made or read.
	return m
}

// validate lays out the columns of a description that was read, and tells whether its sizes agree.
func (d *description) validate() bool {
	s, numbers := d.Sizes, d.task().Name == dataset.Regress
	return s.Classes >= 1 && len(d.Labels) == s.Classes && len(d.Relations) == s.Relations &&
		len(d.Kinds) <= s.Features && len(d.EdgeKinds) <= s.EdgeFeatures && d.EdgeScaling.fits(s.EdgeFeatures) &&
		(!numbers || len(d.Prior.Mean) == s.Classes && len(d.Prior.Deviation) == s.Classes) &&
		(!d.Settings.ClassWeights || len(d.Prior.Mean) == s.Classes && d.task().Check(d.Settings) == nil) &&
		(d.task().Name == dataset.Link) == (d.Settings.Target() == recipe.Links) && (d.task().Name == dataset.Link) == (d.Preparation.Links != nil) &&
		d.Preparation.validate() && d.Preparation.width() == s.Features
}

// savedRun is the checkpoint of a run of this package.
type savedRun struct {
	description
	path   string
	epochs []Epoch
	file   tensorfile.File // with the tensors of the models alone, and on ranks past the first with none
	done   func()          // ends the use of the tensors
}

// Close lets go of the tensors. It is safe twice.
func (c *savedRun) Close() error {
	if c.file.Tensors = nil; c.done != nil {
		c.done()
	}
	return nil
}

// Summary is what the checkpoint of a run says of it.
type Summary struct {
	Settings Settings
	// Metric names the score of the epochs.
	Metric string
	// Epochs are those that were completed.
	Epochs []Epoch
	// Metadata is that of the run's [Options].
	Metadata map[string]string
	// Preparation is what the run did to its data, and prediction does to any other.
	Preparation *Preparation
}

// Inspect reads the checkpoint that a run left in [Options.Dir].
func Inspect(dir string) (Summary, error) {
	c, err := readCheckpoint(dir, checkpoint.Map)
	if err != nil {
		return Summary{}, errs.In("train.Inspect", err)
	}
	defer c.Close()
	return Summary{Settings(c.Settings), c.Metric, c.epochs, usersMetadata(c.file), &Preparation{c.Preparation}}, nil
}

func readCheckpoint(dir string, read reader) (c *savedRun, err error) {
	c = &savedRun{path: filepath.Join(dir, checkpointFile)}
	switch c.file, c.done, err = readFile(c.path, read); {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s holds no checkpoint: %w", dir, err)
	case err == nil:
		if err = c.describe(); err == nil {
			err = c.takeEpochs()
		}
		err = errs.In(c.path, err)
	}
	if err != nil {
		c.done()
		return nil, err
	}
	return c, nil
}

// describe decodes the metadata.
func (c *savedRun) describe() error {
	run := c.file.Metadata[runKey]
	if run == "" {
		return errs.Argument("it was written by train.Save, for a model that only its own program knows")
	}
	c.Metric = recipe.Accuracy // Version 1 has no other.
	err := json.Unmarshal([]byte(run), &c.description)
	if err == nil && c.file.Metadata[checkpoint.Key] == "1" {
		c.Preparation, err = migrate([]byte(run), c.Sizes.Features, c.file.Metadata)
	}
	if err != nil {
		return errs.Argument("%s is malformed: %v", runKey, err)
	}
	if err := c.Settings.Check(); err != nil {
		return err
	}
	if c.task() == nil {
		return errs.Argument("there is no task %.100q", c.Sizes.Task)
	}
	_, err = c.task().Metric(c.Metric)
	return err
}

func (c *savedRun) takeEpochs() error {
	metrics, figures := c.file.Tensors[metricsTensor], len(c.figureNames())
	if !c.validate() || len(metrics.Shape) != 2 || metrics.Shape[1] != figures {
		return errs.Argument("its names, scaling or metrics have the wrong size")
	}
	delete(c.file.Tensors, metricsTensor)
	for row := range slices.Chunk(tensorfile.Values[float64](metrics), figures) {
		c.epochs = append(c.epochs, Epoch{len(c.epochs) + 1, row[0], row[1], row[2], row[figures-2], row[figures-1]})
	}
	return nil
}

// writeCheckpoint adds a run to f, a snapshot of its models, and writes its files.
func writeCheckpoint(dir string, f tensorfile.File, d description, epochs []Epoch) error {
	run, err := json.Marshal(d)
	if err != nil {
		return errs.Argument("the features cannot be scaled: %v", err)
	}
	figures := len(d.figureNames())
	metrics := make([]float64, 0, figures*len(epochs))
	for _, e := range epochs {
		for _, v := range e.figures()[:figures] {
			metrics = append(metrics, *v)
		}
	}
	f.Metadata[runKey], f.Tensors[metricsTensor] = string(run), tensorfile.New(metrics, len(epochs), figures)
	if err := checkpoint.Write(filepath.Join(dir, checkpointFile), f, nil); err != nil {
		return err
	}
	return fileio.WriteFile(filepath.Join(dir, metricsFile), func(w io.Writer) error { return d.writeMetrics(w, epochs) })
}

// foldPrefix starts the names of the tensors of one of a run's models.
func foldPrefix(s recipe.Settings, fold int) string {
	if s.Folds == 0 {
		return ""
	}
	return checkpoint.FoldPrefix(fold)
}
