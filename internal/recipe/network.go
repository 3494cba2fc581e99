package recipe

import (
	"cmp"
	"errors"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/nn"
)

// Sizes are what a network must know of its data. The JSON names are part of the
// checkpoint format.
type Sizes struct {
	// Features is 0 if there are none. Each of so many Nodes then learns its own.
	Features int `json:"features"`
	Nodes    int `json:"nodes"`
	// Relations does not count the inverse ones.
	Relations int `json:"relations"`
	// Classes is the number of outputs: of classes, labels or targets.
	Classes int `json:"classes"`
	// Task is empty for one class each.
	Task dataset.Task `json:"task,omitempty"`
	// Only a collection has these. MeanNodes is the size of its graphs in training.
	EdgeFeatures int     `json:"edge_features,omitempty"`
	MeanNodes    float64 `json:"mean_nodes,omitempty"`
	// Ordered tells that a link and its reverse are two, within one type of node.
	Ordered bool `json:"ordered,omitempty"`
	// ShardOver, unless nil, has several ranks, which divide among them what the nodes learn.
	ShardOver *dist.Group `json:"-"`
}

// Network is the layers and parameters of a [Model]. The names of its parameters are part
// of the checkpoint format: layer1.weight, layer1.bias and so on.
type Network[T dense.Float] struct {
	Model *nn.Model[T]
	// Logits returns a row for each node of b, or for each seed if it is sampled, or for
	// each graph if the settings are for those.
	Logits func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T]
	// Embed returns the rows that the head turns into those, or without a head the logits.
	Embed func(t *autograd.Tape, b *Batch[T]) *autograd.Var[T]

	settings  Settings
	layers    []layer[T] // each is one hop; the published GIN has none
	head      step[T]    // gives a node's logits from the last layer's output; nil if that has them
	classes   int
	loss      lossFunc[T]
	embedding *nn.Param[T] // stands in for missing features
	shardOver *dist.Group  // as in Sizes
	decoder   decoder[T]   // only for links
}

// builder makes the parameters of n, and sets its Logits.
type builder[T dense.Float] func(n *Network[T], s Settings, sizes Sizes)

// builders has one generic builder in each type of weights, since a value cannot be generic.
type builders struct {
	float32  builder[float32]
	bfloat16 builder[half.BFloat16]
}

// NewNetwork makes the network of s. The caller closes its Model.
func NewNetwork[T dense.Float](h *handle.Handle, s Settings, sizes Sizes) (*Network[T], error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	n := &Network[T]{Model: nn.NewModel[T](h, s.Seed), settings: s, shardOver: sizes.ShardOver}
	if s.Target() == Links {
		sizes.Classes, n.decoder = s.EmbeddingWidth(), newDecoder(n.Model, s, sizes.Ordered)
	}
	n.classes = sizes.Classes
	task := TaskNamed(sizes.Task)
	var err error
	switch typed := any(n).(type) {
	case *Network[float32]:
		typed.loss = task.loss.float32
		ModelNamed(s.Model).network.float32(typed, s, sizes)
	case *Network[half.BFloat16]:
		typed.loss = task.loss.bfloat16
		ModelNamed(s.Model).network.bfloat16(typed, s, sizes)
	default:
		err = errs.Argument("%s has no network with weights of type %T", s.Model, *new(T))
	}
	if err = cmp.Or(err, n.Model.Err()); err != nil {
		return nil, errors.Join(err, n.Model.Close())
	}
	return n, nil
}
