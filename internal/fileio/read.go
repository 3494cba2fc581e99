// Package fileio reads files as people really save them, and writes files whole
// or not at all.
package fileio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"

	"github.com/edgewise-go/edgewise/internal/errs"
)

// MaxLine is the length in bytes of the longest line of text.
const MaxLine = 16 << 20

// Failure marks an error from the system or from a decoder as ErrArgument,
// without adding that sentinel's words, which would mislead about a full disk.
// The cause stays visible to [errors.Is]. It returns nil for nil.
func Failure(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

type failure struct{ error }

func (f failure) Unwrap() []error { return []error{f.error, errs.ErrArgument} }

// AtLine puts a line number in front of err.
func AtLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// Quote returns text from a file in a form that is safe to print, and short.
func Quote[S string | []byte](text S) string {
	const most = 40
	if len(text) > most {
		return fmt.Sprintf("%q…", text[:most])
	}
	return fmt.Sprintf("%q", text)
}

// Text returns the text in r as UTF-8 whose lines end in LF or CRLF. It undoes
// gzip, UTF-16, a byte order mark and bare CRs, all recognised by content. Errors
// from reading it are marked by [Failure], and a line longer than [MaxLine] is one.
func Text(r io.Reader) (io.Reader, error) {
	content, err := Decompress(r)
	if err != nil {
		return nil, err
	}
	content = toUTF8(content)
	head, _ := content.Peek(content.Size())
	bareCR := bytes.IndexByte(head, '\n') < 0 && bytes.IndexByte(head[:max(len(head)-1, 0)], '\r') >= 0
	return &textReader{r: content, bareCR: bareCR}, nil
}

// startsWith reports whether prefix comes next in r.
func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix))
	return string(head) == prefix
}

// buffer allows a look ahead in r. Peek reports an error only once, so r is made
// to repeat it for the reader that comes after.
func buffer(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(&stickyReader{r: r}, 1<<16) }

type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// Decompress returns the content of r, without gzip if it has that, ready for a look ahead.
func Decompress(r io.Reader) (*bufio.Reader, error) {
	content := buffer(r)
	if !startsWith(content, "\x1f\x8b") {
		return content, nil
	}
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return nil, ReadFailure(err)
	}
	return buffer(unzipped), nil
}

func toUTF8(r *bufio.Reader) *bufio.Reader {
	const mark = "\ufeff"
	if startsWith(r, "\xff\xfe") || startsWith(r, "\xfe\xff") {
		r = buffer(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(r))
	}
	for startsWith(r, mark) {
		_, _ = r.Discard(len(mark)) // It cannot fail: the bytes are in the buffer.
	}
	return r
}

type textReader struct {
	r      io.Reader
	bareCR bool
	line   int // the bytes read of the line that has not ended yet
}

func (t *textReader) Read(p []byte) (int, error) {
	n, err := t.r.Read(p[:min(len(p), MaxLine)])
	text := p[:n]
	if t.bareCR {
		for k, c := range text {
			if c == '\r' {
				text[k] = '\n'
			}
		}
	}
	rest, _, ended := bytes.Cut(text, []byte{'\n'})
	if t.line += len(rest); t.line > MaxLine {
		return 0, errs.Argument("the line is longer than the limit of %d MiB", MaxLine>>20)
	}
	if ended {
		t.line = n - 1 - bytes.LastIndexByte(text, '\n')
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = ReadFailure(err)
	}
	return n, err
}

// ReadFailure is [Failure] for an error from reading, with plain words for an early end.
func ReadFailure(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the file is cut short: %w", err)
	}
	return Failure(err)
}
