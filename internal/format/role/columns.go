// Package role tells what the columns of a table mean.
//
// A role comes from the user, from a column's name, or from values that prove it. Where
// none of them settles it, the error shows what the user can say to do so.
package role

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// Role is what a column means.
type Role string

// The roles.
const (
	ID        Role = "id"
	Label     Role = "label"
	Split     Role = "split"
	Source    Role = "source"
	Target    Role = "target"
	Weight    Role = "weight"
	Time      Role = "time"
	Relation  Role = "relation"
	Direction Role = "direction" // says of each edge whether it is directed
	Feature   Role = "feature"
	Ignored   Role = "ignored"

	open Role = "" // not settled yet
)

// Given is what the user says of the columns, each by its name or its number from 1.
type Given struct {
	ID, Split, Time                  string
	Source, Target, Weight, Relation string
	Label, Categorical, Ignore       []string
	Features                         []string // whatever their names suggest, if they are there
}

// IsZero reports whether g says nothing.
func (g Given) IsZero() bool { return len(g.byRole())+len(g.Categorical)+len(g.Features) == 0 }

// With returns g with all that more says.
func (g Given) With(more Given) Given {
	for field, value := range map[*string]string{
		&g.ID: more.ID, &g.Split: more.Split,
		&g.Source: more.Source, &g.Target: more.Target, &g.Weight: more.Weight, &g.Relation: more.Relation, &g.Time: more.Time,
	} {
		if value != "" {
			*field = value
		}
	}
	if more.Label != nil {
		g.Label = more.Label
	}
	g.Categorical, g.Ignore = slices.Concat(g.Categorical, more.Categorical), slices.Concat(g.Ignore, more.Ignore)
	return g
}

func (g Given) byRole() []claim {
	claims := []claim{{ID, g.ID}, {Split, g.Split}, {Source, g.Source}, {Target, g.Target}, {Weight, g.Weight}, {Relation, g.Relation}, {Time, g.Time}}
	for _, column := range g.Label {
		claims = append(claims, claim{Label, column})
	}
	for _, column := range g.Ignore {
		claims = append(claims, claim{Ignored, column})
	}
	return slices.DeleteFunc(claims, func(c claim) bool { return c.column == "" })
}

type claim struct {
	role   Role
	column string
}

// namedIn tells whether a row has the name of a column that g speaks of.
func (g Given) namedIn(row []string) bool {
	return slices.ContainsFunc(g.byRole(), func(c claim) bool { return !table.IsNumber(c.column) && slices.Contains(row, c.column) })
}

// Columns is a table with the role of each column.
type Columns struct {
	*table.Table
	Sample [][]string // the first rows below the header
	Roles  []Role

	// Categorical marks the columns whose values the user calls categories or classes.
	Categorical []bool

	// Settle returns the words that tell the user how to say a thing. By default they
	// show flags.
	Settle func(fix Given) string

	names       []name
	index       map[string]int // of the names, as written and in lower case
	headerIsRow bool           // the table took the header for a row
}

// New returns t's columns, without roles yet.
func New(t *table.Table) *Columns {
	c := &Columns{Table: t, Sample: t.Sample, Roles: make([]Role, t.Width), Categorical: make([]bool, t.Width)}
	c.Settle = c.flags
	c.readHeader()
	return c
}

func (c *Columns) readHeader() {
	c.names, c.index = make([]name, c.Width), map[string]int{}
	for k, written := range slices.Backward(c.Header) {
		c.names[k], c.index[Lower(written)] = parseName(written), k
	}
	for k, written := range slices.Backward(c.Header) {
		c.index[written] = k
	}
}

// TakeHeader makes a header of the first row.
func (c *Columns) TakeHeader() {
	c.Header, c.Sample, c.headerIsRow = c.Sample[0], c.Sample[1:], true
	c.readHeader()
}

// Each visits the rows of data.
func (c *Columns) Each(visit func(cells []string) error) error {
	if !c.headerIsRow {
		return c.Table.Each(visit)
	}
	first := true
	return c.Table.Each(func(cells []string) error {
		if first {
			first = false
			return nil
		}
		return visit(cells)
	})
}

// Name returns that of a column, which without one is its number from 1.
func (c *Columns) Name(k int) string {
	if c.Header == nil || c.Header[k] == "" {
		return strconv.Itoa(k + 1)
	}
	return c.Header[k]
}

// Of returns the first column with a role, or -1.
func (c *Columns) Of(role Role) int { return slices.Index(c.Roles, role) }

// Find returns the column of a name, in any case, or else of a number. It returns -1
// if there is none.
func (c *Columns) Find(column string) int {
	if k, ok := c.index[column]; ok {
		return k
	}
	if k, ok := c.index[Lower(column)]; ok {
		return k
	}
	if n, err := strconv.Atoi(column); err == nil && n >= 1 && n <= c.Width {
		return n - 1
	}
	return -1
}

// Doubt is the error about a meaning that the user must settle, in one of some ways.
func (c *Columns) Doubt(reason string, fixes ...Given) error {
	ways := make([]string, len(fixes))
	for k, fix := range fixes {
		ways[k] = c.Settle(fix)
	}
	return fileio.Failure(fmt.Errorf("%s. Settle it with %s", reason, strings.Join(ways, "\nor with ")))
}

var plainWord = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// flags gives the number of a column whose name a shell might not take for text.
func (c *Columns) flags(fix Given) string {
	var flags []string
	for _, claim := range fix.byRole() {
		if !plainWord.MatchString(claim.column) {
			claim.column = strconv.Itoa(c.Find(claim.column) + 1)
		}
		flags = append(flags, "-"+strings.TrimSuffix(string(claim.role), "d"), claim.column)
	}
	return strings.Join(flags, " ")
}

// give sets the roles that the user has named, and returns the names that c lacks.
func (c *Columns) give(given Given) (absent []string, err error) {
	for _, claim := range given.byRole() {
		switch k := c.Find(claim.column); {
		case k < 0:
			absent = append(absent, claim.column)
		case c.Roles[k] != open && c.Roles[k] != claim.role:
			return nil, errs.Argument("the column %s is given as both %s and %s", c.quote(k), c.Roles[k], claim.role)
		default:
			c.Roles[k] = claim.role
		}
	}
	for _, column := range given.Categorical {
		if k := c.Find(column); k >= 0 {
			c.Categorical[k] = true
		} else {
			absent = append(absent, column)
		}
	}
	for _, column := range given.Features {
		if k := c.Find(column); c.hasName(column) && c.Roles[k] == open {
			c.Roles[k] = Feature
		}
	}
	return absent, c.checkDistinctNames()
}

func (c *Columns) checkDistinctNames() error {
	seen := map[string]bool{}
	for k, written := range c.Header {
		if c.Roles[k] == Ignored || written == "" {
			continue
		}
		if seen[Lower(written)] {
			return c.Doubt("two columns are named "+c.quote(k), Given{Ignore: []string{strconv.Itoa(k + 1)}})
		}
		seen[Lower(written)] = true
	}
	return nil
}

func (c *Columns) errAbsent(column string) error {
	if c.Header == nil {
		return errs.Argument("there is no column %s: the %d columns have no header, and go by their numbers from 1", fileio.Quote(column), c.Width)
	}
	return errs.Argument("there is no column %s among %.30q", fileio.Quote(column), c.Header[:min(c.Width, 20)])
}

// where returns the columns without a role that match.
func (c *Columns) where(match func(k int) bool) (columns []int) {
	for k, role := range c.Roles {
		if role == open && match(k) {
			columns = append(columns, k)
		}
	}
	return columns
}

// called returns the columns without a role that have one of some keys.
func (c *Columns) called(keys ...string) []int {
	return c.where(func(k int) bool { return slices.Contains(keys, c.names[k].key) })
}

func (c *Columns) set(role Role, columns ...int) {
	for _, k := range columns {
		c.Roles[k] = role
	}
}

// finish makes a feature of every other column, unless it only numbers the rows.
func (c *Columns) finish() {
	c.set(Ignored, c.where(c.isIndex)...)
	c.set(Feature, c.where(func(int) bool { return true })...)
}

// isIndex tells whether a column is the one that pandas, R or a database adds.
func (c *Columns) isIndex(k int) bool {
	return c.Header != nil && (k == 0 && c.names[k].key == "" || indexName.MatchString(c.names[k].key))
}

// MayBeFeature tells whether a column is one, or has no role yet.
func (c *Columns) MayBeFeature(k int) bool { return c.Roles[k] == open || c.Roles[k] == Feature }

// Sampled returns the cells of a column in the first rows.
func (c *Columns) Sampled(k int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, row := range c.Sample {
			if !yield(row[k]) {
				return
			}
		}
	}
}

// sampled tells whether a column has a value in the first rows, and all there match.
func (c *Columns) sampled(k int, match func(cell string) bool) (some bool) {
	for cell := range c.Sampled(k) {
		if !table.IsMissing(cell) {
			if some = true; !match(cell) {
				return false
			}
		}
	}
	return some
}

func (c *Columns) quote(k int) string { return fileio.Quote(c.Name(k)) }
