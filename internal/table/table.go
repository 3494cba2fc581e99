// Package table reads delimited text as people and spreadsheets save it.
//
// Commas, semicolons, tabs, bars or spaces part the cells, which may be quoted and
// padded. Blank rows, rows of empty cells and lines that start with # or % are
// skipped, as are a title above the table and Excel's sep= line. The bytes become
// text through [fileio.Text]. Errors name the line, and the caller adds the file.
package table

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

// blockBytes is about how much text is read at a time.
const blockBytes = 1 << 16

// Table is a table whose rows are yet to be read.
type Table struct {
	Header   []string // in lower case, or nil if there is none
	Width    int      // the number of columns, which is 0 if there is no row at all
	Numeric  []bool   // for each column, whether it holds mostly numbers in the first rows
	Comments []string // the first comments above the table, without their marks
	Line     int      // where the row that is being visited starts

	separator byte
	firstLine int // of the header, or else of the first row
	marks     decimalMarks

	r     *bufio.Reader // nil once it has ended
	text  string        // whole lines that are read and not yet used
	lines int           // the number of lines before text
}

// Open reads as far as the first row of data.
//
// The header is the first line whose lower-case cells isHeader accepts; it may be
// nil. Failing that, a first row of words above columns of numbers is the header.
func Open(r io.Reader, isHeader func(names []string) bool) (*Table, error) {
	text, err := fileio.Text(r)
	if err != nil {
		return nil, err
	}
	t := &Table{r: bufio.NewReader(text)}
	if err := t.findLayout(isHeader); err != nil {
		return nil, err
	}
	return t, nil
}

// Each calls visit for each row of data, with Width trimmed cells: the empty ones at
// the end of a row may be left out in the file. The slice is reused, and a cell keeps
// the text around it alive unless it is cloned. Errors, visit's too, name the line.
func (t *Table) Each(visit func(cells []string) error) error {
	cells := make([]string, 0, t.Width)
	for {
		if t.text == "" {
			if t.r == nil {
				return t.marks.check()
			}
			if err := t.fill(); err != nil {
				return err
			}
			continue
		}
		t.Line = t.lines + 1
		if isComment(t.text) {
			if err := t.checkComment(t.cutLine()); err != nil {
				return fileio.AtLine(t.Line, err)
			}
			continue
		}
		row, err := t.cutRow(cells)
		switch {
		case err != nil:
			return err
		case len(row) == 0:
			continue
		case len(row) > t.Width:
			return fileio.AtLine(t.Line, errs.Argument("the row has %d cells, and line %d has %d", len(row), t.firstLine, t.Width))
		}
		clear(row[len(row):t.Width])
		if err := visit(row[:t.Width]); err != nil {
			return fileio.AtLine(t.Line, err)
		}
	}
}

// fill adds whole lines to the text, at least as much as it has.
func (t *Table) fill() error {
	var text strings.Builder
	more := max(blockBytes, len(t.text))
	text.Grow(len(t.text) + more + 256)
	text.WriteString(t.text)
	_, err := io.CopyN(&text, t.r, int64(more))
	if err == nil {
		var rest []byte
		rest, err = t.r.ReadBytes('\n')
		text.Write(rest)
	}
	switch t.text = text.String(); {
	case errors.Is(err, io.EOF):
		t.r = nil
	case err != nil:
		return fileio.AtLine(t.lines+1+strings.Count(t.text, "\n"), err)
	}
	return nil
}

func (t *Table) cutLine() (line string) {
	line, t.text, _ = strings.Cut(t.text, "\n")
	t.lines++
	return line
}

// cutRow takes a row off the text. One with a quoted cell may span lines.
func (t *Table) cutRow(cells []string) ([]string, error) {
	for {
		row, rest, lines, err := split(cells[:0], t.text, t.separator)
		switch {
		case err == nil:
			t.text, t.lines = rest, t.lines+lines
			return row, nil
		case !errors.Is(err, errOpenQuote) || t.r == nil || len(t.text) > fileio.MaxLine:
			return nil, fileio.AtLine(t.lines+1, err)
		}
		if err := t.fill(); err != nil {
			return nil, err
		}
	}
}

// failedFormula matches what a spreadsheet saves for a cell such as #N/A or #REF!.
var failedFormula = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])([,;|\t\r\n]|$)`)

func isComment(text string) bool {
	text = skipPadding(text, 0)
	return text != "" && (text[0] == '%' || text[0] == '#' && !failedFormula.MatchString(text))
}

// checkComment refuses a comment that may as well be a row about "#golang".
func (t *Table) checkComment(line string) error {
	if t.Width < 2 || t.Numeric[0] {
		return nil
	}
	cells, _, _, _ := split(nil, line, t.separator)
	if len(cells) == t.Width && len(cells[0]) > 1 && !strings.ContainsAny(cells[0][1:2], " #%") {
		return errs.Argument("%s may be a comment or a name: put a space after the %c, or the name in quotes", fileio.Quote(cells[0]), cells[0][0])
	}
	return nil
}
