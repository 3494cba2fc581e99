package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	sampleLines = 64 // show the layout
	titleLines  = 20 // is how far down the header may be
	maxComments = 20
)

// separators are in order of preference: a file with semicolons or tabs may have
// decimal commas, and any file may have spaces in its cells.
const separators = "\t;,| "

var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([\t;,| ])"?[\t;,|]*\r?$`)

// sampleLine is a line that is neither blank nor a comment.
type sampleLine struct {
	text   string
	number int
}

// findLayout sets the separator, the header and the width, and skips to the data.
func (t *Table) findLayout(isHeader func([]string) bool) error {
	candidates, err := t.skipPreamble()
	if err != nil {
		return err
	}
	sample, err := t.sample()
	if err != nil || len(sample) == 0 {
		t.separator = candidates[0]
		return err
	}
	first, hasHeader := t.findNamedHeader(sample, candidates, isHeader)
	if !hasHeader {
		t.separator = chooseSeparator(sample, candidates)
	}
	rows := splitAll(sample, t.separator)
	if !hasHeader {
		first, hasHeader = findFirstRow(rows)
	}
	for _, line := range sample[:first] {
		t.Title = append(t.Title, strings.TrimRight(line.text, "\r\n"))
	}
	t.firstLine = sample[first].number
	for t.lines+1 < t.firstLine {
		t.cutLine()
	}
	if rows = rows[first:]; hasHeader {
		names, err := t.cutRow(nil)
		if err != nil {
			return err
		}
		t.Header, t.Width = names, len(names)
	} else {
		t.Width = max(len(rows[0]), usualWidth(rows))
	}
	return nil
}

// skipPreamble skips blank lines and comments, and returns the separators that the
// file may have, which are fewer if it has a sep= line.
func (t *Table) skipPreamble() (candidates string, err error) {
	for candidates = separators; t.text != "" || t.r != nil; {
		if t.text == "" {
			if err := t.fill(); err != nil {
				return "", err
			}
		}
		line, _, _ := strings.Cut(t.text, "\n")
		switch {
		case isBlank(line):
		case isComment(line):
			if len(t.Comments) < maxComments {
				t.Comments = append(t.Comments, strings.Clone(strings.Trim(line, "#% \t\r")))
			}
		case separatorLine.MatchString(line):
			candidates = separatorLine.FindStringSubmatch(line)[1]
		default:
			return candidates, nil
		}
		t.cutLine()
	}
	return candidates, nil
}

func isBlank(line string) bool { return strings.TrimLeft(line, separators+"\"\r\n") == "" }

// sample returns the first lines without using them up. Of long ones it takes fewer.
func (t *Table) sample() ([]sampleLine, error) {
	for {
		var sample []sampleLine
		number := t.lines
		for line := range strings.Lines(t.text) {
			if number++; !isBlank(line) && !isComment(line) {
				if sample = append(sample, sampleLine{line, number}); len(sample) == sampleLines {
					return sample, nil
				}
			}
		}
		if t.r == nil || len(t.text) > 16*blockBytes {
			return sample, nil
		}
		if err := t.fill(); err != nil {
			return nil, err
		}
	}
}

// findNamedHeader returns the first line that isHeader accepts under some separator,
// which it sets. A header is never below a row that starts with a number.
func (t *Table) findNamedHeader(sample []sampleLine, candidates string, isHeader func([]string) bool) (int, bool) {
	if isHeader == nil {
		return 0, false
	}
	// With a single column every separator fits, and commas are the likeliest.
	usual := chooseSeparator(sample, candidates)
	for k, line := range sample[:min(len(sample), titleLines)] {
		for _, separator := range []byte(strings.ReplaceAll(string(usual)+candidates, " ", "") + " ") {
			cells, _, _, _ := split(nil, line.text, separator)
			if len(cells) > 1 && isNumber(cells[0]) && isNumber(cells[1]) {
				return 0, false
			}
			// Under spaces, a title that mentions the columns would pass for a header.
			if len(cells) == 0 || separator == spaces && (usual != spaces || len(cells) != usualWidth(splitAll(sample[k:], spaces))) {
				continue
			}
			if isHeader(cells) {
				t.separator = separator
				return k, true
			}
		}
	}
	return 0, false
}

// chooseSeparator returns the first candidate that parts most lines, unless spaces
// alone part the lines into numbers, as in "1 2 0,5" or with a mix of tabs and spaces.
func chooseSeparator(sample []sampleLine, candidates string) byte {
	if len(candidates) == 1 {
		return candidates[0]
	}
	for _, separator := range []byte(candidates) {
		rows := splitAll(sample, separator)
		if usualWidth(rows) < 2 {
			continue
		}
		bySpaces := splitAll(sample, spaces)
		if n := countNumeric(bySpaces); n > countNumeric(rows) && 2*n > len(rows) {
			return spaces
		}
		return separator
	}
	if strings.Contains(sample[0].text, ";") {
		return ';'
	}
	return ','
}

// splitAll gives no cells for a line that does not parse.
func splitAll(sample []sampleLine, separator byte) [][]string {
	rows := make([][]string, len(sample))
	for k, line := range sample {
		rows[k], _, _, _ = split(nil, line.text, separator)
	}
	return rows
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
		if len(row) > 1 && !slices.ContainsFunc(row, isWord) {
			n++
		}
	}
	return n
}

func isWord(cell string) bool { return cell != "" && !isNumber(cell) }

func numericColumns(rows [][]string, width int) []bool {
	numeric := make([]bool, width)
	for column := range numeric {
		numbers, words := 0, 0
		for _, row := range rows {
			switch {
			case column >= len(row) || IsMissing(row[column]):
			case IsNumber(row[column]):
				numbers++
			default:
				words++
			}
		}
		numeric[column] = numbers > 0 && numbers >= words
	}
	return numeric
}

// findFirstRow skips titles, and tells whether the row that it comes to is a header.
func findFirstRow(rows [][]string) (first int, isHeader bool) {
	width := usualWidth(rows[len(rows)/2:])
	numeric := numericColumns(rows[len(rows)/2:], width)
	if !slices.Contains(numeric, true) {
		// Among words, only a lone cell stands out.
		for width > 1 && first < min(titleLines, len(rows)-1) && len(rows[first]) == 1 {
			first++
		}
		return first, false
	}
	isText := func(row []string) bool {
		for column, cell := range row[:min(len(row), width)] {
			if numeric[column] && isNumber(cell) {
				return false
			}
		}
		return len(row) > 0
	}
	for first < min(titleLines, len(rows)-1) && isText(rows[first]) && len(rows[first]) != width {
		// A header may name more columns than most rows fill.
		if len(rows[first]) > width && !isText(rows[first+1]) && slices.ContainsFunc(rows[first+1:], func(row []string) bool { return len(row) == len(rows[first]) }) {
			break
		}
		first++
	}
	return first, first < len(rows)-1 && (isText(rows[first]) || numeric[0] && countsColumns(rows[first]))
}

// countsColumns tells whether a row is a header such as pandas writes: "id,0,1,2".
func countsColumns(row []string) bool {
	if len(row) < 3 || isNumber(row[0]) {
		return false
	}
	for k, cell := range row[1:] {
		if cell != strconv.Itoa(k) {
			return false
		}
	}
	return true
}
