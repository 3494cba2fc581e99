package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/role"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// readTargets gives g a target for each of the columns, or for each class in a lone column of lists.
func (n *nodeSet) readTargets(g *Graph, columns []*labelColumn, parts []int8) (err error) {
	task := n.options.Task
	if l := columns[0]; task == Multilabel && len(columns) == 1 && l.hasLists() {
		return errs.In(l.path, l.readLists(g, parts, n.options.MemoryLimit))
	}
	if g.Targets, err = unknownTargets(g.Nodes(), len(columns), n.options.MemoryLimit); err != nil {
		return errs.In(columns[0].path, err)
	}
	for j, l := range columns {
		values, err := l.values(task)
		if err != nil {
			return errs.In(l.path, err)
		}
		for row, v := range values {
			g.Targets.row(int(l.nodeOf(row)))[j] = v
		}
		g.LabelNames = append(g.LabelNames, strings.Clone(l.name()))
	}
	return nil
}

// refuseSeveral is the error about several columns of labels where one class is wanted.
func refuseSeveral(columns []*labelColumn) error {
	task := Multilabel
	for _, l := range columns {
		values, err := l.values(Regress)
		if err != nil {
			return errs.In(l.path, fmt.Errorf("there are %d labels, and several must each be 0 or 1 for -task multilabel, or a number for -task regress: %w", len(columns), err))
		}
		if taskOf(values) == Regress {
			task = Regress
		}
	}
	return errs.Argument("%s: a node has several labels, %s", columns[0].path, needsTask(task))
}

// values reads the column as numbers, with true as 1.
func (l *labelColumn) values(task Task) ([]float32, error) {
	s, numbers := l.sheet, l.sheet.fractions[l.column]
	if numbers == nil {
		numbers = table.NewNumbers[float32](s.Table, "label "+fileio.Quote(l.name()))
		if err := s.eachCell(l.column, func(row int, cell string) error { return addValue(numbers, cell, s.lines[row]) }); err != nil {
			return nil, err
		}
	}
	values, err := numbers.Values()
	if row := slices.IndexFunc(values, func(v float32) bool { return !task.fits(v) }); row >= 0 {
		return nil, s.At(s.lines[row], errs.Argument("the label %s is %v, %s", fileio.Quote(l.name()), values[row], task.wanted()))
	}
	return values, err
}

// hasLists tells a column that names classes from one of flags or of quantities.
func (l *labelColumn) hasLists() bool {
	if l.sheet.fractions[l.column] != nil {
		return false
	}
	lists := false
	for cell := range l.sheet.cells(l.column) {
		if isFraction(cell) && !strings.Contains(cell, ",") && !l.sheet.Categorical[l.column] {
			return false
		}
		_, isFlag := role.ParseFlag(cell)
		lists = lists || !isFlag
	}
	return lists
}

// readLists takes an empty cell for a list of no classes if its node is in a split, and else for an unknown one.
func (l *labelColumn) readLists(g *Graph, parts []int8, memoryLimit int64) (err error) {
	separator := l.separator()
	lists := make([][]int32, l.rows) // nil where unknown
	err = l.sheet.eachCell(l.column, func(row int, cell string) error {
		inSplit := parts != nil && parts[l.nodeOf(row)] != role.NoSplit
		switch {
		case cell == "" && !inSplit:
			return nil
		case cell == "" || l.sheet.Categorical[l.column]:
		case table.IsMissing(cell):
			return nil
		case mayBeMissing(cell):
			return l.doubt(row, fmt.Sprintf("the label %s may be a class, or stand for none or for one that is not known; "+
				"for none write [], and if it is not known leave it and any split of its nodes empty", fileio.Quote(cell)))
		}
		lists[row] = []int32{}
		for _, name := range splitList(cell, separator) {
			class := l.add(name, row)
			if l.uses[class].last == row {
				return errs.Argument("the list %s has %s twice; if it is a row of flags, give each its own column", fileio.Quote(cell), fileio.Quote(name))
			}
			l.uses[class].last, lists[row] = row, append(lists[row], class)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if g.LabelNames = l.names.sorted(); g.LabelNames == nil {
		return errs.Argument("the lists of the column %s are all empty", fileio.Quote(l.name()))
	}
	if !l.sheet.Categorical[l.column] {
		if err := l.checkNoTwins(g.LabelNames); err != nil {
			return err
		}
	}
	if g.Targets, err = unknownTargets(g.Nodes(), len(g.LabelNames), memoryLimit); err != nil {
		return err
	}
	places := count(0, len(g.LabelNames))
	l.names.renumber(places, g.LabelNames)
	for row, list := range lists {
		if list == nil {
			continue
		}
		targets := g.Targets.row(int(l.nodeOf(row)))
		clear(targets)
		for _, class := range list {
			targets[places[class]] = 1
		}
	}
	return nil
}

// separator returns the first of | and ; that any cell has, or else a comma.
func (l *labelColumn) separator() string {
	for _, separator := range []string{"|", ";"} {
		for cell := range l.sheet.cells(l.column) {
			if strings.Contains(cell, separator) {
				return separator
			}
		}
	}
	return ","
}

var quotedItem = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// splitList also reads a list in brackets, as Python, NumPy and JSON write it.
func splitList(cell, separator string) (names []string) {
	items := strings.Split(cell, separator)
	if strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") {
		inner := strings.TrimSpace(cell[1 : len(cell)-1])
		switch items = strings.Split(inner, separator); {
		case strings.IndexAny(inner, `'"`) == 0:
			items = quotedItem.FindAllString(inner, -1)
			for k, item := range items {
				items[k] = item[1 : len(item)-1]
			}
		case len(items) == 1 && numbers(strings.Fields(inner)) != nil:
			items = strings.Fields(inner)
		}
	}
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			names = append(names, tidy(item))
		}
	}
	return names
}
