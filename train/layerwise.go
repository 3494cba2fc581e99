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

// eachChunk visits the logits of some nodes, of which the device holds only a chunk at a time.
func eachChunk[T dense.Float](h *handle.Handle, logits *sample.Features[T], nodes []int32, visit func(t *autograd.Tape, chunk []int32, rows *autograd.Var[T]) error) error {
	_, classes := logits.Dims()
	elements := int(min((*core.Stream)(h).Room()/256, 1<<22))
	for chunk := range slices.Chunk(nodes, max(elements/classes, 1)) {
		rows, err := logits.Gather(h, chunk)
		if err != nil {
			return err
		}
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		err = visit(t, chunk, autograd.Const(t, rows))
		if err = cmp.Or(t.Err(), err, t.Close(), rows.Close()); err != nil {
			return err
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
	nodes, classes := logits.Dims()
	predictions := make([]Prediction, nodes)
	name := func(node int) string { return "node " + nodeName(g, node) }
	err = eachChunk(h, logits, ids.Range(0, nodes), func(t *autograd.Tape, chunk []int32, rows *autograd.Var[T]) error {
		probabilities, err := autograd.Softmax(t, autograd.Convert[float32](t, rows), 1).Value().ToSlice(h)
		for i := 0; i < len(chunk) && err == nil; i++ {
			predictions[chunk[i]], err = c.likeliest(probabilities[i*classes:][:classes], int(chunk[i]), name)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return predictions, nil
}
