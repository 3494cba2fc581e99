package dataset

import (
	"cmp"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/memlimit"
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

func (e *edgeList) add(sources, targets nodeCount, cells []string, first int) error {
	source, sourceErr := sources.parse("source", cells[0], first)
	target, targetErr := targets.parse("target", cells[1], first)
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

// readNumbers reads a matrix with a line for each of count items.
func readNumbers(path, item string, count int, options Options) (*Dense, error) {
	d, memory := &Dense{Rows: count}, newBudget(options)
	return d, readItems(path, item, count, 0, func(t *table.Table, cells []string) error {
		d.Cols = len(cells)
		for _, cell := range cells {
			v, err := t.Number("feature", cell, 32)
			if err != nil {
				return err
			}
			if notFinite(float32(v)) {
				return errs.Argument("the feature is %s, want a finite number", fileio.Quote(cell))
			}
			d.Values = append(d.Values, float32(v))
		}
		return memory.take(4 * len(cells))
	})
}

// readItems is readLines for a file with a line for each of count items.
func readItems(path, item string, count, width int, visit func(t *table.Table, cells []string) error) error {
	seen := 0
	err := readLines(path, width, func(t *table.Table, cells []string) error {
		if seen++; seen > count {
			return errs.Shape("there are more lines than the %d %ss", count, item)
		}
		return visit(t, cells)
	})
	if err == nil && seen < count {
		return errs.Shape("%s has %d lines, want one for each of the %d %ss", path, seen, count, item)
	}
	return err
}

// readLines calls visit for each row of a table whose columns go by their places.
// There are width of them, unless that is 0.
func readLines(path string, width int, visit func(t *table.Table, cells []string) error) error {
	return withTable(path, nil, func(t *table.Table) error {
		return t.Each(func(cells []string) error {
			if width != 0 && len(cells) != width {
				return errs.Argument("the line has %d values, want %d", len(cells), width)
			}
			return visit(t, cells)
		})
	})
}
