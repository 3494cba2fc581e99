package train

import (
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/format/table"
)

// encode returns the features of one node or edge, given its cells and its row of any matrix.
func (e encoding) encode(cells map[string]string, matrix []float32) (inputRow, error) {
	values, size := make([]float32, widthOf(e.Columns)), 0
	for _, c := range e.Columns {
		if c.Kind == dataset.Matrix {
			copy(values[c.at:][:c.Size], matrix[min(size, len(matrix)):])
			size += c.Size
			continue
		}
		cell, err := cellOf(cells, c.Name)
		if err == nil {
			err = c.encode(values, strings.TrimSpace(cell), e.Scaling)
		}
		if err != nil {
			return nil, errs.In("the column "+fileio.Quote(c.Name), err)
		}
	}
	if len(matrix) != size {
		return nil, errs.Shape("Matrix has %d numbers, and the model was trained on %d without names", len(matrix), size)
	}
	row, divisor := inputRow{}, e.Scaling.divisor(values)
	for j, v := range values {
		scaled := float64(e.Scaling.scale(v, j, divisor))
		if !finite(scaled) {
			return nil, errs.Argument("the features hold %v, which is not finite once it is scaled", v)
		}
		if scaled != 0 {
			row[j] = scaled
		}
	}
	return row, nil
}

// cellOf finds a column's cell, whatever the case and the padding of its name.
func cellOf(cells map[string]string, column string) (cell string, err error) {
	if cell, ok := cells[column]; ok {
		return cell, nil
	}
	found, column := 0, plain(column)
	for name, value := range cells {
		if plain(name) == column {
			found, cell = found+1, value
		}
	}
	if found != 1 {
		return "", errs.Argument("the model was trained on it, and Features has it %d times; a missing value is an empty one", found)
	}
	return cell, nil
}

// encode sets the part of a row that belongs to c.
func (c column) encode(row []float32, cell string, s scaling) (err error) {
	missing := table.IsMissing(cell)
	switch {
	case c.Kind == dataset.Category:
		var k int
		if k, err = c.category(cell); k >= 0 {
			row[c.at+k] = 1
		}
		missing = k < 0
	case missing:
		var ok bool
		if row[c.at], ok = c.filling(s); !ok {
			err = errs.Argument("it is missing, and the model has no value to fill it with")
		}
	default:
		row[c.at], err = c.number(cell)
	}
	if missing && c.Missing {
		row[c.flag()] = 1
	}
	return err
}

// category returns -1 for one that training never saw.
func (c column) category(cell string) (int, error) {
	if k := slices.Index(c.Categories, cell); k >= 0 || table.IsMissing(cell) {
		return k, nil
	}
	spelling := plain(cell)
	if k := slices.IndexFunc(c.Categories, func(known string) bool { return plain(known) == spelling }); k >= 0 {
		return -1, errs.Argument("it has %s, which in training was spelled %s", fileio.Quote(cell), fileio.Quote(c.Categories[k]))
	}
	return -1, nil
}

// number reads a cell as package dataset does.
func (c column) number(cell string) (float32, error) {
	if c.Kind == dataset.Date {
		seconds, _, err := table.Dates([]string{cell})
		if err != nil {
			return 0, err
		}
		return float32(seconds[0] / (24 * 60 * 60)), nil
	}
	if set, ok := table.Boolean(cell); ok && set {
		return 1, nil
	} else if ok {
		return 0, nil
	}
	numbers := table.NewNumbers[float32](new(table.Table), "value")
	if numbers.Add(cell, 1) == nil {
		if v, err := numbers.Values(); err == nil {
			return v[0], nil
		}
	}
	return 0, errs.Argument("it has %s, and needs a %s that can be read in only one way", fileio.Quote(cell), c.Kind)
}
