package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/cmd/edgewise/internal/cli"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/graphml"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/parquet"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// input reads a lone file as a matrix, with what the flags say of it.
type input struct {
	columns edgelist.Columns
	edges   bool
	logf    func(format string, args ...any)
}

func inputFlags(c *cli.Call) *input {
	in := &input{logf: c.Logf}
	const how = ", by its name or its number from 1"
	c.Flags.StringVar(&in.columns.Source, "source", "", "the `column` of an edge's source"+how)
	c.Flags.StringVar(&in.columns.Target, "target", "", "the `column` of an edge's target"+how)
	c.Flags.StringVar(&in.columns.Weight, "weight", "", "the `column` of an edge's weight"+how)
	c.Flags.Func("ignore", "`columns` to leave out, with commas between them", func(list string) error {
		in.columns.Ignore = append(in.columns.Ignore, strings.Split(list, ",")...)
		return nil
	})
	c.Flags.BoolVar(&in.edges, "edges", false, "read an array of 2×E or E×2 integers as a list of edges")
	return in
}

// given reports whether any of the flags is.
func (in *input) given() bool { return in.edges || !in.columns.IsZero() }

// open calls read with the file at path, whose name it puts before an error.
func open[V any](path string, read func(r *os.File, s matrixfile.Source) (V, error)) (v V, err error) {
	r, err := os.Open(path)
	if err != nil {
		return v, err
	}
	defer r.Close()
	s, err := matrixfile.Open(r)
	if err == nil {
		v, err = read(r, s)
	}
	return v, errs.In(path, err)
}

func (in *input) read(r *os.File, s matrixfile.Source, options coo.Options) (matrixfile.File[float64], error) {
	f, err := in.decode(r, s, options)
	if err == nil && in.edges && f.Dense != nil {
		f, err = f.AsEdges(options)
	}
	if len(f.Ignored) > 0 {
		in.logf("left out the columns %.40q: a matrix has only the source, the target and the weight", f.Ignored)
	}
	return f, err
}

func (in *input) decode(r *os.File, s matrixfile.Source, options coo.Options) (f matrixfile.File[float64], err error) {
	switch s.Format {
	case matrixfile.GraphML:
		return in.readGraphML(s, options)
	case matrixfile.Parquet:
		t, err := parquet.Open(r.Name(), options.MemoryLimit)
		if err != nil {
			return f, err
		}
		defer t.Close()
		return matrixfile.ReadTable[float64](t, edgelist.Options{Columns: in.columns}, options)
	}
	s.Columns = in.columns
	return matrixfile.Decode[float64](s, options)
}

// readGraphML gives a square matrix that has the nodes without edges too.
func (in *input) readGraphML(s matrixfile.Source, options coo.Options) (f matrixfile.File[float64], err error) {
	nodes, edges, directed, err := graphml.Read(s, options.MemoryLimit)
	if err != nil {
		return f, err
	}
	defer nodes.Close()
	defer edges.Close()
	size, places, err := numberNodes(nodes)
	if err != nil {
		return f, err
	}
	if places != nil {
		in.logf("the ids of the nodes are names, so the nodes are numbered from 0 in the file's order")
		if edges, err = renumber(edges, places); err != nil {
			return f, err
		}
		defer edges.Close()
	}
	f, err = matrixfile.ReadTable[float64](edges, edgelist.Options{Columns: in.columns, Undirected: !directed}, options)
	size = max(size, f.Sparse.Rows)
	f.Sparse.Rows, f.Sparse.Cols = size, size
	return f, err
}

// numberNodes returns the place of each id, or nil if the ids are the nodes' numbers.
func numberNodes(nodes *table.Table) (size int, places map[string]string, err error) {
	places, named := map[string]string{}, false
	err = nodes.Each(func(cells []string) error {
		n, err := strconv.Atoi(cells[0])
		size, named = max(size, n+1), named || err != nil || n < 0 || n >= coo.MaxCount || strconv.Itoa(n) != cells[0]
		if places[cells[0]] == "" {
			places[cells[0]] = strconv.Itoa(len(places))
		}
		return nil
	})
	if named {
		return len(places), places, err
	}
	return size, nil, err
}

// renumber replaces the ids in the first two columns by their places.
func renumber(edges *table.Table, places map[string]string) (*table.Table, error) {
	stopped := errors.New("no more rows are wanted")
	return table.New(edges.Header, func(yield func([]string, error) bool) {
		err := edges.Each(func(cells []string) error {
			for k, id := range cells[:2] {
				if cells[k] = places[id]; cells[k] == "" {
					return fmt.Errorf("an edge ends at %s, which is no node", fileio.Quote(id))
				}
			}
			if !yield(cells, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	})
}
