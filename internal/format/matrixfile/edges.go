package matrixfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/edgelist"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/num"
)

func listOptions[T num.Float](list edgelist.Options, options coo.Options) edgelist.Options {
	list.Float32, list.Exact, list.MemoryLimit = num.TypeOf[T]() == num.Float32, options.Exact, options.MemoryLimit
	return list
}

// ReadTable reads a table of edges, of which list has the columns and the direction.
func ReadTable[T num.Float](t *table.Table, list edgelist.Options, options coo.Options) (File[T], error) {
	edges, err := edgelist.ReadTable(t, listOptions[T](list, options))
	if err != nil {
		return File[T]{}, err
	}
	return fromList[T](edges, options)
}

// EdgeArray is the layout of an array of 2×E or E×2 ids.
type EdgeArray struct {
	Edges   int
	columns bool // are the edges
}

// NewEdgeArray tells the layout from the shape. A 2×2 array goes by the custom of its
// name, if it has one: the edges are the columns of an edge_index, and else the rows.
func NewEdgeArray(name string, shape []int) (EdgeArray, error) {
	switch {
	case len(shape) != 2 || !slices.Contains(shape, 2):
		return EdgeArray{}, errs.Shape("%s has the shape %v, want 2×E or E×2", cmp.Or(name, "the list of edges"), shape)
	case shape[0] != shape[1]:
		return EdgeArray{Edges: shape[0] * shape[1] / 2, columns: shape[0] == 2}, nil
	case name == "":
		return EdgeArray{}, errs.Argument("the edges of a 2×2 array may be its rows or its columns; write the two as text")
	}
	return EdgeArray{Edges: 2, columns: strings.HasSuffix(name, "index")}, nil
}

// Place returns where the values, in C order, have an edge's source (end 0) or target (end 1).
func (a EdgeArray) Place(edge, end int) int {
	if a.columns {
		return end*a.Edges + edge
	}
	return 2*edge + end
}

// Ends returns the sources and the targets. They may share the memory of values.
func (a EdgeArray) Ends(values []int32) (source, target []int32) {
	if a.columns {
		return values[:a.Edges], values[a.Edges:]
	}
	for edge := range slices.Chunk(values, 2) {
		source, target = append(source, edge[0]), append(target, edge[1])
	}
	return source, target
}

// AsEdges takes a dense array of integers for a list of edges.
func (f File[T]) AsEdges(options coo.Options) (File[T], error) {
	name := ""
	if v := f.Dense.Values; len(v) == 4 && num.Widen(v[1]) == num.Widen(v[2]) {
		name = "edges" // Its rows and its columns are the same edges.
	}
	layout, err := NewEdgeArray(name, f.Dense.Shape)
	if err != nil {
		return f, err
	}
	if !f.Whole {
		return f, errs.Argument("a list of edges is an array of integers, and this one holds floats")
	}
	size, ends := 0, make([]int32, len(f.Dense.Values))
	for k, v := range f.Dense.Values {
		id := num.Widen(v)
		if id < 0 || id >= coo.MaxCount {
			return f, errs.Argument("an edge has the node %.0f, want a whole number from 0 to %d", id, coo.MaxCount-1)
		}
		ends[k], size = int32(id), max(size, int(id)+1)
	}
	list := &edgelist.List{Rows: size, Cols: size}
	list.Source, list.Target = layout.Ends(ends)
	return fromList[T](list, options)
}

func fromList[T num.Float](list *edgelist.List, options coo.Options) (f File[T], err error) {
	edges := coo.Triplets[T, int32]{Row: list.Source, Col: list.Target}
	if list.Weight != nil {
		edges.Values = make([]T, len(list.Weight))
		if err := npy.Narrow(edges.Values, list.Weight); err != nil {
			return f, err
		}
	}
	f.Type, f.Ignored, f.Bipartite = num.Float64, list.Ignored, list.Bipartite
	if list.Relation != nil {
		f.Ignored = append(f.Ignored, "relation")
	}
	f.Sparse, err = assemble(list.Rows, list.Cols, edges, options)
	return f, err
}
