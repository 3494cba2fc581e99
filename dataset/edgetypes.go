package dataset

import (
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// lines returns the number of rows of data.
func (e *edgeFile) lines() int { return len(e.Source) - len(e.Reversed) }

// edgeType returns the edges of the file, followed by any reverses that it implies, once their ids are matched.
func (d *dataFolder) edgeType(g *Graph, e *edgeFile) EdgeType {
	t := EdgeType{Name: e.name, From: slices.Index(d.nodeTypes, e.types[0]), To: slices.Index(d.nodeTypes, e.types[1])}
	nodes := func(end, nodeType int, names []int32) []int32 {
		return shifted(ids.Pick(e.ends[end].nodes, ids.Pick(e.places[end], names)), g.first(nodeType))
	}
	t.Source, t.Target = nodes(0, t.From, e.Source), nodes(1, t.To, e.Target)
	if len(e.Weight) > 0 {
		t.Weight = e.Weight
	}
	return t
}

// complete cuts t down to the lines of the file, and adds the rest of their columns.
func (e *edgeFile) complete(t *EdgeType, options Options) (err error) {
	lines := e.lines()
	t.Source, t.Target, t.Weight = t.Source[:lines], t.Target[:lines], t.Weight[:min(lines, len(t.Weight))]
	if t.Time, err = e.times(); err != nil {
		return err
	}
	if options.Task == Link || !options.NoLabels {
		parts, err := e.sheet.readSplit(nil, lines, func(row int) int32 { return int32(row) }, func(int32) string { return "the edge" })
		if err != nil {
			return err
		}
		deal(parts, t.splits())
	}
	// The graph's own EdgeFeatures encode the same columns for other rows.
	var features []*feature
	rows := count(0, lines)
	for _, f := range e.features {
		own := *f
		own.rows, features = rows, append(features, &own)
	}
	t.Features, err = encodeFeatures(lines, features, options.MemoryLimit)
	return err
}

// times returns nil if the edges have none.
func (e *edgeFile) times() ([]float64, error) {
	s, k := e.sheet, e.sheet.Of(role.Time)
	if k < 0 {
		return nil, nil
	}
	dates, numbers := kindOf(s.Sampled(k)) == Date, table.NewNumbers[float64](s.Table, "time")
	err := s.eachCell(k, func(row int, cell string) error {
		switch {
		case table.IsMissing(cell):
			return errs.Argument("the time is missing")
		case dates:
			return nil
		}
		return numbers.Add(cell, s.lines[row])
	})
	if err != nil {
		return nil, err
	}
	if dates {
		seconds, bad, err := table.Dates(slices.Collect(s.cells(k)))
		return seconds, s.At(s.lines[bad], errs.In("the column "+fileio.Quote(s.Name(k)), err))
	}
	times, err := numbers.Values()
	if row := slices.IndexFunc(times, func(t float64) bool { return t-t != 0 }); row >= 0 {
		return nil, s.At(s.lines[row], errs.Argument("the time is %v, want a finite number", times[row]))
	}
	return times, err
}
