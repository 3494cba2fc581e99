package dataset

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// nameRows returns the id of each row of the file that has none, given all the ids of
// the other files. They are numbers of rows, or else one file lists them in order.
func (m *matching) nameRows(ids []string) ([]string, error) {
	order, n := m.order(), m.rows.nodes
	if m.followLines && order.ids != nil {
		if len(order.ids) != n {
			return nil, errs.Shape("%s has %d rows, which are to follow the %d lines of %s", m.rows.file, n, len(order.ids), order.path)
		}
	} else if names := m.countRows(ids); names != nil {
		return names, m.checkCountedRows(names, len(ids))
	} else if len(order.ids) != n || m.nearlyRows(order) {
		return nil, m.explainRows()
	}
	for _, l := range m.lists() {
		if err := l.checkWithin(order, "names the rows of "+m.rows.file); err != nil {
			return nil, err
		}
	}
	if m.followed = true; !m.followLines {
		m.notef("%s has no ids, so its rows are the nodes in the order of %s", m.rows.file, order.path)
	}
	return order.ids, nil
}

// checkCountedRows is for rows that are named by their numbers, of which the other files have so many.
func (m *matching) checkCountedRows(names []string, known int) error {
	order, n := m.order(), m.rows.nodes
	for _, l := range []*idList{order, m.features} {
		if l.ids != nil && len(l.ids) != n && m.edges == nil {
			k, _ := (&idList{ids: names}).missingFrom(l)
			return errs.Shape("%s: node %s has no line, and %s has %d nodes", l.path, names[k], m.rows.file, n)
		}
	}
	if len(order.ids) == n && m.rowsOfNodes && !slices.Equal(order.ids, names) {
		return fileio.Failure(fmt.Errorf("%s has no ids, and its rows may be the nodes from %s up or follow the lines of %s. "+
			"If they are by number, sort %[3]s by id, or give them a column node. Only if they follow its lines, put %[4]s", m.rows.file, names[0], order.path, m.settleOrder))
	}
	if known > 0 && known < n {
		m.notef("%d of the %d rows of %s are in no file that has ids", n-known, n, m.rows.file)
	}
	return nil
}

// countRows returns nil unless the ids are the numbers of rows, from 0 or from 1.
func (m *matching) countRows(ids []string) []string {
	n, values := int64(m.rows.nodes), numbers(ids)
	if len(ids) == 0 {
		return numerals(m.rows.nodes)
	}
	if values == nil || len(slices.Compact(slices.Sorted(slices.Values(values)))) < len(ids) {
		return nil
	}
	first, last := slices.Min(values), slices.Max(values)
	if m.fromZero && m.order().ids == nil && first > 0 && last < n {
		first = 0
	}
	// Rows to spare are more likely a mistake than nodes, if a file lists those.
	mayEndEarly := first == 0 && (m.listed == nil || m.edges == nil)
	if first != 0 && first != 1 || last >= first+n || last < first+n-1 && !mayEndEarly {
		return nil
	}
	names := make([]string, n)
	for row := range names {
		names[row] = strconv.FormatInt(first+int64(row), 10)
	}
	for k, v := range values {
		names[v-first] = ids[k]
	}
	return names
}

// nearlyRows tells whether ids are more likely numbers of rows, with a mistake, than
// names. Rising ones, which a list of edges bears out, can only have gaps.
func (m *matching) nearlyRows(l *idList) bool {
	if values := numbers(l.ids); values != nil && slices.IsSorted(values) && m.edges != nil {
		return false
	}
	within := 0
	for _, id := range l.ids {
		if m.isRow(id) {
			within++
		}
	}
	return 2*within > len(l.ids)
}

func (m *matching) isRow(id string) bool {
	v, ok := table.Whole(id)
	return ok && v >= 0 && v < int64(m.rows.nodes)
}

// explainRows says why the ids cannot be matched with the rows.
func (m *matching) explainRows() error {
	const fix = "number the nodes by row from 0, or give nodes.csv a line for each row, in their order"
	for _, l := range m.lists() {
		if k := slices.IndexFunc(l.ids, func(id string) bool { return !m.isRow(id) }); k >= 0 {
			return l.at(k, errs.Shape("there is no node %s among the %d rows of %s; %s", fileio.Quote(l.ids[k]), m.rows.nodes, m.rows.file, fix))
		}
	}
	if m.order().ids == nil {
		return m.doubtBase(m.rows.file)
	}
	return errs.Shape("%s has %d rows, and the other files do not name both the first and the last; give nodes.csv a line for each row", m.rows.file, m.rows.nodes)
}
