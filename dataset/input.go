package dataset

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/graphml"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/format/parquet"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// input is an open file of a data folder. It is a table or else a matrix.
type input struct {
	matrixfile.Source
	path       string
	file       io.Closer
	table      *table.Table
	undirected bool // by the format's own word
}

// openInput takes of a file that has both nodes and edges the one that edges says.
func openInput(path string, edges bool, isHeader func([]string) bool, options Options) (*input, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fileio.Failure(err)
	}
	in := &input{path: path, file: file}
	in.Source, err = matrixfile.Open(file)
	switch in.Format {
	case matrixfile.Delimited:
		in.table, err = table.Open(in, isHeader)
	case matrixfile.Parquet:
		in.table, err = parquet.Open(path, options.MemoryLimit)
	case matrixfile.GraphML:
		var other *table.Table
		var directed bool
		if in.table, other, directed, err = graphml.Read(in, options.MemoryLimit); edges {
			in.table, other = other, in.table
		}
		other.Close()
		in.undirected = !directed
	}
	if err != nil {
		in.close()
		return nil, errs.In(path, err)
	}
	return in, nil
}

func (in *input) close() {
	in.table.Close()
	_ = in.file.Close() // It was only read.
}

// isEdgeIndex tells a 2×E or E×2 array of integers from a matrix. One that is 2×2 could
// be either, and goes by its name.
func (in *input) isEdgeIndex() bool {
	head, _ := in.Peek(in.Size())
	h, err := npy.ReadHeader(bytes.NewReader(head))
	if err != nil || len(h.Shape) != 2 || !slices.Contains(h.Shape, 2) {
		return false
	}
	return in.lastWord() == "index" || h.Shape[0] != h.Shape[1] && (h.Kind == 'i' || h.Kind == 'u')
}

// lastWord returns that of the file's name, or "" if it has none.
func (in *input) lastWord() string {
	words, _ := splitName(in.path)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// readArray reads an array of one or two axes, and returns a function that gives its cells.
func (in *input) readArray(options Options) (rows, cols int, cell func(k int) string, err error) {
	f, err := matrixfile.Decode[float64](in.Source, coo.Options{MemoryLimit: options.MemoryLimit, Exact: true, Words: true})
	if err != nil {
		return 0, 0, nil, err
	}
	array, err := f.ToDense(options.MemoryLimit)
	if err != nil {
		return 0, 0, nil, err
	}
	rows, cols, err = array.Dims()
	if f.Words != nil {
		return rows, cols, func(k int) string { return f.Words[k] }, err
	}
	return rows, cols, func(k int) string { return strconv.FormatFloat(array.Values[k], 'f', -1, 64) }, err
}

// setTable makes in a table whose cells a function gives.
func (in *input) setTable(header []string, rows int, cell func(row, column int) string) (err error) {
	in.table, err = table.New(header, func(yield func([]string, error) bool) {
		cells := make([]string, len(header))
		for row := range rows {
			for k := range cells {
				cells[k] = cell(row, k)
			}
			if !yield(cells, nil) {
				return
			}
		}
	})
	return err
}

// tabulateEdges makes a table of an edge index.
func (in *input) tabulateEdges(options Options) error {
	rows, cols, cell, err := in.readArray(options)
	if err != nil {
		return err
	}
	layout, err := matrixfile.NewEdgeArray(in.lastWord(), []int{rows, cols})
	if err != nil {
		return err
	}
	return in.setTable([]string{"source", "target"}, layout.Edges, func(edge, end int) string { return cell(layout.Place(edge, end)) })
}

// tabulateColumn makes a table of a vector.
func (in *input) tabulateColumn(name string, options Options) error {
	rows, cols, cell, err := in.readArray(options)
	switch {
	case err != nil:
		return err
	case cols != 1:
		return errs.Shape("it is %dx%d, want one value for each node", rows, cols)
	}
	return in.setTable([]string{name}, rows, func(row, _ int) string { return cell(row) })
}

// tabulateLabels makes a table of an array of labels. It has one column if they are classes, which may be one-hot.
func (in *input) tabulateLabels(options Options) error {
	rows, cols, cell, err := in.readArray(options)
	if err != nil {
		return err
	}
	header := []string{"label"}
	if cols != 1 {
		if classes := oneHotClasses(rows, cols, cell); classes != nil && !options.Task.hasTargets() {
			return in.setTable(header, rows, func(row, _ int) string { return classes[row] })
		}
		header = numerals(cols)
	}
	return in.setTable(header, rows, func(row, column int) string { return cell(row*cols + column) })
}

// oneHotClasses returns nil unless each row has zeros and at most one 1.
func oneHotClasses(rows, cols int, cell func(k int) string) []string {
	classes := make([]string, rows)
	for k := range rows * cols {
		switch v := cell(k); {
		case v == "0":
		case v != "1" || classes[k/cols] != "":
			return nil
		default:
			classes[k/cols] = strconv.Itoa(k % cols)
		}
	}
	return classes
}
