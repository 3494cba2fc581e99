package hostcsr_test

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/datadir"
	"github.com/edgewise-go/edgewise/internal/testing/property"
)

// expectRoundTrip checks that m is read back exactly as it is written.
func expectRoundTrip[T hostcsr.Float](t rapid.TB, m *hostcsr.Matrix[T]) {
	t.Helper()
	var file bytes.Buffer
	if err := hostcsr.WriteMatrixMarket(&file, m); err != nil {
		t.Fatal(err)
	}
	back := must(hostcsr.Read[T](&file, hostcsr.ReadOptions{KeepPattern: true}))
	rows, cols := m.Dims()
	want := entriesOf(t, m)
	expect(t, back, rows, cols, want)
	for at, v := range entriesOf(t, back) {
		if math.Float64bits(v) != math.Float64bits(want[at]) && !math.IsNaN(v) {
			t.Fatalf("%v came back as %v", want[at], v)
		}
	}
}

func rowOf[T hostcsr.Float](values []float64) *hostcsr.Matrix[T] {
	rounded := make([]T, len(values))
	num.Store(rounded, 1, values)
	return must(hostcsr.New(1, len(values), []int32{0, int32(len(values))}, ids.Range(0, len(values)), rounded))
}

func TestWrittenValuesComeBackExactly(t *testing.T) {
	// By way of float64, the shortest form of this float32 reads as its neighbour.
	const roundsTwice = float32(7.038531e-26)
	property.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Float64()).Draw(t, "values")
		values = append(values, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), float64(roundsTwice))
		expectRoundTrip(t, rowOf[float64](values))
		expectRoundTrip(t, rowOf[float32](values))
		expectRoundTrip(t, rowOf[half.Float16](values))
		expectRoundTrip(t, rowOf[half.BFloat16](values))
		expectRoundTrip(t, drawMatrix(t, drawSize(t), drawSize(t)))
	})
}

func TestFilesAreKnownByContent(t *testing.T) {
	dir := t.TempDir()
	zipped, renamed := filepath.Join(dir, "m.mtx.gz"), filepath.Join(dir, "m.txt")
	if err := errors.Join(hostcsr.WriteFile(zipped, rowOf[float32]([]float64{3, 4})), os.Rename(zipped, renamed)); err != nil {
		t.Fatal(err)
	}
	expect(t, must(hostcsr.ReadFile[float64](renamed)), 1, 2, entries{{0, 0}: 3, {0, 1}: 4})

	_, err := hostcsr.ReadFile[float64](zipped)
	expectError(t, err, fs.ErrNotExist, zipped)
	expectError(t, err, errs.ErrArgument, "hostcsr.ReadFile")

	if err := os.Truncate(renamed, must(os.Stat(renamed)).Size()-4); err != nil {
		t.Fatal(err)
	}
	expectError(t, errOf(hostcsr.ReadFile[float64](renamed)), errs.ErrArgument, renamed+": line 5: the file is cut short")
}

// readFigures reads a table of the formats folder: the cells after each file's name.
func readFigures(t *testing.T, name string) map[string][]string {
	figures := map[string][]string{}
	for line := range strings.Lines(string(must(os.ReadFile(datadir.Path(t, "formats", name))))) {
		cells := strings.Split(strings.TrimSpace(line), "\t")
		figures[cells[0]] = cells[1:]
	}
	return figures
}

func TestPublishedFilesGiveSciPysFigures(t *testing.T) {
	expected, placement := readFigures(t, "expected.tsv"), readFigures(t, "placement.tsv")
	if delete(expected, "file"); len(expected) == 0 {
		t.Fatal("expected.tsv lists no files")
	}
	ourWords := map[string]string{
		"three dimensions, not a matrix":                      "3 dimensions, and is not a matrix",
		"dimensions too large for compressed rows or columns": "too large for compressed rows",
	}
	for name := range expected {
		m, err := hostcsr.ReadFile[float64](datadir.Path(t, "formats", name))
		if reason, refused := strings.CutPrefix(expected[name][3], "error: "); refused {
			expectError(t, err, errs.ErrArgument, cmp.Or(ourWords[reason], reason))
			continue
		}
		rows, cols := must(m, err).Dims()
		got := []float64{float64(rows), float64(cols), float64(m.Entries()), 0, 0, 0}
		for at, v := range entriesOf(t, m) {
			got[3], got[4], got[5] = got[3]+v, got[4]+v*float64(at[0]+1), got[5]+v*float64(at[1]+1)
		}
		for k, cell := range append(expected[name], placement[name]...) {
			want := must(strconv.ParseFloat(cell, 64))
			if math.IsNaN(got[k]) != math.IsNaN(want) || math.Abs(got[k]-want) > 1e-10*max(1, math.Abs(want)) {
				t.Errorf("%s: figure %d is %v, want %v", name, k, got[k], want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, form := range forms {
		f.Add([]byte(banner + form.text))
	}
	for _, path := range must(filepath.Glob("testdata/small*")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Add([]byte("# size: 3x4\nsource;target;weight\n0;1;2,5\n"))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := hostcsr.Read[float32](bytes.NewReader(file), hostcsr.ReadOptions{MemoryLimit: 1 << 20})
		switch {
		case err == nil:
			expectRoundTrip(t, m)
		case !errors.Is(err, errs.ErrArgument) && !errors.Is(err, errs.ErrShape) && !errors.Is(err, errs.ErrOutOfMemory):
			t.Fatalf("%v wraps no sentinel", err)
		}
	})
}
