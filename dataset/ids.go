package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/table"
)

// idBytes is about the memory that an id takes until its node is found.
const idBytes = 200

// idList is the ids that a file gives its nodes. It has none if it gives only rows.
type idList struct {
	path  string
	ids   []string
	lines []int   // where each first appears
	nodes []int32 // of each, once they are matched
}

func (l *idList) add(id string, line int) {
	l.ids, l.lines = append(l.ids, strings.Clone(id)), append(l.lines, line)
}

// at puts the place of the k-th id in front of err.
func (l *idList) at(k int, err error) error { return errs.In(l.path, fileio.AtLine(l.lines[k], err)) }

// numbers returns the ids' values, or nil unless all are whole numbers.
func numbers(ids []string) []int64 {
	values := make([]int64, len(ids))
	for k, id := range ids {
		var ok bool
		if values[k], ok = table.Whole(id); !ok {
			return nil
		}
	}
	return values
}

// tidyIDs composes accents, and turns 7.0 into 7 if all the ids are whole numbers.
func tidyIDs(ids []string) {
	for k, id := range ids {
		ids[k] = norm.NFC.String(id)
	}
	for k, n := range numbers(ids) {
		if strings.ContainsAny(ids[k], ".,eE") {
			ids[k] = strconv.FormatInt(n, 10)
		}
	}
}

// checkOneLineEach is for a file with a line for each node.
func (l *idList) checkOneLineEach() error {
	tidyIDs(l.ids)
	first := make(map[string]int, len(l.ids))
	for k, id := range l.ids {
		if id == "" {
			return l.at(k, errs.Argument("the node is missing"))
		}
		if line, ok := first[id]; ok {
			return l.at(k, errs.Argument("node %s is listed twice, first on line %d", fileio.Quote(id), line))
		}
		if err := checkUTF8("node", id); err != nil {
			return l.at(k, err)
		}
		first[id] = l.lines[k]
	}
	return nil
}

// checkWithin refuses an id that all does not have.
func (l *idList) checkWithin(all *idList, what string) error {
	if k, _ := l.missingFrom(all); k >= 0 {
		return l.at(k, errs.Shape("there is no node %s in %s, which %s", fileio.Quote(l.ids[k]), all.path, what))
	}
	return nil
}

// missingFrom returns the first of the ids that other lacks, or -1, and how many it does.
func (l *idList) missingFrom(other *idList) (first, missing int) {
	has := make(map[string]bool, len(other.ids))
	for _, id := range other.ids {
		has[id] = true
	}
	first = -1
	for k, id := range slices.Backward(l.ids) {
		if !has[id] {
			first, missing = k, missing+1
		}
	}
	return first, missing
}

// checkSpellings refuses ids such as 007 and 7, or Ann and ann, unless a file other
// than the edges, which come last, shows that they are two nodes by listing both.
func checkSpellings(lists ...*idList) error {
	type place struct{ list, k int }
	first, seen := map[string]place{}, map[string]bool{}
	for i, l := range lists {
		for k, id := range l.ids {
			plain := plainName(id)
			p, ok := first[plain]
			switch {
			case !ok:
				first[plain] = place{i, k}
			case !seen[id] && (p.list != i || i == len(lists)-1):
				other := lists[p.list]
				return l.at(k, errs.Argument("the node %s may be %s of %s, line %d: write them alike, or list both in nodes.csv",
					fileio.Quote(id), fileio.Quote(other.ids[p.k]), other.path, other.lines[p.k]))
			}
			seen[id] = true
		}
	}
	return nil
}

// matching finds the node of every id in the files of a data folder.
type matching struct {
	features, nodes, edges *idList
	rows                   nodeCount // of a file that has rows and no ids, if there is one
	notes                  []string
}

func (m *matching) lists() []*idList { return []*idList{m.features, m.nodes, m.edges} }

func (m *matching) notef(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// distinct returns all ids, each once.
func (m *matching) distinct() *vocabulary {
	all := &vocabulary{}
	for _, l := range m.lists() {
		for _, id := range l.ids {
			all.add(id)
		}
	}
	return all
}

// match sets the nodes of each list, and returns the id of each node.
func (m *matching) match() (names []string, err error) {
	if err := m.checkAgreement(); err != nil {
		return nil, err
	}
	all := m.distinct()
	if m.rows.file == "" {
		names = all.sorted()
	} else if names, err = m.nameRows(all.names); err != nil {
		return nil, err
	}
	for _, l := range m.lists() {
		l.nodes = make([]int32, len(l.ids))
		for k, id := range l.ids {
			l.nodes[k] = all.numbers[id]
		}
		all.renumber(l.nodes, names)
	}
	return names, nil
}

func (m *matching) checkAgreement() error {
	if m.features.ids == nil && m.nodes.ids == nil {
		return nil
	}
	err := checkSpellings(m.lists()...)
	if err == nil && m.features.ids != nil {
		const what = "must give every node its features"
		err = cmp.Or(m.nodes.checkWithin(m.features, what), m.edges.checkWithin(m.features, what))
	}
	if err == nil && m.features.ids != nil && m.edges.ids != nil {
		if first, alone := m.features.missingFrom(&idList{ids: slices.Concat(m.nodes.ids, m.edges.ids)}); alone > 0 {
			m.notef("%d of the nodes of %s, such as %s of line %d, are in no other file",
				alone, m.features.path, fileio.Quote(m.features.ids[first]), m.features.lines[first])
		}
	}
	if err != nil || m.nodes.ids == nil || m.edges.ids == nil {
		return err
	}
	first, unlisted := m.edges.missingFrom(m.nodes)
	switch {
	case unlisted == len(m.edges.ids):
		return m.edges.at(first, errs.Shape("neither %s nor any other node of the edges is in %s, which starts with %s",
			fileio.Quote(m.edges.ids[first]), m.nodes.path, fileio.Quote(m.nodes.ids[0])))
	case unlisted > 0 && offByOne(numbers(m.nodes.ids), numbers(m.edges.ids)):
		return m.edges.at(first, errs.Shape("there is no node %s in %s: one file seems to count from 0 and the other from 1; number them alike",
			m.edges.ids[first], m.nodes.path))
	case unlisted > 0:
		m.notef("%s lacks %d of the nodes of %s, such as %s of line %d; they have no label",
			m.nodes.path, unlisted, m.edges.path, fileio.Quote(m.edges.ids[first]), m.edges.lines[first])
	}
	if first, isolated := m.nodes.missingFrom(m.edges); isolated > 0 {
		m.notef("%s lacks %d of the nodes of %s, such as %s of line %d; they have no edges",
			m.edges.path, isolated, m.nodes.path, fileio.Quote(m.nodes.ids[first]), m.nodes.lines[first])
	}
	return nil
}

// offByOne tells whether of the listed nodes and the ends of the edges one runs from 0
// and the other, as far, from 1.
func offByOne(listed, ends []int64) bool {
	if listed == nil || ends == nil {
		return false
	}
	a, b, last := slices.Min(listed), slices.Min(ends), int64(len(listed)-1)
	return a+b == 1 && a*b == 0 && slices.Max(listed) == a+last && slices.Max(ends) == b+last
}
