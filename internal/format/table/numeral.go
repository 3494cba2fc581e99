package table

import (
	"errors"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mark is a set of decimal marks.
type mark uint8

const (
	point mark = 1 << iota
	comma
	bothMarks = point | comma
)

// numeral is a number as people write it, taken apart.
type numeral struct {
	plain string // as strconv reads it
	unit  string // a currency sign or %, if any
	mark  mark   // the decimal mark that it has, or that its thousands imply
	// ambiguous says that the mark may as well part thousands, as in "1,250".
	ambiguous bool
}

// IsNumber reports whether [Numbers.Add] may take a cell.
func IsNumber(cell string) bool {
	n, ok := parseNumeral(cell)
	if !ok {
		return false
	}
	_, err := strconv.ParseFloat(n.plain, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

// parseNumeral leaves the last word on the syntax to strconv.
func parseNumeral(cell string) (n numeral, ok bool) {
	points, digits := 0, 0
	for k := range len(cell) {
		switch c := cell[k]; {
		case isDigit(c):
			digits++
		case c == '.':
			points++
		case c != '-' && c != '+' && c|' ' != 'e':
			return parseFormatted(cell)
		}
	}
	switch {
	case points > 1 || strings.HasSuffix(cell, "-"):
		return parseFormatted(cell)
	case points == 1:
		return numeral{plain: cell, mark: point, ambiguous: mayBeThousands(cell)}, digits > 0
	}
	return numeral{plain: cell}, digits > 0
}

// mayBeThousands reports whether a number with one point has the form of "1.250".
func mayBeThousands(plain string) bool {
	k := len(plain) - 4
	if k < 1 || plain[k] != '.' || !isDigits(plain[k+1:]) {
		return false
	}
	whole := strings.TrimLeft(plain[:k], "+-")
	return whole != "" && len(whole) <= 3 && whole[0] != '0'
}

func isDigits(text string) bool {
	for k := range len(text) {
		if !isDigit(text[k]) {
			return false
		}
	}
	return true
}

// parseFormatted reads what a spreadsheet shows: "-$1,250.50", "(1 250,5)" or "12,5 %".
func parseFormatted(cell string) (n numeral, ok bool) {
	first, end := 0, len(cell)
	for first < end && !isDigit(cell[first]) && cell[first] != '.' {
		first++
	}
	for first < end && !isDigit(cell[end-1]) {
		end--
	}
	if first == end {
		word := strings.TrimLeft(cell, "+-")
		return numeral{plain: cell}, strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") || strings.EqualFold(cell, "nan")
	}
	before, digits, after := cell[:first], cell[first:end], cell[end:]
	sign := ""
	if before != "" || after != "" {
		if sign, n.unit, ok = parseAffixes(before, after); !ok {
			return n, false
		}
	}
	exponent := ""
	if k := strings.IndexAny(digits, "eE"); k >= 0 {
		digits, exponent = digits[:k], digits[k:]
	}
	whole, fraction := digits, ""
	if k := strings.LastIndexAny(digits, ".,"); k >= 0 {
		if n.mark = point; digits[k] == ',' {
			n.mark = comma
		}
		if strings.IndexByte(digits, digits[k]) < k {
			n.mark ^= bothMarks // A mark that comes twice parts thousands.
		} else {
			whole, fraction = digits[:k], digits[k:]
		}
	}
	grouped := !isDigits(whole)
	if grouped {
		if whole, ok = ungroup(whole); !ok {
			return n, false
		}
	}
	if fraction == "" {
		n.plain = sign + whole + exponent
	} else {
		n.plain = sign + whole + "." + fraction[1:] + exponent
	}
	n.ambiguous = !grouped && mayBeThousands(n.plain)
	return n, !strings.Contains(n.plain, "_") && (fraction == "" || isDigits(fraction[1:]))
}

// parseAffixes reads what stands around the digits.
func parseAffixes(before, after string) (sign, unit string, ok bool) {
	switch {
	case strings.Contains(before, "(") && strings.Contains(after, ")"):
		sign, before, after = "-", strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
	case strings.Contains(before, "-"):
		sign, before = "-", strings.Replace(before, "-", "", 1)
	case strings.HasSuffix(after, "-"):
		sign, after = "-", strings.TrimSuffix(after, "-")
	case strings.Contains(before, "−"):
		sign, before = "-", strings.Replace(before, "−", "", 1)
	default:
		before = strings.TrimPrefix(before, "+")
	}
	before, after = trimSpaces(before), trimSpaces(after)
	unit = before + after
	r, size := utf8.DecodeRuneInString(unit)
	switch unit {
	case "", "\x80", "\xa3", "\xa5": // These are €, £ and ¥ in Windows-1252.
		return sign, unit, true
	case "%":
		return sign, unit, before == ""
	}
	return sign, unit, size == len(unit) && unicode.Is(unicode.Sc, r)
}

// cutSpace takes a space off the front of text. Spreadsheets format numbers with no-break
// and thin ones, and the last here is the no-break space of Windows-1252.
func cutSpace(text string) (rest string, found bool) {
	for _, space := range [...]string{" ", "\u00a0", "\u202f", "\u2009", "\xa0"} {
		if rest, found = strings.CutPrefix(text, space); found {
			break
		}
	}
	return rest, found
}

func trimSpaces(text string) string {
	kept := ""
	for text != "" && len(kept) <= utf8.UTFMax {
		var found bool
		if text, found = cutSpace(text); !found {
			kept, text = kept+text[:1], text[1:]
		}
	}
	return kept
}

// ungroup takes out the marks between thousands, which must all be the same. With
// commas, the groups may also be India's: 1,25,000.
func ungroup(whole string) (digits string, ok bool) {
	rest := strings.TrimLeft(whole, "0123456789")
	lead := len(whole) - len(rest)
	between := rest[:max(0, strings.IndexAny(rest, "0123456789"))]
	switch more, isSpace := cutSpace(between); {
	case lead == 0 || lead > 3 || whole[0] == '0':
		return "", false
	case isSpace && more == "", between == ",", between == ".", between == "'", between == "’", between == "\x92":
	default:
		return "", false
	}
	groups := strings.Split(whole, between)
	size := len(groups[1])
	for k, group := range groups[1:] {
		if k == len(groups)-2 && size == 2 && between == "," && lead < 3 {
			size = 3
		}
		if len(group) != size || !isDigits(group) {
			return "", false
		}
	}
	return strings.Join(groups, ""), size == 3
}
