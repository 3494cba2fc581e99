package table

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
)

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
			return -1, errs.Argument("two columns are named %s", name)
		default:
			return -1, errs.Argument("the columns %s and %s mean the same; rename one", t.Header[column], name)
		}
	}
	return column, nil
}
