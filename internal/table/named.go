package table

import (
	"io"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

// Row is a row's cells in the columns that were asked for.
type Row struct {
	Cells   []string // reused for the next row
	columns []int
}

// Has tells whether the table has the k-th of the columns. If not, its cell is empty.
func (r Row) Has(k int) bool { return r.columns[k] >= 0 }

// Read calls visit for each row of the table in r, with its cells in the required
// columns and then the optional ones, which are named in lower case. The header is
// the first line that has all the required names.
func Read(r io.Reader, required, optional []string, visit func(Row) error) error {
	isHeader := func(names []string) bool {
		return !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(names, name) })
	}
	t, err := Open(r, isHeader)
	if err != nil {
		return err
	}
	if !isHeader(t.Header) {
		return errs.Argument("no header names the columns %s; the file starts with %s",
			strings.Join(required, ", "), fileio.Quote(t.start))
	}
	var row Row
	for _, name := range slices.Concat(required, optional) {
		column, err := t.Column(name)
		if err != nil {
			return err
		}
		row.Cells, row.columns = append(row.Cells, ""), append(row.columns, column)
	}
	return t.Each(func(cells []string) error {
		for k, column := range row.columns {
			if column >= 0 {
				row.Cells[k] = cells[column]
			}
		}
		return visit(row)
	})
}

// Column returns the column that has one of the given lower-case names, or -1. It
// is an error if two have.
func (t *Table) Column(names ...string) (int, error) {
	column := -1
	for k, name := range t.Header {
		switch {
		case !slices.Contains(names, name):
		case column < 0:
			column = k
		case name == t.Header[column]:
			return -1, fileio.AtLine(t.firstLine, errs.Argument("two columns are named %s", name))
		default:
			return -1, fileio.AtLine(t.firstLine, errs.Argument("the columns %s and %s mean the same; rename one", t.Header[column], name))
		}
	}
	return column, nil
}
