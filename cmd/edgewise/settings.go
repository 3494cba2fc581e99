package main

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/recipe"
)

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
		case *bool:
			f.BoolVar(p, field.Name, false, usageOf(field))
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
	case "model", "residual", "class-weights", "edge-features", "hide", "embeddings", "degrees":
		return "what suits the data"
	case "batch":
		return fmt.Sprint(defaultBatch, " nodes or links with -fanout, else an eighth of the links")
	}
	valueIn := func(m *recipe.Model) reflect.Value {
		s, _ := recipe.Defaults(m.Name) // Every model has them.
		return field.Value(&s)
	}
	first := valueIn(recipe.Models[0])
	residual, _ := recipe.Defaults(recipe.Models[0].Name)
	residual = residual.WithResidual(true)
	if first.IsZero() || !field.Value(&residual).Equal(first) || slices.ContainsFunc(recipe.Models, func(m *recipe.Model) bool { return !valueIn(m).Equal(first) }) {
		return ""
	}
	return fmt.Sprint(first)
}

// modelsThat lists the models that pass a test, for a message.
func modelsThat(test func(*recipe.Model) bool) string { return strings.Join(recipe.Names(test), ", ") }

func modelsWith(field recipe.Field) string {
	return modelsThat(func(m *recipe.Model) bool { return m.Has(field) })
}

// givenFlags returns the names of the flags that the call has.
func givenFlags(f *flag.FlagSet) map[string]bool {
	given := map[string]bool{}
	f.Visit(func(f *flag.Flag) { given[f.Name] = true })
	return given
}
