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
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

// blockBytes is about how much text is read at a time.
const blockBytes = 1 << 16

// Table is a table whose rows are yet to be read.
type Table struct {
	Header   []string   // as written, but trimmed; or nil if there is none
	Width    int        // the number of columns, which is 0 if there is no row at all
	Sample   [][]string // the first rows of data, which Each still visits
	Numeric  []bool     // for each column, whether Sample has mostly numbers there
	Title    []string   // the lines above the table that were skipped as a title
	Comments []string   // the first comments above the table, without their marks
	Line     int        // where the row that is being visited starts

	// next returns a row of at most Width cells, or io.EOF, and may reuse it.
	next        func() (row []string, line int, err error)
	stop        func() // nil for text
	sampleLines []int
	sampleErr   error // that ended the sample
	marks       mark  // the decimal marks that columns of Numbers have shown
	strict      decimalMarks

	separator byte
	firstLine int // of the header, or else of the first row
	cells     []string

	r     *bufio.Reader // nil once it has ended
	text  string        // whole lines that are read and not yet used
	lines int           // the number of lines before text
}

// Open reads content without gzip as far as the first rows of data.
//
// The header is the first line whose cells isHeader accepts; it may be
// nil. Failing that, a first row of words above columns of numbers is the header.
func Open(r io.Reader, isHeader func(names []string) bool) (*Table, error) {
	t := &Table{r: bufio.NewReader(fileio.Text(r))}
	if err := t.findLayout(isHeader); err != nil {
		return nil, err
	}
	t.next = t.nextRow
	t.takeSample()
	return t, nil
}

// New returns a table from a format other than text, whose cells have a decimal point,
// and are empty for null. rows may reuse its slice. The caller closes the table.
func New(header []string, rows iter.Seq2[[]string, error]) (*Table, error) {
	pull, stop := iter.Pull2(rows)
	t := &Table{Header: header, Width: len(header), stop: stop}
	count := 0
	t.next = func() ([]string, int, error) {
		row, err, ok := pull()
		switch count++; {
		case !ok:
			err = io.EOF
		case err != nil:
			err = t.At(count, err)
		case len(row) > t.Width:
			err = t.At(count, errs.Argument("the row has %d cells, and the header has %d", len(row), t.Width))
		}
		return row, count, err
	}
	if t.takeSample(); t.sampleErr != nil && t.sampleErr != io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
		t.Close()
		return nil, t.sampleErr
	}
	return t, nil
}

// Close ends the reading of a table from [New]. It is safe on any table, twice, and on nil.
func (t *Table) Close() {
	if t != nil && t.stop != nil {
		t.stop()
	}
}

// At puts "line N" in front of err, or "row N" for a table from [New]. It returns nil for
// nil, and leaves alone an error that has its place already.
func (t *Table) At(line int, err error) error {
	switch {
	case err == nil || errors.As(err, new(placed)):
		return err
	case t.stop != nil:
		return placed{fmt.Errorf("row %d: %w", line, err)}
	}
	return placed{fileio.AtLine(line, err)}
}

type placed struct{ error }

func (p placed) Unwrap() error { return p.error }

// takeSample keeps an error for Each, so that errors come in the order of their lines.
func (t *Table) takeSample() {
	const rows, bytes, cellBytes = 200, 8 << 20, 16
	for size := 0; len(t.Sample) < rows && size < bytes; {
		row, line, err := t.next()
		if t.sampleErr = err; err != nil {
			break
		}
		kept := make([]string, t.Width)
		copy(kept, row)
		for _, cell := range kept {
			size += cellBytes + len(cell)
		}
		t.Sample, t.sampleLines = append(t.Sample, kept), append(t.sampleLines, line)
	}
	t.Numeric = numericColumns(t.Sample, t.Width)
}

// Each calls visit for each row of data, with Width trimmed cells: the empty ones at
// the end of a row may be left out in the file. The slice is reused, and a cell keeps
// the text around it alive unless it is cloned. Errors, visit's too, name the line.
func (t *Table) Each(visit func(cells []string) error) error {
	cells := make([]string, t.Width)
	sample, lines := t.Sample, t.sampleLines
	for {
		var row []string
		err := t.sampleErr
		if len(lines) > 0 {
			row, t.Line, err = sample[0], lines[0], nil
			sample, lines = sample[1:], lines[1:]
		} else if err == nil {
			row, t.Line, err = t.next()
		}
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
			return t.strict.check()
		} else if err != nil {
			return err
		}
		clear(cells[copy(cells, row):])
		if err := visit(cells); err != nil {
			return t.At(t.Line, err)
		}
	}
}

func (t *Table) nextRow() ([]string, int, error) {
	for {
		if t.text == "" {
			if t.r == nil {
				return nil, t.lines, io.EOF
			}
			if err := t.fill(); err != nil {
				return nil, 0, err
			}
			continue
		}
		line := t.lines + 1
		if isComment(t.text) {
			if err := t.checkComment(t.cutLine()); err != nil {
				return nil, 0, fileio.AtLine(line, err)
			}
			continue
		}
		row, err := t.cutRow(t.cells)
		switch {
		case err != nil:
			return nil, 0, err
		case len(row) > t.Width:
			return nil, 0, fileio.AtLine(line, errs.Argument("the row has %d cells, and line %d has %d", len(row), t.firstLine, t.Width))
		case len(row) > 0:
			t.cells = row
			return row, line, nil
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
	if t.Width < 2 || len(t.Sample) > 0 && isNumber(t.Sample[0][0]) {
		return nil
	}
	cells, _, _, _ := split(nil, line, t.separator)
	if len(cells) == t.Width && len(cells[0]) > 1 && !strings.ContainsAny(cells[0][1:2], " #%") {
		return errs.Argument("%s may be a comment or a name: put a space after the %c, or the name in quotes", fileio.Quote(cells[0]), cells[0][0])
	}
	return nil
}
