package table

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// rowReader tells the rows of data from whatever else stands among them.
type rowReader struct {
	*scanner
	layout
	cells  []string
	rows   int // returned so far
	totals int // the line of the last row, if that looks like totals
}

func (r *rowReader) next() (cells []string, line int, err error) {
	for {
		switch {
		case r.text == "" && r.r != nil:
			if err := r.fill(); err != nil {
				return nil, 0, err
			}
			continue
		case r.text == "" && r.totals > 0:
			return nil, 0, fileio.AtLine(r.totals, errs.Argument("the last row may be data or totals: delete totals, and move data further up"))
		case r.text == "":
			return nil, r.lines, io.EOF
		}
		line = r.lines + 1
		// Most rows of a large file start with a digit, and those need no second look.
		plain := isDigit(r.text[0])
		if !plain {
			r.skipBOM()
			if skip, err := r.isComment(line); err != nil {
				return nil, 0, fileio.AtLine(line, err)
			} else if skip {
				r.skipLine()
				continue
			}
		}
		if r.cells, err = r.cutRow(r.cells, r.separator); err != nil {
			return nil, 0, err
		}
		switch {
		case len(r.cells) == 0:
			continue
		case len(r.cells) > r.width:
			err = errs.Argument("the row has %d cells, and line %d has %d", len(r.cells), r.firstLine, r.width)
		case plain:
			r.totals = 0
		case r.repeatsHeader():
			if slices.Equal(r.cells, r.header) && r.isNames(r.cells) {
				continue
			}
			err = errs.Argument("this may be a row, or the header of line %d again: delete a second header, and keep the columns in one order", r.firstLine)
		case r.rows == 0 && r.mayBeUnits():
			err = errs.Argument("this may be a row, or units that belong to the header: delete them")
		case r.mayBeTotals():
			r.totals = line
		default:
			r.totals = 0
		}
		if err != nil {
			return nil, 0, fileio.AtLine(line, err)
		}
		r.rows++
		return r.cells, line, nil
	}
}

// isComment looks at the next line, and refuses one that may be a comment or a row.
func (r *rowReader) isComment(line int) (bool, error) {
	if !isMarked(r.text) {
		return strings.HasPrefix(r.text, "```") && isBlank(r.line()), nil
	}
	text := skipPadding(r.line(), 0)
	cells := splitLine(text, r.separator)
	if len(cells) < min(2, r.width) || len(cells) > r.width || cells == nil {
		return true, nil
	}
	afterMark := strings.TrimLeft(text, "#%")
	spaced := afterMark == "" || afterMark[0] == ' ' || afterMark[0] == '\t' && r.separator != '\t'
	// The first cell is a word, so among values it is a name only if it is no value that was struck out.
	amongValues := r.holdsValues(0)
	_, words := r.count(append([]string{""}, cells[1:]...))
	switch {
	case words > 0, spaced && line < r.top, amongValues && (spaced || line < r.top || r.width == 1 || isValue(unmark(cells[0]))):
		return true, nil
	case r.header != nil && !spaced && !amongValues:
		return false, nil
	}
	return false, errs.Argument("%s may be a comment or a name: delete a comment, and put a name in quotes", fileio.Quote(cells[0]))
}

// repeatsHeader reports whether the row has the names of the header, in any order.
func (r *rowReader) repeatsHeader() bool {
	return len(r.cells) == len(r.header) && slices.Contains(r.header, r.cells[0]) &&
		slices.Equal(slices.Sorted(slices.Values(r.cells)), slices.Sorted(slices.Values(r.header)))
}

// mayBeUnits reports whether the row has no name in front, and then only dashes, or words above values.
func (r *rowReader) mayBeUnits() bool {
	for column, cell := range r.cells {
		if strings.Trim(cell, "-") != "" && (column == 0 || !r.holdsValues(column) || IsMissing(cell) || isValue(cell)) {
			return false
		}
	}
	return r.header != nil && r.width > 1
}

// mayBeTotals reports whether the row starts with a word for them, and has a number where others do.
func (r *rowReader) mayBeTotals() bool {
	switch strings.TrimSuffix(cmp.Or(r.cells...), ":") {
	case "Total", "total", "TOTAL", "Totals", "totals", "TOTALS", "Grand Total", "Grand total", "Sum", "sum", "SUM":
		values, _ := r.count(r.cells)
		return values > 0
	}
	return false
}
