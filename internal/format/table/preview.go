package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// previewRows is how many rows show the layout.
const previewRows = 64

// separators are in order of preference: a file with semicolons or tabs may have
// decimal commas, and any file may have spaces in its cells.
const separators = "\t;,| "

var (
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([\t;,| ])"?[\t;,|]*$`)
	// fence is what Markdown has around a table that was pasted from it.
	fence = regexp.MustCompile("^```\\w*$")
	// failedFormula is what a spreadsheet saves for a cell such as #N/A or #REF!.
	failedFormula = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])([,;|\t\r\n]|$)`)
)

// row is a row among the first, under some separator.
type row struct {
	cells []string // nil if it does not parse
	text  string   // its first line
	line  int
	rest  scanner // what follows it
}

// preview is the first lines of a text.
type preview struct {
	start      scanner
	lines      []string // those that are neither blank nor marked as comments
	marked     []row    // the first marked lines above them and the last, without cells
	separators string   // that the text may have
}

// readPreview uses up nothing but a sep= line. Of long lines it reads fewer.
func readPreview(s *scanner) (p preview, err error) {
	for {
		p = preview{start: scanner{text: s.text}, separators: separators}
		for ahead := p.start; ahead.text != "" && len(p.lines) < previewRows; {
			text := ahead.line()
			switch ahead.skipLine(); {
			case isBlank(text):
			case isMarked(text):
				if p.lines == nil {
					p.marked = append(p.marked[:min(len(p.marked), previewRows)], row{text: text, line: ahead.lines, rest: ahead})
				}
			case p.lines == nil && separatorLine.MatchString(text):
				p.start, p.separators = ahead, separatorLine.FindStringSubmatch(text)[1]
			default:
				p.lines = append(p.lines, text)
			}
		}
		switch size := len(s.text); {
		case s.r == nil, len(p.lines) == previewRows, len(p.lines) >= 4 && size > 16*blockBytes, p.lines != nil && size > fileio.MaxLine:
			return p, nil
		case size > fileio.MaxLine:
			return p, errs.Argument("it starts with more than %d MiB of comments and blank lines", fileio.MaxLine>>20)
		}
		if err := s.fill(); err != nil {
			return p, err
		}
	}
}

func isBlank(line string) bool {
	return strings.TrimLeft(line, separators+"\"\r") == "" || fence.MatchString(line)
}

// isMarked reports whether the first line of text starts as a comment does.
func isMarked(text string) bool {
	text = skipPadding(text, 0)
	return text != "" && (text[0] == '%' || text[0] == '#' && !failedFormula.MatchString(text))
}

func unmark(line string) string { return strings.Trim(line, "#% \t") }

// rows returns the first rows that are neither blank nor marked.
func (p preview) rows(separator byte) (rows []row) {
	for ahead := p.start; ahead.text != "" && len(rows) < len(p.lines); {
		ahead.skipBOM()
		r := row{text: ahead.line(), line: ahead.lines + 1}
		if isBlank(r.text) || isMarked(r.text) {
			ahead.skipLine()
			continue
		}
		var err error
		if r.cells, err = ahead.cutRow(nil, separator); err != nil {
			ahead.skipLine()
		}
		r.rest = ahead
		rows = append(rows, r)
	}
	// R writes no name for the column in which it numbers the rows.
	if len(rows) > 1 && strings.HasPrefix(rows[0].text, `"`) && strings.HasPrefix(rows[1].text, `"1"`) &&
		len(rows[0].cells) == len(rows[1].cells)-1 && !slices.ContainsFunc(rows[0].cells, IsNumber) {
		rows[0].cells = slices.Insert(rows[0].cells, 0, "")
	}
	return rows
}

// usualSeparator returns the first that parts most lines, unless spaces alone part
// the lines into numbers, as in "1 2 0,5" or with a mix of tabs and spaces.
func (p preview) usualSeparator() byte {
	if len(p.separators) == 1 {
		return p.separators[0]
	}
	for _, separator := range []byte(p.separators) {
		rows := p.splitLines(separator)
		if usualWidth(rows) < 2 {
			continue
		}
		if n := countNumeric(p.splitLines(spaces)); n > countNumeric(rows) && 2*n > len(rows) {
			return spaces
		}
		return separator
	}
	if p.lines != nil && strings.Contains(p.lines[0], ";") {
		return ';'
	}
	return ','
}

// splitLines puts a number in place of NetworkX's attributes, which may hold any separator.
func (p preview) splitLines(separator byte) [][]string {
	rows := make([][]string, len(p.lines))
	for k, line := range p.lines {
		if brace := strings.IndexByte(line, '{'); brace > 0 && opensDictionary(line[brace:]) && closesDictionary(line) {
			line = line[:brace] + "0"
		}
		rows[k] = splitLine(line, separator)
	}
	return rows
}

// splitLine gives no cells for a line that does not parse.
func splitLine(line string, separator byte) []string {
	cells, _, _, _ := split(nil, line, separator)
	return cells
}

// usualWidth returns the commonest number of cells, and of two the greater.
func usualWidth(rows [][]string) (width int) {
	counts := map[int]int{}
	for _, row := range rows {
		n := len(row)
		if counts[n]++; n > 0 && (width == 0 || counts[n] > counts[width] || counts[n] == counts[width] && n > width) {
			width = n
		}
	}
	return width
}

// countNumeric counts the rows that have several cells, and no word.
func countNumeric(rows [][]string) (n int) {
	for _, row := range rows {
		if len(row) > 1 && !slices.ContainsFunc(row, func(cell string) bool { return !IsMissing(cell) && !IsNumber(cell) }) {
			n++
		}
	}
	return n
}
