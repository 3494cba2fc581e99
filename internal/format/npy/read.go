package npy

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/memlimit"
	"github.com/edgewise-go/edgewise/internal/num"
)

// chunk is how many elements are converted at a time.
const chunk = 1 << 13

// Options adjusts [Read].
type Options struct {
	MemoryLimit int64 // in bytes; zero stands for the default
	Exact       bool  // refuse a whole number that float64 would round
}

// Read returns the shape of the array in r, and its elements in row-major order.
func Read[T num.Elem](r io.Reader, options Options) (shape []int, values []T, err error) {
	h, err := ReadHeader(r)
	if err == nil {
		values, err = ReadValues[T](r, h, options)
	}
	return h.Shape, values, err
}

// ReadValues reads all that follows the header, and returns it in row-major order.
// It rounds as [Narrow] does. Memory grows with what is really there, whatever the
// header promises.
func ReadValues[T num.Elem](r io.Reader, h Header, options Options) ([]T, error) {
	if h.Text() {
		return nil, errs.Argument("the array holds text, want numbers")
	}
	n, reorder := h.Len(), h.Fortran && len(h.Shape) > 1
	size := int64(n) * int64(num.TypeOf[T]().Size())
	spare := size / 8 // for the last step of growth
	if reorder {
		spare = size
	}
	if err := memlimit.Check(size+spare, options.MemoryLimit, "an array of shape %v", h.Shape); err != nil {
		return nil, err
	}
	values := []T{}
	raw, wide := make([]byte, min(n, chunk)*h.Size), make([]float64, min(n, chunk))
	for len(values) < n {
		done, count := len(values), min(n-len(values), chunk)
		if err := readFull(r, raw[:count*h.Size]); errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errs.Argument("the file is cut short: its header promises an array of shape %v", h.Shape)
		} else if err != nil {
			return nil, err
		}
		values = grow(values, count, n)
		if err := convert(values[done:], raw[:count*h.Size], wide[:count], h, options.Exact); err != nil {
			return nil, err
		}
	}
	if err := checkEnd(r); err != nil {
		return nil, err
	}
	if reorder {
		values = rowMajor(values, h.Shape)
	}
	return values, nil
}

// checkEnd also makes gzip and zip compare their checksums.
func checkEnd(r io.Reader) error {
	switch _, err := io.ReadFull(r, make([]byte, 1)); err {
	case io.EOF:
		return nil
	case nil:
		return errs.Argument("more follows the array than its header says; save one array in a file")
	default:
		return fileio.ReadFailure(err)
	}
}

// grow lengthens values by count. Its capacity goes through ..., n/64, n/8 and n.
func grow[T any](values []T, count, n int) []T {
	length := len(values) + count
	if length > cap(values) {
		for n/8 >= length {
			n /= 8
		}
		values = append(make([]T, 0, n), values...)
	}
	return values[:length]
}

func convert[T num.Elem](dst []T, raw []byte, wide []float64, h Header, exact bool) error {
	if h.BigEndian {
		for element := range slices.Chunk(raw, h.Size) {
			slices.Reverse(element)
		}
	}
	elem := num.TypeOf[T]()
	if h.Kind == kinds[elem] && h.Size == elem.Size() {
		copy(bytesOf(dst), raw)
		return nil
	}
	if err := widen(wide, raw, h, exact); err != nil {
		return err
	}
	return Narrow(dst, wide)
}

// Narrow rounds values into dst. A finite value that is too large for T is an error,
// and so is a fraction if T is int32.
func Narrow[T num.Elem](dst []T, values []float64) error {
	num.Store(dst, 1, values)
	elem := num.TypeOf[T]()
	for k, v := range values {
		if elem == num.Int32 && num.Widen(dst[k]) != v {
			return errs.Argument("the array holds %v, want whole numbers within int32", v)
		}
		// No float type overflows below 65504.
		if math.Abs(v) > 65504 && !math.IsInf(v, 0) && math.IsInf(num.Widen(dst[k]), 0) {
			return errs.Argument("the value %v is too large for %T", v, dst[k])
		}
	}
	return nil
}

// widen decodes little-endian elements.
func widen(dst []float64, raw []byte, h Header, exact bool) error {
	for k := range dst {
		var word uint64
		switch element := raw[k*h.Size:]; h.Size {
		case 1:
			word = uint64(element[0])
		case 2:
			word = uint64(binary.LittleEndian.Uint16(element))
		case 4:
			word = uint64(binary.LittleEndian.Uint32(element))
		default:
			word = binary.LittleEndian.Uint64(element)
		}
		switch unused := 64 - 8*h.Size; {
		case h.Kind == 'i':
			v := int64(word<<unused) >> unused
			if dst[k] = float64(v); exact && rounds(uint64(max(v, -v))) {
				return fileio.Inexact(v)
			}
		case h.Kind == 'u':
			if dst[k] = float64(word); exact && rounds(word) {
				return fileio.Inexact(word)
			}
		case h.Kind == 'b':
			dst[k] = float64(min(word, 1))
		case h.Size == 2:
			dst[k] = num.Widen(half.Float16FromBits(uint16(word)))
		case h.Size == 4:
			dst[k] = float64(math.Float32frombits(uint32(word)))
		default:
			dst[k] = math.Float64frombits(word)
		}
	}
	return nil
}

// rounds tells whether v has more significant bits than float64.
func rounds(v uint64) bool { return bits.Len64(v)-bits.TrailingZeros64(v) > 53 }

// rowMajor reorders values whose first index runs fastest.
func rowMajor[T any](values []T, shape []int) []T {
	strides, index := make([]int, len(shape)), make([]int, len(shape))
	for axis, stride := len(shape)-1, 1; axis >= 0; axis-- {
		strides[axis], stride = stride, stride*shape[axis]
	}
	ordered, at := make([]T, len(values)), 0
	for _, v := range values {
		ordered[at] = v
		for axis, size := range shape {
			at += strides[axis]
			if index[axis]++; index[axis] < size {
				break
			}
			index[axis], at = 0, at-size*strides[axis]
		}
	}
	return ordered
}

// bytesOf relies on every supported processor being little-endian.
func bytesOf[T any](values []T) []byte {
	var v T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(v))
}
