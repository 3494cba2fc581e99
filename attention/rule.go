package attention

import (
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/masks"
	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// Rule describes the entries of a mask, for [NewMask], which also reports what is
// wrong with it. It is immutable, and copies the slices that it is made from.
//
// Rules speak of positions in a sequence. Key j is at position j, and the queries
// are at the last positions: query i is at i + keys − queries. What a rule says
// of later positions is ignored. So one rule serves for training and for each
// step of decoding. See [Rule.FromFirstKey] for the other alignment.
type Rule struct {
	set func(f frame) (tiling.Set, error)
}

// frame is the mask that a rule is applied to.
type frame struct {
	h             *handle.Handle
	queries, keys int
	first         int          // the position of the first query
	firsts        map[int]bool // collects those that the rules have gone by
}

// start returns the position of the first query, to a rule that depends on it.
func (f frame) start() int {
	f.firsts[f.first] = true
	return f.first
}

// far is more than any distance between positions, and far from overflow.
const far = 1 << 33

func (r Rule) in(f frame) (tiling.Set, error) {
	if r.set == nil {
		return nil, errs.Argument("a Rule is the zero value")
	}
	return r.set(f)
}

func badRule(format string, args ...any) Rule {
	return Rule{func(frame) (tiling.Set, error) { return nil, errs.Argument(format, args...) }}
}

// within refuses queries outside the positions that the named rule describes.
func (f frame) within(name string, positions int) error {
	if f.queries > 0 && (f.first < 0 || f.first+f.queries > positions) {
		return errs.Shape("the queries of a mask of %dx%d are at positions %d to %d, and %s does not describe them all (see Rule.FromFirstKey)",
			f.queries, f.keys, f.first, f.first+f.queries-1, name)
	}
	return nil
}

// FromFirstKey returns r with query i at position i, whatever the number of keys.
func (r Rule) FromFirstKey() Rule {
	return Rule{func(f frame) (tiling.Set, error) {
		f.first = 0
		f.start()
		return r.in(f)
	}}
}

// Full allows every key.
func Full() Rule { return Window(far, far) }

// Causal allows the keys up to the query's own position.
func Causal() Rule { return Window(far, 0) }

// Window allows the keys from before positions behind the query to after ahead of
// it. A causal window of 1,024 keys is Window(1023, 0). Neither may be negative;
// [math.MaxInt] leaves a side open.
func Window(before, after int) Rule {
	if before < 0 || after < 0 {
		return badRule("Window(%d, %d) has a negative side", before, after)
	}
	return Dilated(before, after, 1)
}

// Dilated allows those keys of Window(before, after) whose distance from the query
// is a multiple of step.
func Dilated(before, after, step int) Rule {
	if before < 0 || after < 0 || step < 1 {
		return badRule("Dilated(%d, %d, %d) has a negative side, or a step under 1", before, after, step)
	}
	before, after, step = min(before, far), min(after, far), min(step, far)
	return Rule{func(f frame) (tiling.Set, error) {
		if min(before, after) < far || step > 1 { // Full is the same wherever the queries are.
			f.start()
		}
		return tiling.Diagonals{First: f.first - before/step*step, Last: f.first + after/step*step, Step: step}, nil
	}}
}

// Global lets the tokens at the given positions attend to all, and all attend to them.
func Global(tokens ...int) Rule {
	tokens = slices.Sorted(slices.Values(tokens))
	if len(tokens) > 0 && tokens[0] < 0 {
		return badRule("Global has the negative position %d", tokens[0])
	}
	return Rule{func(f frame) (tiling.Set, error) { return tiling.Crosses{At: tokens, Shift: f.start()}, nil }}
}

// Documents allows the keys of the query's own document, where documents of the
// given lengths are packed from position 0. Every query must lie in one.
func Documents(lengths ...int) Rule {
	edges := make([]int, len(lengths)+1)
	for i, length := range lengths {
		if length < 0 {
			return badRule("document %d has the length %d", i, length)
		}
		edges[i+1] = edges[i] + min(length, far-edges[i])
	}
	return Rule{func(f frame) (tiling.Set, error) {
		return tiling.Squares{Edges: edges, Shift: f.start()}, f.within("Documents", edges[len(lengths)])
	}}
}

// Blocks cuts the positions of the queries into runs of height, and those of the
// keys into runs of width. The queries of run i attend to the runs of keys that
// layout[i] lists, in any order. Every query's run must have a list, if only an
// empty one.
func Blocks(height, width int, layout [][]int) Rule {
	if min(height, width) < 1 || max(height, width) > math.MaxInt32 {
		return badRule("the blocks are %dx%d, and each side must be from 1 to %d", height, width, math.MaxInt32)
	}
	rowPtr, colIdx := make([]int32, 1, len(layout)+1), []int32(nil)
	for i, list := range layout {
		if len(colIdx)+len(list) > math.MaxInt32 {
			return badRule("layout lists more than %d blocks", math.MaxInt32)
		}
		for _, block := range list {
			if block < 0 {
				return badRule("layout[%d] lists the block %d", i, block)
			}
			colIdx = append(colIdx, int32(min(block, math.MaxInt32)))
		}
		slices.Sort(colIdx[rowPtr[i]:])
		rowPtr = append(rowPtr, int32(len(colIdx)))
	}
	return Rule{func(f frame) (tiling.Set, error) {
		set := tiling.Blocks{RowPtr: rowPtr, ColIdx: colIdx, Height: height, Width: width, Shift: f.start()}
		return set, f.within("Blocks", (len(rowPtr)-1)*height)
	}}
}

// Axis is one of the grid of a [Neighborhood].
type Axis struct {
	Size int // the tokens along it, at least 1
	// Window is how many of them a query takes, at least 1, with itself in the middle.
	// An even window has one more before it than after.
	Window int
	// Dilation is how far apart they are. 0 stands for 1.
	Dilation int
	// At a border the window is shifted inwards, and so keeps its size as far as the axis has
	// the tokens. Clipped cuts it off there instead, like a convolution's.
	Clipped bool
	// Causal has the window end at the query, as on an axis of time. It is clipped.
	Causal bool
}

// Neighborhood lays the positions out on a grid in row-major order, such as the rows and columns of an image,
// or the frames, rows and columns of a video. It allows the keys that are in the query's window on every axis.
// Every query must lie on the grid.
func Neighborhood(axes ...Axis) Rule {
	if len(axes) == 0 {
		return badRule("Neighborhood has no axis")
	}
	grid, positions := make([]tiling.Axis, len(axes)), 1
	for i, a := range axes {
		if a.Size < 1 || a.Window < 1 || a.Dilation < 0 {
			return badRule("axis %d of Neighborhood has the Size %d, Window %d and Dilation %d", i, a.Size, a.Window, a.Dilation)
		}
		if a.Size > math.MaxInt32/positions {
			return badRule("the grid of Neighborhood has more than %d tokens", math.MaxInt32)
		}
		a.Window, a.Dilation = min(a.Window, 2*a.Size), min(max(a.Dilation, 1), a.Size)
		grid[i], positions = tiling.Axis(a), positions*a.Size
	}
	return Rule{func(f frame) (tiling.Set, error) {
		return tiling.NewGrid(grid, f.start()), f.within("Neighborhood", positions)
	}}
}

// Predicate allows the pairs of positions for which allows returns true. No query
// may be at a negative position, as some are if there are more queries than keys.
//
// Only [NewMask] calls allows: on its caller's goroutine, in no set order, at most
// once for a pair, and with the handle free for use. Alone, that is a call for
// every pair. In an [Intersection] it is asked only about the pairs that the rules
// without a predicate allow, so bound it by one on a long sequence.
func Predicate(allows func(query, key int) bool) Rule {
	if allows == nil {
		return badRule("the function of Predicate is nil")
	}
	return Rule{func(f frame) (tiling.Set, error) {
		first := f.start()
		return tiling.Predicate(func(row, col int) bool { return allows(first+row, col) }), f.within("Predicate", far)
	}}
}

// Entries allows the entries of p, which has a row for each query and a column for
// each key, and must be open when [NewMask] downloads it. It is for combining with
// other rules: [FromPattern] makes a mask of p alone, with no copy.
func Entries(p *csr.Pattern) Rule {
	return Rule{func(f frame) (set tiling.Set, err error) {
		err = core.Do((*core.Stream)(f.h), "Entries", func(c *core.Call) error {
			a := sparse.InPattern(c, "p", (*sparse.Pattern)(p))
			if c.Err() == nil && (a.Rows != f.queries || a.Cols != f.keys) {
				return errs.Shape("p is %v, the mask is %dx%d", a, f.queries, f.keys)
			}
			set = masks.DownloadRows(c, a.Structure(c), 0, a.Rows)
			return nil
		})
		return set, err
	}}
}

// Union allows what any of the rules does, and so nothing if there are none.
func Union(rules ...Rule) Rule { return combine(tiling.Union, rules) }

// Intersection allows what all the rules do, and so everything if there are none.
func Intersection(rules ...Rule) Rule { return combine(tiling.Intersection, rules) }

func combine(join func(...tiling.Set) tiling.Set, rules []Rule) Rule {
	rules = slices.Clone(rules)
	return Rule{func(f frame) (_ tiling.Set, err error) {
		sets := make([]tiling.Set, len(rules))
		for i, r := range rules {
			if sets[i], err = r.in(f); err != nil {
				return nil, err
			}
		}
		return join(sets...), nil
	}}
}
