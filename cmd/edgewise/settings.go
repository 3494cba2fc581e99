package main

import (
	"cmp"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

// defaultBatch is that of -fanout.
const defaultBatch = 1024

var defaultModel = recipe.Models[0].Name

// settingFlags declares a flag for each field of s.
func settingFlags(f *flag.FlagSet, s *recipe.Settings) {
	for _, field := range recipe.Fields {
		switch p := field.Value(s).Addr().Interface().(type) {
		case *string:
			f.StringVar(p, field.Name, "", usageOf(field))
		case *int:
			f.IntVar(p, field.Name, 0, usageOf(field))
		case *uint64:
			f.Uint64Var(p, field.Name, 0, usageOf(field))
		case *float64:
			f.Float64Var(p, field.Name, 0, usageOf(field))
		default:
			panic(fmt.Sprintf("there is no flag for a %T", p))
		}
	}
}

func usageOf(field recipe.Field) string {
	usage := field.Help
	if choices := field.Choices(); choices != nil {
		usage += ": " + strings.Join(choices, ", ")
	}
	if value := defaultOf(field); value != "" {
		usage += " (default " + value + ")"
	}
	if field.Optional {
		usage += " (for " + modelsWith(field) + ")"
	}
	return usage
}

// defaultOf is empty if the default is zero, or depends on the model.
func defaultOf(field recipe.Field) string {
	switch field.Name {
	case "model":
		return defaultModel
	case "batch":
		return fmt.Sprint(defaultBatch, " nodes")
	}
	valueIn := func(m *recipe.Model) reflect.Value {
		s, _ := recipe.Defaults(m.Name) // Every model has them.
		return field.Value(&s)
	}
	first := valueIn(recipe.Models[0])
	if first.IsZero() || slices.ContainsFunc(recipe.Models, func(m *recipe.Model) bool { return !valueIn(m).Equal(first) }) {
		return ""
	}
	return fmt.Sprint(first)
}

// modelsThat lists the models that pass a test, for a message.
func modelsThat(test func(*recipe.Model) bool) string { return strings.Join(recipe.Names(test), ", ") }

func modelsWith(field recipe.Field) string {
	return modelsThat(func(m *recipe.Model) bool { return m.Has(field) })
}

func classifiesGraphs(m *recipe.Model) bool { return m.Classifies == recipe.Graphs }

// givenFlags returns the values of the flags that the call has.
func givenFlags(f *flag.FlagSet) map[string]string {
	given := map[string]string{}
	f.Visit(func(f *flag.Flag) { given[f.Name] = f.Value.String() })
	return given
}

// override returns base with the settings that were given as flags.
func override(base train.Settings, given map[string]string) (train.Settings, error) {
	var s recipe.Settings
	f := flag.NewFlagSet("", flag.ContinueOnError)
	settingFlags(f, &s)
	s = recipe.Settings(base)
	for _, field := range recipe.Fields {
		value, ok := given[field.Name]
		if !ok {
			continue
		}
		if !recipe.ModelNamed(base.Model).Has(field) {
			return base, cli.Usagef("-%s does not apply to %s: it is for %s", field.Name, base.Model, modelsWith(field))
		}
		if err := f.Set(field.Name, value); err != nil {
			return base, err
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
	if err := s.Check(); err != nil {
		return base, cli.Usagef("-%w", err)
	}
	return train.Settings(s), nil
}

// resolveSettings checks the flags against each other, and fills in those that were not given
// from the model's recipe, or from the checkpoint to resume.
func resolveSettings(given map[string]string, options train.Options, data *source) (train.Settings, error) {
	has := func(name string) bool { _, ok := given[name]; return ok }
	base, err := train.Recipe(cmp.Or(given["model"], defaultModel))
	switch {
	case err != nil:
		return base, cli.Usagef("unknown model %q: the models are %s", given["model"], strings.Join(train.Models(), ", "))
	case options.Dir == "" && (options.Resume || has("save-every")):
		return base, cli.Usagef("-resume and -save-every need -out")
	case options.Dir == "" && options.Force:
		return base, cli.Usagef("-force needs -out")
	case has("save-every") && options.SaveEvery <= 0:
		return base, cli.Usagef("-save-every is %v, and must be above 0", options.SaveEvery)
	case options.Resume:
		saved, err := inspect(options.Group, options.Dir)
		if err != nil {
			return base, err
		}
		if !has("model") || base.Model == saved.Settings.Model {
			base = saved.Settings
		}
		trained := saved.Preparation.LoadOptions()
		if data.preparation, data.Columns = saved.Preparation, trained.Columns; !has("directed") {
			data.Directed = trained.Directed
		}
	}
	switch {
	case has("directed") && data.dir == "":
		return base, cli.Usagef("-directed does not apply to generated data")
	case has("directed") && !recipe.ModelNamed(base.Model).FollowsDirection():
		return base, cli.Usagef("-directed does not apply to %s: it is for %s", base.Model, modelsThat((*recipe.Model).FollowsDirection))
	}
	s, err := override(base, given)
	if err == nil && has("place") && s.Fanout == "" {
		return s, cli.Usagef("-place needs -fanout")
	}
	return s, err
}
