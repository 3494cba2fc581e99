package dataset

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
)

// Options adjusts [Load].
type Options struct {
	// Directed sends messages along an edge only from its source to its target.
	Directed bool

	// MemoryLimit is the most bytes that reading one file may take. Zero stands
	// for the memory limit of package hostcsr.
	MemoryLimit int64
}

// Load reads the data folder dir.
func Load(dir string, options Options) (*Graph, error) {
	g, err := load(dir, options)
	if err != nil {
		return nil, errs.In("dataset.Load", err)
	}
	return g, nil
}

func load(dir string, options Options) (*Graph, error) {
	files, err := findFiles(dir)
	if err != nil {
		return nil, err
	}
	g := &Graph{}
	if g.Adjacency, err = readEdges(files.edges, options); err != nil {
		return nil, err
	}
	if g.Features, err = readMatrix(files.features, hostcsr.ReadOptions{MemoryLimit: options.MemoryLimit}); err != nil {
		return nil, err
	}
	nodes, _ := g.Adjacency.Dims()
	if rows, cols := g.Features.Dims(); rows != nodes {
		return nil, errs.Shape("%s is %dx%d, want a row for each of the %d nodes of %s", files.features, rows, cols, nodes, files.edges)
	}
	return g, withFile(files.nodes, func(r io.Reader) error { return errs.In(files.nodes, g.readNodes(r, nodes)) })
}

// folder holds the paths of the files of a data folder.
type folder struct{ edges, features, nodes string }

func findFiles(dir string) (folder, error) {
	listing, err := os.ReadDir(dir)
	if err != nil {
		return folder{}, fileio.Failure(err)
	}
	var f folder
	for _, want := range []struct {
		path   *string
		prefix string
	}{{&f.edges, "edges."}, {&f.features, "features."}, {&f.nodes, "nodes."}} {
		var names []string
		for _, file := range listing {
			if !file.IsDir() && strings.HasPrefix(strings.ToLower(file.Name()), want.prefix) {
				names = append(names, file.Name())
			}
		}
		switch {
		case len(names) == 0:
			return f, errs.Argument("%s has no %s* file; a data folder holds edges.*, features.* and nodes.csv", dir, want.prefix)
		case len(names) > 1:
			return f, errs.Argument("%s has %s; keep only one", dir, strings.Join(names, " and "))
		}
		*want.path = filepath.Join(dir, names[0])
	}
	return f, nil
}

func withFile(path string, read func(io.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return fileio.Failure(err)
	}
	defer f.Close()
	return read(f)
}

// readEdges returns the adjacency matrix. A file has the source as the row.
func readEdges(path string, options Options) (*hostcsr.Matrix[float32], error) {
	edges, err := readMatrix(path, hostcsr.ReadOptions{MemoryLimit: options.MemoryLimit, KeepPattern: true})
	if err != nil {
		return nil, err
	}
	if rows, cols := edges.Dims(); rows != cols {
		return nil, errs.Shape("%s is %dx%d, not square", path, rows, cols)
	}
	if options.Directed {
		return edges.Transpose()
	}
	return edges.Symmetrize()
}

// readMatrix refuses NaN and infinity: one of them would spread to every weight
// of a model, far from its cause.
func readMatrix(path string, options hostcsr.ReadOptions) (m *hostcsr.Matrix[float32], err error) {
	err = withFile(path, func(r io.Reader) error {
		m, err = hostcsr.Read[float32](r, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	rowPtr, colIdx, values := m.Raw()
	for e, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			row, _ := slices.BinarySearch(rowPtr, int32(e+1))
			return nil, errs.Argument("%s has %v at row %d, column %d, counted from 1", path, v, row, colIdx[e]+1)
		}
	}
	return m, nil
}
