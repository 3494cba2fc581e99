package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
)

const descriptionFile = "graph.yaml"

// description is a folder's graph.yaml.
type description struct {
	Nodes map[string]nodeType `yaml:"nodes"`
	Edges map[string]edgeType `yaml:"edges"`
}

type nodeType struct {
	File        string      `yaml:"file,omitempty"`
	ID          string      `yaml:"id,omitempty"`
	Label       columnNames `yaml:"label,omitempty"`
	Split       string      `yaml:"split,omitempty"`
	Features    string      `yaml:"features,omitempty"`
	Categorical columnNames `yaml:"categorical,omitempty"`
	Ignore      columnNames `yaml:"ignore,omitempty"`
}

type edgeType struct {
	File        string      `yaml:"file,omitempty"`
	Source      string      `yaml:"source,omitempty"` // TYPE.COLUMN
	Target      string      `yaml:"target,omitempty"`
	Weight      string      `yaml:"weight,omitempty"`
	Relation    string      `yaml:"relation,omitempty"`
	Time        string      `yaml:"time,omitempty"`
	Split       string      `yaml:"split,omitempty"`
	Categorical columnNames `yaml:"categorical,omitempty"`
	Ignore      columnNames `yaml:"ignore,omitempty"`
}

// columnNames is a list, which needs no brackets around a single name.
type columnNames []string

func (c *columnNames) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		*c = make(columnNames, 1)
		return n.Decode(&(*c)[0])
	}
	return n.Decode((*[]string)(c))
}

func (c columnNames) MarshalYAML() (any, error) {
	if len(c) == 1 {
		return c[0], nil
	}
	return []string(c), nil
}

var unknownField = regexp.MustCompile(`field (.*) not found in type \S+`)

func readDescription(path string) (d description, err error) {
	err = withFile(path, func(r io.Reader) error {
		decoder := yaml.NewDecoder(r)
		decoder.KnownFields(true)
		return decoder.Decode(&d)
	})
	if mistakes, ok := errors.AsType[*yaml.TypeError](err); ok {
		err = errors.New(unknownField.ReplaceAllString(mistakes.Errors[0], "the key $1 is unknown"))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return d, errs.In(path, fileio.Failure(err))
	}
	for name, t := range d.Nodes {
		if len(t.Label) == 0 { // as in label: []
			t.Label = nil
			d.Nodes[name] = t
		}
	}
	return d, nil
}

// files returns those that d names.
func (d description) files() (names []string) {
	for _, t := range d.Nodes {
		names = append(names, filepath.Clean(t.File), filepath.Clean(t.Features))
	}
	for _, t := range d.Edges {
		names = append(names, filepath.Clean(t.File))
	}
	return names
}

func (d description) edgeTypes() []string { return slices.Sorted(maps.Keys(d.Edges)) }

// nodesWhere returns the sorted names of the types of node that match.
func (d description) nodesWhere(match func(nodeType) bool) (names []string) {
	for name, t := range d.Nodes {
		if match(t) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// String writes a line for each type.
func (d description) String() string {
	var text strings.Builder
	writeTypes(&text, "nodes", d.Nodes)
	writeTypes(&text, "edges", d.Edges)
	return text.String()
}

func writeTypes[T any](text *strings.Builder, section string, types map[string]T) {
	if len(types) > 0 {
		fmt.Fprintf(text, "%s:\n", section)
	}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		var entry yaml.Node
		_ = entry.Encode(map[string]T{name: types[name]}) // Strings always encode.
		entry.Content[1].Style = yaml.FlowStyle
		line, _ := yaml.Marshal(&entry)
		fmt.Fprintf(text, "  %s", line)
	}
}

// settling tells the user where to write a part of a description.
func (d description) settling() string {
	return "this in the folder's " + descriptionFile + ":\n" + strings.TrimSuffix(d.String(), "\n")
}

func (t nodeType) given() role.Given {
	return role.Given{ID: t.ID, Label: t.Label, Split: t.Split, Categorical: t.Categorical, Ignore: t.Ignore}
}

// with returns t with all that more says.
func (t nodeType) with(more role.Given) nodeType {
	g := t.given().With(more)
	t.ID, t.Label, t.Split, t.Categorical, t.Ignore = g.ID, g.Label, g.Split, g.Categorical, g.Ignore
	return t
}

// with returns t with all that more says. Its ends are of the given types of node.
func (t edgeType) with(more role.Given, ends [2]string) edgeType {
	if more.Source != "" {
		t.Source, t.Target = ends[0]+"."+more.Source, ends[1]+"."+more.Target
	}
	t.Weight, t.Relation = cmp.Or(more.Weight, t.Weight), cmp.Or(more.Relation, t.Relation)
	t.Time, t.Split = cmp.Or(more.Time, t.Time), cmp.Or(more.Split, t.Split)
	t.Categorical, t.Ignore = slices.Concat(t.Categorical, more.Categorical), slices.Concat(t.Ignore, more.Ignore)
	return t
}

// columns returns what t says of its columns, and the types of node at its ends.
func (d description) columns(t edgeType) (given role.Given, ends [2]string, err error) {
	given = role.Given{Weight: t.Weight, Relation: t.Relation, Split: t.Split, Time: t.Time, Categorical: t.Categorical, Ignore: t.Ignore}
	for k, end := range []string{t.Source, t.Target} {
		kind, column, _ := strings.Cut(end, ".")
		if _, declared := d.Nodes[kind]; !declared || column == "" {
			if len(d.Nodes) > 1 {
				return given, ends, errs.Argument("an end of the edges of %s is %s, want TYPE.COLUMN with one of the types %q",
					t.File, fileio.Quote(end), slices.Sorted(maps.Keys(d.Nodes)))
			}
			kind, column = slices.Collect(maps.Keys(d.Nodes))[0], end
		}
		ends[k], *[]*string{&given.Source, &given.Target}[k] = kind, column
	}
	return given, ends, nil
}
