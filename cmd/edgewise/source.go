package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/recipe"
	"github.com/edgewise-go/edgewise/train"
)

// source is where a command's data comes from: a folder, or without one a generator.
type source struct {
	dir string
	dataset.Options
	// preparation is that of the checkpoint that the data is for, if there is one.
	preparation *train.Preparation
}

// generatedSeed does not follow -seed, so that runs compare.
const generatedSeed = 1

// load returns what the model takes: a collection or a graph.
func (s source) load(c *cli.Call, model string) (g *dataset.Graph, graphs *dataset.Collection, err error) {
	layout := dataset.DataFolder
	if s.dir != "" {
		if layout, err = dataset.Detect(s.dir); err != nil {
			return nil, nil, err
		}
	}
	switch many := classifiesGraphs(recipe.ModelNamed(model)); {
	case s.dir == "" && many:
		graphs, err = dataset.GenerateCollection(generatedSeed)
	case s.dir == "":
		g, err = dataset.Generate(generatedSeed)
	case layout == dataset.TU && many:
		graphs, err = dataset.LoadCollection(s.dir, s.Options)
	case layout == dataset.TU:
		err = fmt.Errorf("%s holds many graphs in the TU layout, which the model %s classifies, and %s does not", s.dir, modelsThat(classifiesGraphs), model)
	case many:
		err = fmt.Errorf("%s holds one graph, and %s classifies many, in the TU layout", s.dir, model)
	default:
		g, err = dataset.Load(s.dir, s.Options)
	}
	if err != nil {
		return nil, nil, err
	}
	name, notes := cmp.Or(s.dir, "generated"), []string(nil)
	if graphs != nil {
		c.Logf("graphs: %s: %s", name, sizesOfCollection(graphs).sizes())
		notes = notesOf(asGraph(graphs))
	} else {
		c.Logf("graph: %s: %s", name, sizesOf(g).sizes())
		for _, file := range runs(g.Columns, func(c dataset.Column) string { return c.File }) {
			c.Logf("  %s: %s", printable(file[0].File), summarize(file))
		}
		if notes = notesOf(g); s.preparation != nil {
			more, _ := s.preparation.Check(g) // The call that takes the graph refuses it.
			notes = append(notes, more...)
		}
	}
	for _, note := range notes {
		c.Logf("note: %s", printable(note))
	}
	return g, graphs, nil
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
