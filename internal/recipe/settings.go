package recipe

import (
	"cmp"
	"fmt"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// Settings is the struct of train.Settings, whose comment explains the fields to users.
// [Field] explains the tags. The names and their order are part of the checkpoint format.
type Settings struct {
	Model       string  `name:"model" help:"the <model> to train, whose recipe for the data gives the defaults of the other flags"`
	DType       string  `name:"dtype" help:"the <type> of the weights and activations"`
	Seed        uint64  `name:"seed" help:"the <number> that decides the initial weights, the dropout, the folds, the batches and any split that -data lacks"`
	Scaling     string  `name:"scaling" help:"the <way> to scale the features"`
	Fanout      string  `name:"fanout,omitempty" for:"some" help:"train on batches, and sample these <numbers> of neighbours, or all, for each layer from the batch's own nodes on, such as 15,10,5"`
	Layers      int     `name:"layers" min:"1" max:"1024" help:"the <number> of graph layers"`
	Hidden      int     `name:"hidden" min:"1" max:"1048576" help:"the <width> between the layers, or that of each head"`
	Heads       int     `name:"heads" for:"some" min:"1" max:"1024" help:"the <number> of attention heads"`
	Bases       int     `name:"bases" for:"some" max:"1048576" help:"the <number> of basis matrices that the relations share, or 0 for a matrix each"`
	Aggregator  string  `name:"aggregator" for:"some" help:"the <way> to aggregate the neighbours"`
	Dropout     float64 `name:"dropout" below:"1" help:"the <probability> of dropping an input of a layer, or an attention weight"`
	Optimizer   string  `name:"optimizer" help:"the <optimiser>"`
	Rate        float64 `name:"rate" above:"0" help:"the learning <rate>"`
	WeightDecay float64 `name:"weight-decay" help:"the <factor> of weight decay"`
	Schedule    string  `name:"schedule" help:"the <schedule> of the learning rate"`
	Clip        float64 `name:"clip" help:"the greatest <norm> of the gradients, or 0 for no limit"`
	Epochs      int     `name:"epochs" min:"1" help:"the <number> of epochs, counting those before -resume"`
	Patience    int     `name:"patience" help:"stop after this <number> of epochs without a better validation score, or with 0 never"`
	Batch       int     `name:"batch" for:"some" min:"1" help:"the <number> of graphs in a step, or of links, or with -fanout of training nodes"`
	Folds       int     `name:"folds" for:"some" min:"1" max:"1024" help:"the <number> of folds, or 1 to train on the given split, or without one on all the graphs"`

	Metric       string `name:"metric,omitempty" help:"the <score> that picks the epoch: accuracy, f1, auc, ap, rmse, mae, recall@K, ndcg@K or mrr (default one that suits the task and the balance of the classes)"`
	Residual     bool   `name:"residual,omitempty" help:"put an encoder before the layers, and a norm and a residual connection around each; with false, take the model's published recipe"`
	ClassWeights bool   `name:"class-weights,omitempty" help:"give every class the same weight in the loss, however rare it is"`
	EdgeFeatures bool   `name:"edge-features,omitempty" for:"some" help:"use the features of the edges: gin adds them to its messages, and for the others each node gets their mean and their number, for each type"`
	Hide         string `name:"hide,omitempty" for:"some" help:"with -task link, the <edges> that a step hides from the model as it predicts them"`
	Embeddings   bool   `name:"embeddings,omitempty" for:"some" help:"with -task link, let every node learn a vector of its own beside its features"`
	Degrees      bool   `name:"degrees,omitempty" for:"some" help:"with -task link, give every node its degrees, whole and recent, beside its features"`
}

// The values of the settings DType and Scaling, which package train acts on.
const (
	Float32  = "f32"
	BFloat16 = "bf16"

	ScaleAuto    = "auto"
	ScaleRows    = "rows"
	ScaleColumns = "columns"
	ScaleNone    = "none"
)

// choices has the values of each setting that takes one of a few.
var choices = map[string][]string{
	"model":      Names(Any),
	"dtype":      {Float32, BFloat16},
	"scaling":    {ScaleAuto, ScaleRows, ScaleColumns, ScaleNone},
	"hide":       {HideNone, HideRandom, HideLater},
	"aggregator": aggregators.names(),
	"optimizer":  optimizers[float32]().names(),
	"schedule":   schedules.names(),
}

// Defaults returns the default settings of a model.
func Defaults(model string) (Settings, error) {
	if err := CheckChoice("model", model); err != nil {
		return Settings{}, err
	}
	s := Settings{
		Model: model, DType: Float32, Seed: 1, Scaling: ScaleAuto, Layers: 2, Hidden: 16, Dropout: 0.5,
		Optimizer: "adam", Rate: 0.01, WeightDecay: 5e-4, Schedule: "constant", Epochs: 200,
	}
	if change := ModelNamed(model).defaults; change != nil {
		change(&s)
	}
	return s, s.Check()
}

// Target returns what s makes predictions for.
func (s Settings) Target() Target {
	m := ModelNamed(s.Model)
	if s.Folds != 0 && m.Takes(Graphs) {
		return Graphs
	}
	if s.Hide != "" && m.Takes(Links) {
		return Links
	}
	return m.Targets[0]
}

// CheckTarget refuses s unless it is for the target.
func (s Settings) CheckTarget(target Target) error {
	if err := s.Check(); err != nil {
		return err
	}
	if err := ModelNamed(s.Model).checkTarget(target); err != nil || s.Target() == target {
		return err
	}
	if target == Links || s.Target() == Links {
		return errs.Argument("hide is %q, which makes these the settings of %s for %s, not %s: RecipeFor gives the right ones", s.Hide, s.Model, s.Target(), target)
	}
	return errs.Argument("folds is %d, which makes these the settings of %s for %s, not %s", s.Folds, s.Model, s.Target(), target)
}

// Has tells whether a setting applies to the model and the target of s.
func (s Settings) Has(f Field) bool { return ModelNamed(s.Model).hasFor(s.Target(), f) }

// Check refuses a value out of range, and one that is set for a model that does not have it.
func (s Settings) Check() error {
	if err := CheckChoice("model", s.Model); err != nil {
		return err
	}
	m := ModelNamed(s.Model)
	if m.Sampled && s.Target() == Nodes && s.Fanout == "" {
		if s.Batch != 0 {
			return errs.Argument("batch is %d, but without a fanout each step takes the whole graph: give one, such as 15,10 or all,all", s.Batch)
		}
		s.Batch = 1 // It is unused, so any value in range will do.
	}
	if s.Target() == Links && s.Fanout == "" {
		s.Batch = cmp.Or(s.Batch, 1) // Zero stands for a share of the links.
	}
	for _, f := range Fields {
		if err := f.checkApplies(s); err != nil {
			return err
		}
	}
	return s.checkFanout()
}

// CheckResumes refuses s unless it continues the run that saved began. Only where the run
// ends can change.
func (s Settings) CheckResumes(saved Settings) error {
	saved.Epochs, saved.Patience = s.Epochs, s.Patience
	shown := func(v any) string { return cmp.Or(fmt.Sprint(v), "none") }
	for _, f := range Fields {
		if now, then := f.Value(&s), f.Value(&saved); !now.Equal(then) {
			return errs.Argument("%s is %v, and the checkpoint was trained with %v", f.Name, shown(now), shown(then))
		}
	}
	return nil
}
