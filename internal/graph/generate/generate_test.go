package generate_test

import (
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
)

type matrix = hostcsr.Matrix[float32]

var small = generate.Shape{Nodes: 20_500, Entries: 280_000, Skew: 2}

func build(t *testing.T, s generate.Shape) *matrix {
	t.Helper()
	m, err := s.Generate()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func rowLengths(m *matrix) []int32 {
	rowPtr, _, _ := m.Raw()
	lengths := make([]int32, len(rowPtr)-1)
	for i := range lengths {
		lengths[i] = rowPtr[i+1] - rowPtr[i]
	}
	return lengths
}

func TestShapeIsSymmetricSkewedAndShuffled(t *testing.T) {
	m := build(t, small)
	if transpose, err := m.Transpose(); err != nil || !reflect.DeepEqual(m, transpose) {
		t.Errorf("not symmetric: %v", err)
	}
	if _, _, values := m.Raw(); values != nil || m.Entries() > small.Entries || m.Entries() < small.Entries*99/100 {
		t.Errorf("got %d entries and %d values", m.Entries(), len(values))
	}
	// An end is the first node with probability 1/√n.
	lengths := rowLengths(m)
	hub, drawn := slices.Max(lengths), float64(small.Entries)/math.Sqrt(float64(small.Nodes))
	if math.Abs(float64(hub)/drawn-1) > 0.2 || hub == lengths[0] {
		t.Errorf("the hub is node %d, with %d entries of about %.0f drawn", slices.Index(lengths, hub), hub, drawn)
	}
}

func TestCommunitiesShowInTheNodeOrder(t *testing.T) {
	for communities, want := range map[bool]float64{false: 0.05, true: 0.8} {
		s := small
		s.Communities = communities
		rowPtr, colIdx, _ := build(t, s).Raw()
		inside := 0
		for i := range s.Nodes {
			for _, j := range colIdx[rowPtr[i]:rowPtr[i+1]] {
				if i/generate.CommunitySize == int(j)/generate.CommunitySize {
					inside++
				}
			}
		}
		if share := float64(inside) / float64(len(colIdx)); math.Abs(share-want) > 0.02 {
			t.Errorf("communities %t: %.3f of the entries are inside a group, want %v", communities, share, want)
		}
	}
}

func TestOnlyTheSeedChangesAGraph(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone, other := build(t, small), small
	runtime.GOMAXPROCS(5)
	other.Seed++
	if !reflect.DeepEqual(alone, build(t, small)) {
		t.Error("1 and 5 threads give different graphs")
	}
	if reflect.DeepEqual(alone, build(t, other)) {
		t.Error("two seeds give the same graph")
	}
}

func star(rows, entries int, _ uint64) (*matrix, error) { return generate.Star(rows, entries) }

func TestExtremesHaveTheirSizeAndForm(t *testing.T) {
	const rows = 1050
	for _, c := range []struct {
		name                    string
		make                    func(rows, entries int, seed uint64) (*matrix, error)
		entries                 int
		shortest, longest, used int32
	}{
		{"regular", generate.Regular, 5300, 5, 6, rows},
		{"mostly empty", generate.MostlyEmpty, 5300, 0, 482, 11},
		{"star", star, 2 * (rows - 1), 1, rows - 1, rows},
		{"star with more hubs", star, 5301, 2, rows, rows},
	} {
		m, err := c.make(rows, c.entries, 1)
		if err != nil {
			t.Fatal(err)
		}
		lengths := rowLengths(m)
		got := []int32{int32(len(lengths)), int32(m.Entries()), slices.Min(lengths), slices.Max(lengths)}
		got = append(got, int32(len(slices.DeleteFunc(lengths, func(n int32) bool { return n == 0 }))))
		if want := []int32{rows, int32(c.entries), c.shortest, c.longest, c.used}; !slices.Equal(got, want) {
			t.Errorf("%s: rows, entries, shortest, longest and used rows are %v, want %v", c.name, got, want)
		}
		for _, size := range [][2]int{{0, 0}, {3, -1}, {3, 10}} {
			if _, err := c.make(size[0], size[1], 1); !errors.Is(err, errs.ErrArgument) {
				t.Errorf("%s of size %v: %v", c.name, size, err)
			}
		}
	}
}

func TestListsAreSkewedAtBothEnds(t *testing.T) {
	for _, s := range []generate.Shape{small, {Nodes: 150_000, Entries: 1_000_000, Skew: 2}} {
		offsets, sources, err := s.Lists(make([]int32, s.Entries+1))
		if err != nil || math.Abs(float64(len(sources))/float64(s.Entries)-1) > 1e-3 {
			t.Fatalf("there are %d entries of %d: %v", len(sources), s.Entries, err)
		}
		degrees, named := make([]int, s.Nodes), make([]int, s.Nodes)
		for node := range degrees {
			row := sources[offsets[node]:offsets[node+1]]
			for k, source := range row {
				if named[source]++; k > 0 && source <= row[k-1] {
					t.Fatalf("node %d has the sources %v", node, row)
				}
			}
			degrees[node] = len(row)
		}
		hub := slices.Index(degrees, slices.Max(degrees))
		if mean := s.Entries / s.Nodes; degrees[hub] < 100*mean || math.Abs(float64(named[hub])/float64(degrees[hub])-1) > 0.3 {
			t.Errorf("the hub has %d sources, and is one %d times", degrees[hub], named[hub])
		}
	}
}
