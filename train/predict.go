package train

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// Prediction is the likeliest class of a node or a graph.
type Prediction struct {
	// Label is the name that the class had in the training data.
	Label       string
	Probability float64
}

// PredictOptions configure [PredictNodes] and [PredictGraphs]. The zero value is the
// common case.
type PredictOptions struct {
	// Place is where the graph and the features are kept, as in [Options]. With
	// [sample.Host] a model that was trained on the whole graph goes layer by layer
	// too. That is an error for a model that takes no Fanout.
	Place sample.Place
}

// PredictNodes classifies every node of g with the best epoch's weights of the run
// that [ClassifyNodes] kept in dir, on any device. A model that was trained with a
// Fanout takes all the neighbours here, a layer at a time and in chunks, so
// the graph need not fit the device.
//
// g needs no labels or splits, and [Preparation.LoadOptions] say how to load it. It can be
// another graph that passes [Preparation.Check], with some of the same relations. A model that
// was trained without features knows only the nodes of its own graph, with their ids.
func PredictNodes(h *handle.Handle, dir string, g *dataset.Graph, options PredictOptions) ([]Prediction, error) {
	return predict("train.PredictNodes", h, dir, recipe.Nodes, nodeTask{g, options}, predictNodes[float32], predictNodes[half.BFloat16])
}

// PredictGraphs is [PredictNodes] for the graphs of c and a run of [ClassifyGraphs].
// It averages the probabilities that the models of the folds give. Kinds of node are
// matched by name.
func PredictGraphs(h *handle.Handle, dir string, c *dataset.Collection, options PredictOptions) ([]Prediction, error) {
	const name = "train.PredictGraphs"
	if err := checkPlace(options.Place, false, "all the graphs are taken at once"); err != nil {
		return nil, errs.In(name, err)
	}
	return predict(name, h, dir, recipe.Graphs, c, predictGraphs[float32], predictGraphs[half.BFloat16])
}

func predict[D any](call string, h *handle.Handle, dir string, target recipe.Target, data D, f32, bf16 func(*handle.Handle, *savedRun, D) ([]Prediction, error)) ([]Prediction, error) {
	c, err := readCheckpoint(dir)
	if err == nil && len(c.epochs) == 0 {
		err = errs.Argument("the run in %s has not completed an epoch", dir)
	}
	if err != nil {
		return nil, errs.In(call, err)
	}
	if c.task().Name != dataset.Classify {
		return nil, errs.In(call, errs.Argument("the run in %s is for the task %s, which has no likeliest class", dir, c.task().Name))
	}
	score, err := instanceFor(c.Settings, target, f32, bf16)
	if err != nil {
		return nil, errs.In(call, err)
	}
	predictions, err := score(h, c, data)
	return predictions, errs.In(call, err)
}

type nodeTask struct {
	graph *dataset.Graph
	PredictOptions
}

func predictNodes[T dense.Float](h *handle.Handle, c *savedRun, task nodeTask) ([]Prediction, error) {
	if err := checkPlace(task.Place, c.model().Sampled, c.Settings.Model+" takes the whole graph at once"); err != nil {
		return nil, err
	}
	g, err := c.matchGraph(task.graph)
	if err != nil {
		return nil, err
	}
	if c.Settings.Fanout != "" || task.Place == sample.Host {
		return predictByLayers[T](h, c, g, task.Place)
	}
	var b recipe.Batch[T]
	defer b.Close()
	if err := uploadGraph(h, &b, c.description, g); err != nil {
		return nil, err
	}
	nodes, _ := g.Adjacency.Dims()
	return classify(h, c, &b, nodes, func(node int) string { return "node " + nodeName(g, node) })
}

func predictGraphs[T dense.Float](h *handle.Handle, c *savedRun, graphs *dataset.Collection) ([]Prediction, error) {
	if _, err := checkCollection(graphs); err != nil {
		return nil, err
	}
	graphs, err := c.matchKinds(graphs)
	if err == nil {
		graphs, err = c.prepareCollection(graphs)
	}
	if err != nil {
		return nil, err
	}
	var b recipe.Batch[T]
	defer b.Close()
	if err := b.UploadGraphs(h, c.Settings, graphs); err != nil {
		return nil, err
	}
	return classify(h, c, &b, graphs.Graphs(), func(graph int) string { return fmt.Sprintf("graph %d, counted from 1,", graph+1) })
}

// classify returns the likeliest class of each row of b's logits, by the mean of the
// folds' probabilities.
func classify[T dense.Float](h *handle.Handle, c *savedRun, b *recipe.Batch[T], rows int, name func(row int) string) ([]Prediction, error) {
	n, err := recipe.NewNetwork[T](h, c.Settings, c.Sizes)
	if err != nil {
		return nil, err
	}
	defer n.Model.Close()
	sums, err := dense.Zeros[float32](h, rows, c.Sizes.Classes)
	if err != nil {
		return nil, err
	}
	defer sums.Close()
	for i := range max(c.Settings.Folds, 1) {
		if err := restoreBest(h, n, c, i); err != nil {
			return nil, err
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		probabilities := autograd.Softmax(t, autograd.Convert[float32](t, n.Logits(t, b)), 1)
		if t.Err() == nil {
			t.Fail(dense.Add(h, sums, sums, probabilities.Value()))
		}
		if err := cmp.Or(t.Err(), t.Close()); err != nil {
			return nil, err
		}
	}
	values, err := sums.ToSlice(h)
	if err != nil {
		return nil, err
	}
	predictions := make([]Prediction, rows)
	for i := range predictions {
		if predictions[i], err = c.likeliest(values[i*c.Sizes.Classes:][:c.Sizes.Classes], i, name); err != nil {
			return nil, err
		}
	}
	return predictions, nil
}

// restoreBest gives n the best weights of a fold.
func restoreBest[T dense.Float](h *handle.Handle, n *recipe.Network[T], c *savedRun, fold int) error {
	weights := checkpoint.Arrays{}
	addWeights(weights, "", n.Model)
	return errs.In(c.path, weights.Restore((*core.Stream)(h), checkpoint.BestWeights(c.file.Tensors, foldPrefix(c.Settings, fold))))
}

// likeliest returns the prediction of a row, from the sums of the folds' probabilities.
func (d *description) likeliest(sums []float32, row int, name func(row int) string) (Prediction, error) {
	best := slices.Max(sums)
	if !finite(float64(best)) {
		return Prediction{}, errs.Argument("the probabilities of %s are NaN: look for huge features or edge weights", name(row))
	}
	return Prediction{d.Labels[slices.Index(sums, best)], float64(best) / float64(max(d.Settings.Folds, 1))}, nil
}
