package graphml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/format/table"
)

// elements is the nodes or the edges. A row has only the cells that the file gives it.
type elements struct {
	header, defaults []string
	ids              int            // the leading columns, which no key fills
	byName, byKey    map[string]int // columns
	rows             []row
}

const noColumn = -1

type row struct {
	cells    []cell
	directed bool
}

type cell struct {
	column int
	text   string
}

// size is about the bytes that r takes, in a slice that grows.
func (r row) size() int64 {
	bytes := 64
	for _, c := range r.cells {
		bytes += 32 + len(c.text)
	}
	return int64(bytes)
}

func newElements(ids ...string) *elements {
	return &elements{header: ids, defaults: make([]string, len(ids)), ids: len(ids), byName: map[string]int{}, byKey: map[string]int{}}
}

// declare gives keys of one name one column: NetworkX writes a key for each type that
// an attribute has, such as a weight of 1 here and 0.5 there.
func (e *elements) declare(k key) {
	if k.Drawing != "" {
		e.byKey[k.ID] = noColumn
		return
	}
	name := cmp.Or(strings.TrimSpace(k.Name), k.ID)
	if slices.ContainsFunc(e.header[:e.ids], func(id string) bool { return strings.EqualFold(id, name) }) {
		name = "data_" + name
	}
	column, known := e.byName[name]
	if !known {
		column, e.header, e.defaults = len(e.header), append(e.header, name), append(e.defaults, "")
	}
	e.byName[name], e.byKey[k.ID], e.defaults[column] = column, column, cmp.Or(e.defaults[column], strings.TrimSpace(k.Default))
}

// table lists each undirected edge twice if bothWays is set.
func (e *elements) table(bothWays bool) (*table.Table, error) {
	return table.New(e.header, func(yield func([]string, error) bool) {
		cells := make([]string, len(e.header))
		for _, r := range e.rows {
			copy(cells, e.defaults)
			for _, c := range r.cells {
				cells[c.column] = c.text
			}
			if !yield(cells, nil) {
				return
			}
			if bothWays && !r.directed && cells[0] != cells[1] {
				if cells[0], cells[1] = cells[1], cells[0]; !yield(cells, nil) {
					return
				}
			}
		}
	})
}
