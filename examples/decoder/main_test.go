package main

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
)

// results are what transformers gave. See testdata/write_checkpoints.py.
type results struct {
	Tokens, Next []int32
	Logits       []float64
}

func forEachCheckpoint(c *gputest.Case, body func(c *gputest.Case, folder string, want results)) {
	for _, name := range []string{"gemma2", "llama3", "yarn"} {
		c.Run(name, func(c *gputest.Case) {
			var want results
			text, err := os.ReadFile(filepath.Join("testdata", name, "logits.json"))
			c.Must(err)
			c.Must(json.Unmarshal(text, &want))
			body(c, filepath.Join("testdata", name), want)
		})
	}
}

// expectLogits gives the model the tokens at once, in chunks, and one by one.
func expectLogits[T dense.Float](c *gputest.Case, folder string, want results, tolerance float64) {
	m, err := load[T](c.H, folder)
	c.Must(err)
	defer m.Close()
	for _, step := range []int{len(want.Tokens), 5, 1} {
		b, err := newBatch(m, []int{len(want.Tokens)})
		c.Must(err)
		defer b.Close()
		var got []float32
		for tokens := range slices.Chunk(want.Tokens, step) {
			logits, err := b.read([][]int32{tokens})
			c.Must(err)
			got = append(got, logits...)
		}
		var worst float64
		for i, logit := range want.Logits {
			worst = max(worst, math.Abs(float64(got[i])-logit))
		}
		if near := worst <= tolerance; !near {
			c.Errorf("with %d tokens at a time a logit is off by %v", step, worst)
		}
	}
}

func logitsWithin[T dense.Float](tolerance float64) func(*gputest.Case) {
	return func(c *gputest.Case) {
		forEachCheckpoint(c, func(c *gputest.Case, folder string, want results) { expectLogits[T](c, folder, want, tolerance) })
	}
}

func TestLogitsAreThoseOfTransformers(t *testing.T) {
	gputest.RunFloats(t, logitsWithin[float32](2e-5), logitsWithin[float64](2e-5), logitsWithin[half.Float16](0.03), logitsWithin[half.BFloat16](0.2))
}

func TestTextIsThatOfTransformers(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		forEachCheckpoint(c, func(c *gputest.Case, folder string, want results) {
			got, err := generate(c.H, folder, [][]int32{want.Tokens}, len(want.Next))
			if c.Must(err); !slices.Equal(got[0], want.Next) {
				c.Errorf("got %v, want %v", got[0], want.Next)
			}
		})
	})
}

func TestARaggedBatchGivesTheTokensOfEachSequenceAlone(t *testing.T) {
	const n = 20
	gputest.Run(t, func(c *gputest.Case) {
		forEachCheckpoint(c, func(c *gputest.Case, folder string, given results) {
			prompts := [][]int32{given.Tokens[3:8], given.Tokens, given.Tokens[1:2], slices.Repeat(given.Tokens[2:], 3)}
			together, err := generate(c.H, folder, prompts, n)
			c.Must(err)
			for i, prompt := range prompts {
				alone, err := generate(c.H, folder, [][]int32{prompt}, n)
				if c.Must(err); !slices.Equal(together[i], alone[0]) {
					c.Errorf("%v goes on %v in the batch, and %v alone", prompt, together[i], alone[0])
				}
			}
		})
	})
}

// Most published models have the config of version 4, which leaves out what is a default.
func TestOlderConfigs(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		forEachCheckpoint(c, func(c *gputest.Case, folder string, want results) {
			older := c.TempDir()
			c.Must(os.CopyFS(older, os.DirFS(folder)))
			var config map[string]any
			text, err := os.ReadFile(filepath.Join(folder, "config.json"))
			c.Must(cmp.Or(err, json.Unmarshal(text, &config)))
			rope := config["rope_parameters"].(map[string]any)
			config["rope_theta"], config["rope_scaling"] = rope["rope_theta"], rope
			delete(rope, "rope_theta")
			delete(config, "rope_parameters")
			if config["model_type"] == "gemma2" {
				for _, key := range []string{"rope_scaling", "layer_types", "tie_word_embeddings"} {
					delete(config, key)
				}
			}
			text, err = json.Marshal(config)
			c.Must(cmp.Or(err, os.WriteFile(filepath.Join(older, "config.json"), text, 0o600)))
			expectLogits[float32](c, older, want, 2e-5)
		})
	})
}
