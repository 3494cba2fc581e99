package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

// defaultBatch is that of -fanout.
const defaultBatch = 1024

// settingFlags declares a flag for each field of s.
func settingFlags(f *flag.FlagSet, s *train.Settings) {
	word := func(p *string, name, usage string) {
		f.StringVar(p, name, "", usage+": "+strings.Join(recipe.Choices[name], ", "))
	}
	word(&s.Model, "model", "the `model` to train, whose recipe gives the defaults of the other flags (default gcn)")
	word(&s.DType, "dtype", "the `type` of the weights and activations (default f32)")
	f.Uint64Var(&s.Seed, "seed", 0, "the `number` that decides the first weights, the dropout, the folds, the batches and any split that -data lacks (default 1)")
	word(&s.Scaling, "scaling", "the `way` to scale the features (default auto)")
	f.IntVar(&s.Layers, "layers", 0, "the `number` of graph layers")
	f.IntVar(&s.Hidden, "hidden", 0, "the `width` between the layers, or that of each head")
	f.IntVar(&s.Heads, "heads", 0, "the `number` of heads")
	f.IntVar(&s.Bases, "bases", 0, "the `number` of matrices that the relations share, or 0 for one each")
	word(&s.Aggregator, "aggregator", "the `way` to join the neighbours")
	f.Float64Var(&s.Dropout, "dropout", 0, "the `probability` of dropping an input of a layer, or a weight of attention")
	word(&s.Optimizer, "optimizer", "the `optimiser`")
	f.Float64Var(&s.Rate, "rate", 0, "the learning `rate`")
	f.Float64Var(&s.WeightDecay, "weight-decay", 0, "the `factor` of weight decay")
	word(&s.Schedule, "schedule", "the `course` of the rate")
	f.Float64Var(&s.Clip, "clip", 0, "the greatest `norm` of the gradients, or 0 for no limit")
	f.IntVar(&s.Epochs, "epochs", 0, "the `number` of epochs, counting those before -resume")
	f.IntVar(&s.Patience, "patience", 0, "stop after this `number` of epochs without a better validation accuracy, or with 0 never")
	f.IntVar(&s.Batch, "batch", 0, fmt.Sprintf("the `number` of graphs in a step of gin, or with -fanout of training nodes, by default %d", defaultBatch))
	f.StringVar(&s.Fanout, "fanout", "", "train on batches, and sample these `numbers` of neighbours, or all, for each layer from the batch's own nodes on, such as 15,10,5")
	f.IntVar(&s.Folds, "folds", 0, "the `number` of folds, or 1 to train on all the graphs")
	for name, models := range recipe.OnlyFor {
		f.Lookup(name).Usage += " (for " + strings.Join(models, ", ") + ")"
	}
}

// givenFlags returns the values of the flags that the call has.
func givenFlags(f *flag.FlagSet) map[string]string {
	given := map[string]string{}
	f.Visit(func(f *flag.Flag) { given[f.Name] = f.Value.String() })
	return given
}

// override returns base with the settings that were given as flags.
func override(base train.Settings, given map[string]string) (train.Settings, error) {
	var s train.Settings
	f := flag.NewFlagSet("", flag.ContinueOnError)
	settingFlags(f, &s)
	s = base
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if f.Lookup(name) == nil {
			continue
		}
		if !recipe.Applies(base.Model, name) {
			return s, cli.Usagef("-%s does not apply to %s: it is for %s", name, base.Model, strings.Join(recipe.OnlyFor[name], ", "))
		}
		if err := f.Set(name, given[name]); err != nil {
			return s, err
		}
	}
	if s.Fanout != "" {
		if given["layers"] == "" {
			s.Layers = strings.Count(s.Fanout, ",") + 1
		}
		if given["batch"] == "" {
			s.Batch = cmp.Or(s.Batch, defaultBatch)
		}
	}
	if err := recipe.Settings(s).Check(); err != nil {
		return s, cli.Usagef("-%w", err)
	}
	return s, nil
}
