package table

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// Numbers is a column of numbers that is being read.
//
// It takes a decimal point or comma, marks between thousands, a Unicode minus, the
// brackets of accounting, and one currency sign or % that the whole column has.
// What "1,250" means is settled by the other numbers of the column, then by those of
// the table, and then by the separator.
type Numbers[F float32 | float64] struct {
	table  *Table
	what   string
	values []F

	mark    mark // that a cell has shown beyond doubt
	hasUnit bool // whether unit is settled, which a bare zero does not do
	unit    string
	doubts  *doubts[F]
}

// doubts is the cells of a column that may be fractions or thousands.
type doubts[F float32 | float64] struct {
	cells []doubt[F]
	first [bothMarks]example // by their mark
}

type doubt[F float32 | float64] struct {
	index     int
	thousands F
	mark      mark
}

type example struct {
	cell string
	line int
}

// NewNumbers starts a column of t. Errors call a cell of it what.
func NewNumbers[F float32 | float64](t *Table, what string) *Numbers[F] {
	return &Numbers[F]{table: t, what: what}
}

// Add reads a cell of the given line, which its error names.
func (c *Numbers[F]) Add(cell string, line int) error {
	if v, ok := c.parsePlain(cell); ok {
		c.values = append(c.values, v)
		return nil
	}
	n, ok := parseNumeral(cell)
	v, err := parseFloat[F](n.plain, n.unit)
	if !ok || err != nil {
		return c.table.At(line, notNumber(c.what, cell, ok && errors.Is(err, strconv.ErrRange), bitsOf[F]()))
	}
	if (n.unit != c.unit || !c.hasUnit) && (n.unit != "" || v != 0 && !math.IsNaN(float64(v))) {
		if c.hasUnit {
			return c.table.At(line, errs.Argument("the %s %s has another unit than those above it: write them all without units", c.what, fileio.Quote(cell)))
		}
		c.unit, c.hasUnit = strings.Clone(n.unit), true
	}
	switch {
	case n.mark == 0 || n.mark == c.mark:
	case n.ambiguous:
		c.doubt(n, example{cell, line})
	case c.mark != 0:
		return c.table.At(line, errs.Argument("the %s %s has another decimal mark than those above it: write them all with a point, and no marks for thousands",
			c.what, fileio.Quote(cell)))
	default:
		c.mark = n.mark
		c.table.marks |= n.mark
	}
	c.values = append(c.values, v)
	return nil
}

// parsePlain reads a cell that needs only strconv, and shows nothing new about the column.
func (c *Numbers[F]) parsePlain(cell string) (F, bool) {
	if !c.hasUnit || c.unit != "" || c.mark == comma {
		return 0, false
	}
	for k := range len(cell) {
		// Letters are left out because Go alone reads hexadecimal floats and underscores.
		if b := cell[k]; b > '9' || b < '-' || c.mark != point && b == '.' {
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(cell, bitsOf[F]())
	return F(v), err == nil
}

// AddMissing appends NaN.
func (c *Numbers[F]) AddMissing() { c.values = append(c.values, F(math.NaN())) }

func (c *Numbers[F]) doubt(n numeral, at example) {
	if c.doubts == nil {
		c.doubts = new(doubts[F])
	}
	if first := &c.doubts.first[n.mark]; first.cell == "" {
		*first = example{strings.Clone(at.cell), at.line}
	}
	thousands, _ := parseFloat[F](strings.Replace(n.plain, ".", "", 1), n.unit) // It has at most six digits.
	c.doubts.cells = append(c.doubts.cells, doubt[F]{len(c.values), thousands, n.mark})
}

// Values returns the column. Call it once every column of the table has been added.
func (c *Numbers[F]) Values() ([]F, error) {
	if c.doubts == nil {
		return c.values, nil
	}
	decimal := c.mark
	if decimal == 0 {
		decimal = c.table.marks
	}
	if decimal != point && decimal != comma {
		// The separator vouches for its usual mark, but does not make thousands of the other.
		decimal = c.table.usualMark()
		if first := c.doubts.first[decimal^bothMarks]; first.cell != "" {
			return nil, c.table.At(first.line, first.ambiguity())
		}
	}
	for _, d := range c.doubts.cells {
		if d.mark != decimal {
			c.values[d.index] = d.thousands
		}
	}
	c.doubts = nil
	return c.values, nil
}

func (t *Table) usualMark() mark {
	if t.separator == ';' {
		return comma
	}
	return point
}

func (e example) ambiguity() error {
	k := strings.IndexAny(e.cell, ".,")
	return errs.Argument("%s may be a fraction or thousands: write %s or %s",
		fileio.Quote(e.cell), e.cell[:k+4]+"0"+e.cell[k+4:], e.cell[:k]+e.cell[k+1:])
}

func bitsOf[F float32 | float64]() int { return 8 * int(unsafe.Sizeof(F(0))) }

// parseFloat rounds a percentage once, like any other number.
func parseFloat[F float32 | float64](plain, unit string) (F, error) {
	if unit == "%" {
		plain += "e-2"
	}
	v, err := strconv.ParseFloat(plain, bitsOf[F]())
	return F(v), err
}

func notNumber(what, cell string, tooLarge bool, bits int) error {
	switch {
	case cell == "":
		return errs.Argument("the %s is missing", what)
	case tooLarge:
		return errs.Argument("the %s %s is too large for float%d", what, fileio.Quote(cell), bits)
	}
	return errs.Argument("the %s is %s, want a number", what, fileio.Quote(cell))
}
