// Package graphs is the suite of graphs that the benchmarks share.
package graphs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
)

var realGraphs = []string{"blogcatalog", "cit-HepPh", "cnr-2000", "road-FLA", "soc-Slashdot0902", "wikipedia-squirrel"}

// largeEntries sets the reddit and products shapes apart.
const largeEntries = 1 << 25

// Matrix is a graph in Go memory.
type Matrix = hostcsr.Matrix[float32]

// Source is a graph that has yet to be read or generated.
type Source struct {
	Name  string
	Large bool
	Make  func() (*Matrix, error)
}

// Load makes the graph, and refuses one without entries.
func (s Source) Load() (*Matrix, error) {
	m, err := s.Make()
	if err == nil && m.Entries() == 0 {
		return nil, fmt.Errorf("%s has no entries", s.Name)
	}
	return m, err
}

// File is the graph in a matrix file.
func File(path string) Source {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".gz"), ".mtx")
	return Source{Name: name, Make: func() (*Matrix, error) { return hostcsr.ReadFile[float32](path) }}
}

// Real returns the six graphs that are read from files.
func Real() (sources []Source) {
	for _, name := range realGraphs {
		sources = append(sources, File(realPath(name)))
	}
	return sources
}

// Suite returns the twelve graphs, from small to large.
func Suite() []Source {
	sources := Real()
	for _, shape := range generate.Shapes() {
		sources = append(sources, Source{Name: shape.Name, Large: shape.Entries > largeEntries, Make: shape.Generate})
	}
	return sources
}

// Names lists the names of the sources.
func Names(sources []Source) (names []string) {
	for _, s := range sources {
		names = append(names, s.Name)
	}
	return names
}

func realPath(name string) string {
	return filepath.Join(os.Getenv("EDGEWISE_DATA"), "graphs", name+".mtx.gz")
}

// Select returns the sources that are named, or without names, all that suit r's
// device. It leaves out the real graphs that are absent, and says so.
func Select(r *measure.Run, sources []Source, names []string) []Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s Source) bool {
		switch {
		case !slices.Contains(names, s.Name) && (len(names) > 0 || s.Large && !r.GPU()):
			return true
		case !slices.Contains(realGraphs, s.Name):
			return false
		case os.Getenv("EDGEWISE_DATA") == "":
			r.Notef("the real graphs are left out: EDGEWISE_DATA is not set")
			return true
		}
		_, err := os.Stat(realPath(s.Name))
		if errors.Is(err, fs.ErrNotExist) {
			r.Notef("%s is left out: there is no %s", s.Name, realPath(s.Name))
			return true
		}
		return false
	})
}
