package train

import (
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// Prediction is the class of a node or a graph, as [Predictor.TopClasses] picks it.
type Prediction struct {
	// Label is the name that the class had in the training data.
	Label       string
	Probability float64
}

// PredictOptions configure [NewPredictor], [PredictNodes] and [PredictGraphs]. The zero value is
// the common case.
type PredictOptions struct {
	// Place is where a layer's input is kept on a GPU, if the layer takes several chunks, as
	// in [Options]. [sample.Host] is an error for a collection of graphs.
	Place sample.Place
}

// PredictNodes classifies every node of g with the run that [ClassifyNodes] kept in dir. It is
// the short way to a [Predictor]'s likeliest classes, and takes g as [NewPredictor] does. A node
// of another type than the one that was trained on gets the zero Prediction.
func PredictNodes(h *handle.Handle, dir string, g *dataset.Graph, options PredictOptions) ([]Prediction, error) {
	return likeliest("train.PredictNodes", h, dir, recipe.Nodes, g, g.Nodes(), options, func(p *Predictor, visit rowVisitor) error {
		var nodes []int32
		for _, t := range nodeTypesOf(g) {
			if t.Name == p.nodeType() {
				nodes = ids.Range(t.First, t.First+t.Nodes)
			}
		}
		name := func(i int) string { return "node " + nodeName(g, int(nodes[i])) }
		each := p.eachOutput(name, func(i int, row []float64) error { return visit(int(nodes[i]), row) })
		return p.infer(recipe.Logits, func() ([]int32, error) { return nodes, nil }, each)
	})
}

// PredictGraphs is [PredictNodes] for the graphs of c and a run of [ClassifyGraphs], which it
// takes as [Predictor.PredictGraphs] does.
func PredictGraphs(h *handle.Handle, dir string, c *dataset.Collection, options PredictOptions) ([]Prediction, error) {
	return likeliest("train.PredictGraphs", h, dir, recipe.Graphs, nil, c.Graphs(), options, func(p *Predictor, visit rowVisitor) error {
		return p.predictGraphs(c, visit)
	})
}

// likeliest keeps one class of each of so many rows that predict visits.
func likeliest(call string, h *handle.Handle, dir string, target recipe.Target, g *dataset.Graph, rows int, options PredictOptions,
	predict func(*Predictor, rowVisitor) error,
) ([]Prediction, error) {
	c, err := readTrained(dir)
	if err == nil && c.task().Name != dataset.Classify {
		err = errs.Argument("the run in %s is for the task %s, which has no likeliest class: use a Predictor", dir, c.task().Name)
	}
	if err == nil {
		err = c.Settings.CheckTarget(target)
	}
	if err != nil {
		return nil, errs.In(call, err)
	}
	p, err := newPredictor(h, c, g, options)
	if err != nil {
		return nil, errs.In(call, err)
	}
	defer p.Close()
	predictions := make([]Prediction, rows)
	err = predict(p, func(i int, probabilities []float64) error {
		best := p.TopClasses(probabilities, 1)[0]
		predictions[i] = Prediction{c.Labels[best], probabilities[best]}
		return nil
	})
	if err != nil {
		return nil, errs.In(call, err)
	}
	return predictions, nil
}

func readTrained(dir string) (*savedRun, error) {
	c, err := readCheckpoint(dir, checkpoint.Split{}.Read)
	if err == nil && len(c.epochs) == 0 {
		err = errs.Argument("the run in %s has not completed an epoch", dir)
	}
	return c, err
}
