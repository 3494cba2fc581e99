// Package mtx reads and writes Matrix Market files.
//
// It reads the coordinate and array formats, with real, integer or pattern
// fields, that are general, symmetric, skew-symmetric or hermitian. Blank lines
// and comments may come anywhere after the banner. A symmetric file may list either
// triangle.
package mtx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/coo"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// blockBytes is about how much text one thread parses at a time.
const blockBytes = 1 << 18

// Read parses content without gzip. Memory grows with the entries that are
// really there, whatever the size line promises. Errors name the line.
func Read[T num.Float](content io.Reader, options coo.Options) (c coo.Contents[T], err error) {
	r := bufio.NewReader(fileio.Text(content))
	h, line, entry, err := readHeader(r)
	if entry != nil {
		r = bufio.NewReader(io.MultiReader(bytes.NewReader(entry), r))
	}
	m := coo.Matrix[T, int32]{Rows: int(h.rows), Cols: int(h.cols), HasValues: !h.pattern || !options.KeepPattern}
	switch {
	case err != nil:
	case h.array:
		err = coo.CheckDense[T](m.Rows, m.Cols, 2, options.MemoryLimit)
	default:
		err = coo.CheckTriplets[T](h.rows, h.cols, h.entries(), m.HasValues, options.MemoryLimit)
	}
	if err != nil {
		return c, fileio.AtLine(line, err)
	}
	m.Parts, err = parser[T]{header: h, hasValues: m.HasValues, exact: options.Exact, elem: num.TypeOf[T]()}.readData(r, line)
	if err == nil && h.array {
		return coo.Contents[T]{Dense: placeArray(h, m.Parts)}, nil
	}
	return coo.Contents[T]{Sparse: m}, err
}

// block is a run of whole lines, and what came of parsing it.
type block[T num.Float] struct {
	text      []byte
	firstLine int
	lines     int

	entries coo.Triplets[T, int32]
	listed  int64
	err     error
}

// fill reads the next block from r, and returns io.EOF with the last one.
func (b *block[T]) fill(r *bufio.Reader, firstLine int) error {
	text := bytes.NewBuffer(b.text[:0])
	_, err := io.CopyN(text, r, blockBytes)
	if err == nil {
		var rest []byte
		rest, err = r.ReadBytes('\n')
		text.Write(rest)
	}
	*b = block[T]{text: text.Bytes(), firstLine: firstLine, lines: bytes.Count(text.Bytes(), []byte{'\n'})}
	if err != nil && !errors.Is(err, io.EOF) {
		return fileio.AtLine(firstLine+b.lines, err)
	}
	return err
}

// batch is a few blocks, and the error that followed them, which is io.EOF after the last.
type batch[T num.Float] struct {
	blocks []block[T]
	err    error
}

// fill reads the blocks from a line on, and returns the number of the line after them.
func (b *batch[T]) fill(r *bufio.Reader, line int) int {
	blocks := b.blocks[:cap(b.blocks)]
	for b.blocks = blocks[:0]; len(b.blocks) < len(blocks) && b.err == nil; {
		next := &blocks[len(b.blocks)]
		b.err = next.fill(r, line)
		b.blocks, line = blocks[:len(b.blocks)+1], line+next.lines
	}
	return line
}

// readData parses all that follows the size line. One thread reads a batch while the others
// parse the one before.
func (p parser[T]) readData(r *bufio.Reader, sizeLine int) ([]coo.Triplets[T, int32], error) {
	var parts []coo.Triplets[T, int32]
	size := min(4*runtime.GOMAXPROCS(0), 32) // More threads would only wait for the reader.
	next, present := batch[T]{blocks: make([]block[T], size)}, batch[T]{blocks: make([]block[T], size)}
	line, left := next.fill(r, sizeLine+1), p.listed
	for present.err == nil {
		present, next = next, present
		if present.err != nil && !errors.Is(present.err, io.EOF) {
			return nil, present.err
		}
		parallel.For(1+len(present.blocks), 1, func(k, _ int) {
			if k > 0 {
				p.parseBlock(&present.blocks[k-1], left)
			} else if present.err == nil {
				line = next.fill(r, line)
			}
		})
		for k := range present.blocks {
			b := &present.blocks[k]
			if b.err != nil || b.listed > left {
				// Only now is it known which line is the first one too many.
				p.parseBlock(b, left)
				return nil, b.err
			}
			left -= b.listed
			if b.listed > 0 {
				parts = append(parts, b.entries)
			}
		}
	}
	if left > 0 {
		return nil, fileio.AtLine(sizeLine,
			errs.Argument("the size line promises %d entries, and the file ends after %d", p.listed, p.listed-left))
	}
	return parts, nil
}

// placeArray puts values that are listed by columns in their places, and adds those
// that a symmetry implies.
func placeArray[T num.Float](h header, listed []coo.Triplets[T, int32]) *coo.Dense[T] {
	firstRow := func(col int) int {
		switch {
		case h.mirror > 0:
			return col
		case h.mirror < 0:
			return col + 1
		}
		return 0
	}
	rows, cols := int(h.rows), int(h.cols)
	values := make([]T, rows*cols)
	i, j := firstRow(0), 0
	for _, part := range listed {
		for _, value := range part.Values {
			if h.mirror != 0 {
				values[j*cols+i] = num.Round[T](h.mirror * num.Widen(value))
			}
			values[i*cols+j] = value
			if i++; i == rows {
				j++
				i = firstRow(j)
			}
		}
	}
	return &coo.Dense[T]{Shape: []int{rows, cols}, Values: values}
}
