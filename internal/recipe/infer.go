package recipe

import (
	"cmp"
	"errors"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/sample"
)

// PlanInference returns what each layer computes for the logits of some nodes: the last only those, and
// any other what the next one reads. The ranks of the group share each layer. In the last, a rank
// keeps to itself the logits of its [ids.Share] of the nodes.
func (n *Network[T]) PlanInference(h *handle.Handle, g *sample.Graph[T], nodes []int32, place sample.Place, group *dist.Group) (plan []sample.InferOptions, err error) {
	plan = make([]sample.InferOptions, len(n.layers))
	plan[len(plan)-1] = sample.InferOptions{Place: place, Nodes: append([]int32{}, ids.Share(nodes, group.Rank(), group.Size())...)}
	for i := len(plan) - 2; i >= 0 && err == nil; i-- {
		nodes, err = g.Neighborhood(h, nodes)
		plan[i] = sample.InferOptions{Place: place, Nodes: nodes, Group: group}
	}
	return plan, err
}

// PlanEveryNode returns the plan by which one process computes the logits of the whole graph.
func (n *Network[T]) PlanEveryNode(place sample.Place) []sample.InferOptions {
	return slices.Repeat([]sample.InferOptions{{Place: place}}, len(n.layers))
}

// Infer returns the logits of the nodes of a plan, with all their neighbours, a layer at a
// time. x is nil for a network without features. Stop, unless nil, can end it with an
// error between two chunks. The caller closes the result.
func (n *Network[T]) Infer(h *handle.Handle, g *sample.Graph[T], x *sample.Features[T], plan []sample.InferOptions, stop func() error) (*sample.Features[T], error) {
	var own *sample.Features[T]
	if n.embedding != nil {
		rows, err := sample.FromTensor(n.embedding.Value)
		if err == nil {
			own, err = sample.FromShards(rows, n.shardOver)
		}
		if err != nil {
			return nil, err
		}
		x = own
	}
	for i, l := range n.stages(Logits) {
		y, err := sample.Infer(h, g, x, l.width, func(y *dense.Tensor[T], chunk *sample.Batch[T]) error {
			if stop != nil {
				if err := stop(); err != nil {
					return err
				}
			}
			return n.inferChunk(h, l, y, chunk)
		}, plan[i])
		if err = cmp.Or(err, own.Close()); err != nil {
			return nil, errors.Join(err, y.Close())
		}
		x, own = y, y
	}
	return x, nil
}

func (n *Network[T]) inferChunk(h *handle.Handle, l layer[T], y *dense.Tensor[T], chunk *sample.Batch[T]) error {
	var b Batch[T]
	defer b.Close()
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	if err := b.borrow(h, n.settings, chunk, Truth{}); err != nil {
		return err
	}
	var out *autograd.Var[T]
	switch {
	case chunk.SparseFeatures != nil:
		out = l.forwardSparse(t, &b, autograd.ConstSparse(t, chunk.SparseFeatures))
	case chunk.Features == nil:
		out = l.forwardFeatureless(t, &b)
	default:
		out = l.forward(t, &b, 0, autograd.Const(t, chunk.Features))
	}
	if err := t.Err(); err != nil {
		return err
	}
	return dense.Copy(h, y, out.Value())
}
