package dataset

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/matrixfile"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// findNPZ returns nil unless path is a .npz file, or a folder with no other data than one.
// A last element may follow, which names a split.
func findNPZ(path string) *folder {
	split := ""
	if _, err := os.Stat(path); err != nil {
		path, split = filepath.Dir(filepath.Clean(path)), filepath.Base(path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	f := &folder{dir: filepath.Dir(path), names: []string{info.Name()}}
	if info.IsDir() {
		// Anything but a number may be a misspelt file.
		if f, _ = list(path); strings.Trim(split, "0123456789") != "" || f.recognize() && f.layout != OGB {
			return nil
		}
		f.names = slices.DeleteFunc(f.names, func(name string) bool { return holds(name) == "" })
	}
	if len(f.names) != 1 || !strings.EqualFold(filepath.Ext(f.names[0]), ".npz") {
		return nil
	}
	f.layout, f.set = NPZ, split
	return f
}

// npzSet is a whole data set in one .npz file, with the names that gnn-benchmark, the
// heterophilous graphs or PyTorch Geometric give its arrays. It keeps its first error in Err.
type npzSet struct {
	*matrixfile.Archive
	g       *Graph
	path    string
	options Options
	known   map[string]bool // the arrays that have a role

	nodes   int
	counted string // the array that showed how many nodes there are

	source, target []int32
	weights        []float32
	listed         int64 // the edges, if they are too many for a matrix

	named []int64 // the number that the file has for each class, if class_names names them
}

func loadNPZ(path, split string, options Options) (*Graph, error) {
	s := &npzSet{g: &Graph{}, path: path, options: options, known: map[string]bool{}}
	err := withFile(path, func(r io.Reader) error {
		source, err := matrixfile.Open(r)
		if err == nil {
			s.Archive, err = matrixfile.OpenArchive(source, coo.Options{MemoryLimit: options.MemoryLimit, Exact: true})
		}
		return err
	})
	if err != nil {
		return nil, errs.In(path, err)
	}
	for _, step := range []func(){
		s.readEdges, s.readFeatures, s.countNodes, s.readNodeNames, s.readLabels, func() { s.readSplit(split) },
		s.checkNoCopy, func() { s.readEdgeFeatures("edge_attr", "edge_features") }, s.checkRest,
	} {
		if step(); s.Err != nil {
			return nil, errs.In(path, s.Err)
		}
	}
	if !slices.ContainsFunc(s.weights, func(w float32) bool { return w != 1 }) {
		s.weights = nil
	}
	s.g.Adjacency, err = connect(s.nodes, s.source, s.target, s.weights, options)
	return s.g, errs.In(path, err)
}

func (s *npzSet) fail(err error) { s.Err = cmp.Or(s.Err, err) }

func (s *npzSet) notef(format string, args ...any) {
	s.g.Notes = append(s.g.Notes, s.path+": "+fmt.Sprintf(format, args...))
}

// find returns the one of names that the file has, or "".
func (s *npzSet) find(names ...string) (found string) {
	for _, name := range names {
		if slices.Contains(s.Names, name) {
			if found != "" {
				s.fail(errs.Argument("it has both %s and %s; keep only one", found, name))
			}
			found, s.known[name] = name, true
		}
	}
	return found
}

func (s *npzSet) header(name string) npy.Header {
	h, err := s.Header(name)
	s.fail(err)
	return h
}

// hasRows checks that an array has a row for each node.
func (s *npzSet) hasRows(name string, rows int) {
	if s.counted == "" {
		s.nodes, s.counted = rows, name
	} else if rows != s.nodes {
		s.fail(errs.Shape("%s is for %d nodes, and %s is for %d", name, rows, s.counted, s.nodes))
	}
}

// prefix returns that of the arrays of the CSR matrix that indptr belongs to, which then have a role.
func (s *npzSet) prefix(indptr string) string {
	prefix := strings.TrimSuffix(indptr, "indptr")
	s.known[prefix+"data"], s.known[prefix+"indices"], s.known[prefix+"shape"] = true, true, true
	return prefix
}

// sparse reads the CSR matrix that indptr belongs to.
func (s *npzSet) sparse(indptr string) (rows, cols int, t coo.Triplets[float32, int32]) {
	prefix := s.prefix(indptr)
	f, err := matrixfile.SciPy[float32](s.Archive, prefix, "csr")
	if s.fail(err); err != nil {
		return 0, 0, t
	}
	s.hasRows(prefix+"shape", f.Sparse.Rows)
	return f.Sparse.Rows, f.Sparse.Cols, f.Sparse.Joined()
}

func (s *npzSet) readEdges() {
	switch name := s.find("edge_index", "edges", "adj_indptr", "adj_matrix.indptr"); name {
	case "":
		s.fail(errs.Argument("it holds %.40q, and no edges: call them edge_index or edges, or a CSR matrix adj_data, adj_indices, adj_indptr and adj_shape",
			s.Names[:min(len(s.Names), 8)]))
	case "edge_index", "edges":
		s.readEdgeList(name)
	default:
		rows, cols, t := s.sparse(name)
		if s.source, s.target, s.weights = t.Row, t.Col, t.Values; rows != cols {
			s.fail(errs.Shape("the adjacency matrix is %dx%d, not square", rows, cols))
		}
	}
	if k := slices.IndexFunc(s.weights, notFinite); k >= 0 {
		s.fail(errs.Argument("the edge from %d to %d has the weight %v, want a finite one", s.source[k], s.target[k], s.weights[k]))
	}
}

func (s *npzSet) readEdgeList(name string) {
	h := s.header(name)
	layout, err := matrixfile.NewEdgeArray(name, h.Shape)
	s.fail(err)
	if ends := matrixfile.Array[int32](s.Archive, name, h.Len()); s.Err == nil {
		s.source, s.target = layout.Ends(ends)
	}
	if name := s.find("edge_weight", "edge_weights"); name != "" {
		s.weights = matrixfile.Array[float32](s.Archive, name, len(s.source))
	}
}

func (s *npzSet) readFeatures() {
	name := s.find("x", "node_features", "features", "attr_matrix", "attr_indptr", "attr_matrix.indptr")
	switch {
	case name == "":
	case strings.HasSuffix(name, "indptr"):
		rows, cols, t := s.sparse(name)
		m, err := hostcsr.FromCOO(rows, cols, t.Row, t.Col, t.Values)
		if s.fail(err); s.Err == nil {
			s.g.Features = &Features{Sparse: m}
			s.fail(checkFinite(strings.TrimSuffix(name, "indptr")+"data", m))
		}
	default:
		x := s.dense(name)
		s.g.Features = &Features{Dense: x}
		s.hasRows(name, x.Rows)
	}
}

// array reads a matrix, or a vector as one column.
func (s *npzSet) array(name string) *Dense {
	h := s.header(name)
	array := coo.Dense[float32]{Shape: h.Shape, Values: matrixfile.Array[float32](s.Archive, name, h.Len())}
	rows, cols, err := array.Dims()
	s.fail(errs.In(name, err))
	return &Dense{rows, cols, array.Values}
}

// dense is array for finite numbers.
func (s *npzSet) dense(name string) *Dense {
	x := s.array(name)
	if s.Err == nil {
		s.fail(x.checkFinite(name))
	}
	return x
}

func (s *npzSet) checkNoCopy() {
	classes := s.named
	if classes == nil {
		classes = numbers(s.g.LabelNames)
	}
	if s.g.Features != nil {
		s.fail(checkNoLabelColumn(s.g.answers(classes), s.g.Features, nil))
	}
}

func (s *npzSet) readEdgeFeatures(names ...string) {
	if !s.options.EdgeFeatures {
		return
	}
	name := s.find(names...)
	if name == "" {
		return
	}
	x := s.dense(name)
	if x.Rows != len(s.source) {
		s.fail(errs.Shape("%s has %d rows, want one for each of the %d edges", name, x.Rows, len(s.source)))
	}
	if s.Err == nil {
		s.g.EdgeFeatures = &Features{Dense: x}
		s.fail(s.g.EdgeFeatures.followEntries(s.nodes, s.source, s.target, s.options))
	}
}

// countNodes goes by the edges only if nothing else tells.
func (s *npzSet) countNodes() {
	if name := s.find("num_nodes"); name != "" {
		if n := matrixfile.Array[int32](s.Archive, name, 1); s.Err == nil {
			s.hasRows(name, int(n[0]))
		}
	}
	for _, name := range []string{s.find(npzLabels...), s.find("node_names")} {
		if h, err := s.Header(name); err == nil && len(h.Shape) > 0 {
			s.hasRows(name, h.Shape[0])
		}
	}
	s.checkEnds()
}

// checkEnds refuses an edge whose end is no node, or counts the nodes if nothing else has.
func (s *npzSet) checkEnds() {
	for k, source := range s.source {
		last := int(max(source, s.target[k]))
		if s.counted == "" {
			s.nodes = max(s.nodes, last+1)
		}
		if min(source, s.target[k]) < 0 || last >= s.nodes {
			s.fail(errs.Argument("an edge goes from %d to %d, and the %d nodes are numbered from 0", source, s.target[k], s.nodes))
			return
		}
	}
	if s.nodes < 1 {
		s.fail(errs.Argument("it has no nodes"))
	}
	s.fail(coo.Size{Rows: int64(s.nodes), Cols: int64(s.nodes)}.Check(s.options.MemoryLimit))
}

// names reads a list of strings or whole numbers. It leaves one of another kind, such as a
// pickled one, for checkRest to tell of.
func (s *npzSet) names(name string) (names []string) {
	h, err := s.Header(name)
	switch s.known[name] = err == nil && len(h.Shape) == 1 && (h.Text() || h.Whole()); {
	case !s.known[name]:
		return nil
	case h.Text():
		return s.Words(name)
	}
	for _, v := range matrixfile.Array[float64](s.Archive, name, h.Len()) {
		names = append(names, fmt.Sprintf("%.0f", v))
	}
	return names
}

func (s *npzSet) readNodeNames() {
	names := s.names("node_names")
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		s.notef("some of node_names are the same, so the nodes go by their numbers")
		return
	}
	s.g.NodeNames = names
}

// checkRest refuses an array of numbers that could be a part that the set lacks, and notes the others.
func (s *npzSet) checkRest() {
	var unread []string
	for _, name := range s.Names {
		if s.known[name] {
			continue
		}
		unread = append(unread, name)
		if h, err := s.Header(name); err == nil && !h.Text() && h.Len() > 1 {
			if part := s.couldBe(h); part != "" {
				s.fail(errs.Argument("the array %s, of shape %v, may be %s; if it is none of these, leave it out", fileio.Quote(name), h.Shape, part))
			}
		}
	}
	if unread != nil {
		s.notef("these arrays are not read: %.40q", unread[:min(len(unread), 20)])
	}
}

// couldBe lists the missing parts that an array has the shape of, with the names that would settle it.
func (s *npzSet) couldBe(h npy.Header) string {
	var parts []string
	forNodes, labelled := h.Shape[0] == s.nodes, len(s.g.LabelNames) > 0
	if forNodes && s.g.Features == nil {
		parts = append(parts, "the features, if called x")
	}
	if forNodes && !labelled && !s.options.NoLabels {
		parts = append(parts, "the labels, if called y")
	}
	wholeSplit := !s.g.RandomSplit && s.g.Train != nil && s.g.Val != nil && s.g.Test != nil
	if labelled && !wholeSplit && (slices.Contains(h.Shape, s.nodes) || h.Whole() && h.Shape[len(h.Shape)-1] < s.nodes) {
		parts = append(parts, "a split, if called as train_mask, val_mask or test_idx are")
	}
	if h.Len() == len(s.source) && h.Shape[0] == h.Len() && s.weights == nil {
		parts = append(parts, "the weights, if called edge_weight")
	}
	return strings.Join(parts, ", or ")
}
