package attention

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// definedRule is a rule with its meaning, for a row and a key of a mask whose first
// query is at the position first.
type definedRule struct {
	name   string
	rule   func(c *gputest.Case) Rule
	allows func(first, row, key int) bool
}

type ruleProblem struct {
	queries, keys int
	definedRule
}

func (p ruleProblem) String() string { return fmt.Sprintf("%dx%d %s", p.queries, p.keys, p.name) }

func drawRule(t *rapid.T, queries, keys, depth int) definedRule {
	number := func(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(t, "") }
	numbers := func(most, hi int) []int { return rapid.SliceOfN(rapid.IntRange(0, hi), 0, most).Draw(t, "") }
	plain := func(rule Rule, allows func(query, key int) bool, name ...any) definedRule {
		return definedRule{fmt.Sprintf("%v", name), func(*gputest.Case) Rule { return rule }, func(first, row, key int) bool { return allows(first+row, key) }}
	}
	// Some rules refuse the negative positions that more queries than keys have.
	placed := func(r definedRule) definedRule {
		if queries > keys {
			return fromFirstKey(r)
		}
		return r
	}
	reach := rapid.SampledFrom([]int{0, 1, 5, 31, 32, 70, math.MaxInt})
	before, after, positions := reach.Draw(t, ""), reach.Draw(t, ""), max(queries, keys)
	switch kind := number(-3*depth, 9); kind {
	case 0:
		return plain(Window(before, after), func(q, k int) bool { return q-k <= before && k-q <= after }, "Window", before, after)
	case 1:
		step := rapid.SampledFrom([]int{2, 7, 32, 66, math.MaxInt}).Draw(t, "")
		return plain(Dilated(before, after, step), func(q, k int) bool { return q-k <= before && k-q <= after && (q-k)%step == 0 }, "Dilated", before, after, step)
	case 2:
		return plain(Causal(), func(q, k int) bool { return k <= q }, "Causal")
	case 3:
		tokens := append(numbers(4, positions+5), math.MaxInt)
		return plain(Global(tokens...), func(q, k int) bool { return slices.Contains(tokens, q) || slices.Contains(tokens, k) }, "Global", tokens)
	case 4:
		lengths := append(numbers(5, 70), math.MaxInt, 3)
		document := func(at int) (i int) {
			for ; at >= lengths[i]; i++ {
				at -= lengths[i]
			}
			return i
		}
		return placed(plain(Documents(lengths...), func(q, k int) bool { return document(q) == document(k) }, "Documents", lengths))
	case 5:
		height, width := number(1, 70), number(1, 70)
		layout := make([][]int, positions/height+1)
		for i := range layout {
			layout[i] = numbers(3, keys/width+1)
		}
		return placed(plain(Blocks(height, width, layout), func(q, k int) bool { return slices.Contains(layout[q/height], k/width) }, "Blocks", height, width, layout))
	case 6:
		allows := func(q, k int) bool { return (q*q+k)%5 < 2 }
		return placed(plain(Predicate(allows), allows, "Predicate"))
	case 7:
		listed := func(_, row, key int) bool { return (3*row+key)%11 == 0 }
		return definedRule{"Entries", func(c *gputest.Case) Rule {
			return Entries(sparsetest.Pattern(c, graphWhere(keys, queries, func(key, row int) bool { return listed(0, row, key) }).T()))
		}, listed}
	case 8:
		return plain(Full(), func(int, int) bool { return true }, "Full")
	case 9:
		axes := drawAxes(t, positions)
		return placed(plain(Neighborhood(axes...), func(q, k int) bool { return areNeighbors(axes, q, k) }, "Neighborhood", axes))
	default:
		if kind%3 == 0 {
			return fromFirstKey(drawRule(t, queries, keys, depth-1))
		}
		parts := make([]definedRule, number(0, 3))
		for i := range parts {
			parts[i] = drawRule(t, queries, keys, depth-1)
		}
		if kind%3 == -1 {
			return combined("Union", Union, true, parts)
		}
		return combined("Intersection", Intersection, false, parts)
	}
}

// drawAxes draws a grid that has at least so many positions.
func drawAxes(t *rapid.T, positions int) []Axis {
	axes := make([]Axis, rapid.IntRange(1, 3).Draw(t, "axes"))
	for i := len(axes) - 1; i >= 0; i-- {
		size := rapid.SampledFrom([]int{7, 1, 2, 12, 32, 75}).Draw(t, "size")
		if i == 0 {
			size = max(positions, 1) + size%2
		}
		axes[i] = Axis{
			Size: size, Window: rapid.SampledFrom([]int{3, 1, 2, 6, 41, math.MaxInt}).Draw(t, "window"),
			Dilation: rapid.SampledFrom([]int{0, 1, 2, 5, 35, math.MaxInt}).Draw(t, "dilation"),
			Clipped:  rapid.Bool().Draw(t, "clipped"), Causal: rapid.IntRange(0, 3).Draw(t, "causal") == 3,
		}
		positions = (positions + size - 1) / size
	}
	return axes
}

// areNeighbors takes a shifted window for the places that are nearest to the query, the earlier one in a tie.
func areNeighbors(axes []Axis, query, key int) bool {
	for _, a := range slices.Backward(axes) {
		q, k, step := query%a.Size, key%a.Size, max(a.Dilation, 1)
		rank := func(place int) int { return max(2*(q-place)-1, 2*(place-q)) }
		nearer := 0
		for place := q % step; place < a.Size; place += min(step, a.Size) {
			if rank(place) < rank(k) {
				nearer++
			}
		}
		switch ahead := (k - q) / step; {
		case (k-q)%step != 0,
			a.Causal && (ahead > 0 || -ahead >= a.Window),
			!a.Causal && a.Clipped && (-ahead > a.Window/2 || ahead > (a.Window-1)/2),
			!a.Causal && !a.Clipped && nearer >= a.Window:
			return false
		}
		query, key = query/a.Size, key/a.Size
	}
	return key == 0
}

func TestRandomNeighborhoods(t *testing.T) {
	sparsetest.Property(t, func(t *rapid.T) []Axis { return drawAxes(t, 200) }, func(c *gputest.Case, axes []Axis) {
		expectEntries(c, maskOfRule(c, 190, 200, Neighborhood(axes...)), graphWhere(190, 200, func(row, key int) bool { return areNeighbors(axes, row+10, key) }))
	})
}

func fromFirstKey(r definedRule) definedRule {
	return definedRule{
		r.name + ".FromFirstKey",
		func(c *gputest.Case) Rule { return r.rule(c).FromFirstKey() },
		func(_, row, key int) bool { return r.allows(0, row, key) },
	}
}

// combined joins parts, of which any one settles a pair by giving the answer decisive.
func combined(name string, join func(...Rule) Rule, decisive bool, parts []definedRule) definedRule {
	var names []string
	for _, part := range parts {
		names = append(names, part.name)
	}
	return definedRule{fmt.Sprint(name, names), func(c *gputest.Case) Rule {
		var rules []Rule
		for _, part := range parts {
			rules = append(rules, part.rule(c))
		}
		return join(rules...)
	}, func(first, row, key int) bool {
		return decisive == slices.ContainsFunc(parts, func(part definedRule) bool { return part.allows(first, row, key) == decisive })
	}}
}

func TestRandomRulesMeanWhatTheySay(t *testing.T) {
	sparsetest.Property(t, func(t *rapid.T) ruleProblem {
		side := rapid.SampledFrom([]int{150, 97, 64, 33, 5, 1, 0})
		queries, keys := side.Draw(t, "queries"), side.Draw(t, "keys")
		return ruleProblem{queries, keys, drawRule(t, queries, keys, 2)}
	}, func(c *gputest.Case, p ruleProblem) {
		want := graphWhere(p.queries, p.keys, func(row, key int) bool { return p.allows(p.keys-p.queries, row, key) })
		expectEntries(c, maskOfRule(c, p.queries, p.keys, p.rule(c)), want)
	})
}

func TestRulesCopyTheirSlices(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		numbers, parts := []int{1, 0}, []Rule{Causal()}
		rules := []Rule{Global(numbers...), Blocks(3, 1, [][]int{numbers}), Union(parts...)}
		if !slices.Equal(numbers, []int{1, 0}) {
			c.Errorf("the numbers are now %v", numbers)
		}
		numbers[0], numbers[1], parts[0] = 2, 2, Full()
		for i, want := range []int{8, 6, 6} {
			if got := maskOfRule(c, 3, 3, rules[i]).Entries(); got != want {
				c.Errorf("rule %d has %d entries, want %d", i, got, want)
			}
		}
	})
}

func TestAPredicateIsAskedOnlyWhatIsOpen(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 1000
		asked := map[[2]int]bool{}
		predicate := Predicate(func(query, key int) bool {
			pair := [2]int{query, key}
			if asked[pair] || key >= query || key < query-3 {
				c.Fatalf("asked about %v", pair)
			}
			asked[pair] = true
			return c.H.Sync() == nil // It would never return if the handle were locked.
		})
		m := maskOfRule(c, n, n, Intersection(Union(predicate, Window(0, 0)), Window(3, 0)))
		if m.Entries() != 4*n-6 || len(asked) != 3*n-6 {
			c.Errorf("%d entries after %d calls", m.Entries(), len(asked))
		}
	})
}

const million = 1 << 20

type countedRule struct {
	rule    Rule
	entries int
}

// longRules are for a million tokens.
func longRules() map[string]countedRule {
	diagonal := make([][]int, million/128)
	for i := range diagonal {
		diagonal[i] = []int{i}
	}
	return map[string]countedRule{
		"window":    {Window(1023, 0), 1024*million - 1023*1024/2},
		"dilated":   {Dilated(math.MaxInt, 0, million/4), million / 4 * 10},
		"documents": {Intersection(Causal(), Documents(slices.Repeat([]int{1024}, 1024)...)), 1024 * 1024 * 1025 / 2},
		"global":    {Union(Window(0, 0), Global(0)), 3*million - 2},
		"blocks":    {Blocks(128, 128, diagonal), 128 * million},
		"image":     {Neighborhood(Axis{Size: 1024, Window: 7}, Axis{Size: 1024, Window: 7, Dilation: 2}), 49 * million},
		"video":     {Neighborhood(Axis{Size: 64, Window: 3}, Axis{Size: 128, Window: 3}, Axis{Size: 128, Window: 5}), 45 * million},
		"predicate": {Intersection(Predicate(func(query, _ int) bool { return query%2 == 0 }), Window(0, 0)), million / 2},
	}
}

func TestAMillionTokensTakeLittleMemory(t *testing.T) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU}, func(c *gputest.Case) {
		for name, long := range longRules() {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			m := maskOfRule(c, million, million, long.rule)
			runtime.ReadMemStats(&after)
			bytes, allocations := after.TotalAlloc-before.TotalAlloc, after.Mallocs-before.Mallocs
			if m.Entries() != long.entries || bytes > 16<<20 || allocations > 500 {
				c.Errorf("%s: %d entries, want %d; %d bytes in %d allocations", name, m.Entries(), long.entries, bytes, allocations)
			}
		}
	})
}

func BenchmarkNewMask(b *testing.B) {
	h, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	run := func(name string, queries, keys int, rule Rule) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				m, err := NewMask(h, queries, keys, rule)
				if err != nil {
					b.Fatal(err)
				}
				m.Close()
			}
		})
	}
	for name, long := range longRules() {
		run(name, million, million, long.rule)
	}
	run("decoding", 1, 32768, Causal())
}

func TestBadRules(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		build := func(queries, keys int, rule Rule) func() error {
			return func() error {
				_, err := NewMask(c.H, queries, keys, rule)
				return err
			}
		}
		const in = "attention.NewMask: "
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			in + "a Rule is the zero value":                                       build(2, 2, Union(Full(), Rule{}.FromFirstKey())),
			in + "Window(-1, 0) has a negative side":                              build(2, 2, Window(-1, 0)),
			in + "Dilated(4, 4, 0) has a negative side, or a step under 1":        build(2, 2, Dilated(4, 4, 0)),
			in + "Global has the negative position -2":                            build(2, 2, Global(1, -2)),
			in + "document 1 has the length -1":                                   build(2, 2, Documents(3, -1)),
			in + "the blocks are 0x1, and each side must be from 1 to 2147483647": build(2, 2, Blocks(0, 1, nil)),
			in + "layout[1] lists the block -1":                                   build(2, 2, Blocks(1, 1, [][]int{{0}, {-1}})),
			in + "Neighborhood has no axis":                                       build(2, 2, Neighborhood()),
			in + "axis 1 of Neighborhood has the Size 2, Window 0 and Dilation 0": build(2, 2, Neighborhood(Axis{Size: 1, Window: 1}, Axis{Size: 2})),
			in + "the grid of Neighborhood has more than 2147483647 tokens":       build(2, 2, Neighborhood(Axis{Size: million, Window: 1}, Axis{Size: million, Window: 1})),
			in + "the function of Predicate is nil":                               build(2, 2, Predicate(nil)),
			in + "Entries: p is nil, or was not made by package csr":              build(2, 2, Entries(nil)),
		})
		const hint = " does not describe them all (see Rule.FromFirstKey)"
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			in + "the mask is -1x2, and each side must be from 0 to 2147483647":                                build(-1, 2, Full()),
			in + "the mask is 1x2147483648, and each side must be from 0 to 2147483647":                        build(1, 1<<31, Full()),
			in + "the queries of a mask of 4x4 are at positions 0 to 3, and Documents" + hint:                  build(4, 4, Documents(1, 2)),
			in + "the queries of a mask of 2x4 are at positions 2 to 3, and Blocks" + hint:                     build(2, 4, Blocks(2, 2, [][]int{{0}})),
			in + "the queries of a mask of 3x2 are at positions -1 to 1, and Predicate" + hint:                 build(3, 2, Predicate(func(int, int) bool { return true })),
			in + "the queries of a mask of 4x4 are at positions 0 to 3, and Neighborhood" + hint:               build(4, 4, Neighborhood(Axis{Size: 3, Window: 1})),
			in + "Entries: p is 1x3, the mask is 2x2":                                                          build(2, 2, Entries(sparsetest.Pattern(c, sparsetest.Listed(3, []int32{1})))),
			in + "a mask of 2097152x2097152 has 4294967296 tiles in 2097152 rows, and the limit is 2147483647": build(2*million, 2*million, Full()),
		})
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(256 << 20))
		sparsetest.Refuse(c, handle.ErrOutOfMemory, sparsetest.Refusals{
			in + "a mask of 1048576x1048576, with 536887296 tiles in 1048576 rows, needs 4 GiB, the memory limit is 256 MiB": build(million, million, Causal()),
		})
	})
}
