package train

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

// WholeGraph returns the outputs of training's own pass over g, in float32. With blank, the
// last node has zeros for what it has learned. For links a row has a node's logit with each target.
func WholeGraph(h *handle.Handle, dir string, g *dataset.Graph, blank bool) ([][]float64, error) {
	c, err := readCheckpoint(dir, checkpoint.Split{}.Read)
	if err == nil && c.Sizes.Task == dataset.Link {
		g, err = c.inputsOf(g)
	} else if err == nil {
		g, err = c.Preparation.match(g)
	}
	if err != nil {
		return nil, err
	}
	n, err := recipe.NewNetwork[float32](h, c.Settings, c.Sizes)
	if err != nil {
		return nil, err
	}
	defer n.Model.Close()
	var b recipe.Batch[float32]
	defer b.Close()
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	t.Fail(cmp.Or(restoreBest(h, n, c, 0), uploadGraph(h, &b, c.description, g)))
	for _, p := range n.Model.Params() {
		if axis := slices.Index(p.Value.Shape(), g.Nodes()); blank && axis >= 0 {
			t.Fail(dense.Fill(h, p.Value.Index(axis, g.Nodes()-1), 0))
		}
	}
	if c.Sizes.Task == dataset.Link {
		sources, targets := n.Towers(t, n.Logits(t, &b))
		logits, err := autograd.Convert[float64](t, autograd.MatMul(t, sources, targets.T())).Value().ToSlice(h)
		return slices.Collect(slices.Chunk(logits, g.Nodes())), cmp.Or(t.Err(), err)
	}
	logits, err := n.Logits(t, &b).Value().ToSlice(h)
	return slices.Collect(slices.Chunk(c.outputs(logits), c.Sizes.Classes)), cmp.Or(t.Err(), err)
}
