package parquet_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/parquet"
)

// read returns the header and the rows, with bars between cells.
func read(path string) ([]string, error) {
	t, err := parquet.Open(path, 0)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	lines := []string{strings.Join(t.Header, "|")}
	err = t.Each(func(cells []string) error {
		lines = append(lines, strings.Join(cells, "|"))
		return nil
	})
	return lines, err
}

func fixture(name string) string { return filepath.Join("testdata", name+".parquet") }

func TestFilesFromPyArrow(t *testing.T) {
	codecs := []string{"none|snappy|gzip|brotli|lz4|zstd"}
	for k := range 250 {
		codecs = append(codecs, strings.Repeat(fmt.Sprintf("|n%d", k), 6)[1:])
	}
	for name, want := range map[string][]string{
		"types": {
			"i64|i8|u32|u64|f16|f32|f64|bool|text|category|date|time|local|utc|decimal|uuid|null",
			"9007199254740993|1|4294967295|18446744073709551615|1.5|0.1|1e-300|true|Zoë|x|2024-02-29|01:02:03|" +
				"2024-02-29T12:30:01.5|2024-02-29T12:30:01.5Z|1.250|00000000-0000-0000-0000-000000000001|",
			"-9223372036854775808|-2|0|0|-2|1073741824|12345678|false|a,b|y|1969-12-31|00:00:00.005|" +
				"1969-12-31T23:59:59.25|1969-12-31T23:59:59.25Z|-0.001|80000000-0000-0000-0000-000000000000|",
			strings.Repeat("|", 16),
		},
		"spark":  {"local|decimal", "2024-02-29T12:30:01.5|1.250", "1969-12-31T23:59:59.25|-0.001", "|"},
		"codecs": codecs,
		"lists":  {"x_0|x_1|id", "||7", "0.5|1|8", "2||9"},
		"empty":  {"source"},
		"edges":  {"source|target|weight", "0|1|0.5", "1|2|2", "2|0|4"},
		"index":  {"|weight", "a|0.5", "b|2", "c|4"},
		"range":  {"id|weight", "30|0.5", "20|2", "10|4"},
	} {
		if got, err := read(fixture(name)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q, %v, want %q", name, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for path, want := range map[string]string{
		fixture("ragged"):           `row 2: the column "x" has a list of 1 numbers, and those above it have 2`,
		fixture("struct"):           `the column "x" is nested`,
		fixture("words"):            `the column "x" is nested`,
		fixture("deep"):             `the column "x" is nested`,
		fixture("absent"):           "absent.parquet",
		"testdata/write_parquet.py": "only from a plain file",
	} {
		if _, err := read(path); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", path, err, want)
		}
	}
}

// The file has under 1 KiB, and a page of 2 MiB.
func TestARowGroupMustFitTheMemoryLimit(t *testing.T) {
	if _, err := parquet.Open(fixture("packed"), 1<<20); !errors.Is(err, errs.ErrOutOfMemory) || !strings.Contains(err.Error(), "row group 1 needs 2 MiB") {
		t.Errorf("got %v, want no memory for the row group", err)
	}
	if lines, err := read(fixture("packed")); err != nil || len(lines) != 1+2048 {
		t.Errorf("without the limit it has %d lines, %v", len(lines), err)
	}
}

// Parquet has no checksums by default, so a changed value can pass. A lost row cannot.
func TestDamageIsAnError(t *testing.T) {
	dir := t.TempDir()
	for name, c := range map[string]struct{ lines, step int }{"lists": {4, 1}, "types": {4, 3}, "codecs": {251, 23}} {
		content, err := os.ReadFile(fixture(name))
		if err != nil {
			t.Fatal(err)
		}
		for k := 0; k < len(content); k += c.step {
			changed := slices.Clone(content)
			changed[k] ^= 1 << (k % 8)
			if k%16 == 0 {
				changed = content[:k]
			}
			path := filepath.Join(dir, fmt.Sprint(name, k))
			if err := os.WriteFile(path, changed, 0o600); err != nil {
				t.Fatal(err)
			}
			if lines, err := read(path); err == nil && len(lines) != c.lines || err != nil && !errors.Is(err, errs.ErrArgument) {
				t.Errorf("%s, damaged at byte %d, gives %q, %v", name, k, lines, err)
			}
		}
	}
}
