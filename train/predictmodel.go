package train

import (
	"cmp"
	"errors"
	"io"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// servedModel is [networks] in either type of weights.
type servedModel interface {
	io.Closer
	reach(recipe.Output) (hops, width int)
	inferAround(*handle.Handle, *recipe.Neighborhood, nodeInputs, sample.Place, recipe.Output, func(rows []float32) error) error
	inferGraphs(*handle.Handle, *dataset.Collection, recipe.Output) (folds [][]float32, err error)
}

// networks are those of a run's folds, with their best weights.
type networks[T dense.Float] struct {
	folds    []*recipe.Network[T]
	settings recipe.Settings
	nodes    int // of the training graph
}

func loadModel[T dense.Float](h *handle.Handle, c *savedRun) (servedModel, error) {
	m := &networks[T]{settings: c.Settings, nodes: c.Sizes.Nodes}
	for fold := range max(c.Settings.Folds, 1) {
		n, err := recipe.NewNetwork[T](h, c.Settings, c.Sizes)
		if err == nil {
			m.folds, err = append(m.folds, n), restoreBest(h, n, c, fold)
		}
		if err != nil {
			return nil, errors.Join(err, m.Close())
		}
	}
	// Other streams read the weights.
	err := core.Do((*core.Stream)(h), "loading the weights", func(c *core.Call) error {
		c.Wait()
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// restoreBest gives n the best weights of a fold.
func restoreBest[T dense.Float](h *handle.Handle, n *recipe.Network[T], c *savedRun, fold int) error {
	weights := checkpoint.Arrays{}
	addWeights(weights, "", n.Model)
	return errs.In(c.path, weights.Restore((*core.Stream)(h), checkpoint.BestWeights(c.file.Tensors, foldPrefix(c.Settings, fold))))
}

func (m *networks[T]) Close() (err error) {
	for _, n := range m.folds {
		err = errors.Join(err, n.Model.Close())
	}
	return err
}

func (m *networks[T]) reach(output recipe.Output) (hops, width int) { return m.folds[0].Reach(output) }

func (m *networks[T]) inferAround(h *handle.Handle, hood *recipe.Neighborhood, inputs nodeInputs, place sample.Place, output recipe.Output, visit func([]float32) error) error {
	x := inputOf[T](inputs)
	x.Learned, x.Place = m.nodes, place
	return m.folds[0].InferAround(h, hood, x, output, visit)
}

// inferGraphs gives embeddings of the first fold alone, since each has a space of its own.
func (m *networks[T]) inferGraphs(h *handle.Handle, c *dataset.Collection, output recipe.Output) (folds [][]float32, err error) {
	var b recipe.Batch[T]
	defer b.Close()
	if err := b.UploadGraphs(h, m.settings, c); err != nil {
		return nil, err
	}
	pass := func(forward func(*autograd.Tape, *recipe.Batch[T]) *autograd.Var[T]) error {
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		rows, err := autograd.Convert[float32](t, forward(t, &b)).Value().ToSlice(h)
		folds = append(folds, rows)
		return cmp.Or(t.Err(), err, t.Close())
	}
	if output == recipe.Embeddings {
		err = pass(m.folds[0].Embed)
		return folds, err
	}
	for k := 0; k < len(m.folds) && err == nil; k++ {
		err = pass(m.folds[k].Logits)
	}
	return folds, err
}

// checkFinite checks some rows of a model's outputs.
func checkFinite(rows []float32, width int, name func(row int) string) error {
	if k := cpu.FirstNotFinite(rows); k >= 0 {
		return errNotFinite(name(k / width))
	}
	return nil
}

func errNotFinite(of string) error {
	return errs.Argument("the outputs of %s are NaN or infinite: look for huge features or edge weights", of)
}
