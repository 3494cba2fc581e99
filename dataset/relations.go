package dataset

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/coo"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/table"
)

// edgeBytes is about the memory that a listed edge takes until its matrix is made.
const edgeBytes = 40

// nodeCount is a number of nodes, and the file that shows it, if any does.
type nodeCount struct {
	nodes int
	file  string
}

// parse reads a node that is counted from first, and returns it counted from 0.
func (n nodeCount) parse(what, text string, first int) (int32, error) {
	node, ok := wholeNumber(text)
	switch {
	case !ok || node < first || node-first >= coo.MaxCount:
		return 0, errs.Argument("the %s is %s, want a whole number from %d, within int32", what, fileio.Quote(text), first)
	case n.file != "" && node-first >= n.nodes:
		return 0, errs.Shape("there is no node %d: %s has %d, counted from %d", node, n.file, n.nodes, first)
	}
	return int32(node - first), nil
}

// edgeList is the edges of a file, in its order.
type edgeList struct {
	source, target []int32
	budget
}

func (e *edgeList) add(n nodeCount, sourceText, targetText string, first int) error {
	source, sourceErr := n.parse("source", sourceText, first)
	target, targetErr := n.parse("target", targetText, first)
	e.source, e.target = append(e.source, source), append(e.target, target)
	return cmp.Or(sourceErr, targetErr, e.take(edgeBytes))
}

// budget counts the memory of a file that does not say how long it is.
type budget struct{ used, limit int64 }

func newBudget(o Options) budget { return budget{limit: cmp.Or(o.MemoryLimit, memlimit.Default())} }

func (b *budget) take(bytes int) error {
	b.used += int64(bytes)
	return memlimit.Check(b.used, b.limit, "the file up to here")
}

// readRelations sets the relations and the adjacency matrix.
func (g *Graph) readRelations(path string, known nodeCount, options Options) error {
	edges := edgeList{budget: newBudget(options)}
	var kinds []int32
	var names vocabulary
	err := readTable(path, []string{"source", "target", "relation"}, nil, func(row table.Row) error {
		kind, err := names.number("relation", row.Cells[2])
		kinds = append(kinds, kind)
		return cmp.Or(edges.add(known, row.Cells[0], row.Cells[1], 0), err)
	})
	if err != nil {
		return err
	}
	nodes := int64(known.nodes)
	for k := range kinds {
		nodes = max(nodes, int64(edges.source[k])+1, int64(edges.target[k])+1)
	}
	size := coo.Size{Rows: nodes, Cols: nodes, Entries: int64(len(kinds)), EntryBytes: edgeBytes}
	if err := size.Check(options.MemoryLimit); err != nil {
		return errs.In(path, err)
	}
	r := &Relations{Source: edges.source, Target: edges.target, Relation: kinds, Names: names.sorted()}
	names.renumber(r.Relation, r.Names)
	r.sortDistinct()
	g.Relations = r
	g.Adjacency, err = connect(int(nodes), r.Source, r.Target, options)
	return errs.In(path, err)
}

func (r *Relations) sortDistinct() {
	edges := make([][3]int32, len(r.Relation))
	for k := range edges {
		edges[k] = [3]int32{r.Relation[k], r.Target[k], r.Source[k]}
	}
	slices.SortFunc(edges, func(a, b [3]int32) int { return slices.Compare(a[:], b[:]) })
	r.Relation, r.Target, r.Source = r.Relation[:0], r.Target[:0], r.Source[:0]
	for _, e := range slices.Compact(edges) {
		r.Relation, r.Target, r.Source = append(r.Relation, e[0]), append(r.Target, e[1]), append(r.Source, e[2])
	}
}
