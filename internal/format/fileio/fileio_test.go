package fileio_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/fileio"
)

func readText(r io.Reader) (string, error) {
	content, err := fileio.Decompress(r)
	if err != nil {
		return "", err
	}
	all, err := io.ReadAll(fileio.Text(content))
	return string(all), err
}

func zip(t *testing.T, text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := io.WriteString(w, text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return file.String()
}

func wide(order binary.AppendByteOrder, text string) string {
	var file []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		file = order.AppendUint16(file, unit)
	}
	return string(file)
}

func TestTextUndoesHowAFileWasSaved(t *testing.T) {
	const want = "größe\n1 2\n"
	for name, file := range map[string]string{
		"plain":           want,
		"byte order mark": "\ufeff" + want,
		"bare CR":         strings.ReplaceAll(want, "\n", "\r"),
		"UTF-16 BE":       wide(binary.BigEndian, want),
		"UTF-16 LE, gzip": zip(t, wide(binary.LittleEndian, want)),
	} {
		if got, err := readText(iotest.OneByteReader(strings.NewReader(file))); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestTextKeepsBytesAndMendsOnlyBareCRs(t *testing.T) {
	const file, want = "Zo\xeb\xa0\r\n\x80\r\r1\n2\r", "Zo\xeb\xa0\r\n\x80\n\n1\n2\n"
	for _, r := range []io.Reader{strings.NewReader(file), iotest.OneByteReader(strings.NewReader(file))} {
		if got, err := io.ReadAll(fileio.Text(r)); string(got) != want || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestTextReportsAnErrorMetWhileLookingAhead(t *testing.T) {
	_, err := readText(iotest.TimeoutReader(strings.NewReader("a\n")))
	if !errors.Is(err, iotest.ErrTimeout) || !errors.Is(err, errs.ErrArgument) {
		t.Errorf("got %v", err)
	}
}

func TestTextLimitsLinesAndNotFiles(t *testing.T) {
	longest := "\n" + strings.Repeat("x", fileio.MaxLine)
	if _, err := readText(strings.NewReader(longest + "\nx")); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := readText(strings.NewReader(longest + "x\n")); !errors.Is(err, errs.ErrArgument) {
		t.Errorf("past the limit: %v", err)
	}
}

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func TestWriteFileIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	path, broken := filepath.Join(dir, "out"), errors.New("broken")
	for _, step := range []struct {
		text, want string
		result     error
	}{{"first", "first", nil}, {"second", "first", broken}, {"third", "third", nil}} {
		err := fileio.WriteFile(path, writing(step.text, step.result))
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		if !errors.Is(err, step.result) || string(got) != step.want || len(files) != 1 {
			t.Errorf("writing %q gave %v, and left %q among %v", step.text, err, got, files)
		}
	}

	path = filepath.Join(dir, "missing", "out")
	err := fileio.WriteFile(path, writing("", nil))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("writing to a missing folder gave %v", err)
	}
}

func TestWriteFileKeepsALinkAndThePermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, path+".link")); err != nil {
		t.Skipf("cannot make a link: %v", err)
	}
	before, _ := os.Stat(path)
	if err := fileio.WriteFile(path+".link", writing("new", nil)); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(path); after.Size() != 3 || after.Mode() != before.Mode() {
		t.Errorf("the file has %d bytes and the mode %v", after.Size(), after.Mode())
	}
}
