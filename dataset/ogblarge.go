package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// The sorted edges of a large set are kept beside it, with what they were made of under originKey.
const originKey = "edgewise.edges"

func (s *npzSet) sortedPath() string {
	name := "edgewise-undirected.safetensors"
	if s.options.Directed {
		name = "edgewise-directed.safetensors"
	}
	return filepath.Join(filepath.Dir(s.path), name)
}

func (s *npzSet) origin() string {
	return fmt.Sprintf("version 1, %d nodes, directed %t, %s", s.nodes, s.options.Directed, s.Fingerprint(ogbEdges))
}

// readNeighbors maps the sorted edges, so that the ranks of a machine share them. The first
// process to come sorts them, while the others wait. It refuses what will not fit before it reads any.
func (s *npzSet) readNeighbors(edges, entries int64) {
	path := s.sortedPath()
	if s.options.EdgeFeatures && s.find(ogbEdgeFeatures) != "" {
		s.fail(errs.Argument("a graph of %d entries cannot have features on its edges: train with -edge-features=false, or clear Options.EdgeFeatures", entries))
	}
	if s.Err != nil || s.mapNeighbors() {
		return
	}
	defer fileio.AwaitTurn(path)()
	if s.mapNeighbors() {
		return
	}
	if s.fail(memlimit.Check(8*edges+4*entries+28*int64(s.nodes), s.options.MemoryLimit, "sorting %d entries", entries)); s.Err != nil {
		return
	}
	if s.readEdgeList(ogbEdges); s.Err == nil {
		s.checkEnds()
	}
	if s.Err != nil {
		return
	}
	defer debug.FreeOSMemory() // The collector would keep the lists until the heap had doubled.
	s.g.Neighbors = connectNeighbors(s.nodes, s.source, s.target, s.options.Directed)
	s.source, s.target = nil, nil
	if err := s.saveNeighbors(); err != nil {
		s.notef("each run and each rank sorts the edges, and keeps them in its own memory (%v)", err)
	} else if s.mapNeighbors() {
		s.notef("the sorted edges are kept in %s, for other runs and ranks; it is safe to delete", path)
	}
}

// saveNeighbors replaces no file but one that it has written.
func (s *npzSet) saveNeighbors() error {
	n, path := s.g.Neighbors, s.sortedPath()
	if _, err := os.Lstat(path); err == nil {
		old, err := tensorfile.Map(path)
		if err != nil {
			return err
		}
		if ours := old.Metadata[originKey] != ""; old.Close() != nil || !ours {
			return errs.Argument("%s is another file", path)
		}
	}
	degrees := make([]int32, n.Nodes())
	for node := range degrees {
		degrees[node] = int32(len(n.Of(node)))
	}
	return tensorfile.Write(path, tensorfile.File{
		Tensors:  map[string]tensorfile.Tensor{"degree": tensorfile.New(degrees, len(degrees)), "source": tensorfile.New(n.Sources, len(n.Sources))},
		Metadata: map[string]string{originKey: s.origin()},
	})
}

// mapNeighbors tells whether there is a sound file of the present edges.
func (s *npzSet) mapNeighbors() bool {
	f, err := tensorfile.Map(s.sortedPath())
	if err != nil {
		return false
	}
	if f.Metadata[originKey] == s.origin() {
		n := neighborsOf(tensorfile.Values[int32](f.Tensors["degree"]), tensorfile.Values[int32](f.Tensors["source"]))
		if n.Nodes() == s.nodes && n.Check() == nil {
			s.g.Neighbors, n.file = n, f
			return true
		}
	}
	_ = f.Close() // Nothing was written.
	return false
}
