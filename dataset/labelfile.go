package dataset

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// labelFile is a file of a published set with the labels of a node or a graph on each line.
type labelFile struct {
	path, item string
	items      int

	// pandas wrote it, so that an empty line, nan or -1 is a label that is not known.
	pandas bool

	cols       int
	cells      []int32 // places in names
	names      vocabulary
	firstLines []int // of each of names, or in an array their first rows
}

// read returns a graph with only labels. Without a task, their values tell it.
func (f labelFile) read(options Options) (*Graph, error) {
	var err error
	if f.isArray() {
		err = f.scanArray(options)
	} else {
		err = withFile(f.path, func(r io.Reader) error { return f.scan(r, newBudget(options)) })
	}
	if err != nil {
		return nil, errs.In(f.path, err)
	}
	values := make([]float32, len(f.names.names))
	fraction := slices.IndexFunc(f.names.names, isFraction)
	for k, name := range f.names.names {
		v, err := strconv.ParseFloat(cmp.Or(name, "nan"), 32)
		if values[k] = float32(v); err != nil && (f.cols > 1 || fraction >= 0 || options.Task.hasTargets()) {
			return nil, f.at(k, errs.Argument("the label is %s, want a number", fileio.Quote(name)))
		}
	}
	own := Classify
	if f.cols > 1 || fraction >= 0 {
		own = taskOf(values)
	}
	g := &Graph{Task: cmp.Or(options.Task, own), Labels: slices.Repeat([]int32{NoLabel}, f.items)}
	switch {
	case g.Task.hasTargets():
		err = f.setTargets(g, values)
	case f.cols > 1:
		err = errs.Argument("%s: a %s has %d labels, %s", f.path, f.item, f.cols, needsTask(own))
	case fraction >= 0:
		err = f.at(fraction, errs.Argument("the label is %s, a quantity, %s", fileio.Quote(f.names.names[fraction]), needsTask(own)))
	default:
		if f.setClasses(g); options.Task == "" && scattered(g.Classes, f.items) {
			err = errs.Argument("%s: %d %ss have %d different labels: say what they are with -task regress or -task classify", f.path, f.items, f.item, g.Classes)
		}
	}
	return g, err
}

func (f *labelFile) isArray() bool { return strings.EqualFold(filepath.Ext(f.path), ".npz") }

// add returns the place in names of a label on some line.
func (f *labelFile) add(name string, line int) int32 {
	place := f.names.add(name)
	if len(f.firstLines) < len(f.names.names) {
		f.firstLines = append(f.firstLines, line)
	}
	return place
}

func (f *labelFile) at(name int, err error) error {
	if f.isArray() {
		return errs.In(fmt.Sprintf("%s: %s %d", f.path, f.item, f.firstLines[name]), err)
	}
	return errs.In(f.path, fileio.AtLine(f.firstLines[name], err))
}

// scan does not take the file for a table, which has no place for a line of empty cells.
func (f *labelFile) scan(r io.Reader, memory budget) error {
	content, err := fileio.Decompress(r)
	if err != nil {
		return err
	}
	lines, rows := bufio.NewScanner(fileio.Text(content)), 0
	lines.Buffer(nil, 1<<24)
	for line := 1; lines.Scan(); line++ {
		text := strings.TrimSpace(lines.Text())
		if text == "" && (!f.pandas || rows == f.items) {
			continue
		}
		cells := strings.Split(text, ",")
		switch f.cols, rows = cmp.Or(f.cols, len(cells)), rows+1; {
		case rows > f.items:
			err = errs.Shape("there are more lines than the %d %ss", f.items, f.item)
		case len(cells) != f.cols:
			err = errs.Argument("the line has %d values, want %d", len(cells), f.cols)
		default:
			err = memory.take(8 * len(cells))
		}
		if err != nil {
			return fileio.AtLine(line, err)
		}
		for _, cell := range cells {
			f.cells = append(f.cells, f.add(strings.Trim(cell, "\" \t"), line))
		}
	}
	if err := lines.Err(); err != nil {
		return fileio.ReadFailure(err)
	}
	if rows < f.items {
		return errs.Shape("it has %d lines, want one for each of the %d %ss", rows, f.items, f.item)
	}
	return nil
}

// setTargets takes the value of each of the names.
func (f *labelFile) setTargets(g *Graph, values []float32) error {
	if k := slices.IndexFunc(values, func(v float32) bool { return !g.Task.fits(v) }); k >= 0 {
		return f.at(k, errs.Argument("the label is %v, %s", values[k], g.Task.wanted()))
	}
	g.Targets, g.LabelNames = &Dense{f.items, f.cols, ids.Pick(values, f.cells)}, numerals(f.cols)
	return nil
}

func (f *labelFile) setClasses(g *Graph) {
	var classes vocabulary
	classOf := slices.Repeat([]int32{NoLabel}, len(f.names.names))
	for k, name := range f.names.names {
		if n, whole := wholeNumber(name); whole {
			name = strconv.Itoa(n)
		}
		if !f.pandas || !mayBeMissing(name) {
			classOf[k] = classes.add(name)
		}
	}
	g.LabelNames, g.Classes = classes.sorted(), len(classes.names)
	classes.renumber(classOf, g.LabelNames)
	copy(g.Labels, ids.Pick(classOf, f.cells))
}
