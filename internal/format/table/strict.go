package table

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// Number reads a cell of the row being visited, with a decimal point or a decimal
// comma, as a float of 32 or 64 bits. Errors call the cell what.
//
// A file keeps to one of the two marks. If all that it has of the mark that is unusual
// for its separator could as well part thousands, as in "1,234", [Table.Each] fails at the end.
func (t *Table) Number(what, cell string, bits int) (float64, error) {
	v, err := parseNumber(cell, bits)
	switch {
	case cell == "":
		return 0, errs.Argument("the %s is missing", what)
	case errors.Is(err, strconv.ErrRange):
		return 0, errs.Argument("the %s %s is too large for float%d", what, fileio.Quote(cell), bits)
	case err != nil:
		return 0, errs.Argument("the %s is %s, want a number, without units or marks for thousands", what, fileio.Quote(cell))
	}
	return v, t.strict.note(cell, t.Line, t.separator)
}

func parseNumber(cell string, bits int) (float64, error) {
	// Go alone reads hexadecimal floats, and underscores in them.
	if strings.HasSuffix(cell, ",") || strings.HasPrefix(cell, ",") || strings.IndexByte(cell, 'x') >= 0 || strings.IndexByte(cell, '_') >= 0 {
		return 0, strconv.ErrSyntax
	}
	if digits, ok := strings.CutPrefix(cell, "−"); ok {
		cell = "-" + digits
	}
	return strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), bits)
}

// decimalMarks remembers which decimal mark a file has shown.
type decimalMarks struct {
	mark    byte
	example string
	line    int
	certain bool
}

var thousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)

func (d *decimalMarks) note(cell string, line int, separator byte) error {
	mark := byte('.')
	if strings.IndexByte(cell, mark) < 0 {
		if mark = ','; strings.IndexByte(cell, mark) < 0 {
			return nil
		}
	}
	if d.mark == 0 {
		*d = decimalMarks{mark, strings.Clone(cell), line, (mark == ',') == (separator == ';')}
	}
	if mark != d.mark {
		return errs.Argument("%s and %s of line %d have different decimal marks: write both with the same, and no marks for thousands",
			fileio.Quote(cell), fileio.Quote(d.example), d.line)
	}
	d.certain = d.certain || !thousands.MatchString(cell)
	return nil
}

func (d *decimalMarks) check() error {
	if d.mark == 0 || d.certain {
		return nil
	}
	return fileio.AtLine(d.line, errs.Argument("%s may be a fraction or thousands: write %s0 or %s",
		fileio.Quote(d.example), d.example, strings.ReplaceAll(d.example, string(d.mark), "")))
}

// Whole reads a whole number. It also takes "3.0", which pandas writes in a column
// that has gaps, and NumPy's "3.000e+00". It refuses "3.000", which may mean three
// thousand, and "1.23457E+06", which a spreadsheet has rounded.
func Whole(cell string) (int64, bool) {
	if cell == "" || cell[0] > '9' {
		return 0, false // A word would cost an error from strconv.
	}
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return n, true
	}
	if k := strings.IndexAny(cell, "eE"); k >= 0 {
		v, err := parseNumber(cell, 64)
		digits := len(strings.TrimLeft(cell[:k], "+-"))
		rounded := digits > 1 && math.Abs(v) >= math.Pow10(digits-1)
		return int64(v), err == nil && !rounded && v == math.Trunc(v) && math.Abs(v) <= 1<<53
	}
	for _, zero := range []string{".0", ".00", ",0", ",00"} {
		if digits, ok := strings.CutSuffix(cell, zero); ok {
			n, err := strconv.ParseInt(digits, 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}
