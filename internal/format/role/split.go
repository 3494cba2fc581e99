package role

import (
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// The parts of a split.
const (
	NoSplit int8 = iota - 1
	Train
	Val
	Test
)

var splitNames = map[string]int8{
	"train": Train, "training": Train, "val": Val, "valid": Val, "validation": Val, "dev": Val, "test": Test, "testing": Test,
	"none": NoSplit, "unlabeled": NoSplit, "unlabelled": NoSplit,
}

// ParseSplit reads a cell that names a part of a split.
func ParseSplit(cell string) (part int8, ok bool) {
	if part, ok = splitNames[strings.ToLower(cell)]; ok {
		return part, true
	}
	return NoSplit, table.IsMissing(cell)
}

// Mask returns the part of a split that a column such as "train_mask" marks, or NoSplit.
func (c *Columns) Mask(k int) int8 {
	rest := c.names[k].without("mask", "masks", "is", "in")
	if part, ok := ParseSplit(strings.Join(rest, " ")); ok {
		return part
	}
	return NoSplit
}

func (c *Columns) holdsSplit(k int) bool {
	named := false
	return c.sampled(k, func(cell string) bool {
		part, ok := ParseSplit(cell)
		named = named || part != NoSplit
		return ok
	}) && named
}

// findSplit takes one column that names the parts, or a mask for each part.
func findSplit(files []NodeFile) error {
	columns := among(files, func(f NodeFile) []int { return f.All(Split) })
	if columns != nil {
		return nil
	}
	columns = among(files, func(f NodeFile) []int {
		return f.where(func(k int) bool {
			return f.names[k].key == "split" || f.holdsSplit(k) && (f.names[k].has("set", "subset", "partition", "split") || f.hasTraining(k))
		})
	})
	masks := among(files, func(f NodeFile) []int {
		return f.where(func(k int) bool { return f.Mask(k) != NoSplit && f.sampled(k, isFlag) })
	})
	if len(masks) == 1 && masks[0].Holds != Split && len(masks[0].names[masks[0].column].words) == 1 {
		masks = nil // "train" alone may be a way to travel.
	}
	numbered := among(files, func(f NodeFile) []int {
		return f.where(func(k int) bool {
			return f.names[k].has("mask", "masks") && f.names[k].has("train", "val", "test") && f.Mask(k) == NoSplit
		})
	})
	switch all := slices.Concat(columns, masks); {
	case numbered != nil:
		p := numbered[0]
		return errs.In(p.Path, p.Doubt(fmt.Sprintf("%v is one of several splits: name the masks to use train_mask, val_mask and test_mask, and leave out the others", p),
			Given{Ignore: []string{p.Name(p.column)}}))
	case columns != nil && len(all) > 1:
		a, b := all[0], all[1]
		return errs.In(a.Path, a.Doubt(fmt.Sprintf("the split may be %v or %v", a, b), Given{Split: a.Name(a.column), Ignore: []string{b.Name(b.column)}}))
	default:
		for _, p := range all {
			p.set(Split, p.column)
		}
	}
	return nil
}

func (c *Columns) hasTraining(k int) bool {
	return slices.ContainsFunc(c.Sample, func(row []string) bool { part, _ := ParseSplit(row[k]); return part == Train })
}

func isFlag(cell string) bool { _, ok := ParseFlag(cell); return ok }

// ParseFlag reads a cell of a mask.
func ParseFlag(cell string) (set, ok bool) {
	if n, whole := table.Whole(cell); whole {
		return n == 1, n == 0 || n == 1
	}
	if table.IsMissing(cell) {
		return false, true
	}
	return table.Boolean(cell)
}
