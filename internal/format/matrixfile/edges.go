package matrixfile

import (
	"slices"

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

// AsEdges takes a dense array of integers for a list of edges.
func (f File[T]) AsEdges(options coo.Options) (File[T], error) {
	shape, ends := f.Dense.Shape, make([]int32, len(f.Dense.Values))
	if !f.Whole || len(shape) != 2 || !slices.Contains(shape, 2) {
		return f, errs.Argument("a list of edges is an array of 2×E or E×2 integers, and this one has the shape %v or holds floats", shape)
	}
	size := 0
	for k, v := range f.Dense.Values {
		id := num.Widen(v)
		if id < 0 || id >= coo.MaxCount {
			return f, errs.Argument("an edge has the node %.0f, want a whole number from 0 to %d", id, coo.MaxCount-1)
		}
		ends[k], size = int32(id), max(size, int(id)+1)
	}
	if len(ends) == 4 && ends[1] != ends[2] {
		return f, errs.Argument("the edges of a 2×2 array may be its rows or its columns; write the two as text")
	}
	list := &edgelist.List{Rows: size, Cols: size}
	list.Source, list.Target = Ends(ends, shape[0] == 2)
	return fromList[T](list, options)
}

// Ends returns the sources and the targets in an array whose edges are its columns, or else its rows.
func Ends(values []int32, columns bool) (source, target []int32) {
	if columns {
		return values[:len(values)/2], values[len(values)/2:]
	}
	for edge := range slices.Chunk(values, 2) {
		source, target = append(source, edge[0]), append(target, edge[1])
	}
	return source, target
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
