package dataset

import (
	"fmt"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// matching finds the node of every id in the files about one type of node.
type matching struct {
	features *idList   // without ids unless the features' own file has them
	listed   []*idList // the other files with a line for each node
	edges    []*idList

	rows        nodeCount // of the files that have rows and no ids, if there are any
	rowsOfNodes bool      // one of those is other than a matrix of edges
	followLines bool      // the user says that the rows follow the lines of the nodes
	followed    bool      // they were taken to
	fromZero    bool      // the edges are known not to count from 1 where the nodes count from 0

	settleOrder, settleBase string // how the user sets followLines and fromZero
	notes                   []string
}

func (m *matching) lists() []*idList { return slices.Concat([]*idList{m.features}, m.listed, m.edges) }

// order returns the first file with a line for each node, which may have no ids.
func (m *matching) order() *idList { return append(slices.Clip(m.listed), m.features)[0] }

func (m *matching) notef(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

// match sets the nodes of each list, and returns the id of each node.
func (m *matching) match() (names []string, err error) {
	if err := m.checkAgreement(); err != nil {
		return nil, err
	}
	var all vocabulary
	for _, l := range m.lists() {
		l.nodes = make([]int32, len(l.ids))
		for k, id := range l.ids {
			l.nodes[k] = all.add(id)
		}
	}
	if m.rows.file == "" {
		names = all.sorted()
	} else if names, err = m.nameRows(all.names); err != nil {
		return nil, err
	}
	for _, l := range m.lists() {
		all.renumber(l.nodes, names)
	}
	return names, nil
}

func (m *matching) checkAgreement() error {
	if m.order().ids == nil {
		return nil
	}
	if err := checkSpellings(m.lists(), 1+len(m.listed)); err != nil {
		return err
	}
	if err := m.checkBase(); err != nil {
		return err
	}
	if m.features.ids != nil {
		others := slices.Concat(m.listed, m.edges)
		for _, l := range others {
			if err := l.checkWithin(m.features, "must give every node its features"); err != nil {
				return err
			}
		}
		if first, alone := m.features.missingFrom(others...); alone > 0 && m.edges != nil {
			m.notef("%d of the nodes of %s, such as %s of line %d, are in no other file",
				alone, m.features.path, fileio.Quote(m.features.ids[first]), m.features.lines[first])
		}
	}
	if m.listed == nil || m.edges == nil {
		return nil
	}
	nodes := m.listed[0]
	for _, l := range m.listed[1:] {
		if k, _ := l.missingFrom(append([]*idList{nodes, m.features}, m.edges...)...); k >= 0 {
			return l.at(k, errs.Shape("there is no node %s in %s or in the edges", fileio.Quote(l.ids[k]), nodes.path))
		}
	}
	for _, edges := range m.edges {
		switch first, unlisted := edges.missingFrom(nodes); {
		case unlisted == len(edges.ids):
			return edges.at(first, errs.Shape("neither %s nor any other node of the edges is in %s, which starts with %s",
				fileio.Quote(edges.ids[first]), nodes.path, fileio.Quote(nodes.ids[0])))
		case unlisted > 0:
			m.notef("%s lacks %d of the nodes of %s, such as %s of line %d; they have no label",
				nodes.path, unlisted, edges.path, fileio.Quote(edges.ids[first]), edges.lines[first])
		}
	}
	if first, isolated := nodes.missingFrom(m.edges...); isolated > 0 {
		m.notef("%s lacks %d of the nodes of %s, such as %s of line %d; they have no edges",
			m.edges[0].path, isolated, nodes.path, fileio.Quote(nodes.ids[first]), nodes.lines[first])
	}
	return nil
}

// checkBase refuses nodes that run from 0 or from 1 without a gap, beside edges that
// would fit them as well or better if they counted from the other.
func (m *matching) checkBase() error {
	nodes := m.order()
	listed := numbers(nodes.ids)
	var ends []int64
	for _, l := range m.edges {
		values := numbers(l.ids)
		if values == nil {
			return nil
		}
		ends = append(ends, values...)
	}
	if listed == nil || ends == nil {
		return nil
	}
	first, last, least, most := slices.Min(listed), slices.Max(listed), slices.Min(ends), slices.Max(ends)
	switch edges := m.edges[0].path; {
	case last-first != int64(len(listed)-1):
	case first == 0 && least >= 1 && most == last+1, first == 1 && least == 0 && most < last:
		return errs.Shape("%s has the nodes %d to %d, and %s has %d to %d: one file seems to count from 0 and the other from 1; number them alike",
			nodes.path, first, last, edges, least, most)
	case first == 0 && least >= 1 && most <= last && !m.fromZero:
		return m.doubtBase(nodes.path)
	}
	return nil
}

func (m *matching) doubtBase(nodes string) error {
	return fileio.Failure(fmt.Errorf("%s has no node 0, so it may count from 1 where %s counts from 0. If so, number them alike. If node 0 has no edges, put %s",
		m.edges[0].path, nodes, m.settleBase))
}
