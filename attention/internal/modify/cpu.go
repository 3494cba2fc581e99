package modify

import (
	"math"
	"slices"
	"sync"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/kernel/expr"
	"github.com/edgewise-go/edgewise/internal/kernel/interp"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Evaluator is a formula for one pass on the CPU. Any goroutine may use it.
type Evaluator[F num.Native] struct {
	Formula
	expr.Want
	programs expr.Gathering
	checks   [expr.TableAxes]core.HostIndexCheck
	rooms    sync.Pool
}

// NewEvaluator returns nil if there is no formula.
func NewEvaluator[F num.Native](c *core.Call, f Formula, want expr.Want) *Evaluator[F] {
	if !f.Present() {
		return nil
	}
	e := &Evaluator[F]{Formula: f, Want: want, programs: f.Score.Gathering(want), rooms: sync.Pool{New: func() any { return new(room[F]) }}}
	for _, axis := range f.Score.Checks {
		e.checks[axis] = c.CheckHostIndex(f.checkOf(axis))
	}
	return e
}

// Entries are some entries of one head. The slices have an element for each.
type Entries[F num.Native] struct {
	Batch, Head   int
	Queries, Keys []int32
	Positions     []int32 // of all the head's queries, if the formula has them
	Barred        []int32 // lists those whose bias is −Inf
	Scores        []F     // are replaced by the formula's values
	// These receive the derivatives, and the elements of the table that the partial ones
	// are by. Those that the pass does not want hold anything.
	Slopes, Partials []F
	Elements         []int32
}

// room is the inputs of the programs, and some of their outputs.
type room[F num.Native] struct {
	inputs  [expr.GatheringInputs][]F
	outputs [expr.MaxTableRank][]F
	offsets []int32
}

func resize[E any](s *[]E, n int) []E {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

func (r *room[F]) results(outputs, n int) [][]F {
	for i := range outputs {
		resize(&r.outputs[i], n)
	}
	return r.outputs[:outputs]
}

// Apply evaluates the formula, and reports any index that is out of range.
func (e *Evaluator[F]) Apply(x Entries[F]) {
	r := e.rooms.Get().(*room[F])
	defer e.rooms.Put(r)
	e.place(r, x)
	for i, read := range e.Score.Reads {
		offsets := e.gather(r, i, e.Tables[read.Table], len(x.Scores))
		if e.Partial && i == e.Read {
			copy(x.Elements, offsets)
		}
	}
	interp.Compile[F](e.programs.Entry).Run([][]F{x.Scores, x.Slopes, x.Partials}, r.inputs[:])
	for _, i := range x.Barred {
		x.Scores[i] = F(math.Inf(-1))
	}
	if len(e.Score.Checks) > 0 && slices.ContainsFunc(x.Scores, isNaN) {
		e.report(r, x.Scores)
	}
}

func isNaN[F num.Native](v F) bool { return math.IsNaN(float64(v)) }

// place fills in the inputs, but for the reads.
func (e *Evaluator[F]) place(r *room[F], x Entries[F]) {
	n := len(x.Scores)
	copy(resize(&r.inputs[expr.Product], n), x.Scores)
	steady := func(input, v int) { resize(&r.inputs[input], 1)[0] = F(v) }
	steady(expr.Scale, 1)
	steady(expr.Batch, x.Batch)
	steady(expr.Head, x.Head)
	for _, axis := range e.Score.Checks {
		steady(expr.FirstSize+axis, e.Tables[axis/expr.MaxTableRank].Size(axis%expr.MaxTableRank))
	}
	if e.Uses(expr.Query) || e.Uses(expr.Key) {
		queries, keys, distances := resize(&r.inputs[expr.Query], n), resize(&r.inputs[expr.Key], n), resize(&r.inputs[expr.Distance], n)
		for i, query := range x.Queries {
			queries[i], keys[i] = F(int(query)+e.FirstQuery), F(x.Keys[i])
			if x.Positions != nil {
				queries[i] = F(x.Positions[query])
			}
			distances[i] = queries[i] - keys[i]
		}
	}
}

// gather fills in the input of a read, and returns its offsets. An index that is out of range
// reads element 0, and the programs know whether that matters.
func (e *Evaluator[F]) gather(r *room[F], read int, table core.View, n int) []int32 {
	p, offsets := e.programs.Indices[read], resize(&r.offsets, n)
	clear(offsets)
	indices := r.results(len(p.Outputs), n)
	if len(indices) > 0 {
		interp.Compile[F](p).Run(indices, r.inputs[:])
	}
	for axis, list := range indices {
		size := int32(table.Size(axis))
		for i, index := range list {
			if offsets[i] *= size; index >= 0 && index < F(size) {
				offsets[i] += int32(index)
			}
		}
	}
	values, elements := resize(&r.inputs[expr.FirstRead+read], n), core.Slice[float32](table)
	for i, offset := range offsets {
		values[i] = F(elements[offset])
	}
	return offsets
}

func (e *Evaluator[F]) report(r *room[F], values []F) {
	faults := r.results(2, len(values))
	interp.Compile[F](e.programs.Fault).Run(faults, r.inputs[:])
	for i, axis := range faults[0] {
		if index := float64(faults[1][i]); axis >= 0 && isNaN(values[i]) {
			if isNaN(index) {
				index = math.MinInt32
			}
			e.checks[int(axis)].Allows(int32(min(max(index, math.MinInt32), math.MaxInt32)))
			return
		}
	}
}
