package train

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// PredictGraphs is [Predictor.Predict] for the graphs of c. It averages what the models of the
// folds give. Kinds of node and of edge are matched by name.
func (p *Predictor) PredictGraphs(c *dataset.Collection) ([][]float64, error) {
	return collect("Predictor.PredictGraphs", p, c.Graphs(), func(visit rowVisitor) error { return p.predictGraphs(c, visit) })
}

// EmbedGraphs returns a row for each graph of c: the input of the head, in the model of the first fold.
func (p *Predictor) EmbedGraphs(c *dataset.Collection) (*dataset.Dense, error) {
	x := &dataset.Dense{Rows: c.Graphs()}
	err := p.inferGraphs(c, recipe.Embeddings, func(graphs []int32, folds [][]float32) error {
		x.Cols, x.Values = len(folds[0])/len(graphs), append(x.Values, folds[0]...)
		return nil
	})
	if err != nil {
		return nil, errs.In("Predictor.EmbedGraphs", err)
	}
	return x, nil
}

func (p *Predictor) predictGraphs(c *dataset.Collection, visit rowVisitor) error {
	return p.inferGraphs(c, recipe.Logits, func(graphs []int32, folds [][]float32) (err error) {
		width := p.run.Sizes.Classes
		mean := make([]float64, len(graphs)*width)
		for _, logits := range folds {
			floats.AddScaled(mean, 1/float64(len(folds)), p.outputs(logits))
		}
		for i := 0; i < len(graphs) && err == nil; i++ {
			err = visit(int(graphs[i]), mean[i*width:][:width:width])
		}
		return err
	})
}

// inferGraphs visits the outputs of the folds' models for one batch of graphs after another.
func (p *Predictor) inferGraphs(c *dataset.Collection, output recipe.Output, visit func(graphs []int32, folds [][]float32) error) (err error) {
	if err := p.check(recipe.Graphs); err != nil {
		return err
	}
	if _, err := checkCollection(c); err != nil {
		return err
	}
	if c, err = p.run.matchKinds(c); err == nil {
		c, err = p.run.prepareCollection(c)
	}
	if err != nil {
		return err
	}
	const batches = 16 // A pass without gradients over so many takes about the memory of a few steps.
	return p.streams.do(func(h *handle.Handle) error {
		for graphs := range slices.Chunk(ids.Range(0, c.Graphs()), batches*p.run.Settings.Batch) {
			part, err := c.Batch(graphs)
			if err != nil {
				return err
			}
			folds, err := p.model.inferGraphs(h, part, output)
			for k := 0; k < len(folds) && err == nil; k++ {
				err = checkFinite(folds[k], len(folds[k])/len(graphs), func(i int) string { return fmt.Sprintf("graph %d, counted from 1,", graphs[i]+1) })
			}
			if err == nil {
				err = visit(graphs, folds)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
