// Package recipe has the ready-made networks, their recipes and their training step.
// Package train puts a loop and checkpoints around them, and the benchmarks time
// them as they are.
//
//	s, _ := recipe.Recipe("gcn")
//	s.Layers, s.Hidden = 3, 256
//	b := &recipe.Batch[float32]{Features: x, Labels: labels, Rows: rows}
//	err := b.UploadEdges(h, s.Model, adjacency)
//	l, err := recipe.NewLearner[float32](h, s, recipe.Sizes{Features: 128, Classes: 40}, 1)
//	step, err := h.Capture(func(c *handle.Handle) error { return l.Step(c, b) })
package recipe

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Settings converts to and from train.Settings, which documents the fields. The
// JSON names are those of the command's flags, and part of the checkpoint format.
type Settings struct {
	Model       string  `json:"model"`
	DType       string  `json:"dtype"`
	Seed        uint64  `json:"seed"`
	Scaling     string  `json:"scaling"`
	Fanout      string  `json:"fanout,omitempty"`
	Layers      int     `json:"layers"`
	Hidden      int     `json:"hidden"`
	Heads       int     `json:"heads"`
	Bases       int     `json:"bases"`
	Aggregator  string  `json:"aggregator"`
	Dropout     float64 `json:"dropout"`
	Optimizer   string  `json:"optimizer"`
	Rate        float64 `json:"rate"`
	WeightDecay float64 `json:"weight-decay"`
	Schedule    string  `json:"schedule"`
	Clip        float64 `json:"clip"`
	Epochs      int     `json:"epochs"`
	Patience    int     `json:"patience"`
	Batch       int     `json:"batch"`
	Folds       int     `json:"folds"`
}

// Choices has the values of each setting that is a word.
var Choices = map[string][]string{
	"model":      {"gcn", "sage", "gat", "gatv2", "transformer", "rgcn", "gin"},
	"dtype":      {"f32", "bf16"},
	"scaling":    {"auto", "rows", "columns", "none"},
	"aggregator": {"mean", "max"},
	"optimizer":  {"adam", "adamw", "sgd"},
	"schedule":   {"constant", "step", "cosine"},
}

// OnlyFor has the models of each setting that not all models have.
var OnlyFor = map[string][]string{
	"heads":      {"gat", "gatv2", "transformer"},
	"bases":      {"rgcn"},
	"aggregator": {"sage"},
	"patience":   {"gcn", "sage", "gat", "gatv2", "transformer", "rgcn"},
	"batch":      {"gcn", "sage", "gat", "gatv2", "transformer", "gin"},
	"fanout":     {"gcn", "sage", "gat", "gatv2", "transformer"},
	"folds":      {"gin"},
}

// Applies tells whether a model has a setting.
func Applies(model, setting string) bool {
	models, some := OnlyFor[setting]
	return !some || slices.Contains(models, model)
}

// Recipe returns the default settings of a model.
func Recipe(model string) (Settings, error) {
	s := Settings{
		Model: model, DType: "f32", Seed: 1, Scaling: "auto", Layers: 2, Hidden: 16, Dropout: 0.5,
		Optimizer: "adam", Rate: 0.01, WeightDecay: 5e-4, Schedule: "constant", Epochs: 200,
	}
	switch model {
	case "sage":
		s.Aggregator = "mean"
	case "gat", "gatv2":
		s.Heads, s.Hidden, s.Dropout, s.Rate, s.Epochs = 8, 8, 0.6, 0.005, 500
	case "transformer":
		s.Heads, s.Hidden, s.Dropout, s.Rate = 4, 8, 0.6, 0.005
	case "rgcn":
		s.Dropout, s.WeightDecay, s.Epochs = 0, 0, 50
	case "gin":
		s.Layers, s.Hidden, s.WeightDecay, s.Schedule, s.Epochs, s.Batch, s.Folds = 4, 32, 0, "step", 100, 32, 10
	}
	return s, s.Check()
}

// Check refuses a value out of range, and one that is set for a model that does
// not have it.
func (s Settings) Check() error {
	for _, word := range [][2]string{
		{"model", s.Model}, {"dtype", s.DType}, {"scaling", s.Scaling},
		{"aggregator", s.Aggregator}, {"optimizer", s.Optimizer}, {"schedule", s.Schedule},
	} {
		switch name, value := word[0], word[1]; {
		case !Applies(s.Model, name):
			if value != "" {
				return errs.Argument("%s is %q, but does not apply to %s", name, value, s.Model)
			}
		case !slices.Contains(Choices[name], value):
			return errs.Argument("%s is %q, which is not one of %q", name, value, Choices[name])
		}
	}
	if err := s.checkFanout(); err != nil {
		return err
	}
	// The bounds keep the products of sizes, and the Go memory of the layers, in reach.
	const many, wide = 1 << 10, 1 << 20
	leastBatch := 1
	if s.Fanout == "" && s.Model != "gin" {
		leastBatch = 0
	}
	for _, count := range []struct {
		name               string
		value, least, most int
	}{
		{"layers", s.Layers, 1, many}, {"hidden", s.Hidden, 1, wide}, {"heads", s.Heads, 1, many}, {"bases", s.Bases, 0, wide},
		{"epochs", s.Epochs, 1, math.MaxInt32}, {"patience", s.Patience, 0, math.MaxInt32},
		{"batch", s.Batch, leastBatch, math.MaxInt32}, {"folds", s.Folds, 1, many},
	} {
		switch {
		case !Applies(s.Model, count.name):
			if count.value != 0 {
				return errs.Argument("%s is %d, but does not apply to %s", count.name, count.value, s.Model)
			}
		case count.value < count.least || count.value > count.most:
			return errs.Argument("%s is %d, which is not from %d to %d", count.name, count.value, count.least, count.most)
		}
	}
	finite := func(v float64) bool { return v >= 0 && v <= math.MaxFloat32 }
	switch {
	case !finite(s.Dropout) || s.Dropout >= 1:
		return errs.Argument("dropout is %v, which is not in [0, 1)", s.Dropout)
	case !finite(s.Rate) || s.Rate == 0:
		return errs.Argument("rate is %v, which is not a finite number above 0", s.Rate)
	case !finite(s.WeightDecay):
		return errs.Argument("weight-decay is %v, which is not a finite number from 0", s.WeightDecay)
	case !finite(s.Clip):
		return errs.Argument("clip is %v, which is not a finite number from 0", s.Clip)
	}
	return nil
}
