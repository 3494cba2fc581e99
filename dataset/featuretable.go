package dataset

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
)

// numberedFeature matches the names of columns that hold no ids, whatever their values.
var numberedFeature = regexp.MustCompile(`^(f|x|v|feat|feature|dim|col)?[_ ]?\d+$`)

// featureTable is features as delimited text. Whether its first column holds ids can
// depend on the other files, so that is kept both as text and as numbers.
type featureTable struct {
	*idList
	Dense
	header []string
	names  []string // of the columns of Dense, if there is a header
	unsure bool     // the first column is both in ids and in Dense
}

// isFeatureHeader also knows ",0,1,2", which pandas writes for columns without names.
func isFeatureHeader(names []string) bool {
	return findColumn(names, nodeColumn) >= 0 || len(names) > 1 && names[0] == "" && slices.Equal(names[1:], numerals(len(names)-1))
}

// readFeatureTable leaves the ids, if there are any, in m.features.
func readFeatureTable(m *matching, options Options) (*Features, error) {
	known := m.distinct().names
	if known == nil {
		known = numerals(m.rows.nodes)
	}
	f := &featureTable{idList: m.features}
	if err := withTable(f.path, isFeatureHeader, func(t *table.Table) error { return f.read(t, options) }); err != nil {
		return nil, err
	}
	if f.Rows == 0 || f.Cols == 0 {
		return nil, errs.Argument("%s has no features", f.path)
	}
	tidyIDs(f.ids)
	switch {
	case f.unsure && f.firstHoldsIDs(known):
		m.notef("%s: the first column is taken for the nodes' ids, which it matches", f.path)
		f.dropFirstColumn()
	case f.unsure:
		if err := f.dropNumberedHeader(len(known)); err != nil {
			return nil, err
		}
		f.ids = nil
	case f.header != nil && findColumn(f.header, nodeColumn) < 0 && isUnnamed(f.header[0]) && countsUp(f.ids):
		f.ids = nil // They only number the rows.
	}
	return &Features{Dense: &f.Dense, Names: f.names}, f.checkOneLineEach()
}

func (f *featureTable) read(t *table.Table, options Options) error {
	if f.header = t.Header; t.Width == 0 {
		return nil
	}
	if k := findColumn(t.Header, []string{"label", "labels", "class", "split"}); k >= 0 {
		return errs.Argument("the column %s is no feature, and would give the answer away: move it to nodes.csv", t.Header[k])
	}
	id, index := findColumn(t.Header, nodeColumn), t.Header != nil && isUnnamed(t.Header[0])
	if id < 0 {
		id, f.unsure = 0, !index && t.Numeric[0]
	}
	var columns []int
	for k := range t.Width {
		if f.unsure || k != id && (k > 0 || !index) {
			if columns = append(columns, k); t.Header != nil {
				f.names = append(f.names, strings.Clone(t.Header[k]))
			}
		}
	}
	f.Cols = len(columns)
	memory := newBudget(options)
	return t.Each(func(cells []string) error {
		f.add(cells[id], t.Line)
		f.Rows++
		for _, k := range columns {
			v, err := feature(t, cells[k])
			if err != nil {
				return errs.In("column "+strconv.Itoa(k+1), err)
			}
			f.Values = append(f.Values, v)
		}
		return memory.take(idBytes + len(cells[id]) + 8*f.Cols)
	})
}

// feature also takes True and False, which pandas writes for one-hot columns.
func feature(t *table.Table, cell string) (float32, error) {
	v, err := t.Number("feature", cell, 32)
	switch {
	case err == nil && notFinite(float32(v)):
		return 0, errs.Argument("the feature is %s, want a finite number", fileio.Quote(cell))
	case err != nil && strings.EqualFold(cell, "true"):
		return 1, nil
	case err != nil && strings.EqualFold(cell, "false"):
		return 0, nil
	}
	return float32(v), err
}

// firstHoldsIDs asks for nearly all the known ids, so that a few missing or repeated
// lines are reported, and do not turn the ids into a feature.
func (f *featureTable) firstHoldsIDs(known []string) bool {
	if f.Cols == 1 || f.header != nil && numberedFeature.MatchString(f.header[0]) {
		return false
	}
	plain, found := map[string]bool{}, 0
	for _, id := range f.ids {
		plain[plainName(id)] = true
	}
	for _, id := range known {
		if plain[plainName(id)] {
			found++
		}
	}
	// Values that are all different and all ids are no feature, however few.
	return 10*found > 9*len(known) || found == f.Rows && 2*found > len(known)
}

func (f *featureTable) dropFirstColumn() {
	values := f.Values[:0]
	for i := range f.Rows {
		values = append(values, f.row(i)[1:]...)
	}
	f.Values, f.Cols, f.names = values, f.Cols-1, f.names[min(1, len(f.names)):]
}

// dropNumberedHeader drops a first row "0,1,2", as pandas writes it, if it is one too many.
func (f *featureTable) dropNumberedHeader(nodes int) error {
	for k, v := range f.row(0) {
		if v != float32(k) {
			return nil
		}
	}
	switch {
	case f.header != nil || f.Rows <= nodes:
	case f.Cols < 3 || f.Rows > nodes+1:
		return f.at(0, errs.Argument("this may be a header or a node's features: start the file with a header such as f0,f1"))
	default:
		f.Rows, f.Values = f.Rows-1, f.Values[f.Cols:]
	}
	return nil
}

// countsUp tells whether ids are 0, 1, 2 and so on, or the same from 1.
func countsUp(ids []string) bool {
	from := numerals(len(ids) + 1)
	return slices.Equal(ids, from[:len(ids)]) || slices.Equal(ids, from[1:])
}
