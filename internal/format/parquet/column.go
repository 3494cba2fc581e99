package parquet

import (
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// maxList is the most numbers in a list. A few bytes of a file can promise billions.
const maxList = 1 << 20

// column is a column of the file, and the place that reading has reached in it.
type column struct {
	name  string
	leaf  int // its chunk in a row group
	text  func(parquet.Value) string
	list  bool
	width int // in cells

	chunk  parquet.ColumnChunkValueReader
	ahead  []parquet.Value // what is read of buffer, and not yet used
	buffer [32]parquet.Value
}

func columnsOf(file *parquet.File) (columns []*column, err error) {
	var elements []format.SchemaElement // of the leaves
	for _, element := range file.Metadata().Schema[1:] {
		if element.NumChildren.V == 0 {
			elements = append(elements, element)
		}
	}
	for _, field := range file.Root().Columns() {
		leaf := field
		for len(leaf.Columns()) == 1 {
			leaf = leaf.Columns()[0]
		}
		const listDepth = 3 // the list, its repeated group and the element
		c := &column{name: field.Name(), leaf: leaf.Index(), list: leaf.MaxRepetitionLevel() == 1 && leaf.Depth() <= listDepth, width: 1}
		var numeric bool
		if leaf.Leaf() {
			c.text, numeric = textOf(leaf.Type(), elements[c.leaf])
		}
		if !leaf.Leaf() || c.list && !numeric || !c.list && leaf != field {
			return nil, errs.Argument("the column %s is nested, and is no list of numbers; flatten it, or save the table without it", fileio.Quote(c.name))
		}
		if c.list {
			if err := c.measure(file); err != nil {
				return nil, err
			}
		}
		columns = append(columns, c)
	}
	if columns == nil {
		return nil, errs.Argument("the Parquet file has no columns")
	}
	return columns, nil
}

// measure takes the width of a list from its first row that has one.
func (c *column) measure(file *parquet.File) error {
	for _, group := range file.RowGroups() {
		c.start(group.ColumnChunks())
		for range group.NumRows() {
			if cells, err := c.appendRow(nil); err != nil || len(cells) > 1 || cells[0] != "" {
				c.width = len(cells)
				return err
			}
		}
	}
	return nil
}

func (c *column) start(chunks []parquet.ColumnChunk) {
	c.chunk, c.ahead = parquet.NewColumnChunkValueReader(chunks[c.leaf]), nil
}

// finish checks that the chunk ends with its row group.
func (c *column) finish() error {
	more, err := c.more()
	if more {
		return damaged(fmt.Sprintf("the column %s has too many rows", fileio.Quote(c.name)))
	}
	_ = c.chunk.Close() // It only returns buffers to a pool.
	return err
}

// more reports whether there is a value ahead. It may overwrite the bytes of earlier ones.
func (c *column) more() (bool, error) {
	if len(c.ahead) == 0 {
		n, err := c.chunk.ReadValues(c.buffer[:])
		if c.ahead = c.buffer[:n]; err != nil && err != io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
			return false, damaged(err)
		}
	}
	return len(c.ahead) > 0, nil
}

// appendRow appends the values of the next row. A null or empty list gives one empty cell.
func (c *column) appendRow(cells []string) ([]string, error) {
	for n := 0; ; n++ {
		switch more, err := c.more(); {
		case err != nil:
			return nil, err
		case !more && n == 0:
			return nil, damaged(fmt.Sprintf("the column %s has too few rows", fileio.Quote(c.name)))
		case !more || n > 0 && c.ahead[0].RepetitionLevel() == 0:
			return cells, nil
		case n == maxList:
			return nil, errs.Argument("a list in the column %s is longer than the limit of %d", fileio.Quote(c.name), maxList)
		case c.ahead[0].IsNull():
			cells = append(cells, "")
		default:
			cells = append(cells, c.text(c.ahead[0]))
		}
		c.ahead = c.ahead[1:]
	}
}

// appendCells is appendRow for exactly width cells.
func (c *column) appendCells(row []string) ([]string, error) {
	start := len(row)
	row, err := c.appendRow(row)
	switch n := len(row) - start; {
	case err != nil || n == c.width:
		return row, err
	case n == 1 && row[start] == "":
		return append(row, make([]string, c.width-1)...), nil
	default:
		return nil, errs.Argument("the column %s has a list of %d numbers, and those above it have %d", fileio.Quote(c.name), n, c.width)
	}
}
