package role

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// NodeFile is one of the tables that have a line for each node.
type NodeFile struct {
	*Columns
	Path string
	// Holds is what the file's name says that it has: ID, Label, Split or Feature.
	Holds Role
}

// labelKeys are in order of certainty. The last may as well be features.
var labelKeys = [][]string{{"label", "labels"}, {"class", "target", "category", "y"}}

// IsNodeHeader returns a test of whether a row can only be the header of a table of nodes.
func IsNodeHeader(given Given) func(row []string) bool {
	return func(row []string) bool {
		names, _ := parseNames(row)
		has := func(keys ...string) bool {
			return slices.ContainsFunc(names, func(n name) bool { return slices.Contains(keys, n.key) })
		}
		// A row of data can have one of these words, but hardly in the column of another.
		return given.namedIn(row) || has("node", "nodeid", "id", "label", "labels", "class", "split", "trainmask") ||
			has(idKeys...) && has(labelKeys[1]...) ||
			slices.ContainsFunc(names, func(n name) bool { return n.role == ID || len(n.words) == 2 && n.words[1] == "id" })
	}
}

// Labels says which labels are looked for.
type Labels struct {
	Unused  bool // The label and the split may be absent.
	Certain bool // Only "label" names one, and "class" or "category" a feature.
}

// AsNodes sets the label and the split among the files about one type of node. The ids
// follow with [NodeFile.FindID], once the values are known. Numbers in given are those of
// the first file's columns.
func AsNodes(files []NodeFile, given Given, labels Labels) error {
	needed := given
	if labels.Unused {
		needed = Given{ID: given.ID}
	}
	if err := checkPresent(files, needed.columns()); err != nil {
		return err
	}
	for i, f := range files {
		own := given
		if i > 0 {
			own = f.byName(given)
		}
		if err := f.takeOwnRoles(own); err != nil {
			return errs.In(f.Path, err)
		}
	}
	if err := findLabel(files, labels); err != nil {
		return err
	}
	if err := findSplit(files); err != nil || labels.Unused || given.Split != "" {
		return err
	}
	for _, f := range files {
		if f.Holds == Split && f.Of(Split) < 0 {
			return errs.Argument("%s has no split: give it a column split that holds train, val and test, or the columns train_mask, val_mask and test_mask", f.Path)
		}
	}
	return nil
}

// checkPresent refuses a column that no file has. Only those of the first go by number too.
func checkPresent(files []NodeFile, columns []string) error {
	for _, column := range columns {
		if len(files) > 0 && files[0].Find(column) < 0 && !slices.ContainsFunc(files, func(f NodeFile) bool { return f.hasName(column) }) {
			return errs.In(files[0].Path, files[0].errAbsent(column))
		}
	}
	return nil
}

// takeOwnRoles sets those that do not depend on the other files.
func (f NodeFile) takeOwnRoles(given Given) error {
	if _, err := f.give(given); err != nil {
		return err
	}
	if f.Header == nil {
		return f.nodesByPlace()
	}
	f.takeStatedRoles(ID)
	if f.hasName("label") && f.Width == 3 { // as predict writes them
		f.set(Ignored, f.called("probability")...)
	}
	return nil
}

func (g Given) columns() []string {
	columns := slices.Clone(g.Categorical)
	for _, claim := range g.byRole() {
		columns = append(columns, claim.column)
	}
	return columns
}

func (c *Columns) hasName(column string) bool {
	_, ok := c.index[Lower(column)]
	return ok
}

// byName returns what given says of the columns that c has by name.
func (c *Columns) byName(given Given) Given {
	for _, column := range []*string{&given.ID, &given.Split} {
		if !c.hasName(*column) {
			*column = ""
		}
	}
	for _, list := range []*[]string{&given.Label, &given.Categorical, &given.Ignore} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(column string) bool { return !c.hasName(column) })
	}
	return given
}

func (f NodeFile) nodesByPlace() error {
	isSplit := func(k int) bool { return f.Width > k && f.holdsSplit(k) }
	switch {
	case f.Width == 0 || f.Of(ID) >= 0 || f.Of(Label) >= 0:
	case f.Holds == Split && f.Width <= 2:
		f.Roles[f.Width-1] = Split
	case !slices.Contains(f.Numeric, true) && !isSplit(2) && !f.firstRecurs(f.Width-1):
		return f.doubtHeader()
	case f.Holds == Feature:
	case f.Holds == Label && f.Width == 1:
		f.Roles[0] = Label
	case f.Width == 2 || f.Width == 3 && isSplit(2):
		copy(f.Roles, []Role{ID, Label, Split})
	default:
		return f.Doubt("no header such as node,label,split names the columns", Given{ID: "1", Label: []string{strconv.Itoa(f.Width)}})
	}
	return nil
}

// firstRecurs tells whether a column has its first cell again, which is then no name of it.
func (c *Columns) firstRecurs(k int) bool {
	return slices.ContainsFunc(c.Sample[1:], func(row []string) bool { return row[k] == c.Sample[0][k] })
}

// doubtHeader is for a table of words, whose first row may be a header or a node.
func (f NodeFile) doubtHeader() error {
	first := f.Sample[0]
	asHeader, asRow := Given{ID: first[0]}, Given{ID: "1", Label: []string{strconv.Itoa(f.Width)}}
	switch {
	case f.Holds == Feature:
		return f.Doubt("its first row may be a header or a node; if it is a node, put a header above it", asHeader)
	case f.Width == 1 && f.Holds == Label:
		asHeader, asRow = Given{Label: first[:1]}, Given{Label: []string{"1"}}
	case f.Width == 1:
		asRow.Label = nil
	default:
		asHeader.Label = first[f.Width-1:]
	}
	return f.Doubt("no header such as node,label,split names the columns, or it cannot be told from a row", asHeader, asRow)
}

// place is a column of one of several files.
type place struct {
	NodeFile
	column int
}

func (p place) String() string { return p.quote(p.column) + " of " + filepath.Base(p.Path) }

func among(files []NodeFile, find func(f NodeFile) []int) (places []place) {
	for _, f := range files {
		for _, k := range find(f) {
			places = append(places, place{f, k})
		}
	}
	return places
}

// All returns the columns with a role.
func (c *Columns) All(role Role) (columns []int) {
	for k, r := range c.Roles {
		if r == role {
			columns = append(columns, k)
		}
	}
	return columns
}

// findLabel leaves out columns that it cannot choose between, if the labels are not needed.
func findLabel(files []NodeFile, labels Labels) error {
	if stated := among(files, func(f NodeFile) []int { return f.All(Label) }); stated != nil {
		return checkOnce(stated, labels)
	}
	for _, find := range []func(f NodeFile) []int{
		func(f NodeFile) []int { return f.called(labelKeys[0]...) },
		NodeFile.labelByFileName,
		func(f NodeFile) []int {
			return slices.DeleteFunc(f.called(labelKeys[1]...), func(k int) bool {
				return labels.Certain || f.Holds == Feature || f.names[k].key == "y" && f.hasName("x") // a coordinate
			})
		},
	} {
		switch found := among(files, find); {
		case len(found) == 1:
			found[0].set(Label, found[0].column)
			return nil
		case len(found) == 0:
		case labels.Unused:
			for _, p := range found {
				p.set(Ignored, p.column)
			}
			return nil
		case strings.EqualFold(found[0].Name(found[0].column), found[1].Name(found[1].column)):
			return checkOnce(found, labels)
		default:
			a, b := found[0], found[1]
			return errs.In(a.Path, a.Doubt(fmt.Sprintf("the label may be %v or %v", a, b), Given{Label: []string{a.Name(a.column)}}, Given{Label: []string{b.Name(b.column)}}))
		}
	}
	return nil
}

// checkOnce refuses a label that two files have.
func checkOnce(places []place, labels Labels) error {
	first := map[string]place{}
	for _, p := range places {
		name := Lower(p.Name(p.column))
		if other, ok := first[name]; ok && !labels.Unused {
			return errs.Argument("both %s and %s have the column %s: take it out of one", other.Path, p.Path, other.quote(other.column))
		}
		first[name] = p
	}
	return nil
}

// labelByFileName returns the column beside the ids in a file such as labels.csv.
func (f NodeFile) labelByFileName() []int {
	if f.Holds != Label || f.Header == nil {
		return nil
	}
	if named := f.called(labelKeys[1]...); named != nil {
		return named
	}
	rest := f.where(func(k int) bool { return !f.isIndex(k) && !f.holdsSplit(k) && f.Mask(k) == NoSplit })
	if len(rest) > 2 {
		return nil
	}
	rest = slices.DeleteFunc(rest, func(k int) bool { return f.certainty(k) != plain || slices.Contains(idKeys, f.names[k].key) })
	return rest[max(0, len(rest)-1):]
}

// MayBeLabel tells whether the name of a column is one for labels, or has such a word.
func MayBeLabel(column string) bool {
	n := parseName(column)
	return n.has("label", "labels", "class", "target") || n.key == "y"
}
