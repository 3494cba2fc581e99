package train

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
)

// accuracyOf returns that of some nodes, which is NaN for none, or ErrDiverged.
func accuracyOf[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes, labels []int32) (float64, error) {
	right := 0
	asTheyAre := func(_ *autograd.Tape, x *autograd.Var[float32]) *autograd.Var[float32] { return x }
	err := eachRow(h, logits, nodes, asTheyAre, func(node int32, row []float32) error {
		if slices.ContainsFunc(row, func(v float32) bool { return !finite(float64(v)) }) {
			return ErrDiverged
		}
		if slices.Index(row, slices.Max(row)) == int(labels[node]) {
			right++
		}
		return nil
	})
	return float64(right) / float64(len(nodes)), err
}

// eachRow visits what f makes of the logits of some nodes, of which the device holds
// only a few at a time.
func eachRow[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes []int32,
	f func(*autograd.Tape, *autograd.Var[float32]) *autograd.Var[float32], visit func(node int32, row []float32) error) error {
	_, classes := logits.Dims()
	elements := int(min((*core.Stream)(h).Room()/256, 1<<22))
	for some := range slices.Chunk(nodes, max(elements/classes, 1)) {
		rows, err := logits.Gather(h, some)
		if err != nil {
			return err
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		values, err := f(t, autograd.Convert[float32](t, autograd.Const(t, rows))).Value().ToSlice(h)
		if err = cmp.Or(t.Err(), err, t.Close(), rows.Close()); err != nil {
			return err
		}
		for i, node := range some {
			if err := visit(node, values[i*classes:][:classes]); err != nil {
				return err
			}
		}
	}
	return nil
}

// predictByLayers is [classify] for a graph that need not fit the device.
func predictByLayers[T dense.Float](h *handle.Handle, c *savedRun, g *dataset.Graph, place sample.Place) ([]Prediction, error) {
	var p placedGraph[T]
	defer p.Close()
	n, err := recipe.NewNetwork[T](h, c.Settings, c.Sizes)
	if err != nil {
		return nil, err
	}
	defer n.Model.Close()
	if err := restoreBest(h, n, c, 0); err != nil {
		return nil, err
	}
	if err := p.open(h, c.description, g, place); err != nil {
		return nil, err
	}
	logits, err := n.Infer(h, p.edges, p.features, resultPlace(place), nil)
	if err != nil {
		return nil, err
	}
	defer logits.Close()
	nodes, _ := logits.Dims()
	predictions := make([]Prediction, nodes)
	softmax := func(t *autograd.Tape, x *autograd.Var[float32]) *autograd.Var[float32] {
		return autograd.Softmax(t, x, 1)
	}
	name := func(node int) string { return "node " + nodeName(g, node) }
	err = eachRow(h, logits, ids.Range(0, nodes), softmax, func(node int32, row []float32) (err error) {
		predictions[node], err = c.likeliest(row, int(node), name)
		return err
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}
