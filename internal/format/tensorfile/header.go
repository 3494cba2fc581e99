package tensorfile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
	"github.com/edgewise-go/edgewise/internal/layout"
)

const (
	// lengthBytes is the size of the header's length, which starts a file.
	lengthBytes = 8
	// maxHeader is the format's own limit, in bytes.
	maxHeader = 100_000_000

	metadataKey = "__metadata__"
)

// Contents lists tensors whose elements have not been read.
type Contents struct {
	Entries  map[string]Entry
	Metadata map[string]string
}

// readHeader lists the tensors of a file of so many bytes, and checks that they fill it.
func readHeader(file io.ReaderAt, size int64) (Contents, error) {
	start := make([]byte, min(size, 64))
	if err := readAt(file, start, 0); err != nil {
		return Contents{}, err
	}
	if size <= lengthBytes || start[lengthBytes] != '{' {
		return Contents{}, errs.Argument("not a safetensors file: it has %d bytes, and starts with %s", size, fileio.Quote(start))
	}
	corrupt := func(why any) error {
		return errs.Argument("the file, of %d bytes, is cut short or corrupt (%.200s)", size, why)
	}
	length := binary.LittleEndian.Uint64(start)
	if length > uint64(min(maxHeader, size-lengthBytes)) {
		return Contents{}, corrupt("header too large")
	}
	text := make([]byte, length)
	if err := readAt(file, text, lengthBytes); err != nil {
		return Contents{}, err
	}
	contents, err := decodeHeader(text, file, size)
	if err != nil {
		return Contents{}, corrupt(err)
	}
	return contents, nil
}

func decodeHeader(text []byte, file io.ReaderAt, size int64) (Contents, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return Contents{}, err
	}
	first := lengthBytes + int64(len(text)) // Spans count from here.
	contents := Contents{Entries: make(map[string]Entry, len(fields))}
	var spans [][2]int64
	for _, name := range sortedKeys(fields) {
		if name == metadataKey {
			if err := json.Unmarshal(fields[name], &contents.Metadata); err != nil {
				return Contents{}, err
			}
			continue
		}
		e, span, err := decodeEntry(fields[name])
		if err != nil {
			return Contents{}, errs.In("tensor "+fileio.Quote(name), err)
		}
		e.Name, e.data = name, io.NewSectionReader(file, first+span[0], span[1]-span[0])
		contents.Entries[name], spans = e, append(spans, span)
	}
	slices.SortFunc(spans, func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	var end int64
	for _, span := range append(spans, [2]int64{size - first, size - first}) {
		if span[0] != end || span[1] < end {
			return Contents{}, errors.New("its tensors do not fill it, one after another")
		}
		end = span[1]
	}
	return contents, nil
}

// decodeEntry lets a type pass that cannot be read, as the tensor may not be needed.
func decodeEntry(text []byte) (e Entry, span [2]int64, err error) {
	var info struct {
		DType string   `json:"dtype"`
		Shape []int    `json:"shape"`
		Span  [2]int64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(text, &info); err != nil {
		return e, span, err
	}
	if err := layout.CheckShape(info.Shape); err != nil {
		return e, span, err
	}
	e, span = Entry{Shape: append([]int{}, info.Shape...), dtype: info.DType}, info.Span
	if _, size, err := e.element(); err == nil && span[1]-span[0] != int64(size*e.Len()) {
		return e, span, fmt.Errorf("it has %d bytes for %d elements", span[1]-span[0], e.Len())
	}
	return e, span, nil
}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	if n, err := file.ReadAt(dst, offset); n < len(dst) {
		return fileio.Failure(fmt.Errorf("the file cannot be read to its end: %w", err))
	}
	return nil
}
