// Package parquet reads a Parquet file as a table of text, a page of each column at a time.
//
// A list of numbers of one length, such as an embedding, becomes the columns name_0,
// name_1 and so on. Other nesting is refused. The index of a pandas DataFrame comes
// first, as it does in CSV, and has the empty name if it had none.
//
// The library unpacks a whole page at once, and only the size of a row group is known
// beforehand, so each row group must fit the memory limit. A damaged page can still
// claim up to 2 GiB.
package parquet

import (
	"errors"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// Open reads as far as the first rows. The caller closes the table, and adds the path to errors.
// A memory limit of zero stands for the default.
func Open(path string, memoryLimit int64) (*table.Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	var r reader
	if err := guard(func() error { return r.open(f, memoryLimit) }); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	// New starts the sequence at once, so closing the table closes the file.
	return table.New(r.header(), func(yield func([]string, error) bool) {
		defer f.Close()
		if err := guard(func() error { return r.each(func(row []string) bool { return yield(row, nil) }) }); err != nil {
			yield(nil, err)
		}
	})
}

// guard reports the panic that the library has for some damaged files.
func guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
	}()
	return read()
}

func damaged(cause any) error {
	return errs.Argument("the Parquet file is cut short or corrupt (%.200v)", cause)
}

type reader struct {
	file    *parquet.File
	numbers *rangeIndex // the first column, if not nil
	columns []*column
}

func (r *reader) open(f *os.File, memoryLimit int64) error {
	info, err := f.Stat()
	if err != nil {
		return fileio.Failure(err)
	}
	var magic [4]byte
	if _, err := f.ReadAt(magic[:], 0); !info.Mode().IsRegular() || err == nil && string(magic[:]) != "PAR1" {
		return errs.Argument("Parquet is read only from a plain file; if this is a pipe or has gzip around it, unpack it into one")
	}
	if r.file, err = parquet.OpenFile(f, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return damaged(err)
	}
	rows := int64(0)
	for k, group := range r.file.Metadata().RowGroups {
		bytes := int64(0)
		for _, chunk := range group.Columns {
			bytes += chunk.MetaData.TotalUncompressedSize
		}
		if err := memlimit.Check(bytes, memoryLimit, "row group %d", k+1); err != nil {
			return err
		}
		rows += group.NumRows
	}
	if rows != r.file.NumRows() {
		return damaged(fmt.Sprintf("it promises %d rows, and its row groups have %d", r.file.NumRows(), rows))
	}
	if r.columns, err = columnsOf(r.file); err != nil {
		return err
	}
	r.placeIndex()
	return nil
}

func (r *reader) header() (names []string) {
	if r.numbers != nil {
		names = append(names, r.numbers.name())
	}
	for _, c := range r.columns {
		if !c.list {
			names = append(names, c.name)
		}
		for k := 0; c.list && k < c.width; k++ {
			names = append(names, fmt.Sprintf("%s_%d", c.name, k))
		}
	}
	return names
}

// each visits rows until visit returns false.
func (r *reader) each(visit func(row []string) bool) (err error) {
	var row []string
	for _, group := range r.file.RowGroups() {
		chunks := group.ColumnChunks()
		for _, c := range r.columns {
			c.start(chunks)
		}
		for range group.NumRows() {
			if row = row[:0]; r.numbers != nil {
				row = append(row, r.numbers.next())
			}
			for _, c := range r.columns {
				if row, err = c.appendCells(row); err != nil {
					return err
				}
			}
			if !visit(row) {
				return nil
			}
		}
		for _, c := range r.columns {
			if err := c.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}
