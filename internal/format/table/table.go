package table

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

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

	separator byte
	marks     mark // the decimal marks that columns of Numbers have shown
	strict    decimalMarks
}

// Open reads delimited text, without gzip, as far as the first rows of data.
// isHeader, which may be nil, knows a header by its names.
func Open(r io.Reader, isHeader func(names []string) bool) (*Table, error) {
	if isHeader == nil {
		isHeader = func([]string) bool { return false }
	}
	text := newScanner(r)
	l, err := findLayout(text, isHeader)
	if err != nil {
		return nil, err
	}
	rows := &rowReader{scanner: text, layout: l}
	t := &Table{Header: l.header, Width: l.width, Title: l.title, Comments: l.comments, separator: l.separator, next: rows.next}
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
	t.Numeric = mostly(IsNumber, t.Sample, t.Width)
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

// mostly reports for each column whether at least half of its cells that are not missing pass the test.
func mostly(test func(cell string) bool, rows [][]string, width int) []bool {
	passed, failed := make([]int, width), make([]int, width)
	for _, row := range rows {
		for column, cell := range row[:min(len(row), width)] {
			switch {
			case IsMissing(cell):
			case test(cell):
				passed[column]++
			default:
				failed[column]++
			}
		}
	}
	columns := make([]bool, width)
	for column, n := range passed {
		columns[column] = n > 0 && n >= failed[column]
	}
	return columns
}
