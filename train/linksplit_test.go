package train_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/train"
)

func pairAt(e dataset.EdgeType, line int32) [2]int32 {
	return [2]int32{min(e.Source[line], e.Target[line]), max(e.Source[line], e.Target[line])}
}

// crowd has two types of edge among so few nodes that many pairs repeat.
func crowd(t *rapid.T) *dataset.Graph {
	const nodes, edges = 12, 40
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	draw := func() *dataset.Graph {
		g := linked(nodes, edges, func(*rand.Rand, int) (int, int) { return r.IntN(nodes), r.IntN(nodes) })
		for k, has := 0, r.IntN(3) > 0; has && k < edges; k++ {
			g.EdgeTypes[0].Time = append(g.EdgeTypes[0].Time, float64(r.IntN(20)))
		}
		return g
	}
	g := draw()
	g.EdgeTypes, g.Directed = append(g.EdgeTypes, draw().EdgeTypes...), r.IntN(2) == 0
	g.EdgeTypes[1].Name = "viewed"
	for line, e, given := int32(0), &g.EdgeTypes[0], r.IntN(3) == 0; given && line < edges; line++ {
		split := []*[]int32{&e.Train, &e.Train, &e.Train, &e.Val, &e.Test, new([]int32)}[r.IntN(6)]
		*split = append(*split, line)
	}
	return g
}

// A model that learns the same bits without the held-out edges has learned nothing from
// them, by its messages, its inputs or its negatives.
func TestHeldOutEdgesChangeNothing(t *testing.T) {
	onCPU(t, func(c *gputest.Case) {
		property.Check(t, func(t *rapid.T) {
			g := crowd(t)
			e, notes, err := train.SplitLinks(g, 1)
			if err != nil {
				t.Skip(err)
			}
			partOf, until := map[[2]int32]int{}, math.Inf(1)
			for part, lines := range [][]int32{1: e.Train, 2: e.Val, 3: e.Test} {
				for _, line := range lines {
					if other := partOf[pairAt(e, line)]; other != 0 && other != part {
						t.Fatalf("the pair %v is in two splits", pairAt(e, line))
					}
					partOf[pairAt(e, line)] = part
				}
			}
			if strings.Contains(strings.Join(notes, ""), "split by time") {
				until = e.Time[slices.MaxFunc(e.Train, func(a, b int32) int { return int(e.Time[a] - e.Time[b]) })]
			}
			blind := *g
			blind.EdgeTypes = nil
			for k, all := range g.EdgeTypes {
				kept := dataset.EdgeType{Name: all.Name}
				for line := range int32(len(all.Source)) {
					if k == 0 && !slices.Contains(e.Train, line) || partOf[pairAt(all, line)] > 1 || all.Time != nil && all.Time[line] > until {
						continue
					}
					kept.Train = append(kept.Train, int32(len(kept.Source)))
					if kept.Source, kept.Target = append(kept.Source, all.Source[line]), append(kept.Target, all.Target[line]); all.Time != nil {
						kept.Time = append(kept.Time, all.Time[line])
					}
				}
				blind.EdgeTypes = append(blind.EdgeTypes, kept)
			}
			s := suited(g, rapid.SampledFrom([]string{"lightgcn", "sage", "gat", "rgcn"}).Draw(t, "model"), 1)
			s.Metric, s.Hide = rapid.SampledFrom([]string{"auc", "mrr"}).Draw(t, "metric"), rapid.SampledFrom([]string{"none", "random", "later"}).Draw(t, "hide")
			s.Degrees = rapid.Bool().Draw(t, "degrees")
			if s.Hide == "later" && e.Time == nil {
				s.Hide = "none"
			}
			if rapid.Bool().Draw(t, "sampled") {
				sampled(&s)
			}
			if got, want := learned(c, g, s).Last.Loss, learned(c, &blind, s).Last.Loss; got != want {
				t.Fatalf("the loss is %v, and without the held-out edges %v", got, want)
			}
		})
	})
}

func TestSplitsOfLinks(t *testing.T) {
	star := func() *dataset.Graph { return linked(101, 100, func(_ *rand.Rand, k int) (int, int) { return 100, k }) }
	split := func(g *dataset.Graph, seed uint64, note string, sizes ...int) dataset.EdgeType {
		t.Helper()
		e, notes, err := train.SplitLinks(g, seed)
		if got := []int{len(e.Train), len(e.Val), len(e.Test)}; err != nil || !slices.Equal(got, sizes) || !strings.Contains(strings.Join(notes, "\n"), note) {
			t.Fatalf("got %v, %q and %v", got, notes, err)
		}
		return e
	}
	if slices.Equal(split(star(), 1, "seed 1", 85, 5, 10).Test, split(star(), 2, "seed 2", 85, 5, 10).Test) {
		t.Error("the seed makes no difference")
	}
	g := timed(star())
	e := &g.EdgeTypes[0]
	slices.Reverse(e.Time)
	e.Source[0], e.Target[0] = 99, 100 // The last in time is the reverse of the first.
	if got := split(g, 1, "1 of the later edges", 85, 5, 9); got.Train[84] != 99 || got.Test[0] != 1 {
		t.Errorf("got %v and %v", got.Train, got.Test)
	}
	for k := range e.Time { // Years stay together.
		e.Time[k] = float64(k / 25)
	}
	split(g, 1, "by time", 50, 25, 24)
	clear(e.Time)
	e.Source[0], e.Target[0] = 0, 100
	split(g, 1, "too few different times", 85, 5, 10)
	e.Source[0], e.Train, e.Test = 99, []int32{0, 1}, []int32{99}
	split(g, 1, "97 of the links of the type likes are loops or in no split, and are left out\n1 of the links of the type likes are left out", 1, 0, 1)

	g.EdgeTypes = nil // The entries of a graph that was built by hand are its edges, in both directions.
	split(g, 1, "seed 1", 170, 10, 20)
}
