package dataset_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
)

func lowerTheLimit(t *testing.T) {
	limit := coo.LargeGraph
	t.Cleanup(func() { coo.LargeGraph = limit })
	coo.LargeGraph = 3
}

// loadLarge returns the sources of each node, and the notes.
func loadLarge(dir string, directed bool) (sources [][]int32, notes string) {
	g := must(dataset.Load(dir, dataset.Options{Large: true, Directed: directed}))
	defer g.Close()
	for node := range g.Nodes() {
		sources = append(sources, append([]int32{}, g.Neighbors.Of(node)...))
	}
	return sources, strings.Join(g.Notes, "\n")
}

func TestLargeEdgesAreSortedOnceAndShared(t *testing.T) {
	lowerTheLimit(t)
	edges := arrays{"edge_index": arrayOf("<i8", []int64{3, 0, 3, 1, 0, 1, 1, 1, 0, 0}, 2, 5)}
	dir, both := binaryOGB(t, edges, nil, nil), [][]int32{{0, 1}, {0, 3}, {}, {1}}
	var ranks sync.WaitGroup
	notes := make([]string, 4)
	for rank := range notes {
		ranks.Go(func() {
			var got [][]int32
			got, notes[rank] = loadLarge(dir, false)
			expect(t, "both ways", got, both)
		})
	}
	ranks.Wait()
	expect(t, "the loads that sort", strings.Count(strings.Join(notes, ""), "are kept in"), 1)
	got, _ := loadLarge(dir, true)
	expect(t, "one way", got, [][]int32{{0, 1}, {0, 3}, {}, {}})

	must(0, os.Rename(filepath.Join(binaryOGB(t, nil, nil, nil), "raw/data.npz"), filepath.Join(dir, "raw/data.npz")))
	got, _ = loadLarge(dir, false)
	expect(t, "other edges", got, [][]int32{{1}, {0, 3}, {}, {1}})

	const name = "raw/edgewise-undirected.safetensors"
	dir = binaryOGB(t, edges, nil, files{name: "mine"})
	got, note := loadLarge(dir, false)
	expect(t, "beside a file of the user's", got, both)
	expect(t, "that file", string(must(os.ReadFile(filepath.Join(dir, name)))), "mine")
	expect(t, "whether a note tells", strings.Contains(note, "its own memory"), true)
}

func TestLargeEdgesAreRefusedPlainly(t *testing.T) {
	lowerTheLimit(t)
	load := func(data arrays, options dataset.Options) error {
		options.Large = true
		_, err := dataset.Load(binaryOGB(t, data, nil, nil), options)
		return err
	}
	expectError(t, load(nil, dataset.Options{EdgeFeatures: true}), errs.ErrArgument, "-edge-features=false")
	expectError(t, load(nil, dataset.Options{Task: dataset.Link}), errs.ErrArgument, "past the limit of 3")
	expectError(t, load(arrays{"edge_index": arrayOf("<i8", []int64{0, 4}, 2, 1)}, dataset.Options{}), errs.ErrArgument, "from 0 to 4")
	expectError(t, load(arrays{"edge_index": arrayOf("<i8", []int64{}, 2, 1_615_685_872)}, dataset.Options{MemoryLimit: 1 << 30}), errs.ErrOutOfMemory, "sorting 3231371744 entries needs 24.08 GiB")
	for _, n := range []dataset.Neighbors{{}, {Offsets: []int64{0, 2, 1}, Sources: []int32{0}}, {Offsets: []int64{0, 1}, Sources: []int32{1}}, {Offsets: []int64{0, 2, 2}, Sources: slices.Repeat([]int32{1}, 2)}} {
		expectError(t, n.Check(), errs.ErrArgument, "of Neighbors")
	}
}
