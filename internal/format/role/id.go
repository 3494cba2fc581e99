package role

import (
	"fmt"
	"iter"
	"regexp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/format/table"
)

// idKeys name a column of ids, the first most surely.
var idKeys = []string{"node", "nodeid", "vertex", "vertexid", "nodename", "id", "name"}

// numberedFeature matches the names of columns that hold no ids, whatever their values.
var numberedFeature = regexp.MustCompile(`^(f|x|v|feat|feature|dim|col)?\d+$`)

// chanceRows is from how many rows on a column of numbers is not all the ids by chance.
const chanceRows = 8

// Values is a table that has been read, beside the ids that other files know.
type Values struct {
	Rows int
	// Cells gives those of a column, or nil if they are fractions.
	Cells func(k int) iter.Seq[string]
	// Known has the ids of the other files, each in the form that Plain gives.
	Known map[string]bool
	Plain func(id string) string
}

// evidence is what its values show about a column.
type evidence struct {
	column          int
	distinct, known int // of the distinct
	words           bool
	counts          bool // 0, 1, 2 and so on, or the same from 1
}

// weigh stops early at a column that repeats itself.
func (v Values) weigh(k int) evidence {
	e, seen := evidence{column: k}, map[string]bool{}
	cells := v.Cells(k)
	if cells == nil {
		return e
	}
	e.counts = true
	var row, first int64
	for cell := range cells {
		n, whole := table.Whole(cell)
		if row == 0 {
			first = n
		}
		e.counts = e.counts && whole && n == first+row && (first == 0 || first == 1)
		e.words = e.words || !table.IsNumber(cell) && !table.IsMissing(cell)
		if id := v.Plain(cell); !seen[id] {
			if seen[id], e.distinct = true, e.distinct+1; v.Known[id] {
				e.known++
			}
		}
		if row++; row >= 64 && 2*int64(e.distinct) < row {
			return evidence{column: k}
		}
	}
	return e
}

// FindID sets the column of the nodes' ids, if the file has one, and makes features of the rest.
func (f NodeFile) FindID(v Values) error {
	defer f.finish()
	if f.Of(ID) >= 0 {
		return nil
	}
	// Fewer than two columns leave nothing to say about the ids, unless a header names them.
	columns := f.where(func(k int) bool { return f.Width > 1 || f.certainty(k) > plain })
	var holders, others []evidence
	for _, k := range columns {
		if e := v.weigh(k); f.holdsIDs(e, v, columns) {
			holders = append(holders, e)
		} else {
			others = append(others, e)
		}
	}
	slices.SortStableFunc(holders, func(a, b evidence) int { return f.certainty(b.column) - f.certainty(a.column) })
	if holders == nil {
		if k := f.likeliestID(others, v); k >= 0 {
			f.Roles[k] = ID
		}
		return nil
	}
	id := holders[0].column
	for _, e := range holders[1:] {
		switch k := e.column; {
		case slices.Equal(slices.Collect(v.Cells(id)), slices.Collect(v.Cells(k))):
			f.Roles[k] = Ignored
		case f.certainty(k) == f.certainty(id):
			return f.Doubt(fmt.Sprintf("both %s and %s hold the ids of the nodes", f.quote(id), f.quote(k)),
				Given{ID: f.Name(id), Ignore: []string{f.Name(k)}}, Given{ID: f.Name(k), Ignore: []string{f.Name(id)}})
		}
	}
	f.Roles[id] = ID
	f.set(Ignored, f.called("id", "nodeid")...) // of some other system
	return nil
}

// How surely a column's name says that it holds the nodes' ids.
const (
	index = iota
	plain
	someID
	nodeID
)

func (c *Columns) certainty(k int) int {
	switch n := c.names[k]; {
	case c.isIndex(k):
		return index
	case slices.Contains(idKeys[:5], n.key):
		return nodeID
	case n.has("id") || n.key == "uid" || n.key == "userid":
		return someID
	}
	return plain
}

// MayBeID tells whether the name or the place of a column is one for ids.
func (c *Columns) MayBeID(k int) bool {
	return c.Roles[k] == open && (k < 2 || c.certainty(k) != plain || slices.Contains(idKeys, c.names[k].key))
}

// holdsIDs asks for nearly all the known ids, so that a few missing or repeated lines are
// reported, and do not turn the ids into a feature.
func (f NodeFile) holdsIDs(e evidence, v Values, columns []int) bool {
	k := e.column
	first := k == columns[0] || f.isIndex(columns[0]) && k == columns[1]
	nearlyAll := 10*e.known > 9*len(v.Known) && 4*e.distinct > 3*v.Rows
	onlyIDs := e.known == v.Rows
	switch certainty := f.certainty(k); {
	case certainty == nodeID:
		return e.known > 0
	case certainty == index && e.counts: // It may only number the lines.
		return false
	case certainty == someID || e.words:
		return nearlyAll || onlyIDs
	case f.names[k].isRank():
		return false
	case numberedFeature.MatchString(f.names[k].key) && (!first || v.Rows < chanceRows), !first && v.Rows < chanceRows:
		return false
	}
	return nearlyAll || onlyIDs && 2*e.known > len(v.Known)
}

// likeliestID returns a column that claims to hold ids though the other files do not bear
// it out, so that its rows are matched or refused, and never go by their places.
func (f NodeFile) likeliestID(columns []evidence, v Values) int {
	for _, key := range idKeys {
		if found := f.called(key); found != nil && (key != "name" || f.Holds != Feature || len(columns) > 1) {
			return found[0]
		}
	}
	unique := slices.DeleteFunc(slices.Clone(columns), func(e evidence) bool { return e.distinct < v.Rows })
	if i := slices.IndexFunc(unique, func(e evidence) bool { return f.certainty(e.column) == someID }); i >= 0 {
		return unique[i].column
	}
	// In a few rows, only exactly the known ids in another order are no chance.
	for _, e := range unique {
		if n := f.names[e.column]; v.Rows > 2 && e.known == v.Rows && e.known == len(v.Known) && !e.counts && f.Header != nil && !n.isRank() && !numberedFeature.MatchString(n.key) {
			return e.column
		}
	}
	for i, e := range columns[:min(2, len(columns))] {
		switch {
		case f.isIndex(e.column) && e.counts:
			continue
		case f.isIndex(e.column), e.column == i && 4*e.distinct > 3*v.Rows && !f.names[e.column].isRank() && (f.Holds != Feature || e.words && (e.known > 0 || v.Rows >= chanceRows)):
			return e.column
		}
		break
	}
	return -1
}
