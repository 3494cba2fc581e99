package attention_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// testMask is a mask for tests: its entries, and unless it is made from their
// pattern, a rule that should give the same.
type testMask struct {
	name string
	sparsetest.Graph
	rule  *attention.Rule
	first int // the position of query 0

	// A mask that is made on the device has a plane for each index into its leading axes, and the entries of all as its own.
	onDevice  func(*gputest.Case) *attention.Mask
	leading   []int
	planes    []testMask
	positions []int // of a plane's queries, in place of first
}

// ofPlanes returns a mask that onDevice makes.
func ofPlanes(name string, leading []int, planes []testMask, onDevice func(*gputest.Case) *attention.Mask) testMask {
	rows := make([][]int32, planes[0].Rows)
	for _, plane := range planes {
		for e, row := range plane.Row {
			rows[row] = append(rows[row], plane.Col[e])
		}
	}
	for i, row := range rows {
		slices.Sort(row)
		rows[i] = slices.Compact(row)
	}
	s := ofGraph(fmt.Sprint(name, leading), sparsetest.Listed(planes[0].Cols, rows...))
	s.onDevice, s.leading, s.planes = onDevice, leading, planes
	return s
}

// planeOf returns the mask of an item of the given leading axes.
func (s testMask) planeOf(items []int, item int) testMask {
	if s.planes == nil {
		return s
	}
	plane, step := 0, 1
	for axis, size := range slices.Backward(s.leading) {
		n := items[len(items)-len(s.leading)+axis]
		plane, step, item = plane+item%n/(n/size)*step, step*size, item/n
	}
	return s.planes[plane]
}

func (s testMask) position(query int) int {
	if s.positions != nil {
		return s.positions[query]
	}
	return s.first + query
}

func (s testMask) make(c *gputest.Case) *attention.Mask {
	c.Helper()
	if s.onDevice != nil {
		return s.onDevice(c)
	}
	if s.rule != nil {
		m, err := attention.NewMask(c.H, s.Rows, s.Cols, *s.rule)
		return sparsetest.Own(c, m, err)
	}
	m, err := attention.FromPattern(c.H, sparsetest.Pattern(c, s.Graph))
	return sparsetest.Own(c, m, err)
}

func ofGraph(name string, g sparsetest.Graph) testMask {
	return testMask{name: fmt.Sprintf("%s-%dx%d", name, g.Rows, g.Cols), Graph: g}
}

// ofRule lists the entries by allows, which takes the positions of a query and a key.
func ofRule(name string, queries, keys int, rule attention.Rule, allows func(at, key int) bool) testMask {
	rows := make([][]int32, queries)
	for query := range rows {
		for key := range keys {
			if allows(query+keys-queries, key) {
				rows[query] = append(rows[query], int32(key))
			}
		}
	}
	s := ofGraph(name, sparsetest.Listed(keys, rows...))
	if s.rule, s.first = &rule, keys-queries; strings.Contains(name, "from-first") {
		s.first = 0
	}
	return s
}

// asPattern returns s, to be made from its pattern.
func (s testMask) asPattern() testMask { return testMask{name: s.name + "-pattern", Graph: s.Graph} }

// asView returns the transposed view of the pattern of s.
func (s testMask) asView() testMask { return testMask{name: s.name + "-T", Graph: s.T()} }

func fullOf(queries, keys int) testMask {
	return ofRule("full", queries, keys, attention.Full(), func(_, _ int) bool { return true })
}

func causalOf(queries, keys int) testMask {
	return ofRule("causal", queries, keys, attention.Causal(), func(at, key int) bool { return key <= at })
}

func windowOf(queries, keys, before, after int) testMask {
	return ofRule(fmt.Sprintf("window%d+%d", before, after), queries, keys, attention.Window(before, after),
		func(at, key int) bool { return at-before <= key && key <= at+after })
}

func predicateOf(name string, tokens int, allows func(at, key int) bool) testMask {
	return ofRule(name, tokens, tokens, attention.Predicate(allows), allows)
}

// The masks that most tests use. The first of each kind is small, and the
// second takes several blocks of a kernel.
var (
	thinMask      = ofGraph("thin", sparsetest.Thin())
	scatteredMask = ofGraph("scattered", sparsetest.Scattered(333, sparsetest.Cycle(301, 3, 0, 1, 37, 2, 0, 0, 8, 5, 70)...))
	shortCausal   = causalOf(70, 101)
	slidingMask   = windowOf(203, 203, 90, 0)

	// holedMask has empty rows and columns within its tiles, and whole bands of them.
	holedMask = predicateOf("holed", 299, func(at, key int) bool {
		return at%13 != 5 && key%11 != 3 && at/32 != 2 && key/32 != 5 && max(at-key, key-at) < 70
	})
)

// graphMasks have empty, short and very long rows and columns.
func graphMasks() []testMask {
	long := ofGraph("long-rows", sparsetest.Scattered(4600, 4500, 1, 0, 1025, 4097))
	hub := make([][]int32, 4300)
	for row := range hub {
		hub[row] = []int32{7, int32(8 + row%50)}[:1+row%2]
	}
	ramp := make([]int, 140)
	for row := range ramp {
		ramp[row] = row
	}
	// A symmetric mask is walked by rows for its columns too. Node 0 is a hub.
	undirected := make([][]int32, 600)
	for row := range undirected {
		for col := range undirected {
			if row*col == 0 || row*col%97 == 1 {
				undirected[row] = append(undirected[row], int32(col))
			}
		}
	}
	return []testMask{
		thinMask, scatteredMask, scatteredMask.asView(), long, long.asView(),
		ofGraph("long-column", sparsetest.Listed(60, hub...)),
		ofGraph("every-length", sparsetest.Scattered(600, ramp...)),
		ofGraph("mostly-empty", sparsetest.Scattered(90, slices.Concat(sparsetest.Cycle(700, 0), []int{70, 0, 1}, sparsetest.Cycle(300, 0))...)),
		ofGraph("one-entry", sparsetest.Scattered(7, 0, 0, 1, 0)),
		ofGraph("undirected", sparsetest.Listed(len(undirected), undirected...)),
	}
}

// sequenceMasks are clustered, in sizes that end within a tile, and one that does not.
func sequenceMasks() []testMask {
	ends := []int{70, 71, 231, 256, 389}
	document := func(at int) int { return slices.IndexFunc(ends, func(end int) bool { return at < end }) }
	layout := [][]int{{0, 9}, {3}, {}, {1, 2, 3, 13}, {4}, {0, 5, 7, 11, 12}, {}, {}, {8}, {2, 13}, {0}, {6, 7}, {12}, {0, 13}}
	global := func(at int) bool { return at == 0 || at == 150 }
	return []testMask{
		causalOf(333, 333), causalOf(75, 401), causalOf(270, 130), causalOf(256, 256), fullOf(130, 197), fullOf(581, 37),
		ofRule("causal-from-first", 140, 300, attention.Causal().FromFirstKey(), func(at, key int) bool { return key <= at-160 }),
		windowOf(517, 517, 100, 0), windowOf(301, 345, 40, 25),
		ofRule("dilated", 391, 391, attention.Dilated(200, 0, 3), func(at, key int) bool { return key <= at && at-key <= 200 && (at-key)%3 == 0 }),
		ofRule("global", 419, 419, attention.Union(attention.Global(0, 150), attention.Window(20, 20)),
			func(at, key int) bool { return global(at) || global(key) || max(at-key, key-at) <= 20 }),
		ofRule("documents", 389, 389, attention.Intersection(attention.Documents(70, 1, 160, 25, 133), attention.Causal()),
			func(at, key int) bool { return key <= at && document(at) == document(key) }),
		ofRule("blocks", 443, 443, attention.Blocks(32, 32, layout), func(at, key int) bool { return slices.Contains(layout[at/32], key/32) }),
		holedMask, holedMask.asPattern(), windowOf(211, 290, 100, 0).asView(),
	}
}
