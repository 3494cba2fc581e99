// Package npy reads and writes NumPy's .npy files, of format versions 1 to 3.
//
// It reads booleans, strings, and integers and floats of up to 64 bits, in either byte
// order, in C or Fortran order and of any rank. It never unpickles.
package npy

import (
	"encoding/binary"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Magic starts every file.
const Magic = "\x93NUMPY"

const (
	maxHeader = 1 << 16
	maxLen    = 1 << 56 // elements, so that their bytes are within int64
)

// Header describes an array.
type Header struct {
	Shape     []int // empty for a scalar
	Kind      byte  // NumPy's letter: b, i, u or f, or S or U for text
	Size      int   // the bytes of an element
	BigEndian bool
	Fortran   bool
}

// Len returns the number of elements.
func (h Header) Len() int {
	n := 1
	for _, size := range h.Shape {
		n *= size
	}
	return n
}

// Text reports whether the elements are strings.
func (h Header) Text() bool { return h.Kind == 'S' || h.Kind == 'U' }

// Whole reports whether the elements are integers or booleans.
func (h Header) Whole() bool { return h.Kind != 'f' && !h.Text() }

// Type returns the narrowest float type that holds every element, as far as one does.
func (h Header) Type() num.Type {
	switch {
	case h.Kind == 'f' && h.Size == 2:
		return num.Float16
	case h.Kind == 'f' && h.Size == 4, h.Size <= 2:
		return num.Float32
	}
	return num.Float64
}

// The header is a Python dictionary with three keys, in any order.
var (
	descrKey = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([a-zA-Z?])(\d{0,4})[^'"]*['"]|\[)`)
	orderKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

// ReadHeader reads up to the first element.
func ReadHeader(r io.Reader) (Header, error) {
	var start [12]byte // the magic, the version, and the length in 2 or 4 bytes
	if err := readFull(r, start[:10]); err != nil {
		return Header{}, err
	}
	switch version := start[len(Magic)]; {
	case string(start[:len(Magic)]) != Magic:
		return Header{}, errs.Argument("not a .npy file: it starts with %s", fileio.Quote(start[:10]))
	case version < 1 || version > 3:
		return Header{}, errs.Argument("the .npy format version is %d, want 1 to 3", version)
	case version > 1:
		if err := readFull(r, start[10:]); err != nil {
			return Header{}, err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return Header{}, errs.Argument("the header has %d bytes, past the limit of %d", length, maxHeader)
	}
	text := make([]byte, length)
	if err := readFull(r, text); err != nil {
		return Header{}, err
	}
	return parseHeader(string(text))
}

func readFull(r io.Reader, p []byte) error {
	_, err := io.ReadFull(r, p)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return fileio.ReadFailure(err)
}

func parseHeader(text string) (h Header, err error) {
	descr, order, shape := descrKey.FindStringSubmatch(text), orderKey.FindStringSubmatch(text), shapeKey.FindStringSubmatch(text)
	switch {
	case descr == nil || order == nil || shape == nil:
		return h, errs.Argument("the header %s lacks descr, fortran_order or shape", fileio.Quote(text))
	case descr[2] == "":
		return h, errs.Argument("the array has named fields; save a plain array of numbers")
	}
	h = Header{Kind: descr[2][0], BigEndian: descr[1] == ">", Fortran: order[1] == "True"}
	h.Size, _ = strconv.Atoi(descr[3]) // Without digits it is 0, which is refused below.
	switch dtype := descr[2] + descr[3]; {
	case h.Kind == 'c':
		return h, errs.Argument("complex values are not supported")
	case h.Kind == 'O':
		return h, errs.Argument("the array holds pickled Python objects; save numbers, strings by astype(str), or a sparse matrix with scipy.sparse.save_npz")
	case h.Kind == 'U':
		h.Size *= 4
	case h.Kind != 'S' && !strings.Contains(" b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 ", " "+dtype+" "):
		return h, errs.Argument("the element type is %s, want booleans, integers or floats of up to 64 bits", fileio.Quote(dtype))
	}
	h.Shape, err = parseShape(shape[1])
	return h, err
}

func parseShape(text string) ([]int, error) {
	shape, elements := []int{}, 1.0
	for _, word := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		n, err := strconv.ParseUint(strings.TrimSuffix(word, "L"), 10, 63) // Python 2 wrote 3L.
		if elements *= max(1, float64(n)); err != nil || elements > maxLen {
			return nil, errs.Argument("the shape %s is not sizes from 0, or is too large", fileio.Quote(text))
		}
		shape = append(shape, int(n))
	}
	return shape, nil
}
