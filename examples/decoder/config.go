package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
)

// config is what the model needs of a config.json.
type config struct {
	Kind       string  `json:"model_type"`
	Vocabulary int     `json:"vocab_size"`
	Features   int     `json:"hidden_size"`
	Hidden     int     `json:"intermediate_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	KeyHeads   int     `json:"num_key_value_heads"`
	HeadWidth  int     `json:"head_dim"`
	Epsilon    float64 `json:"rms_norm_eps"`
	Tied       *bool   `json:"tie_word_embeddings"`
	Activation string  `json:"hidden_act"`

	// Before version 5, transformers wrote the first two in place of the third.
	Base    float64 `json:"rope_theta"`
	OldRope *rope   `json:"rope_scaling"`
	Rope    *rope   `json:"rope_parameters"`

	// Only Gemma has these.
	GemmaActivation string   `json:"hidden_activation"`
	LayerKinds      []string `json:"layer_types"`
	Window          int      `json:"sliding_window"`
	ScoreWidth      float64  `json:"query_pre_attn_scalar"`
	ScoreCap        float64  `json:"attn_logit_softcapping"`
	LogitCap        float64  `json:"final_logit_softcapping"`
	Bidirectional   bool     `json:"use_bidirectional_attention"`
}

func readConfig(path string) (c config, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	c.Epsilon = 1e-6
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	if c.Kind != "llama" && !c.gemma() || c.Bidirectional || c.Layers < 1 {
		return c, fmt.Errorf("%s describes no causal decoder of the model_type llama or gemma2", path)
	}
	return c, nil
}

func (c config) gemma() bool { return c.Kind == "gemma2" }

// tied tells whether the head is the embedding.
func (c config) tied() bool { return c.Tied == nil && c.gemma() || c.Tied != nil && *c.Tied }

// slides tells whether a layer attends to a window, as by default every other one of Gemma does.
func (c config) slides(layer int) bool {
	if layer < len(c.LayerKinds) {
		return c.LayerKinds[layer] == "sliding_attention"
	}
	return c.gemma() && layer%2 == 0
}

func (c config) activation() (activation.Func, error) {
	name := cmp.Or(c.Activation, "silu")
	if c.gemma() {
		name = cmp.Or(c.GemmaActivation, "gelu_pytorch_tanh")
	}
	f, ok := map[string]activation.Func{"silu": activation.SiLU(), "gelu": activation.GELU(), "gelu_pytorch_tanh": activation.GELUTanh()}[name]
	if !ok {
		return f, fmt.Errorf("the activation %q is unknown", name)
	}
	return f, nil
}

type rope struct {
	Kind    string  `json:"rope_type"`
	OldKind string  `json:"type"`
	Base    float64 `json:"rope_theta"`
	Factor  float64 `json:"factor"`
	Context int     `json:"original_max_position_embeddings"`
	Low     float64 `json:"low_freq_factor"`
	High    float64 `json:"high_freq_factor"`
}

// UnmarshalJSON refuses other keys, since each would change the rotation.
func (r *rope) UnmarshalJSON(text []byte) error {
	type fields rope
	d := json.NewDecoder(bytes.NewReader(text))
	d.DisallowUnknownFields()
	return d.Decode((*fields)(r))
}

func (c config) rotary() (o autograd.RotaryOptions, err error) {
	r := cmp.Or(c.OldRope, c.Rope, &rope{})
	o.Base = cmp.Or(r.Base, c.Base)
	switch kind := cmp.Or(r.Kind, r.OldKind, "default"); kind {
	case "default":
	case "linear":
		o.Scaling = autograd.LinearScaling(r.Factor)
	case "llama3":
		o.Scaling = autograd.Llama3Scaling(r.Factor, r.Low, r.High, r.Context)
	case "yarn":
		o.Scaling = autograd.YaRNScaling(r.Factor, r.Context, autograd.YaRNOptions{})
	default:
		err = fmt.Errorf("the rope_type %q is unknown", kind)
	}
	return o, err
}
