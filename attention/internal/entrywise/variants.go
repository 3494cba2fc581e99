package entrywise

import (
	"slices"

	"github.com/edgewise-go/edgewise/attention/internal/problem"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// variant is how the kernels of the three passes were compiled.
type variant struct {
	name  string
	types []num.Type
	score string // the name of its score, or anyScore
	// A lane has runs runs of run adjacent columns. A run of more than 1 is 16 bytes,
	// and then rows must be whole, aligned runs.
	run, runs  int
	batch      int  // the entries that a lane group takes at once
	turns      int  // the most short segments that it takes, one after another
	plain      bool // whether it is only for a pattern, with no bias and no dropout
	leastWidth int  // narrower heads are left to a later variant
	// The blocks that an SM is to hold of each pass, found by measurement.
	forward, rows, columns int
}

// anyScore marks a variant that reads the kind of score from its arguments.
const anyScore = "Any"

var (
	f32           = []num.Type{num.Float32}
	f64           = []num.Type{num.Float64}
	halfPrecision = []num.Type{num.Float16, num.BFloat16}
)

// entryVariants has the fastest first. Those for any score serve every call.
//
//cuda:shared
var entryVariants = []variant{
	{"plain", f32, "Dot", 4, 1, 4, 4, true, 0, 8, 7, 5},
	{"dot", f32, "Dot", 4, 1, 4, 4, false, 0, 6, 6, 5},
	// Two runs for a lane halve the random draws and the scalar work.
	{"widegat", f32, "GAT", 4, 2, 4, 4, false, 33, 7, 6, 5},
	{"gat", f32, "GAT", 4, 1, 8, 4, false, 0, 8, 7, 5},
	{"gatv2", f32, "GATv2", 4, 1, 4, 1, false, 0, 6, 4, 5},
	{"any", f32, anyScore, 1, 8, 4, 1, false, 0, 3, 3, 3},

	{"plain", halfPrecision, "Dot", 8, 1, 4, 4, true, 0, 6, 5, 4},
	{"dot", halfPrecision, "Dot", 8, 1, 4, 4, false, 0, 5, 4, 4},
	{"gat", halfPrecision, "GAT", 8, 1, 8, 4, false, 0, 7, 7, 4},
	{"gatv2", halfPrecision, "GATv2", 8, 1, 4, 1, false, 0, 4, 3, 4},
	{"any", halfPrecision, anyScore, 1, 8, 4, 1, false, 0, 3, 3, 3},

	{"any", f64, anyScore, 1, 8, 2, 1, false, 0, 2, 2, 2},
}

// lightVariants are those of statisticsPass and queryPass, which compute no scores, and so
// serve with a bias or dropout too.
//
//cuda:shared
var lightVariants = []variant{
	{"light", f32, anyScore, 4, 1, 4, 4, true, 0, 0, 12, 0},
	{"wide", f32, anyScore, 4, 2, 4, 4, true, 0, 0, 8, 0},
	{"light", halfPrecision, anyScore, 8, 1, 4, 4, true, 0, 0, 9, 0},
}

// shortVariants are those of shortPass.
//
//cuda:shared
var shortVariants = []variant{
	{"plain", f32, "Dot", 4, 1, 2, 4, true, 0, 0, 0, 6},
}

// kernel is a variant, with the size of its lane groups.
type kernel struct {
	variant
	lanes int
}

// pickKernel returns the fastest variant that can take views.
func pickKernel(variants []variant, p *problem.Problem, views *operandViews, fromTiles bool) kernel {
	const mostLanes = 32
	widest, inPacks := p.ValueWidth, []role{roleV, roleOut, roleDOut, roleDV}
	if !p.Score.Scalar {
		widest, inPacks = max(widest, p.Width), append(inPacks, roleQ, roleK, roleWeights, roleDQ, roleDK)
	}
	packed := true
	for _, r := range inPacks {
		packed = packed && (!views[r].Present() || sparse.InPacks(views[r]))
	}
	plain := !fromTiles && p.Dropout == 0 && !views.numbered()

	v := variants[slices.IndexFunc(variants, func(v variant) bool {
		return slices.Contains(v.types, p.Q.Type) && (v.score == p.Score.Name || v.score == anyScore) &&
			(packed || v.run == 1) && (plain || !v.plain || v.score == anyScore) && v.leastWidth <= widest && widest <= mostLanes*v.laneColumns()
	})]
	return kernel{v, sparse.LanesFor(widest, v.laneColumns(), v.batch, mostLanes)}
}

func (v variant) nameOf(of pass, t num.Type) string {
	return "attention_" + string(of) + "_" + v.name + "_" + t.String()
}

func (v variant) laneColumns() int { return v.run * v.runs }

// partLen is the room for a partial sum: no pass sums more than two rows.
func (k kernel) partLen() int { return k.lanes * 2 * k.laneColumns() }
