package edgelist

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// sizeComment gives a size that the ids do not show.
const sizeComment = "size: %dx%d"

var (
	konect   = regexp.MustCompile(`^(sym|asym|bip)(\s+\w+)?$`)
	sizeLine = regexp.MustCompile(`^(\d{1,10})\s+(\d{1,10})\s+(\d{1,10})$`)
)

// konectFormat returns "sym", "asym" or "bip", or "" if the comments are not KONECT's.
func konectFormat(comments []string) string {
	for _, comment := range comments {
		if parts := konect.FindStringSubmatch(comment); parts != nil {
			return parts[1]
		}
	}
	return ""
}

func (e *reader) readComments() {
	for _, comment := range e.columns.Comments {
		var rows, cols int32
		if _, err := fmt.Sscanf(comment, sizeComment, &rows, &cols); err == nil && min(rows, cols) >= 0 && !e.options.Names {
			e.Rows, e.Cols, e.sized = int(rows), int(cols), true
		}
	}
	format := konectFormat(e.columns.Comments)
	e.Bipartite, e.options.Undirected = format == "bip", e.options.Undirected || format == "sym"
}

// findSize sets the size by the ids, or by a size line behind a comment's mark.
func (e *reader) findSize() error {
	if e.sized || len(e.Source) == 0 {
		return nil
	}
	if e.Rows, e.Cols = int(slices.Max(e.Source))+1, int(slices.Max(e.Target))+1; !e.Bipartite {
		e.Rows = max(e.Rows, e.Cols)
		e.Cols = e.Rows
	}
	rows, cols, ok := e.statedSize()
	if !ok || e.options.Names {
		return nil
	}
	// Ids stay as written, so those from 1 take a row and a column more.
	lastRow, lastCol := int(slices.Max(e.Source)), int(slices.Max(e.Target))
	if min(slices.Min(e.Source), slices.Min(e.Target)) > 0 && (konectFormat(e.columns.Comments) != "" || lastRow == rows || lastCol == cols) {
		rows, cols = rows+1, cols+1
	}
	if lastRow >= rows || lastCol >= cols || len(e.Reversed) > 0 && rows != cols {
		return errs.Shape("a comment gives the size %dx%d, and the sources go up to %d and the targets up to %d", rows, cols, lastRow, lastCol)
	}
	e.Rows, e.Cols = rows, cols
	return nil
}

// statedSize knows a size line by its count of entries, which KONECT puts first and
// Matrix Market last.
func (e *reader) statedSize() (rows, cols int, ok bool) {
	for _, comment := range e.columns.Comments {
		parts := sizeLine.FindStringSubmatch(comment)
		if parts == nil {
			continue
		}
		var n [3]int
		for k := range n {
			n[k], _ = strconv.Atoi(parts[k+1]) // It is all digits.
		}
		switch isKONECT := konectFormat(e.columns.Comments) != ""; {
		case !isKONECT && n[2] == len(e.Source):
			return n[0], n[1], true
		case isKONECT || n[0] == len(e.Source):
			return n[1], n[2], true
		}
	}
	return 0, 0, false
}
