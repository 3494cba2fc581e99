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
	"golang.org/x/text/transform"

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

// Decompress returns the content of r, without gzip if it has that, ready for a look ahead.
func Decompress(r io.Reader) (*bufio.Reader, error) {
	content := buffer(r)
	if head, _ := content.Peek(2); string(head) != "\x1f\x8b" {
		return content, nil
	}
	unzipped, err := gzip.NewReader(content)
	if err != nil {
		return nil, ReadFailure(err)
	}
	return buffer(unzipped), nil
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

// Text returns content from [Decompress] as lines that end in LF or CRLF. Behind a byte
// order mark UTF-16 becomes UTF-8, and any other bytes pass as they are. Errors from
// reading it are marked by [Failure], and a line longer than [MaxLine] is one.
func Text(content io.Reader) io.Reader {
	return &lineReader{r: bufio.NewReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))}
}

// lineReader turns a bare CR into LF, and limits the length of a line.
type lineReader struct {
	r    *bufio.Reader
	line int // the bytes read of the line that has not ended yet
}

func (l *lineReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p[:min(len(p), MaxLine)])
	text := p[:n]
	for rest := text; ; {
		k := bytes.IndexByte(rest, '\r')
		if k < 0 {
			break
		}
		next := rest[k+1:]
		if len(next) == 0 {
			next, _ = l.r.Peek(1) // An error comes again.
		}
		if len(next) == 0 || next[0] != '\n' {
			rest[k] = '\n'
		}
		rest = rest[k+1:]
	}
	rest, _, ended := bytes.Cut(text, []byte{'\n'})
	if l.line += len(rest); l.line > MaxLine {
		return 0, errs.Argument("the line is longer than the limit of %d MiB", MaxLine>>20)
	}
	if ended {
		l.line = n - 1 - bytes.LastIndexByte(text, '\n')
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
