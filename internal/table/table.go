// Package table reads delimited text with a header, as spreadsheets save it.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

// headerLines is how far down the header may be, below titles and blank lines.
const headerLines = 20

// Row is a row's cells in the columns that were asked for.
type Row struct {
	Cells   []string // trimmed, and reused for the next row
	columns []int
}

// Has tells whether the table has the k-th of the columns. If not, its cell is empty.
func (r Row) Has(k int) bool { return r.columns[k] >= 0 }

// Read calls visit for each row of the table in r, with its cells in the required
// columns and then the optional ones. Errors, visit's too, name the line.
//
// The header is the first line that has all the required names, which are given in
// lower case and may be written in any. It also shows whether commas, semicolons
// or tabs part the cells. Blank rows and lines that start with # are skipped, and
// the empty cells at the end of a row may be left out.
func Read(r io.Reader, required, optional []string, visit func(Row) error) error {
	text, err := fileio.Text(r)
	if err != nil {
		return err
	}
	lines := bufio.NewReader(text)
	h, err := findHeader(lines, required, optional)
	if err != nil {
		return err
	}
	rows := newReader(lines, h.separator)
	rows.Comment = '#'
	cells := make([]string, len(h.columns))
	for line := h.line; ; {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return fileio.AtLine(h.line+syntax.StartLine, errs.Argument("%v", syntax.Err))
		}
		if err != nil {
			return fileio.AtLine(line+1, err)
		}
		line, _ = rows.FieldPos(0)
		line += h.line
		if row = trim(row); len(row) == 0 {
			continue
		}
		if err = h.pick(cells, row); err == nil {
			err = visit(Row{cells, h.columns})
		}
		if err != nil {
			return fileio.AtLine(line, err)
		}
	}
}

type header struct {
	line      int
	separator rune
	width     int
	columns   []int // of the names that were asked for, or -1
}

func findHeader(r *bufio.Reader, required, optional []string) (header, error) {
	var first []byte
	for line := 1; line <= headerLines; line++ {
		text, err := r.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return header{}, fileio.AtLine(line, err)
		}
		if len(first) == 0 {
			first = bytes.TrimSpace(text)
		}
		for _, separator := range ",;\t" {
			// A line that does not parse is a title, and not an error.
			row, _ := newReader(bytes.NewReader(bytes.ToLower(text)), separator).Read()
			h := header{line: line, separator: separator, width: len(trim(row))}
			for _, name := range slices.Concat(required, optional) {
				h.columns = append(h.columns, slices.Index(row, name))
			}
			if !slices.Contains(h.columns[:len(required)], -1) {
				return h, h.checkDistinct(row)
			}
		}
	}
	return header{}, errs.Argument("no header names the columns %s; the file starts with %s",
		strings.Join(required, ", "), fileio.Quote(first))
}

func (h header) checkDistinct(row []string) error {
	for _, column := range h.columns {
		if column >= 0 && slices.Contains(row[column+1:], row[column]) {
			return fileio.AtLine(h.line, errs.Argument("two columns are named %s", row[column]))
		}
	}
	return nil
}

// pick copies the columns that were asked for from row to cells.
func (h header) pick(cells, row []string) error {
	if len(row) > h.width {
		return errs.Argument("the row has %d cells, the header has %d", len(row), h.width)
	}
	clear(cells)
	for k, column := range h.columns {
		if column >= 0 && column < len(row) {
			cells[k] = row[column]
		}
	}
	return nil
}

func newReader(r io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.TrimLeadingSpace = separator != '\t' // It would swallow an empty cell's tab.
	return rows
}

// trim removes the space around each cell, and the empty cells at the end.
func trim(row []string) []string {
	end := 0
	for k := range row {
		if row[k] = strings.TrimSpace(row[k]); row[k] != "" {
			end = k + 1
		}
	}
	return row[:end]
}
