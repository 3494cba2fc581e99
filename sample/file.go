package sample

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// A graph's file has a vector for each list of its adjacency. It has the degrees in the place of
// the offsets, which are thus a program's own, and cannot change once they are checked.
const (
	versionKey, version             = "edgewise.graph", 1
	relationsKey, listedKey, sumKey = "relations", "listed", "sum"
)

// Save writes g to a file for [MapGraph], whole or not at all. The options are not saved.
func (g *Graph[T]) Save(path string) error {
	return errs.In("Graph.Save", g.whileOpen(func() error {
		degrees := make([]int32, g.nodes())
		for node := range degrees {
			degrees[node] = int32(g.offsets[node+1] - g.offsets[node])
		}
		f := tensorfile.File{Tensors: map[string]tensorfile.Tensor{}, Metadata: map[string]string{
			versionKey: strconv.Itoa(version), relationsKey: strconv.Itoa(g.relations), listedKey: strconv.FormatBool(g.listed), sumKey: strconv.FormatBool(g.sum),
		}}
		for name, list := range g.integers(&degrees) {
			addVector(f, name, *list)
		}
		addVector(f, "time", g.time)
		addVector(f, "weight", g.values)
		return fileio.ReadMapped(theGraph, func() error { return tensorfile.Write(path, f) })
	}))
}

func (a *adjacency[T]) integers(degrees *[]int32) map[string]*[]int32 {
	return map[string]*[]int32{"degree": degrees, "source": &a.source, "relation": &a.relation, "edge": &a.edge, "first_of_type": &a.firsts}
}

func addVector[E num.Elem](f tensorfile.File, name string, list []E) {
	if list != nil {
		f.Tensors[name] = tensorfile.New(list, len(list))
	}
}

// MapGraph prepares the graph of a file that [Graph.Save] wrote. It reads the file through once, to
// check it. The edges then stay there, so the processes of a machine share them, and each needs 8 bytes
// for a node. Only weights of another type than T are copied. The caller closes the graph.
func MapGraph[T dense.Float](h *handle.Handle, path string, options GraphOptions) (*Graph[T], error) {
	return newGraph(h, "sample.MapGraph", options, func(g *Graph[T]) error {
		f, err := tensorfile.Map(path)
		if err != nil {
			return err
		}
		g.file = f
		return errs.In(path, fileio.ReadMapped(theGraph, func() error { return g.decode(f.File) }))
	})
}

func (a *adjacency[T]) decode(f tensorfile.File) error {
	if v, err := f.Version(versionKey, version); err != nil || v == 0 {
		return cmp.Or(err, errs.Argument("it is no file of Graph.Save: its metadata lack %s", versionKey))
	}
	var degrees []int32
	var bad [3]error
	a.relations, bad[0] = strconv.Atoi(f.Metadata[relationsKey])
	a.listed, bad[1] = strconv.ParseBool(f.Metadata[listedKey])
	a.sum, bad[2] = strconv.ParseBool(f.Metadata[sumKey])
	if err := cmp.Or(bad[:]...); err != nil {
		return errs.Argument("its metadata are damaged (%.100s)", err)
	}
	integers := a.integers(&degrees)
	for name, t := range f.Tensors {
		switch list := integers[name]; {
		case len(t.Shape) == 1 && list != nil && t.Type == num.Int32:
			*list = tensorfile.Values[int32](t)
		case len(t.Shape) == 1 && name == "time" && t.Type == num.Float64:
			a.time = tensorfile.Values[float64](t)
		case len(t.Shape) == 1 && name == "weight" && t.Type != num.Int32:
			if to := num.TypeOf[T](); to != t.Type {
				if err := cmp.Or(memlimit.Check(int64(t.Shape[0])*int64(to.Size()), 0, "converting the weights"), t.CheckRange("a weight", to)); err != nil {
					return err
				}
			}
			a.values = tensorfile.Values[T](t)
		default:
			return errs.Argument("a graph has no tensor %.100q of the type %v and the shape %v", name, t.Type, t.Shape)
		}
	}
	if degrees == nil || len(degrees) > math.MaxInt32 || slices.ContainsFunc(degrees, func(d int32) bool { return d < 0 }) {
		return errs.Argument("its degrees are missing, negative or too many")
	}
	if err := memlimit.Check(8*int64(len(degrees)), 0, "a graph of %d nodes", len(degrees)); err != nil {
		return err
	}
	a.offsets, a.firsts = offsetsOf(degrees), slices.Clone(a.firsts)
	return a.verify()
}

// verify checks all that the sampler relies on.
func (a *adjacency[T]) verify() error {
	n, nodes := int(a.edges()), int32(a.nodes())
	switch types := len(a.firsts) - 1; {
	case len(a.source) != n || a.relation != nil && len(a.relation) != n || a.edge != nil && len(a.edge) != n || a.time != nil && len(a.time) != n || a.values != nil && len(a.values) != n:
		return errs.Argument("its lists do not all have the %d edges of its degrees", n)
	case a.relations < 0 || (a.relations > 0) != (a.relation != nil) || !a.listed && (a.relation != nil || a.edge != nil || a.time != nil || a.firsts != nil):
		return errs.Argument("its metadata do not suit its lists")
	case a.firsts != nil && (types < 1 || a.firsts[0] != 0 || a.firsts[types] != nodes || !slices.IsSorted(a.firsts)):
		return errs.Argument("its types do not divide its %d nodes", nodes)
	}
	return inPieces(a.nodes(), func(lo, hi int) error {
		for node := lo; node < hi; node++ {
			if !a.validRow(a.offsets[node], a.offsets[node+1]) {
				return errs.Argument("its edges are out of order or out of range")
			}
		}
		return nil
	})
}

func (a *adjacency[T]) validRow(lo, hi int64) bool {
	if !a.listed {
		last := int32(-1)
		for _, source := range a.source[lo:hi] {
			if source <= last {
				return false
			}
			last = source
		}
		return int(last) < a.nodes()
	}
	for e := lo; e < hi; e++ {
		if e > lo && a.compare(e-1, e) > 0 || uint(a.source[e]) >= uint(a.nodes()) || a.time != nil && !(a.time[e] < math.Inf(1)) ||
			a.relation != nil && uint(a.relation[e]) >= uint(a.relations) || a.edge != nil && uint(a.edge[e]) >= uint(len(a.edge)) {
			return false
		}
	}
	return true
}
