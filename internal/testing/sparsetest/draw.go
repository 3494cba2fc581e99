package sparsetest

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

// Operand is the leading axes and the layout of a tensor.
type Operand struct {
	Items  []int
	Layout gputest.Layout
}

// Laid returns an operand with the given layout and leading axes.
func Laid(layout gputest.Layout, items ...int) Operand { return Operand{items, layout} }

// Of returns a contiguous operand with the given leading axes.
func Of(items ...int) Operand { return Operand{Items: items} }

// Property runs each of [property.Cases] through one of checks on every back end, in a
// subtest that is named for its seed, until one fails. The name of t should start with
// TestRandom, which is how a soak picks its tests.
func Property[P any](t *testing.T, draw func(*rapid.T) P, checks ...func(*gputest.Case, P)) {
	t.Helper()
	PropertyWith(t, handle.Options{}, draw, checks...)
}

// PropertyWith is [Property] on handles with the given options.
func PropertyWith[P any](t *testing.T, options handle.Options, draw func(*rapid.T) P, checks ...func(*gputest.Case, P)) {
	t.Helper()
	for seed, p := range property.Cases(t, 60, draw) {
		if !t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Log(longList.ReplaceAllString(fmt.Sprintf("%+v", p), "[…]"))
			gputest.RunWith(t, options, func(c *gputest.Case) { checks[uint(seed)%uint(len(checks))](c, p) })
		}) {
			return
		}
	}
}

// longList matches the entries of a graph, which its seed gives again.
var longList = regexp.MustCompile(`\[[0-9 ]{80,}\]`)

// DrawGraph draws a graph, which may be transposed, with even, skewed or mostly
// empty rows. It leaves room for a width within a [property.Budget].
func DrawGraph(r *rapid.T, budget int) Graph {
	var g Graph
	if budget > property.Small {
		g = drawLargeGraph(r, budget)
	} else {
		g = drawSmallGraph(r)
	}
	if rapid.Bool().Draw(r, "transposed") {
		return g.T()
	}
	return g
}

func drawLargeGraph(r *rapid.T, budget int) Graph {
	sizes := property.Sizes(r, 2, budget/8)
	rows, degree := min(sizes[0], budget/32), sizes[1]
	cols := min(property.OneOf(r, rows, degree, 8*degree, property.Below(r, budget/32)), budget/32)
	band := property.OneOf(r, cols, cols, min(cols, 4*degree))
	random := rand.New(rand.NewPCG(uint64(rows), uint64(degree)))
	length := property.OneOf(r,
		func() int { return degree },
		func() int { return random.IntN(2*degree + 1) },
		func() int { return int(float64(degree) / 8 / (random.Float64() + 1e-4)) }, // a power law
		func() int { return 8 * degree * (random.IntN(8) / 7) },
	)
	lengths, left := make([]int, rows), budget/4
	for row := range lengths {
		lengths[row] = min(length(), band, left)
		left -= lengths[row]
	}
	if rows > 0 && rapid.Bool().Draw(r, "hub") {
		lengths[property.Below(r, rows)] = band
	}
	return Banded(cols, band, lengths...)
}

func drawSmallGraph(r *rapid.T) Graph {
	cols := rapid.IntRange(0, 150).Draw(r, "cols")
	short, free := rapid.IntRange(0, min(cols, 4)), rapid.IntRange(0, cols)
	length := rapid.SampledFrom([]*rapid.Generator[int]{
		free, short, rapid.OneOf(short, short, short, rapid.Just(cols)), rapid.OneOf(rapid.Just(0), rapid.Just(0), rapid.Just(0), free),
	}).Draw(r, "degrees")
	rows := rapid.IntRange(0, 90).Draw(r, "rows")
	// rapid favours small numbers, which alone would seldom fill a second block.
	if rapid.Bool().Draw(r, "large") {
		rows, cols = rows+30, cols+20
	}
	return Scattered(cols, rapid.SliceOfN(length, rows, rows).Draw(r, "lengths")...)
}

// DrawResult draws the items and the layout of a destination.
func DrawResult(r *rapid.T) Operand {
	return Operand{rapid.SampledFrom([][]int{nil, {2}, {1}, {3}, {2, 2}, {2, 1, 2}, {0}}).Draw(r, "items"), DrawLayout(r)}
}

// DrawOperand draws an operand that broadcasts to result.
func DrawOperand(r *rapid.T, result Operand) Operand {
	var items []int
	for _, size := range result.Items[rapid.IntRange(0, len(result.Items)).Draw(r, "missing axes"):] {
		items = append(items, rapid.SampledFrom([]int{size, size, 1}).Draw(r, "size"))
	}
	return Operand{items, DrawLayout(r)}
}

// DrawLayout draws a layout, most often the one that the fastest kernels need.
func DrawLayout(r *rapid.T) gputest.Layout {
	return property.OneOf(r, append(gputest.Layouts(), gputest.Contiguous, gputest.Contiguous, gputest.Padded)...)
}

// DrawWidth draws a width, half of the time a multiple of eight. Past a small budget it
// is up to 256, as far as that allows for operands of so many rows.
func DrawWidth(r *rapid.T, budget, rows int) int {
	if budget <= property.Small {
		return rapid.OneOf(rapid.IntRange(0, 70), rapid.SampledFrom([]int{8, 16, 24, 32, 72})).Draw(r, "width")
	}
	most := min(budget/max(rows, 1), 256)
	width := property.OneOf(r, most, property.Below(r, most+1), property.Below(r, min(most, 40)+1))
	return max(width&^property.OneOf(r, 0, 7), 1)
}

// Load returns about how many rows the operands of a product on g have over all items,
// for [DrawWidth]. An entry is less work than a row.
func (g Graph) Load(items []int) int { return Count(items...) * (g.Rows + g.Cols + g.Entries()/4) }
