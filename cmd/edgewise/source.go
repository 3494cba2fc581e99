package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

// source is where a command's data comes from: a folder, or without one a generator.
type source struct {
	dir string
	dataset.Options
	// collection asks the generator for many graphs.
	collection bool
	// preparation is that of the checkpoint that the data is for, if there is one.
	preparation *train.Preparation
}

// generatedSeed does not follow -seed, so that runs compare.
const generatedSeed = 1

// data is what a source holds: one graph, or many.
type data struct {
	graph  *dataset.Graph
	graphs *dataset.Collection
}

func (d data) task() dataset.Task {
	if d.graphs != nil {
		return cmp.Or(d.graphs.Task, dataset.Classify)
	}
	return cmp.Or(d.graph.Task, dataset.Classify)
}

// hasValidation tells whether some nodes or graphs are held out to pick the epoch.
func (d data) hasValidation() bool {
	return d.graphs != nil && len(d.graphs.Val) > 0 || d.graph != nil && len(d.graph.Val) > 0
}

func (d data) recipe(model string) (_ recipe.Settings, err error) {
	var s train.Settings
	if d.graphs != nil {
		s, err = train.RecipeFor(d.graphs, model)
	} else if s, err = train.RecipeFor(d.graph, model); err != nil && d.task() == dataset.Classify && d.graph.Classes == 0 {
		err = fmt.Errorf("%w; without labels, -task link predicts the edges", err)
	}
	return recipe.Settings(s), err
}

func (d data) train(ctx context.Context, h *handle.Handle, s train.Settings, options train.Options) (train.Result, error) {
	switch numbers := d.task() == dataset.Regress; {
	case d.graphs != nil && numbers:
		return train.RegressGraphs(ctx, h, d.graphs, s, options)
	case d.graphs != nil:
		return train.ClassifyGraphs(ctx, h, d.graphs, s, options)
	case d.task() == dataset.Link:
		return train.LinkNodes(ctx, h, d.graph, s, options)
	case numbers:
		return train.RegressNodes(ctx, h, d.graph, s, options)
	}
	return train.ClassifyNodes(ctx, h, d.graph, s, options)
}

// read refuses a layout that the model, unless that is nil, cannot take.
func (s source) read(model *recipe.Model) (d data, err error) {
	many := s.collection
	if s.dir != "" {
		layout, err := dataset.Detect(s.dir)
		if err != nil {
			return d, err
		}
		many = layout.IsCollection()
	}
	switch {
	case model != nil && many && !model.Takes(recipe.Graphs) && s.dir != "":
		err = fmt.Errorf("%s holds many graphs, which %s does not take: the models for them are %s", s.dir, model.Name,
			modelsThat(func(m *recipe.Model) bool { return m.Takes(recipe.Graphs) }))
	case model != nil && !many && !model.Takes(recipe.Nodes):
		err = fmt.Errorf("%s holds one graph, and %s is for many, in the layout of TU or OGB", s.dir, model.Name)
	case s.dir == "" && many:
		d.graphs, err = dataset.GenerateCollection(generatedSeed)
	case s.dir == "":
		d.graph, err = dataset.Generate(generatedSeed)
	case many:
		d.graphs, err = dataset.LoadCollection(s.dir, s.Options)
	default:
		d.graph, err = dataset.Load(s.dir, s.Options)
	}
	return d, err
}

// load is read, and tells the user what was read.
func (s source) load(c *cli.Call, model *recipe.Model) (data, error) {
	d, err := s.read(model)
	if err != nil {
		return d, err
	}
	g, graphs := d.graph, d.graphs
	name, notes := cmp.Or(s.dir, "generated"), []string(nil)
	if graphs != nil {
		c.Logf("graphs: %s: %s", name, sizesOfCollection(graphs).sizes())
	} else {
		c.Logf("graph: %s: %s", name, sizesOf(g).sizes())
		for _, file := range runs(g.Columns, func(c dataset.Column) string { return c.File }) {
			c.Logf("  %s: %s", printable(file[0].File), summarize(file))
		}
		if notes = slices.Clone(g.Notes); s.preparation != nil {
			more, _ := s.preparation.Check(g) // The call that takes the graph refuses it.
			notes = append(notes, more...)
		}
	}
	for _, note := range notes {
		c.Logf("note: %s", printable(note))
	}
	return d, nil
}

// summarize names the first columns of each role in a file.
func summarize(file []dataset.Column) string {
	const most = 4
	var roles []dataset.Role
	names := map[dataset.Role][]string{}
	for _, c := range file {
		if names[c.Role] == nil {
			roles = append(roles, c.Role)
		}
		name := nameOf(c.Name)
		switch {
		case c.Kind == dataset.Matrix:
			name += fmt.Sprintf(" (%d columns)", c.Size)
		case c.Kind != "":
			name += fmt.Sprintf(" (%s)", c.Kind)
		}
		names[c.Role] = append(names[c.Role], name)
	}
	var parts []string
	for _, role := range roles {
		part := string(role) + " = " + strings.Join(names[role][:min(len(names[role]), most)], ", ")
		if more := len(names[role]) - most; more > 0 {
			part += fmt.Sprintf(" and %d more", more)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// printable quotes text from a file unless a terminal would show it as it is.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	return strconv.Quote(text)
}

// nameOf quotes the name of a column unless it is one short and printable word.
func nameOf(name string) string {
	if quoted := fileio.Quote(name); name == "" || quoted != `"`+name+`"` || strings.ContainsAny(name, " ,;") {
		return quoted
	}
	return name
}
