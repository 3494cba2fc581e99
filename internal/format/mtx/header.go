package mtx

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// header is what the banner and the size line say.
type header struct {
	array   bool // every value is listed, by columns, without indices
	pattern bool // no value is listed

	// mirror is the factor from an entry to its image across the diagonal, and 0
	// for a general matrix.
	mirror float64

	rows, cols int64
	listed     int64 // the number of lines of data
}

var mirrors = map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}

// readHeader reads up to the end of the size line. It returns the number of the
// last line that it came to, with an error too.
//
// The Network Repository puts the size line behind a %. That shows only when the next
// line is no size, and this line is then returned as the first entry.
func readHeader(r *bufio.Reader) (h header, line int, entry []byte, err error) {
	var comment string // the last one
	for sawBanner := false; ; {
		line++
		whole, err := r.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return h, line, nil, err
		}
		switch text := string(bytes.TrimSpace(whole)); {
		case text != "" && !sawBanner:
			if err := h.parseBanner(text); err != nil {
				return h, line, nil, err
			}
			sawBanner = true
		case text != "" && text[0] != '%':
			err := h.parseSize(text)
			if err != nil && h.parseSize(comment) == nil {
				return h, line - 1, whole, nil
			}
			return h, line, nil, err
		case err == io.EOF && sawBanner:
			return h, line, nil, errs.Argument("the file ends before its size line")
		case err == io.EOF:
			return h, line, nil, errs.Argument("the file is empty")
		case text != "":
			comment = strings.TrimLeft(text, "%")
		}
	}
}

func (h *header) parseBanner(text string) error {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(text, "%")))
	if len(words) == 0 || words[0] != "matrixmarket" {
		return errs.Argument("not a Matrix Market file: it starts with %s, not %%%%MatrixMarket", fileio.Quote(text))
	}
	if len(words) != 5 {
		return errs.Argument("the banner has %d words, want 5 as in %q", len(words), banner+"real general")
	}
	object, format, field, symmetry := words[1], words[2], words[3], words[4]
	mirror, known := mirrors[symmetry]
	*h = header{array: format == "array", pattern: field == "pattern", mirror: mirror}
	switch {
	case object != "matrix":
		return errs.Argument("the object is %s, want matrix", fileio.Quote(object))
	case !h.array && format != "coordinate":
		return errs.Argument("the format is %s, want coordinate or array", fileio.Quote(format))
	case field == "complex":
		return errs.Argument("complex values are not supported")
	case !slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field):
		return errs.Argument("the field is %s, want real, integer or pattern", fileio.Quote(field))
	case !known:
		return errs.Argument("the symmetry is %s, want general, symmetric, skew-symmetric or hermitian", fileio.Quote(symmetry))
	case h.pattern && (h.array || mirror < 0):
		return errs.Argument("a pattern cannot be %s %s, which needs values", format, symmetry)
	}
	return nil
}

func (h *header) parseSize(text string) error {
	sizes, want := []*int64{&h.rows, &h.cols, &h.listed}, "rows, columns and entries"
	if h.array {
		sizes, want = sizes[:2], "rows and columns"
	}
	words := strings.Fields(text)
	if len(words) != len(sizes) {
		return errs.Argument("the size line is %s, want the numbers of %s", fileio.Quote(text), want)
	}
	for k, word := range words {
		n, err := strconv.ParseUint(word, 10, 31)
		if err != nil {
			return errs.Argument("the size %s is not a whole number from 0 to the limit of %d", fileio.Quote(word), 1<<31-1)
		}
		*sizes[k] = int64(n)
	}
	if h.mirror != 0 && h.rows != h.cols {
		return errs.Shape("a symmetric matrix must be square, and this is %dx%d", h.rows, h.cols)
	}
	if h.array {
		h.listed = h.rows * h.cols
		if h.mirror != 0 {
			// One triangle, with its diagonal unless the matrix is skew.
			h.listed = h.rows * (h.rows + int64(h.mirror)) / 2
		}
	}
	return nil
}

// entries bounds the number of entries once the mirror images are added.
func (h *header) entries() int64 {
	if h.mirror != 0 {
		return 2 * h.listed
	}
	return h.listed
}
