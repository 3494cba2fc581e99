package sparse

import (
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/num"
)

var surveyKernels cuda.Module

// facts is what the host knows of a structure by rows, or by columns, to choose a GPU's launches. They are settled
// when a pattern is made, so no later call waits for them, and every call on it takes the same way.
type facts struct {
	filled int // rows with entries, or unknown
	// Local tells that most entries lie near the diagonal, so that neighbouring
	// rows gather the same rows.
	Local bool
}

const unknown = -1

// An entry is local if its column is this close to the diagonal: so many rows
// of a gathered operand stay in the caches.
//
//cuda:shared
const localReach = 2048

func isLocal(row, col, rows, cols int) bool {
	return max(col*rows-row*cols, row*cols-col*rows) < localReach*rows
}

// presumed returns the facts of a structure that nothing has looked at. Among few columns most entries are local by chance.
func presumed(cols int) facts { return facts{unknown, cols <= 3*localReach} }

// findings is what a survey counts. See findings.cuh.
type findings struct {
	entries, sinceBadEdge, lopsided int32
	filled, local                   [2]int32
}

const findingsWords = int(unsafe.Sizeof(findings{}) / 4)

func (f *findings) facts(side int) facts {
	return facts{int(f.filled[side]), 2*int(f.local[side]) > int(f.filled[side])}
}

// survey is a look at a structure on a GPU, by a maker that waits anyway.
type survey struct {
	findings core.View
}

//cuda:shared
type surveyArgs struct {
	rows                      Rows
	count                     Count
	findings, samples, values cuda.Ptr
	words, cols               int64
}

func newSurvey(c *core.Call) survey {
	v := survey{c.Scratch(num.Int32, findingsWords)}
	c.Clear(v.findings)
	return v
}

func (v survey) args(s Structure) surveyArgs {
	return surveyArgs{rows: s.Device(), count: s.Count(), findings: v.findings.Ptr(), cols: int64(s.Cols)}
}

// queueRows looks at the rows of s, which needs no plan.
func (v survey) queueRows(c *core.Call, s Structure) {
	core.Launch(c, &surveyKernels, "survey_counts", EachOf(s.Rows+1), v.args(s))
}

// queueMirrors looks at the symmetry of the planned and square s, and of its contiguous values if they are present.
func (v survey) queueMirrors(c *core.Call, s Structure, values core.View) {
	args := v.args(s)
	args.values, args.words = values.Ptr(), int64(wordsOf(values))
	core.Launch(c, &surveyKernels, "survey_mirrors", EachOf(s.Entries), args)
}

// fewColumns tells whether a word for each column takes no more than the structure itself.
func fewColumns(rows, cols, entries int) bool { return cols <= rows+entries }

// queue looks at all of s, which needs no plan.
func (v survey) queue(c *core.Call, s Structure) {
	s.facts = presumed(s.Cols)
	s.marks, s.order = c.Scratch(num.Int32, 2*s.words()), c.Scratch(num.Int32, s.Rows+1)
	queuePlan(c, s)
	if s.Rows == s.Cols {
		v.queueMirrors(c, s, core.View{})
	}
	args, lines := v.args(s), s.Rows
	if fewColumns(s.Rows, s.Cols, s.Entries) {
		samples := c.Scratch(num.Int32, s.Cols)
		c.Clear(samples)
		args.samples, lines = samples.Ptr(), max(s.Rows, s.Cols)
		core.Launch(c, &surveyKernels, "survey_columns", EachOf(s.Entries), args)
	}
	core.Launch(c, &surveyKernels, "survey_counts", EachOf(lines+1), args)
}

// read waits for the findings.
func (v survey) read(c *core.Call) (f findings) {
	core.Download(c, unsafe.Slice(&f.entries, findingsWords), v.findings)
	return f
}

// learn takes the findings of a survey of all of the new s.
func (s *shared) learn(f findings) {
	s.facts[0], s.symmetric = f.facts(0), s.rows == s.cols && f.lopsided == 0
	if s.symmetric {
		s.facts[1] = s.facts[0]
	} else if f.filled[1] > 0 {
		s.facts[1] = f.facts(1)
	}
}

// surveyOnHost finds what a survey does, but takes the columns to be as local as the rows.
func surveyOnHost(r HostRows, cols int) (f findings) {
	rows := len(r.RowPtr) - 1
	for row := range rows {
		if lo, hi := int(r.RowPtr[row]), int(r.RowPtr[row+1]); lo < hi {
			f.filled[0]++
			f.local[0] += Flag(isLocal(row, int(r.ColIdx[lo+row%(hi-lo)]), rows, cols))
		}
	}
	if f.lopsided = Flag(rows != cols || !mirroredCPU(r, core.View{})); f.lopsided != 0 && fewColumns(rows, cols, len(r.ColIdx)) {
		seen := make([]bool, cols)
		for _, col := range r.ColIdx {
			f.filled[1], seen[col] = f.filled[1]+Flag(!seen[col]), true
		}
		f.local[1] = f.filled[1] * Flag(f.facts(0).Local)
	}
	return f
}
