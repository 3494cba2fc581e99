package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// model is a decoder of Llama's or Gemma 2's architecture. Its layers have the names of the
// modules in transformers.
type model[T dense.Float] struct {
	*nn.Model[T]
	config
	embedding *nn.Embedding[T]
	blocks    []block[T]
	norm      layer[T]
	head      *nn.Linear[T] // nil if it is tied
	logitCap  *formula.Formula
}

type layer[T dense.Float] func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T]

type block[T dense.Float] struct {
	window         int // the keys that a token sees
	attention      *nn.MultiHeadAttention[T]
	gate, up, down *nn.Linear[T]
	// These are norms. Llama has none after either part.
	beforeAttention, afterAttention, beforeMLP, afterMLP layer[T]
}

// load returns the model that transformers saved in a folder. The caller closes it.
func load[T dense.Float](h *handle.Handle, folder string) (*model[T], error) {
	c, err := readConfig(filepath.Join(folder, "config.json"))
	if err != nil {
		return nil, err
	}
	m := newModel[T](h, c)
	names := []string{"q_proj", "query", "k_proj", "key", "v_proj", "value", "o_proj", "output"}
	if c.tied() {
		names = append(names, "lm_head", "model.embed_tokens")
	}
	err = m.LoadPyTorch(folder, nn.PyTorchOptions{Ignore: []string{"*.inv_freq"}, Rename: strings.NewReplacer(names...).Replace})
	if err != nil {
		return nil, cmp.Or(err, m.Close())
	}
	return m, nil
}

func newModel[T dense.Float](h *handle.Handle, c config) *model[T] {
	m := &model[T]{Model: nn.NewModel[T](h, 1), config: c}
	m.embedding = nn.NewEmbedding(m.Model, "model.embed_tokens", c.Vocabulary, c.Features, nn.EmbeddingOptions{})
	if !c.tied() {
		m.head = nn.NewLinear(m.Model, "lm_head", c.Features, c.Vocabulary, nn.LinearOptions{NoBias: true})
	}
	m.norm, m.logitCap = m.newNorm("model.norm"), m.newCap(1, c.LogitCap)
	for i := 0; i < c.Layers && m.Err() == nil; i++ {
		m.blocks = append(m.blocks, m.newBlock(i))
		for _, p := range m.Params() { // Nothing is trained, so the next block can have the gradients' memory.
			m.Fail(p.Grad.Close())
			p.Grad = nil
		}
	}
	return m
}

func (m *model[T]) newBlock(i int) block[T] {
	name := fmt.Sprint("model.layers.", i)
	rotary, rotaryErr := m.rotary()
	activation, activationErr := m.activation()
	m.Fail(cmp.Or(rotaryErr, activationErr))
	none := func(_ *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] { return x }
	b := block[T]{
		window: math.MaxInt,
		attention: nn.NewMultiHeadAttention(m.Model, name+".self_attn", m.Features, m.Heads, nn.MultiHeadAttentionOptions{
			KeyHeads: m.KeyHeads, HeadWidth: m.HeadWidth, Rotary: &nn.RotaryOptions{RotaryOptions: rotary}, NoBias: true,
		}),
		gate: nn.NewLinear(m.Model, name+".mlp.gate_proj", m.Features, m.Hidden, nn.LinearOptions{NoBias: true, Finish: nn.Finish{Activation: activation}}),
		up:   nn.NewLinear(m.Model, name+".mlp.up_proj", m.Features, m.Hidden, nn.LinearOptions{NoBias: true}),
		down: nn.NewLinear(m.Model, name+".mlp.down_proj", m.Hidden, m.Features, nn.LinearOptions{NoBias: true}),

		beforeAttention: m.newNorm(name + ".input_layernorm"),
		afterAttention:  none,
		beforeMLP:       m.newNorm(name + ".post_attention_layernorm"),
		afterMLP:        none,
	}
	if m.slides(i) {
		b.window = m.Window
	}
	if m.gemma() {
		b.afterAttention = b.beforeMLP
		b.beforeMLP, b.afterMLP = m.newNorm(name+".pre_feedforward_layernorm"), m.newNorm(name+".post_feedforward_layernorm")
		// Its scores are divided by the root of another number than the width of a head.
		b.attention = b.attention.With(nn.Scores[T]{Modify: m.newCap(math.Sqrt(float64(m.HeadWidth)/m.ScoreWidth), m.ScoreCap)})
	}
	return b
}

// newCap returns the formula that scales a number, and caps it softly unless limit is 0.
func (m *model[T]) newCap(scale, limit float64) *formula.Formula {
	text := fmt.Sprintf("func(x) { return %v*x }", scale)
	if limit != 0 {
		text = fmt.Sprintf("func(x) { return %v*tanh(%v*x) }", limit, scale/limit)
	}
	f, err := formula.Parse(text)
	m.Fail(err)
	return f
}

var timesOnePlus = formula.MustParse(`func(x, weight) { return x*(1 + weight) }`)

func (m *model[T]) newNorm(name string) layer[T] {
	if !m.gemma() {
		return nn.NewRMSNorm(m.Model, name, m.Features, nn.NormOptions{Epsilon: m.Epsilon}).Forward
	}
	weight := m.NewParam(name+".weight", nil, m.Features)
	return func(t *autograd.Tape, x *autograd.Var[T]) *autograd.Var[T] {
		return autograd.Map(t, timesOnePlus, autograd.RMSNorm(t, x, autograd.NormOptions[T]{Epsilon: m.Epsilon}), weight.Var(t))
	}
}

// forward returns the logits after each token of a step, [sequences, tokens, vocabulary]. The cache has
// the pages of every block, and gets the keys and values of these tokens.
func (m *model[T]) forward(t *autograd.Tape, step *attention.Step, tokens *dense.Tensor[int32], cache *dense.Tensor[T]) *autograd.Var[float32] {
	x := m.embedding.Forward(t, tokens)
	if m.gemma() {
		x = autograd.Scale(t, math.Sqrt(float64(m.Features)), x)
	}
	for i, b := range m.blocks {
		x = autograd.Scope(t, func() *autograd.Var[T] { return b.forward(t, step, x, cache.Index(0, i)) })
	}
	if x = m.norm(t, x); m.tied() {
		x = autograd.MatMul(t, x, m.embedding.Weight.Var(t).T())
	} else {
		x = m.head.Forward(t, x)
	}
	return autograd.Map(t, m.logitCap, autograd.Convert[float32](t, x))
}

func (b block[T]) forward(t *autograd.Tape, step *attention.Step, x *autograd.Var[T], cache *dense.Tensor[T]) *autograd.Var[T] {
	x = autograd.Add(t, x, b.afterAttention(t, b.attention.DecodeStep(t, step.Window(b.window), b.beforeAttention(t, x), cache)))
	y := b.beforeMLP(t, x)
	return autograd.Add(t, x, b.afterMLP(t, b.down.Forward(t, autograd.Mul(t, b.gate.Forward(t, y), b.up.Forward(t, y)))))
}
