package table

import (
	"strings"
	"unicode/utf8"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// spaces is the separator that stands for any run of spaces and tabs.
const spaces = ' '

var (
	errOpenQuote  = errs.Argument(`extraneous or missing ": a quoted cell never ends`)
	errAfterQuote = errs.Argument(`extraneous or missing ": text follows a quoted cell`)
)

// split appends the cells of the first row of text, less the empty ones at its end,
// and returns the text after the row and how many lines the row has.
//
// encoding/csv takes about 1.7 times as long on BenchmarkEdgeList, as it allocates for every
// row, and it knows neither a mix of tabs and spaces nor padding after a quote.
func split(cells []string, text string, separator byte) (row []string, rest string, lines int, err error) {
	filled, alias := 0, separator
	braces := true // The end of the line is tested once, so that a wide row costs linear time.
	if separator == spaces {
		alias = '\t'
	}
	for lines = 1; ; text = text[1:] {
		var cell string
		text = skipPadding(text, separator)
		dictionary := false
		if braces && len(cells) > 0 && opensDictionary(text) {
			dictionary, braces = closesDictionary(text), false
		}
		switch {
		case strings.HasPrefix(text, `"`):
			if cell, text, err = cutQuoted(text); err != nil {
				return nil, "", 0, err
			}
			lines += strings.Count(cell, "\n")
			if separator != spaces || strings.HasPrefix(text, "\r") {
				text = skipPadding(text, separator)
			}
			if text != "" && text[0] != separator && text[0] != alias && text[0] != '\n' {
				return nil, "", 0, errAfterQuote
			}
		case dictionary:
			cell, _, _ = strings.Cut(text, "\n")
			text = text[len(cell):]
		case separator == spaces && len(cells) > 0 && strings.HasPrefix(text, "# "):
			_, rest, _ = strings.Cut(text, "\n")
			return cells[:filled], rest, lines, nil
		default:
			k := 0
			for k < len(text) && text[k] != separator && text[k] != alias && text[k] != '\n' {
				k++
			}
			cell, text = text[:k], text[k:]
		}
		if cell != "" && (!isPlain(cell[0]) || !isPlain(cell[len(cell)-1])) {
			cell = fromText(strings.TrimSpace(cell))
		}
		if cells = append(cells, cell); cell != "" {
			filled = len(cells)
		}
		if text == "" || text[0] == '\n' {
			return cells[:filled], text[min(1, len(text)):], lines, nil
		}
	}
}

// isPlain reports whether a byte is surely no space and no apostrophe.
func isPlain(c byte) bool { return '\'' < c && c < utf8.RuneSelf }

// skipPadding leaves a tab that is the separator, since it ends an empty cell.
func skipPadding(text string, separator byte) string {
	for text != "" && (text[0] == ' ' || text[0] == '\r' || text[0] == '\t' && separator != '\t') {
		text = text[1:]
	}
	return text
}

// cutQuoted takes a cell in quotes off text. Within it, two quotes stand for one.
func cutQuoted(text string) (cell, rest string, err error) {
	for end := 1; ; end++ {
		k := strings.IndexByte(text[end:], '"')
		if k < 0 {
			return "", "", errOpenQuote
		}
		if end += k + 1; !strings.HasPrefix(text[end:], `"`) {
			return strings.ReplaceAll(text[1:end-1], `""`, `"`), text[end:], nil
		}
	}
}

// opensDictionary and closesDictionary report whether the rest of the line is the
// attributes that NetworkX writes after an edge. An id in braces is not.
func opensDictionary(text string) bool {
	return len(text) > 1 && text[0] == '{' && (text[1] == '\'' || text[1] == '"' || text[1] == '}')
}

func closesDictionary(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	return strings.HasSuffix(strings.TrimRight(line, " \t\r"), "}")
}
