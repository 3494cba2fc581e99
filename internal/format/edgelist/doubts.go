package edgelist

import (
	"fmt"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// checkFirstNames refuses a first edge that may as well be a header: in a file of
// nothing but words, one whose two names never come again.
func (e *reader) checkFirstNames() error {
	c, isFirst := e.columns, func(node int32) bool { return node < 2 }
	if !e.options.Names || c.Header != nil || slices.Contains(c.Numeric, true) || e.options.Columns.Source != "" || len(e.Source) < 2 ||
		e.Target[0] == 0 || slices.ContainsFunc(e.Source[1:], isFirst) || slices.ContainsFunc(e.Target[1:], isFirst) {
		return nil
	}
	return c.At(e.firstLine, c.Doubt(fmt.Sprintf("%s and %s may be an edge or a header", fileio.Quote(e.Names[0]), fileio.Quote(e.Names[1])),
		Columns{Source: c.Name(e.source), Target: c.Name(e.target)}, Columns{Source: e.Names[0], Target: e.Names[1]}))
}

// weightByPlace tells whether only its place says that a column is the weight.
func (e *reader) weightByPlace() bool {
	return len(e.Weight) > 0 && e.columns.Header == nil && e.options.Columns.Weight == "" && !e.weights.attributes && konectFormat(e.columns.Comments) == ""
}

// checkFirstNumbers refuses a first edge that may as well be the size line of a Matrix
// Market file that has lost its banner.
func (e *reader) checkFirstNumbers() error {
	within := func(ids []int32) bool { return slices.Min(ids) > 0 && slices.Max(ids) == ids[0] }
	if !e.weightByPlace() || e.sized || len(e.Weight) < 2 || e.Weight[0] != float64(len(e.Weight)-1) || !within(e.Source) || !within(e.Target) {
		return nil
	}
	return e.columns.At(e.firstLine, errs.Argument("this may be an edge or the size of a matrix: "+
		"start the file with the header \"source target weight\" or with a %%%%MatrixMarket banner"))
}

// checkNoTimes refuses weights that are all years, or dates such as 20240131, or
// seconds since 1970 or finer.
func (e *reader) checkNoTimes() error {
	if !e.weightByPlace() {
		return nil
	}
	least, most := slices.Min(e.Weight), slices.Max(e.Weight)
	whole := !slices.ContainsFunc(e.Weight, func(w float64) bool { return w != math.Trunc(w) })
	if whole && (least >= 1800 && most <= 2100 || least >= 18e6 && most <= 21e6) || least >= 1e8 && most < 1e19 {
		column := e.columns.Name(e.weights.column)
		asTime := Columns{Ignore: []string{column}}
		if e.options.Times {
			asTime = Columns{Time: column}
		}
		return e.columns.At(e.firstLine, e.columns.Doubt(fmt.Sprintf("%s may be a weight or a time, and no header says which", fileio.Quote(e.columns.Sample[0][e.weights.column])),
			Columns{Weight: column}, asTime))
	}
	return nil
}

// mayBeTwoKinds tells whether a number is both a source and a target, in columns whose
// names may be of two kinds of node. A word that is both shows that they are of one.
func (e *reader) mayBeTwoKinds() bool {
	if len(e.Source) == 0 || e.options.Columns.Source != "" && e.options.Columns.Target != "" || e.columns.OneKind(e.columns.Of(role.Source), e.columns.Of(role.Target)) {
		return false
	}
	sources := map[int32]bool{}
	for _, node := range e.Source {
		sources[node] = true
	}
	return slices.ContainsFunc(e.Target, func(node int32) bool {
		return sources[node] && (!e.options.Names || table.IsNumber(e.Names[node]))
	})
}
