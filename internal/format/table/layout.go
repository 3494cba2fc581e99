package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

const maxComments = 20

// layout is how a text holds a table.
type layout struct {
	separator byte
	width     int
	values    []bool // for each column, whether it holds mostly values
	top       int    // the first line that is neither blank nor marked
	firstLine int    // of the header, or else of the first row

	header, title, comments []string
}

// findLayout moves s past the title and the header.
func findLayout(s *scanner, isHeader func([]string) bool) (layout, error) {
	p, err := readPreview(s)
	if err != nil {
		return layout{}, err
	}
	if p.lines == nil {
		*s = scanner{}
		return layout{comments: comments(p.marked)}, nil
	}
	l, rows, first := p.findNamedHeader(isHeader)
	hasHeader := first >= 0
	if !hasHeader {
		if first, hasHeader, err = l.findFirstRow(rows, isHeader); err != nil {
			return l, err
		}
	}
	start := p.start
	for _, r := range rows[:first] {
		l.title, start = append(l.title, r.text), r.rest
	}
	l.top, l.firstLine = rows[0].line, rows[first].line
	if hasHeader {
		l.header, l.width, start = rows[first].cells, len(rows[first].cells), rows[first].rest
	} else {
		l.width = max(len(rows[first].cells), usualWidth(cellsOf(rows[first:])))
		if k, names := l.findMarkedHeader(p.marked, isHeader); k >= 0 && first == 0 {
			l.header, l.firstLine, start = names, p.marked[k].line, p.marked[k].rest
			p.marked = slices.Delete(p.marked, k, k+1)
		}
	}
	l.comments = comments(p.marked)
	s.text, s.lines = start.text, start.lines
	return l, nil
}

func comments(marked []row) (texts []string) {
	for _, r := range marked[:min(len(marked), maxComments)] {
		texts = append(texts, strings.Clone(unmark(r.text)))
	}
	return texts
}

func cellsOf(rows []row) [][]string {
	cells := make([][]string, len(rows))
	for k, r := range rows {
		cells[k] = r.cells
	}
	return cells
}

// measure takes the width and the columns of values from the rows that are well below any title.
func (p preview) measure(separator byte) (layout, []row) {
	rows := p.rows(separator)
	body := cellsOf(rows[len(rows)/2:])
	width := usualWidth(body)
	return layout{separator: separator, width: width, values: mostly(isValue, body, width)}, rows
}

func isValue(cell string) bool {
	_, isBoolean := Boolean(cell)
	return isBoolean || IsNumber(cell) || IsDate(cell)
}

// findNamedHeader returns the row that isHeader accepts, or -1. The header decides the
// separator, which the rows may hide behind lists in their cells or by being short.
func (p preview) findNamedHeader(isHeader func([]string) bool) (usual layout, rows []row, header int) {
	usual, rows = p.measure(p.usualSeparator())
	// In one column of words, spaces are part of the cells.
	oneColumn := usual.width == 1 || usual.separator == spaces && !usual.holdsValues(0)
	data := usual.findData(rows)
	for _, separator := range []byte(strings.ReplaceAll(string(usual.separator)+",", " ", "") + p.separators) {
		if !strings.Contains(p.separators, string(separator)) || separator == spaces && usual.separator != spaces {
			continue
		}
		for k, r := range rows[:min(data+1, len(rows))] {
			names := r.cells
			if separator != usual.separator {
				names = splitLine(r.text, separator)
			}
			// Spaces part any title, and one that mentions the columns would pass for a header.
			// A header that is one name short is kept, so that its rows are refused.
			fits := separator != spaces || len(names) == usual.width || hasWidth(rows[k+1:], len(names)) || len(names) == usual.width-1 && k == data-1
			if len(names) == 0 || len(names) == 1 && !oneColumn || !fits || !isHeader(names) {
				continue
			}
			if separator == usual.separator {
				return usual, rows, k
			}
			l, others := p.measure(separator)
			if k = slices.IndexFunc(others, func(other row) bool { return other.line == r.line }); k >= 0 {
				return l, others, k
			}
		}
	}
	return usual, rows, -1
}

func hasWidth(rows []row, width int) bool {
	return slices.ContainsFunc(rows, func(r row) bool { return len(r.cells) == width })
}

// findData returns the first row that may be data.
func (l *layout) findData(rows []row) int {
	hasValues := slices.Contains(l.values, true)
	for k, r := range rows {
		values, words := l.count(r.cells)
		wideEnough := len(r.cells) == l.width || len(r.cells) > l.width && l.separator != spaces
		// One value under another separator is too little: "Report 2024" has that.
		if !hasValues && wideEnough || values > 0 && words == 0 && len(r.cells) >= min(2, l.width) || l.valuesOtherwise(r) > 1 {
			return k
		}
	}
	return len(rows)
}

// valuesOtherwise returns the most values that another separator would put in their columns, with no word there.
func (l *layout) valuesOtherwise(r row) (most int) {
	for _, separator := range []byte(separators) {
		if values, words := l.count(splitLine(r.text, separator)); words == 0 && separator != l.separator {
			most = max(most, values)
		}
	}
	return most
}

// findFirstRow finds where the table starts if no header is known by its names.
func (l *layout) findFirstRow(rows []row, isHeader func([]string) bool) (first int, hasHeader bool, err error) {
	data := l.findData(rows)
	for k := data + 1; k < len(rows); k++ {
		if afterGap := rows[k].line > rows[k-1].rest.lines+1; (afterGap || l.isNames(rows[k].cells)) && len(rows[k].cells) >= l.width && isHeader(rows[k].cells) {
			return 0, false, fileio.AtLine(rows[data].line, errs.Argument("this may be a row, or a title above the header in line %d: delete the title or that header", rows[k].line))
		}
	}
	for k := min(data, len(rows)-2); k >= 0 && !hasHeader; k-- {
		if hasHeader = l.countsColumns(rows[k].cells) || countsWords(rows[k].cells, rows[k+1:]) || l.mayBeHeader(rows[k].cells, rows[k+1:]); hasHeader {
			first = k
		}
	}
	for !hasHeader && first < len(rows)-1 && l.isNames(rows[first].cells) && len(rows[first].cells) != l.width && l.valuesOtherwise(rows[first]) == 0 {
		first++
	}
	return first, hasHeader, l.checkTitle(rows[:first], rows[first:], hasHeader)
}

// checkTitle refuses a title that may be something else, and a first row that may be a title.
func (l *layout) checkTitle(title, rows []row, hasHeader bool) error {
	for _, r := range title {
		if len(r.cells) == l.width && !slices.Contains(r.cells, "") {
			return mayBeTitle(r)
		}
	}
	switch r := rows[0]; {
	case hasHeader:
	case l.width > 1 && len(r.cells) == 1 && !IsNumber(r.cells[0]) && !strings.Contains(r.text, string(l.separator)):
		return mayBeTitle(r)
	case len(title) == 1 && !strings.ContainsAny(title[0].text, separators) && l.separator == ',' &&
		!slices.ContainsFunc(rows, func(r row) bool { return !IsNumber(r.text) }):
		return fileio.AtLine(title[0].line, errs.Argument("%s may be a title, or name one column with decimal commas: delete a title, or write decimal points",
			fileio.Quote(title[0].text)))
	}
	return nil
}

func mayBeTitle(r row) error {
	return fileio.AtLine(r.line, errs.Argument("%s may be a title or a row: delete a title, and write every row like the last", fileio.Quote(r.text)))
}

// mayBeHeader reports whether names stand above the values, and come nowhere in their own columns.
func (l *layout) mayBeHeader(names []string, below []row) bool {
	// A header may name more columns than the rows fill, but spaces part any title.
	if !l.isNames(names) || len(names) < min(2, l.width) || l.separator == spaces && len(names) != l.width && !hasWidth(below, len(names)) {
		return false
	}
	for _, r := range below {
		if slices.Equal(r.cells, names) {
			continue
		}
		for column, cell := range r.cells[:min(len(r.cells), len(names))] {
			if cell == names[column] && !IsMissing(cell) {
				return false
			}
		}
	}
	return true
}

// countsColumns reports whether a row is a header such as pandas writes: ",0,1,2" or "id,0,1,2".
func (l *layout) countsColumns(cells []string) bool {
	if len(cells) < 2 || cells[0] != "" && (len(cells) < 3 || !l.holdsValues(0) || IsNumber(cells[0]) || IsMissing(cells[0])) {
		return false
	}
	return countsFromZero(cells[1:])
}

// countsWords reports whether a row is the header "0,1,2" that pandas writes without an
// index. Only a column of words below it can show that it is no data.
func countsWords(cells []string, below []row) bool {
	if len(below) < 2 || !countsFromZero(cells) {
		return false
	}
	for column := range cells {
		hasCell := func(r row) bool { return column < len(r.cells) && !IsMissing(r.cells[column]) }
		isNumber := func(r row) bool { return hasCell(r) && IsNumber(r.cells[column]) }
		if slices.ContainsFunc(below, hasCell) && !slices.ContainsFunc(below, isNumber) {
			return true
		}
	}
	return false
}

func countsFromZero(cells []string) bool {
	for k, cell := range cells {
		if cell != strconv.Itoa(k) {
			return false
		}
	}
	return true
}

// findMarkedHeader returns the last comment that is a header, as SNAP and NumPy write it, or -1.
func (l *layout) findMarkedHeader(marked []row, isHeader func([]string) bool) (int, []string) {
	for k, r := range slices.Backward(marked) {
		for _, separator := range []byte{l.separator, spaces, ','} {
			if names := splitLine(unmark(r.text), separator); len(names) == l.width && l.width > 0 && isHeader(names) {
				return k, names
			}
		}
	}
	return -1, nil
}

func (l *layout) holdsValues(column int) bool { return column < len(l.values) && l.values[column] }

// count counts what a row has in the columns of values, but for missing cells.
func (l *layout) count(cells []string) (values, words int) {
	for column, cell := range cells {
		switch {
		case !l.holdsValues(column) || IsMissing(cell):
		case isValue(cell):
			values++
		default:
			words++
		}
	}
	return values, words
}

// isNames reports whether a row has words, and only words, in the columns of values.
func (l *layout) isNames(cells []string) bool {
	values, words := l.count(cells)
	return values == 0 && words > 0
}
