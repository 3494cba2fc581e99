package table

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

// blockBytes is about how much text is read at a time.
const blockBytes = 1 << 16

// scanner cuts lines and rows off a text. A copy without r looks ahead in what is read.
type scanner struct {
	r     *bufio.Reader // nil once it has ended
	text  string        // whole lines that are read and not yet used
	lines int           // the number of lines before text
}

func newScanner(r io.Reader) *scanner { return &scanner{r: bufio.NewReader(fileio.Text(r))} }

// fill adds whole lines to the text, at least as much as it has.
func (s *scanner) fill() error {
	var text strings.Builder
	more := max(blockBytes, len(s.text))
	text.Grow(len(s.text) + more + 256)
	text.WriteString(s.text)
	_, err := io.CopyN(&text, s.r, int64(more))
	if err == nil {
		var rest []byte
		rest, err = s.r.ReadBytes('\n')
		text.Write(rest)
	}
	switch s.text = text.String(); {
	case errors.Is(err, io.EOF):
		s.r = nil
	case err != nil:
		return fileio.AtLine(s.lines+1+strings.Count(s.text, "\n"), err)
	}
	return nil
}

// line returns the next line, and leaves it there.
func (s *scanner) line() string {
	line, _, _ := strings.Cut(s.text, "\n")
	return strings.TrimRight(line, "\r")
}

func (s *scanner) skipLine() {
	_, s.text, _ = strings.Cut(s.text, "\n")
	s.lines++
}

// skipBOM skips the byte order mark of a file that was appended to another.
func (s *scanner) skipBOM() { s.text = strings.TrimPrefix(s.text, "\ufeff") }

// cutRow takes a row off the text. One with a quoted cell may span lines.
func (s *scanner) cutRow(cells []string, separator byte) ([]string, error) {
	for {
		row, rest, lines, err := split(cells[:0], s.text, separator)
		switch {
		case err == nil:
			s.text, s.lines = rest, s.lines+lines
			return row, nil
		case !errors.Is(err, errOpenQuote) || s.r == nil || len(s.text) > fileio.MaxLine:
			return nil, fileio.AtLine(s.lines+1, err)
		}
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
}
