package dataset

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// The arrays of OGB's binary form.
const (
	ogbEdges        = "edge_index"
	ogbNodeCounts   = "num_nodes_list"
	ogbNodeFeatures = "node_feat"
	ogbEdgeFeatures = "edge_feat"
	ogbLabels       = "node_label"
)

// loadBinaryOGB reads a set of nodes from data.npz, at path, and node-label.npz.
func loadBinaryOGB(f *folder, path string, options Options) (*Graph, error) {
	a, err := matrixfile.OpenArchiveFile(path, coo.Options{MemoryLimit: options.MemoryLimit, Exact: true})
	if err != nil {
		return nil, errs.In(path, err)
	}
	defer a.Close()
	s := &npzSet{Archive: a, g: &Graph{}, path: path, options: options, known: map[string]bool{}}
	// All that the headers can refuse comes before the first large array.
	for _, step := range []func(){func() { s.countOGB(f) }, func() { s.mapOGBFeatures(f) }, func() { s.readOGBArrays(f) }} {
		if step(); s.Err != nil {
			return nil, errors.Join(errs.In(path, s.Err), s.g.Close())
		}
	}
	return s.g, nil
}

// countOGB counts the nodes, and refuses a graph that is past a limit.
func (s *npzSet) countOGB(f *folder) {
	if s.header(ogbNodeCounts).Len() != 1 || f.find("graph-label.npz") != "" || f.hasOGBLinks() {
		s.fail(errs.Argument("it is a set of graphs or of links, and in OGB's binary form only sets of nodes can be loaded"))
	}
	count, shape := matrixfile.Array[int32](s.Archive, ogbNodeCounts, 1), s.header(ogbEdges).Shape
	if s.Err != nil {
		return
	}
	edges, err := matrixfile.NewEdgeArray(ogbEdges, shape)
	s.fail(err)
	s.hasRows(ogbNodeCounts, int(count[0]))
	// An entry has its column, and an edge its two ends until the matrix is made.
	size := coo.Size{Rows: int64(s.nodes), Cols: int64(s.nodes), Entries: s.entries(int64(edges.Edges)), EntryBytes: 8}
	if s.options.Directed {
		size.EntryBytes = 12
	}
	switch {
	case s.options.Large && s.options.Task != Link && size.Entries+size.Rows > coo.LargeGraph:
		s.listed = int64(edges.Edges)
	case size.Entries > coo.LargeGraph:
		s.fail(errs.Argument("its %d entries are past the limit of %d for a matrix: train on its nodes with -fanout, or set Options.Large", size.Entries, coo.LargeGraph))
	default:
		s.fail(size.Check(s.options.MemoryLimit))
	}
}

// entries returns the most that so many edges make.
func (s *npzSet) entries(edges int64) int64 {
	if s.options.Directed {
		return edges
	}
	return 2 * edges
}

// mapOGBFeatures maps the features if it may and can, and else checks that they fit the memory.
func (s *npzSet) mapOGBFeatures(f *folder) {
	if s.find(ogbNodeFeatures) == "" {
		return
	}
	h := s.header(ogbNodeFeatures)
	if len(h.Shape) == 0 {
		s.fail(errs.Shape("%s is one number, want a row for each node", ogbNodeFeatures))
		return
	}
	s.hasRows(ogbNodeFeatures, h.Shape[0])
	remedy := "to map it, train with -fanout or set Options.MapFeatures"
	if unpacked := f.find(ogbNodeFeatures + ".npy"); s.options.MapFeatures && s.Err == nil {
		if s.g.Features = s.options.asMapped(s.Map(ogbNodeFeatures)); s.g.Features == nil && unpacked != "" {
			s.g.Features = mapFeatures(unpacked, s.options)
		}
		remedy = fmt.Sprintf("to map it, if it is float32 or float16, run `unzip %s %s.npy` in its folder", filepath.Base(s.path), ogbNodeFeatures)
		if rows, cols := s.g.Features.Dims(); s.g.Features != nil && !slices.Equal(h.Shape, []int{rows, cols}) {
			s.fail(errs.Shape("%s has the shape %v, and %s is %dx%d", ogbNodeFeatures, h.Shape, unpacked, rows, cols))
		}
	}
	if s.g.Features != nil {
		return
	}
	if err := memlimit.Check(4*int64(h.Len()), s.options.MemoryLimit, "%s, of shape %v,", ogbNodeFeatures, h.Shape); err != nil {
		s.fail(fmt.Errorf("%w; %s", err, remedy))
	} else if s.options.MapFeatures {
		s.notef("%s is read into memory; %s", ogbNodeFeatures, remedy)
	}
}

func (s *npzSet) readOGBArrays(f *folder) {
	g, err := ogbNodes{labels: f.find("node-label.npz"), split: f.ogbSplit()}.read(nodeCount{s.nodes, s.path}, s.options)
	if s.fail(err); err != nil {
		return
	}
	g.Features, g.Notes, s.g = s.g.Features, append(g.Notes, s.g.Notes...), g
	if s.listed > 0 {
		s.readNeighbors(s.listed, s.entries(s.listed))
	} else if s.readEdgeList(ogbEdges); s.Err == nil {
		s.checkEnds()
	}
	if g.Features != nil {
		s.fail(g.Features.checkFinite(ogbNodeFeatures))
	} else if s.known[ogbNodeFeatures] {
		g.Features = &Features{Dense: s.dense(ogbNodeFeatures)}
	}
	if s.Err != nil {
		return
	}
	if s.checkNoCopy(); g.Neighbors != nil {
		return
	}
	if s.readEdgeFeatures(ogbEdgeFeatures); s.Err == nil {
		g.Adjacency, s.Err = connect(s.nodes, s.source, s.target, nil, s.options)
	}
}

// scanArray is scan for the labels of the binary form, where NaN is one that is not known.
func (f *labelFile) scanArray(options Options) error {
	a, err := matrixfile.OpenArchiveFile(f.path, coo.Options{MemoryLimit: options.MemoryLimit, Exact: true})
	if err != nil {
		return err
	}
	defer a.Close()
	h, err := a.Header(ogbLabels)
	if err != nil {
		return err
	}
	if len(h.Shape) == 0 || len(h.Shape) > 2 || h.Shape[0] != f.items || h.Len() < f.items {
		return errs.Shape("%s has the shape %v, want a row for each of the %d %ss", ogbLabels, h.Shape, f.items, f.item)
	}
	values, places := matrixfile.Array[float64](a, ogbLabels, h.Len()), map[uint64]int32{}
	f.cols, f.cells = h.Len()/max(f.items, 1), make([]int32, len(values))
	for k, v := range values {
		place, met := places[math.Float64bits(v)]
		if !met {
			name := ""
			if !math.IsNaN(v) {
				name = strconv.FormatFloat(v, 'f', -1, 64)
			}
			place = f.add(name, k/f.cols)
			places[math.Float64bits(v)] = place
		}
		f.cells[k] = place
	}
	return a.Err
}
