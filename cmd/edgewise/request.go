package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/train"
)

// defaultBatch is that of -fanout.
const defaultBatch = 1024

// request is what the flags of train ask for, before the data is known.
type request struct {
	given map[string]bool
	place sample.Place
	// settings has the values of those flags, and zeros for the rest.
	settings recipe.Settings
	// saved is that of the run to resume, if its model is the one asked for.
	saved *train.Summary
	shard bool
}

func (r request) has(flag string) bool { return r.given[flag] }

// model returns nil if the data is to decide.
func (r request) model() *recipe.Model {
	if r.saved != nil {
		return recipe.ModelNamed(r.saved.Settings.Model)
	}
	return recipe.ModelNamed(r.settings.Model)
}

// check refuses all that is wrong whatever the data is, so that the refusal does not wait for it.
func (r request) check(options train.Options, data source) error {
	switch {
	case r.has("model") && r.model() == nil:
		return cli.Usagef("unknown model %q: the models are %s", r.settings.Model, strings.Join(train.Models(), ", "))
	case options.Dir == "" && (options.Resume || r.has("save-every")):
		return cli.Usagef("-resume and -save-every need -out")
	case options.Dir == "" && options.Force:
		return cli.Usagef("-force needs -out")
	case r.has("save-every") && options.SaveEvery <= 0:
		return cli.Usagef("-save-every is %v, and must be above 0", options.SaveEvery)
	case recipe.TaskNamed(data.Task) == nil:
		return cli.Usagef("unknown task %q: the tasks are %s", data.Task, taskNames())
	case r.has("directed") && data.dir == "":
		return cli.Usagef("-directed does not apply to generated data")
	case r.shard && (data.dir == "" || data.Task == dataset.Link || !r.has("fanout") && !options.Resume):
		return cli.Usagef("-shard needs -data and -fanout, and is not for links")
	case data.dir == "" && (r.has("on") || recipe.TaskNamed(data.Task).Name != dataset.Classify):
		return cli.Usagef("-task and -on need -data: the generated data has classes")
	}
	for _, field := range recipe.Fields {
		if m := r.model(); r.has(field.Name) && m != nil && !m.Has(field) {
			return doesNotApply(field, m.Name)
		}
		if err := field.Check(r.settings); r.has(field.Name) && err != nil {
			return cli.Usagef("-%w", err)
		}
	}
	return nil
}

func taskNames() string {
	var names []string
	for _, t := range recipe.Tasks {
		names = append(names, string(t.Name))
	}
	return strings.Join(names, ", ")
}

func doesNotApply(field recipe.Field, model string) error {
	return cli.Usagef("-%s does not apply to %s: it is for %s", field.Name, model, modelsWith(field))
}

// prepare takes from the checkpoint to resume the defaults of the flags, and says how to read the data.
func (r *request) prepare(options train.Options, data *source) error {
	data.SplitSeed, data.EdgeFeatures = 1, true
	if options.Resume {
		saved, err := inspect(options.Group, options.Dir)
		if err != nil {
			return err
		}
		if !r.has("model") || r.settings.Model == saved.Settings.Model {
			r.saved = &saved
		}
		trained := saved.Preparation.LoadOptions()
		if data.preparation, data.Columns = saved.Preparation, trained.Columns; !r.has("directed") {
			data.Directed = trained.Directed
		}
		data.Task, data.On, data.EdgeFeatures = cmp.Or(data.Task, trained.Task), cmp.Or(data.On, trained.On), trained.EdgeFeatures
		data.SplitSeed, data.MapFeatures = saved.Settings.Seed, saved.Settings.Fanout != ""
		data.collection = recipe.Settings(saved.Settings).Target() == recipe.Graphs
	}
	if r.has("seed") {
		data.SplitSeed = r.settings.Seed
	}
	if r.has("edge-features") {
		data.EdgeFeatures = r.settings.EdgeFeatures
	}
	data.MapFeatures = data.MapFeatures || r.has("fanout")
	if data.HalfFeatures, data.Large = data.MapFeatures, data.MapFeatures; r.shard {
		data.ShardOver = options.Group
	}
	data.collection = data.collection || r.has("folds") || r.model() != nil && !r.model().Takes(recipe.Nodes)
	return nil
}

// resolve fills in the settings that were not given, from the checkpoint or from the recipe for the data.
func (r request) resolve(d data) (train.Settings, error) {
	base, err := r.base(d)
	if err != nil {
		return train.Settings{}, err
	}
	s := base
	for _, field := range recipe.Fields {
		switch {
		case !r.has(field.Name):
		case !base.Has(field):
			return train.Settings{}, doesNotApply(field, fmt.Sprintf("%s on %s", base.Model, base.Target()))
		default:
			field.Value(&s).Set(field.Value(&r.settings))
		}
	}
	if s.Fanout != "" {
		if !r.has("layers") {
			s.Layers = strings.Count(s.Fanout, ",") + 1
		}
		s.Batch = cmp.Or(s.Batch, defaultBatch)
	}
	switch err := cmp.Or(s.Check(), recipe.TaskNamed(d.task()).Check(s)); {
	case err != nil:
		return train.Settings{}, cli.Usagef("-%w", err)
	case s.Patience > 0 && d.graphs != nil && (s.Folds > 1 || len(d.graphs.Val) == 0):
		return train.Settings{}, cli.Usagef("-patience does not apply to %s without a validation split", s.Model)
	case r.has("place") && s.Fanout == "":
		return train.Settings{}, cli.Usagef("-place needs -fanout")
	case r.has("directed") && !recipe.ModelNamed(s.Model).FollowsDirection() && (d.graph == nil || d.graph.EdgeTypes == nil):
		return train.Settings{}, cli.Usagef("-directed does not apply to %s: it is for %s", s.Model, modelsThat((*recipe.Model).FollowsDirection))
	}
	return train.Settings(s), nil
}

func (r request) base(d data) (recipe.Settings, error) {
	if r.saved != nil {
		return recipe.Settings(r.saved.Settings), nil
	}
	s, err := d.recipe(r.settings.Model)
	if err == nil && !r.has("model") && r.place == sample.Device && recipe.ModelNamed(s.Model).Edges.Form == recipe.AsRelations { // Only the host samples those.
		s, err = d.recipe("sage")
	}
	if err == nil && r.has("residual") && r.settings.Residual != s.Residual {
		s = s.WithResidual(r.settings.Residual)
	}
	return s, err
}
