package main

import (
	"cmp"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

const (
	digits = 10 // the vocabulary
	length = 24 // of a text
	window = 8  // the tokens that one sees, itself among them

	features, heads = 32, 2
)

// model is a transformer of one layer of attention.
type model struct {
	*nn.Model[float32]
	token     *nn.Embedding[float32]
	position  *nn.Embedding[float32]
	attention *nn.MultiHeadAttention[float32]
	readout   *nn.Linear[float32]
}

func newModel(h *handle.Handle) (*model, error) {
	m := nn.NewModel[float32](h, 1)
	return &model{
		Model:     m,
		token:     nn.NewEmbedding(m, "token", digits, features, nn.EmbeddingOptions{}),
		position:  nn.NewEmbedding(m, "position", length, features, nn.EmbeddingOptions{}),
		attention: nn.NewMultiHeadAttention(m, "attention", features, heads, nn.MultiHeadAttentionOptions{}),
		readout:   nn.NewLinear(m, "readout", features, digits, nn.LinearOptions{}),
	}, m.Err()
}

// newMask returns the mask of the last queries of so many tokens.
func newMask(h *handle.Handle, queries, tokens int) (*attention.Mask, error) {
	return attention.NewMask(h, queries, tokens, attention.Window(window-1, 0))
}

// forward returns the logits of the digit after each token, [texts·queries, digits].
// The tokens, [texts, queries], are the last ones of the mask. The keys and values
// of any before those are in cache, and the new ones are added to it. It is nil in
// training.
func (m *model) forward(t *autograd.Tape, mask *attention.Mask, tokens *dense.Tensor[int32], cache *dense.Tensor[float32]) *autograd.Var[float32] {
	queries, end := mask.Dims()
	x := autograd.Add(t, m.token.Forward(t, tokens), m.position.Weight.Var(t).Slice(0, end-queries, end))
	if cache == nil {
		x = autograd.Add(t, x, m.attention.Forward(t, mask, x))
	} else {
		x = autograd.Add(t, x, m.attention.Decode(t, mask, x, cache))
	}
	return m.readout.Forward(t, x).Reshape(-1, digits)
}

// predict returns the logits for the tokens of one text that end at the position
// end, and updates its cache.
func (m *model) predict(h *handle.Handle, tokens []int32, end int, cache *dense.Tensor[float32]) ([]float32, error) {
	mask, err := newMask(h, len(tokens), end)
	if err != nil {
		return nil, err
	}
	defer mask.Close()
	input, err := dense.FromSlice(h, tokens, 1, len(tokens))
	if err != nil {
		return nil, err
	}
	defer input.Close()
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	logits, err := m.forward(t, mask, input, cache).Value().ToSlice(h)
	return logits, cmp.Or(t.Err(), err)
}
