// Package edgelist reads and writes lists of edges, one on each line: SNAP and KONECT
// text, CSV and TSV.
//
// Without a header the columns are the source, the target and perhaps the weight. A
// header may put them in any order and add a relation; if it has other words for
// them, they go by their places.
package edgelist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/edgewise-go/edgewise/internal/coo"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/table"
)

// ErrNotIndex is wrapped by the error about an id that only [Options.Names] can read.
var ErrNotIndex = errors.New("want a whole number from 0 to 2147483646")

// Options adjusts [Read].
type Options struct {
	// Names takes each id as text, and numbers the nodes in the order that they
	// appear. Otherwise ids are the numbers of the nodes, as written.
	Names bool

	// Float32 rounds weights to float32, once.
	Float32 bool

	// Exact refuses a whole weight that float64 would round.
	Exact bool

	// MemoryLimit bounds the bytes of the list. Zero stands for the default.
	MemoryLimit int64
}

// List is the edges of a file, in its order and with its repeats.
type List struct {
	Source, Target []int32
	Weight         []float64 // nil if the file has none
	Relation       []int32   // places in RelationNames, or nil if the file has none

	Names         []string // of the nodes, with Options.Names
	NameLines     []int    // where each of Names first appears
	RelationNames []string // in the order that they appear

	// Rows and Cols are both one more than the largest id, unless a comment such as
	// "# size: 3x4" gives them.
	Rows, Cols int

	Bipartite bool     // KONECT's header says that sources and targets are counted apart
	Ignored   []string // the columns that were not read
}

// Read reads the edge list in r. Errors name the line.
func Read(r io.Reader, options Options) (*List, error) {
	t, err := table.Open(r, isHeader)
	if err != nil {
		return nil, err
	}
	c, err := findColumns(t)
	if err != nil {
		return nil, err
	}
	options.MemoryLimit = cmp.Or(options.MemoryLimit, memlimit.Default())
	e := reader{List: &List{Ignored: c.ignored}, table: t, columns: c, options: options}
	e.readComments()
	if t.Width == 0 && !e.sized {
		return nil, errs.Argument("the file is empty, or has only comments")
	}
	if t.Header != nil && c.weight >= 0 {
		e.Weight = []float64{}
	}
	if err := t.Each(e.add); err != nil {
		return nil, err
	}
	e.Names, e.NameLines, e.RelationNames = e.nodes.names, e.nodes.lines, e.relations.names
	if err := cmp.Or(e.checkFirstNames(), e.checkFirstNumbers()); err != nil {
		return nil, err
	}
	return e.List, nil
}

type reader struct {
	*List
	table            *table.Table
	columns          columns
	options          Options
	nodes, relations numbering
	sized            bool // by a comment
	firstLine        int
	bytes            int64
}

func (e *reader) readComments() {
	for _, comment := range e.table.Comments {
		var rows, cols int32
		if _, err := fmt.Sscanf(comment, sizeComment, &rows, &cols); err == nil && min(rows, cols) >= 0 && !e.options.Names {
			e.Rows, e.Cols, e.sized = int(rows), int(cols), true
		}
		e.Bipartite = e.Bipartite || konect.MatchString(comment) && strings.HasPrefix(comment, "bip")
	}
}

// sizeComment gives a size that the ids do not show.
const sizeComment = "size: %dx%d"

func (e *reader) add(cells []string) error {
	c := &e.columns
	source, sourceErr := e.node("source", cells[c.source])
	target, targetErr := e.node("target", cells[c.target])
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	if !e.sized {
		e.Rows = max(e.Rows, int(source)+1, int(target)+1)
		e.Cols = e.Rows
	} else if int(source) >= e.Rows || int(target) >= e.Cols {
		return errs.Shape("the edge from %d to %d is outside the size %dx%d that a comment gives", source, target, e.Rows, e.Cols)
	}
	e.Source, e.Target = push(e, e.Source, source, 4), push(e, e.Target, target, 4)
	e.firstLine = cmp.Or(e.firstLine, e.table.Line)
	if c.weight >= 0 {
		if err := e.addWeight(cells[c.weight]); err != nil {
			return err
		}
	}
	if c.relation >= 0 {
		relation, err := e.number(&e.relations, "relation", cells[c.relation])
		if err != nil {
			return err
		}
		e.Relation = push(e, e.Relation, relation, 4)
	}
	if e.bytes > e.options.MemoryLimit {
		return memlimit.Check(e.bytes, e.options.MemoryLimit, "the file up to here")
	}
	return nil
}

// push is append that counts the memory, with room for the copy as the slice grows.
func push[E any](e *reader, s []E, v E, bytes int64) []E {
	e.bytes += 2 * bytes
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)/2)
	}
	return append(s, v)
}

func (e *reader) addWeight(cell string) error {
	if cell == "{}" && e.Weight == nil {
		return nil // NetworkX writes this for an edge without attributes.
	}
	if strings.HasPrefix(cell, "{") || len(e.Weight) != len(e.Source)-1 {
		return errs.Argument("the edges have NetworkX's attributes; save them with write_weighted_edgelist")
	}
	bits := 64
	if e.options.Float32 {
		bits = 32
	}
	weight, err := e.table.Number("weight", cell, bits)
	if err != nil && !e.table.Numeric[e.columns.weight] && e.table.Header == nil {
		return errs.Argument("the third column has %s, which is no weight; add a header such as source,target,relation", fileio.Quote(cell))
	}
	if err == nil && e.options.Exact {
		err = fileio.CheckExact(cell, weight)
	}
	e.Weight = push(e, e.Weight, weight, 8)
	return err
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
	case !utf8.ValidString(name):
		return 0, errs.Argument("the %s %s is not UTF-8; save the file as that", what, fileio.Quote(name))
	case n.numbers == nil:
		n.numbers = map[string]int32{}
	}
	k, name = int32(len(n.names)), strings.Clone(name)
	n.numbers[name], n.names = k, append(n.names, name)
	n.lines = append(n.lines, e.table.Line)
	e.bytes += nameBytes + int64(len(name))
	return k, nil
}

// checkFirstNames refuses a first edge that may as well be a header: in a file of
// nothing but words, one whose two names never come again.
func (e *reader) checkFirstNames() error {
	isFirst := func(node int32) bool { return node < 2 }
	if !e.options.Names || e.table.Header != nil || slices.Contains(e.table.Numeric, true) || len(e.Source) < 2 ||
		e.Target[0] == 0 || slices.ContainsFunc(e.Source[1:], isFirst) || slices.ContainsFunc(e.Target[1:], isFirst) {
		return nil
	}
	return fileio.AtLine(e.firstLine, errs.Argument("%s and %s may be an edge or a header: start the file with the header source,target",
		fileio.Quote(e.Names[0]), fileio.Quote(e.Names[1])))
}

// checkFirstNumbers refuses a first edge that may as well be the size line of a Matrix
// Market file that has lost its banner.
func (e *reader) checkFirstNumbers() error {
	within := func(ids []int32) bool { return slices.Min(ids) > 0 && slices.Max(ids) == ids[0] }
	if e.table.Header != nil || e.sized || len(e.Weight) < 2 || e.Weight[0] != float64(len(e.Weight)-1) || !within(e.Source) || !within(e.Target) {
		return nil
	}
	return fileio.AtLine(e.firstLine, errs.Argument("this may be an edge or the size of a matrix: "+
		"start the file with the header \"source target weight\" or with a %%%%MatrixMarket banner"))
}
