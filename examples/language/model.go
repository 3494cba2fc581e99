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

	heads, width = 2, 16
	features     = heads * width
)

// model is a transformer of one layer of attention.
type model struct {
	*nn.Model[float32]
	token, position, qkv, readout *nn.Param[float32]
}

func newModel(h *handle.Handle) (*model, error) {
	m := nn.NewModel[float32](h, 1)
	return &model{
		Model:    m,
		token:    m.NewParam("token", nn.Glorot, digits, features),
		position: m.NewParam("position", nn.Glorot, length, features),
		qkv:      m.NewParam("qkv", nn.Glorot, features, 3*features),
		readout:  m.NewParam("readout", nn.Glorot, features, digits),
	}, m.Err()
}

// newMask returns the mask of the last queries of so many tokens.
func newMask(h *handle.Handle, queries, tokens int) (*attention.Mask, error) {
	return attention.NewMask(h, queries, tokens, attention.Window(window-1, 0))
}

// forward returns the logits of the digit after each token, [texts·queries, digits].
// The tokens, [texts, queries], are the last ones of the mask. The keys and values
// of any before those are in cache, [2, texts, heads, length, width], and the new
// ones are added to it. It is nil in training.
func (m *model) forward(t *autograd.Tape, mask *attention.Mask, tokens *dense.Tensor[int32], cache *dense.Tensor[float32]) *autograd.Var[float32] {
	queries, end := mask.Dims()
	x := autograd.Gather(t, m.token.Var(t), 0, tokens.Reshape(-1)).Reshape(-1, queries, features)
	x = autograd.Add(t, x, m.position.Var(t).Slice(0, end-queries, end)).Reshape(-1, features)

	// One product makes q, k and v, and views take them and their heads apart.
	qkv := autograd.MatMul(t, x, m.qkv.Var(t)).Reshape(-1, queries, 3, heads, width).Permute(2, 0, 3, 1, 4)
	q, kv := qkv.Index(0, 0), qkv.Slice(0, 1, 3)
	if cache != nil {
		t.Fail(dense.Copy(t.Handle(), cache.Slice(3, end-queries, end), kv.Value()))
		kv = autograd.Const(t, cache.Slice(3, 0, end))
	}
	y := autograd.Attention(t, mask, q, kv.Index(0, 0), kv.Index(0, 1), autograd.AttentionOptions[float32]{})

	x = autograd.Add(t, x, y.Permute(0, 2, 1, 3).Reshape(-1, features))
	return autograd.MatMul(t, x, m.readout.Var(t))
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
