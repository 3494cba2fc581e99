// Package edgelist reads and writes lists of edges, one in each row of a table: SNAP,
// KONECT and NetworkX text, CSV and TSV. Package role tells which column is which.
package edgelist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// ErrNotIndex is wrapped by the error about an id that only [Options.Names] can read.
var ErrNotIndex = errors.New("want a whole number from 0 to 2147483646")

// Columns is what the user says of the columns.
type Columns = role.Given

// Options adjusts [Read].
type Options struct {
	Columns Columns

	// Names takes each id as text, and numbers the nodes in the order that they
	// appear. Otherwise ids are the numbers of the nodes, as written.
	Names bool

	// Undirected tells that the file's format says so of all its edges.
	Undirected bool

	// Times tells that the caller reads them, so that a doubt may offer a column as the time.
	Times bool

	// Float32 rounds weights to float32, once.
	Float32 bool

	// Exact refuses a whole weight that float64 would round.
	Exact bool

	// MemoryLimit bounds the bytes of the list. Zero stands for the default.
	MemoryLimit int64
}

// List is the edges of a file, in its order and with its repeats. After them come the
// reverses of those that the file calls undirected.
type List struct {
	Source, Target []int32
	Weight         []float64 // nil if the file has none
	Relation       []int32   // places in RelationNames, or nil if the file has none
	Reversed       []int32   // for each of the reverses, the edge that it comes from

	Names         []string // of the nodes, with Options.Names
	NameLines     []int    // where each of Names first appears
	RelationNames []string // in the order that they appear

	// Rows and Cols are both one more than the largest id, unless a comment gives them
	// or calls the graph bipartite.
	Rows, Cols int

	// Bipartite tells that one id may mean two nodes, a source and a target: the file
	// says so, or the columns have numbers in common and names such as user and item.
	Bipartite bool
	Ignored   []string // the columns that were not read
}

// Read reads the edge list in r, which is not compressed. Errors name the line.
func Read(r io.Reader, options Options) (*List, error) {
	t, err := table.Open(r, role.IsEdgeHeader(options.Columns))
	if err != nil {
		return nil, err
	}
	return ReadTable(t, options)
}

// ReadTable is [Read] for a table that is open.
func ReadTable(t *table.Table, options Options) (*List, error) {
	c := role.New(t)
	if err := FindRoles(c, options.Columns); err != nil {
		return nil, err
	}
	if err := c.CheckNoWeightIsLost(); err != nil {
		return nil, err
	}
	return ReadColumns(c, options, nil)
}

// FindRoles gives the columns of an edge list their roles.
func FindRoles(c *role.Columns, given Columns) error {
	if c.Width == 0 {
		return nil
	}
	if konectFormat(c.Comments) != "" && c.Header == nil && c.Width == 4 {
		if given.Time != "4" {
			given = Columns{Ignore: []string{"4"}}.With(given) // a time
		}
		if !slices.Contains(given.Ignore, "3") {
			given.Weight = cmp.Or(given.Weight, "3")
		}
	}
	return c.AsEdges(given)
}

// ReadColumns reads the edges, after [FindRoles]. It also gives each row to visit, unless that is nil.
func ReadColumns(c *role.Columns, options Options, visit func(cells []string) error) (*List, error) {
	options.MemoryLimit = cmp.Or(options.MemoryLimit, memlimit.Default())
	e := reader{
		List: &List{}, columns: c, options: options, visit: visit, weights: newWeights(c, options),
		source: c.Of(role.Source), target: c.Of(role.Target), relation: c.Of(role.Relation), direction: c.Of(role.Direction),
	}
	e.readComments()
	if c.Width == 0 && !e.sized {
		return nil, errs.Argument("the file is empty, or has only comments")
	}
	err := c.Each(e.add)
	if err == nil {
		e.Weight, err = e.weights.values()
	}
	if err != nil {
		return nil, err
	}
	e.Names, e.NameLines, e.RelationNames = e.nodes.names, e.nodes.lines, e.relations.names
	if err := cmp.Or(e.checkFirstNames(), e.checkFirstNumbers(), e.checkNoTimes(), e.findSize()); err != nil {
		return nil, err
	}
	for k, r := range c.Roles {
		if r == role.Feature || r == role.Split {
			e.Ignored = append(e.Ignored, c.Name(k))
		}
	}
	e.Ignored = append(e.Ignored, e.weights.others...)
	e.Bipartite = e.Bipartite || e.mayBeTwoKinds()
	e.addReverses()
	return e.List, nil
}

type reader struct {
	*List
	columns                             *role.Columns
	source, target, relation, direction int // or -1
	weights                             *weights
	options                             Options
	visit                               func(cells []string) error

	nodes, relations numbering
	sized            bool // by a comment
	firstLine        int
	bytes            int64
}

func (e *reader) add(cells []string) error {
	source, sourceErr := e.node("source", cells[e.source])
	target, targetErr := e.node("target", cells[e.target])
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	if e.sized && (int(source) >= e.Rows || int(target) >= e.Cols) {
		return errs.Shape("the edge from %d to %d is outside the size %dx%d that a comment gives", source, target, e.Rows, e.Cols)
	}
	if source != target && (e.options.Undirected || e.direction >= 0 && role.IsUndirected(cells[e.direction])) {
		e.Reversed, e.bytes = e.push(e.Reversed, int32(len(e.Source))), e.bytes+40
	}
	e.Source, e.Target = e.push(e.Source, source), e.push(e.Target, target)
	e.firstLine = cmp.Or(e.firstLine, e.columns.Line)
	if e.weights.column >= 0 {
		if err := e.weights.add(cells[e.weights.column]); err != nil {
			return err
		}
		e.bytes += 16
	}
	if e.relation >= 0 {
		relation, err := e.number(&e.relations, "relation", cells[e.relation])
		if err != nil {
			return err
		}
		e.Relation = e.push(e.Relation, relation)
	}
	switch {
	case e.bytes > e.options.MemoryLimit:
		return memlimit.Check(e.bytes, e.options.MemoryLimit, "the file up to here")
	case e.visit != nil:
		return e.visit(cells)
	}
	return nil
}

// push is append that counts the memory, with room for the copy as the slice grows.
func (e *reader) push(s []int32, v int32) []int32 {
	e.bytes += 8
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)/2)
	}
	return append(s, v)
}

func (e *reader) addReverses() {
	for _, k := range e.Reversed {
		e.Source, e.Target = append(e.Source, e.Target[k]), append(e.Target, e.Source[k])
		if e.Weight != nil {
			e.Weight = append(e.Weight, e.Weight[k])
		}
		if e.Relation != nil {
			e.Relation = append(e.Relation, e.Relation[k])
		}
	}
}

func (e *reader) node(what, cell string) (int32, error) {
	if e.options.Names || cell == "" {
		return e.number(&e.nodes, what, cell)
	}
	switch id, ok := table.Whole(cell); {
	case ok && id < 0:
		return 0, fileio.Failure(fmt.Errorf("the %s is the negative node id %d, %w", what, id, ErrNotIndex))
	case !ok || id >= coo.MaxCount:
		return 0, fileio.Failure(fmt.Errorf("the %s is %s, %w", what, fileio.Quote(cell), ErrNotIndex))
	default:
		return int32(id), nil
	}
}

// numbering numbers names as they come.
type numbering struct {
	names   []string
	lines   []int
	numbers map[string]int32
}

func (e *reader) number(n *numbering, what, name string) (int32, error) {
	const nameBytes = 80 // in the map and in the slice
	k, ok := n.numbers[name]
	switch {
	case ok:
		return k, nil
	case name == "":
		return 0, errs.Argument("the %s is missing", what)
	case n.numbers == nil:
		n.numbers = map[string]int32{}
	}
	k, name = int32(len(n.names)), strings.Clone(name)
	n.numbers[name], n.names = k, append(n.names, name)
	n.lines = append(n.lines, e.columns.Line)
	e.bytes += nameBytes + int64(len(name))
	return k, nil
}
