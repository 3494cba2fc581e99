package mtx

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

// parser turns lines of data into triplets. Of an array it gives only the values,
// because their positions depend on the blocks before.
type parser[T num.Float] struct {
	header
	hasValues, exact bool
	elem             num.Type
}

// parseBlock parses b.text, which may list at most the given number of entries.
func (p parser[T]) parseBlock(b *block[T], most int64) {
	b.entries, b.listed, b.err = coo.Triplets[T, int32]{}, 0, nil
	line, one := b.firstLine-1, num.Round[T](1)
	for rest := b.text; len(rest) > 0; {
		line++
		if b.listed > 0 && b.listed < most {
			if length := p.parsePlain(&b.entries, rest, one); length > 0 {
				rest = rest[length:]
				b.listed++
				continue
			}
		}
		var text []byte
		text, rest, _ = bytes.Cut(rest, []byte{'\n'})
		if text = skipSpace(text); len(text) == 0 || text[0] == '%' {
			continue
		}
		if b.listed == most {
			b.err = fileio.AtLine(line, errs.Argument("there are more entries than the %d of the size line", p.listed))
			return
		}
		if b.listed == 0 && !p.array {
			b.entries = p.allocate(int(min(int64(b.lines+1), most)))
		}
		if err := p.parseLine(&b.entries, text, one); err != nil {
			b.err = fileio.AtLine(line, err)
			return
		}
		b.listed++
	}
}

// allocate returns room for n listed entries and their mirror images.
func (p *parser[T]) allocate(n int) coo.Triplets[T, int32] {
	if p.mirror != 0 {
		n *= 2
	}
	t := coo.Triplets[T, int32]{Row: make([]int32, 0, n), Col: make([]int32, 0, n)}
	if p.hasValues {
		t.Values = make([]T, 0, n)
	}
	return t
}

// add appends an entry to t, and its mirror image if it has one.
func (p *parser[T]) add(t *coo.Triplets[T, int32], i, j int32, value T) {
	t.Row, t.Col = append(t.Row, i), append(t.Col, j)
	if p.hasValues {
		t.Values = append(t.Values, value)
	}
	if p.mirror == 0 || i == j {
		return
	}
	if p.mirror < 0 {
		value = num.Round[T](-num.Widen(value))
	}
	t.Row, t.Col = append(t.Row, j), append(t.Col, i)
	if p.hasValues {
		t.Values = append(t.Values, value)
	}
}

// parsePlain is a short cut past parseLine, for an entry as programs write it: usual
// numbers, single spaces and no comment. It returns the length of the line at the
// front of text, or 0, having added nothing, if that is any other.
func (p *parser[T]) parsePlain(t *coo.Triplets[T, int32], text []byte, value T) (k int) {
	var i, j uint64
	if !p.array {
		if i, k = cutDigits(text, 0, 0); k == len(text) || text[k] != ' ' || k > maxDigits {
			return 0
		}
		j, k = cutDigits(text, k+1, 0)
		if k > maxDigits || i-1 >= uint64(p.rows) || j-1 >= uint64(p.cols) || p.mirror < 0 && i == j {
			return 0
		}
		if !p.pattern && k < len(text) && text[k] == ' ' {
			k++
		} else if !p.pattern {
			return 0
		}
	}
	if !p.pattern {
		v, length := cutDecimal(text[k:], p.elem == num.Float32)
		// Below this no type overflows, and no whole number is rounded.
		safe := float64(1 << 53)
		if p.elem == num.Float16 {
			safe = 65504
		}
		if length == 0 || math.Abs(v) >= safe {
			return 0
		}
		switch to := any(&value).(type) {
		case *float64:
			*to = v
		case *float32:
			*to = float32(v)
		default:
			value = num.Round[T](v)
		}
		k += length
	}
	if k < len(text) && text[k] == '\r' {
		k++
	}
	if k == len(text) || text[k] != '\n' {
		return 0
	}
	if p.array {
		t.Values = append(t.Values, value)
	} else {
		p.add(t, int32(i-1), int32(j-1), value)
	}
	return k + 1
}

// parseLine adds the entry on a line to t. In a pattern it takes the given value.
func (p *parser[T]) parseLine(t *coo.Triplets[T, int32], text []byte, value T) (err error) {
	var i, j int32
	if !p.array {
		if i, text, err = parseIndex(text, "row", p.rows); err != nil {
			return err
		}
		if j, text, err = parseIndex(text, "column", p.cols); err != nil {
			return err
		}
	}
	if !p.pattern {
		if value, text, err = p.parseValue(text); err != nil {
			return err
		}
	}
	switch {
	case len(text) > 0 && text[0] != '%':
		return errs.Argument("%s follows the entry, which is more than the banner allows", fileio.Quote(bytes.TrimSpace(text)))
	case p.array:
		t.Values = append(t.Values, value)
	case p.mirror < 0 && i == j && num.Widen(value) != 0:
		return errs.Argument("a skew-symmetric matrix cannot have %v on its diagonal", value)
	default:
		p.add(t, i, j, value)
	}
	return nil
}

// parseIndex reads a number from 1 to n off the front of text, and returns one less.
func parseIndex(text []byte, name string, n int64) (index int32, rest []byte, err error) {
	var v int64
	k := 0
	for ; k < len(text) && text[k]-'0' <= 9 && v <= n; k++ {
		v = 10*v + int64(text[k]-'0')
	}
	if v >= 1 && v <= n && (k == len(text) || isSpace(text[k])) {
		return int32(v - 1), skipSpace(text[k:]), nil
	}
	if len(text) == 0 {
		return 0, nil, errs.Argument("the %s is missing", name)
	}
	word, _ := cutWord(text)
	return 0, nil, errs.Argument("the %s is %s, want a whole number from 1 to %d", name, fileio.Quote(word), n)
}

// fortranExponent rewrites 1.5D+03, as Fortran prints a double.
var fortranExponent = strings.NewReplacer("D", "e", "d", "e")

// parseValue reads a number off the front of text.
func (p *parser[T]) parseValue(text []byte) (value T, rest []byte, err error) {
	word, rest := cutWord(text)
	if len(word) == 0 {
		return value, nil, errs.Argument("the value is missing")
	}
	bits := 64
	if p.elem == num.Float32 {
		bits = 32 // A way through float64 would round twice.
	}
	v, err := strconv.ParseFloat(string(word), bits)
	if errors.Is(err, strconv.ErrSyntax) {
		v, err = strconv.ParseFloat(fortranExponent.Replace(string(word)), bits)
	}
	value = num.Round[T](v)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return value, nil, errs.Argument("the value %s is not a number", fileio.Quote(word))
	case err != nil, p.elem.Size() == 2 && math.IsInf(num.Widen(value), 0) && !math.IsInf(v, 0):
		return value, nil, errs.Argument("the value %s is too large for %T", fileio.Quote(word), value)
	case p.exact:
		return value, rest, fileio.CheckExact(word, v)
	}
	return value, rest, nil
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func skipSpace(text []byte) []byte {
	for len(text) > 0 && isSpace(text[0]) {
		text = text[1:]
	}
	return text
}

// cutWord returns text up to its first space, and text from the next word on.
func cutWord(text []byte) (word, rest []byte) {
	k := 0
	for k < len(text) && !isSpace(text[k]) {
		k++
	}
	return text[:k], skipSpace(text[k:])
}
