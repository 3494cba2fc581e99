// Package mtx reads and writes Matrix Market files.
//
// It reads the coordinate and array formats, with real, integer or pattern
// fields, that are general, symmetric, skew-symmetric or hermitian. Blank lines
// and comments may come anywhere after the banner. Every position of an array is
// an entry, and a symmetric file may list either triangle.
package mtx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"

	"github.com/edgewise-go/edgewise/internal/coo"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/fileio"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// blockBytes is about how much text one thread parses at a time.
const blockBytes = 1 << 18

// Options adjusts [Read].
type Options struct {
	// MemoryLimit bounds the bytes of the triplets together with the CSR matrix
	// that will be made of them. Zero stands for the default.
	MemoryLimit int64

	// KeepPattern leaves a pattern file without values, instead of giving it ones.
	KeepPattern bool
}

// Read parses text from [fileio.Text]. Memory grows with the entries that are
// really there, whatever the size line promises. Errors name the line.
func Read[T num.Float](text io.Reader, options Options) (coo.Matrix[T, int32], error) {
	r := bufio.NewReader(text)
	h, line, err := readHeader(r)
	m := coo.Matrix[T, int32]{Rows: int(h.rows), Cols: int(h.cols), HasValues: !h.pattern || !options.KeepPattern}
	if err == nil {
		size := coo.Size{Rows: h.rows, Cols: h.cols, Entries: h.entries(), EntryBytes: 12}
		if m.HasValues {
			size.EntryBytes += 2 * num.TypeOf[T]().Size()
		}
		err = size.Check(options.MemoryLimit)
	}
	if err != nil {
		return m, fileio.AtLine(line, err)
	}
	m.Parts, err = parser[T]{header: h, hasValues: m.HasValues}.readData(r, line)
	if err == nil && h.array {
		m.Parts = placeArray(h, m.Parts)
	}
	return m, err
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

// readData parses all that follows the size line, a few blocks at a time.
func (p parser[T]) readData(r *bufio.Reader, sizeLine int) ([]coo.Triplets[T, int32], error) {
	var parts []coo.Triplets[T, int32]
	blocks := make([]block[T], 2*runtime.GOMAXPROCS(0))
	line, left := sizeLine+1, p.listed
	for end := false; !end; {
		n := 0
		for ; n < len(blocks) && !end; n++ {
			err := blocks[n].fill(r, line)
			if end = errors.Is(err, io.EOF); err != nil && !end {
				return nil, err
			}
			line += blocks[n].lines
		}
		parallel.For(n, 1, func(k, _ int) { p.parseBlock(&blocks[k], left) })
		for k := range n {
			b := &blocks[k]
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

// placeArray gives the values of an array their positions, and adds the entries
// that a symmetry implies.
func placeArray[T num.Float](h header, listed []coo.Triplets[T, int32]) []coo.Triplets[T, int32] {
	firstRow := func(col int32) int32 {
		switch {
		case h.mirror > 0:
			return col
		case h.mirror < 0:
			return col + 1
		}
		return 0
	}
	var parts []coo.Triplets[T, int32]
	i, j := firstRow(0), int32(0)
	for k := range listed {
		p := parser[T]{header: h, hasValues: true}
		part := p.allocate(len(listed[k].Values))
		for _, value := range listed[k].Values {
			p.add(&part, i, j, value)
			if i++; int64(i) == h.rows {
				j++
				i = firstRow(j)
			}
		}
		listed[k].Values, parts = nil, append(parts, part)
	}
	if h.mirror < 0 {
		diagonal := make([]int32, h.rows)
		for i := range diagonal {
			diagonal[i] = int32(i)
		}
		parts = append(parts, coo.Triplets[T, int32]{Row: diagonal, Col: diagonal, Values: make([]T, h.rows)})
	}
	return parts
}
