package table

import (
	"regexp"
	"strings"
)

// IsMissing reports whether a cell is empty, or holds what a program writes for no value.
func IsMissing(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "None", "<NA>", "NaT", `\N`, "?",
		"#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", // A spreadsheet's formula failed.
		"-", "–", "—", "\x96", "\x97": // The last two are the dashes of Windows-1252.
		return true
	}
	return false
}

// Boolean reads true, false, yes or no, in any case.
func Boolean(cell string) (value, ok bool) {
	is := func(word string) bool { return len(cell) == len(word) && strings.EqualFold(cell, word) }
	value = is("true") || is("yes")
	return value, value || is("false") || is("no")
}

var negativeNumber = regexp.MustCompile(`^-[1-9][0-9]{0,14}$`)

// AsText puts an apostrophe before a name that a spreadsheet would run as a formula.
// A short number such as −1 is none, and shows there as it is written.
//
// [Open] takes the apostrophe off again, so a name that looks marked already gets another.
func AsText(name string) string {
	if isFormula(name) {
		return "'" + name
	}
	return name
}

// fromText undoes AsText.
func fromText(cell string) string {
	if cell != "" && cell[0] == '\'' && isFormula(cell) {
		return cell[1:]
	}
	return cell
}

func isFormula(name string) bool {
	start := strings.TrimLeft(name, "' ")
	return start != "" && strings.IndexByte("=+-@\t\r\n", start[0]) >= 0 && !negativeNumber.MatchString(start)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
