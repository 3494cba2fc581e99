package sparsetest

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/property"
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

// Property draws cases, and runs each through one of checks on every back end.
// Under -short it runs every ninth.
func Property[P any](t *testing.T, draw func(*rapid.T) P, checks ...func(*gputest.Case, P)) {
	t.Helper()
	drawn := 0
	property.Check(t, func(r *rapid.T) {
		p, check := draw(r), checks[drawn%len(checks)]
		if drawn++; testing.Short() && drawn%9 != 0 {
			return
		}
		t.Run(fmt.Sprint(drawn), func(t *testing.T) {
			t.Logf("%+v", p)
			gputest.Run(t, func(c *gputest.Case) { check(c, p) })
		})
	})
}

// DrawGraph draws a graph, which may be transposed, with even, skewed or mostly
// empty rows.
func DrawGraph(r *rapid.T) Graph {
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
	g := Scattered(cols, rapid.SliceOfN(length, rows, rows).Draw(r, "lengths")...)
	if rapid.Bool().Draw(r, "transposed") {
		return g.T()
	}
	return g
}

// DrawResult draws the items and the layout of a destination.
func DrawResult(r *rapid.T) Operand {
	return Operand{rapid.SampledFrom([][]int{nil, {2}, {1}, {3}, {2, 2}, {2, 1, 2}, {0}}).Draw(r, "items"), drawLayout(r)}
}

// DrawOperand draws an operand that broadcasts to result.
func DrawOperand(r *rapid.T, result Operand) Operand {
	var items []int
	for _, size := range result.Items[rapid.IntRange(0, len(result.Items)).Draw(r, "missing axes"):] {
		items = append(items, rapid.SampledFrom([]int{size, size, 1}).Draw(r, "size"))
	}
	return Operand{items, drawLayout(r)}
}

func drawLayout(r *rapid.T) gputest.Layout {
	return rapid.SampledFrom(gputest.Layouts()).Draw(r, "layout")
}

// DrawWidth draws a width, half of the time a multiple of eight.
func DrawWidth(r *rapid.T) int {
	return rapid.OneOf(rapid.IntRange(0, 70), rapid.SampledFrom([]int{8, 16, 24, 32, 72})).Draw(r, "width")
}
