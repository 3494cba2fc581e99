package hostcsr_test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/npy"
)

// small is the 4×6 matrix in each testdata/small* file. SciPy wrote those in .npz.
var small = entries{{0, 1}: 1.5, {0, 4}: -2, {1, 0}: 3, {2, 5}: 4}

func TestStoredFilesStayReadable(t *testing.T) {
	for _, name := range []string{"small-v1.safetensors", "small-dia.npz", "small-bsr.npz", "small-csc.npz"} {
		m := must(hostcsr.ReadFile[float64](filepath.Join("testdata", name)))
		got := entriesOf(t, m)
		maps.DeleteFunc(got, func(_ [2]int, v float64) bool { return v == 0 }) // Blocks hold zeros.
		if rows, cols := m.Dims(); rows != 4 || cols != 6 || !maps.Equal(got, small) {
			t.Errorf("%s is %dx%d with %v", name, rows, cols, got)
		}
	}
	newer := bytes.Replace(must(os.ReadFile("testdata/small-v1.safetensors")), []byte(`csr":"1"`), []byte(`csr":"2"`), 1)
	newer = bytes.Replace(newer, []byte("edgewise.crc32"), []byte("no checksum ok"), 1)
	expectError(t, errOf(hostcsr.Read[float32](bytes.NewReader(newer), hostcsr.ReadOptions{})), errs.ErrArgument, "use a newer Edgewise")
}

func TestEveryFormatReadsBack(t *testing.T) {
	m := must(hostcsr.ReadFile[half.BFloat16]("testdata/small-csc.npz"))
	for _, name := range []string{"m.mtx", "m.npz", "m.safetensors", "m.csv.gz", "m.tsv", "m.txt", "m.npy"} {
		path := filepath.Join(t.TempDir(), name)
		if err := hostcsr.WriteFile(path, m); err != nil {
			t.Fatal(err)
		}
		want := maps.Clone(small)
		for k := 0; name == "m.npy" && k < 4*6; k++ {
			want[[2]int{k / 6, k % 6}] += 0
		}
		expect(t, must(hostcsr.ReadFile[float32](path)), 4, 6, want)
	}
}

// npz returns an archive of a 2×2 matrix in the given format, with some arrays replaced.
func npz(format string, changes map[string][]int32) []byte {
	arrays := map[string][]int32{"shape": {2, 2}, "data": {7, 8}, "indptr": {0, 1, 2}, "indices": {1, 0}, "coords": {0, 1, 1, 0}}
	maps.Copy(arrays, changes)
	var file bytes.Buffer
	z := zip.NewWriter(&file)
	err := npy.WriteWord(must(z.Create("format.npy")), format)
	for name, values := range arrays {
		if values != nil {
			err = cmp.Or(err, npy.Write(must(z.Create(name+".npy")), values, len(values)))
		}
	}
	return must(&file, cmp.Or(err, z.Close())).Bytes()
}

func TestBrokenFilesAreExplained(t *testing.T) {
	type arrays = map[string][]int32
	expect(t, must(hostcsr.Read[float32](bytes.NewReader(npz("coo", nil)), hostcsr.ReadOptions{})), 2, 2, entries{{0, 1}: 7, {1, 0}: 8})
	for want, file := range map[string][]byte{
		"entry 1 is at (1, 2), outside": npz("csr", arrays{"indices": {1, 2}}),
		"rise from 0 to 2":              npz("csc", arrays{"indptr": {0, 3, 2}}),
		"has no indices.npy":            npz("csr", arrays{"indices": nil}),
		"the size -1x2 is negative":     npz("csr", arrays{"shape": {-1, 2}}),
		`the format is "lil"`:           npz("lil", nil),
		"cut short or corrupt":          npz("csr", nil)[:100],
		"unpack it":                     []byte("\xfd7zXZ\x00\x00\x04"),
	} {
		expectError(t, errOf(hostcsr.Read[float32](bytes.NewReader(file), hostcsr.ReadOptions{})), errs.ErrArgument, want)
	}
}

func TestSmallFilesTakeLittleMemory(t *testing.T) {
	var promise, noColumns bytes.Buffer
	if err := cmp.Or(npy.Write(&promise, []float32{1}, 1000, 1000), npy.Write(&noColumns, []float32{}, 2e9, 0)); err != nil {
		t.Fatal(err)
	}
	zeros := make([]int32, 1<<21)
	for _, c := range []struct {
		file []byte
		kind error
		want string
	}{
		{[]byte("0 2000000000\n"), errs.ErrOutOfMemory, "a 2000000001x2000000001 matrix"},
		{noColumns.Bytes(), errs.ErrOutOfMemory, "a 2000000000x0 matrix"},
		{promise.Bytes(), errs.ErrArgument, "cut short"},
		{npz("csr", map[string][]int32{"data": zeros}), errs.ErrOutOfMemory, "with 2097152 entries"},
		{npz("csr", map[string][]int32{"indices": zeros}), errs.ErrShape, "want 2 elements"},
		{[]byte("\xff\xff\xff\x00\x00\x00\x00\x00{" + strings.Repeat(" ", 99)), errs.ErrArgument, "cut short"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := hostcsr.Read[float32](bytes.NewReader(c.file), hostcsr.ReadOptions{MemoryLimit: 16 << 20})
		runtime.ReadMemStats(&after)
		expectError(t, err, c.kind, c.want)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 2<<20 {
			t.Errorf("%s: a file of %d bytes took %d", c.want, len(c.file), taken)
		}
	}
}

// FuzzArchive changes the arrays themselves, which a changed byte of a zip file seldom does.
func FuzzArchive(f *testing.F) {
	f.Add(uint8(0), []byte{2, 2}, []byte{7, 8}, []byte{0, 1, 2}, []byte{1, 0}, uint8(1))
	f.Add(uint8(3), []byte{2, 2}, []byte{7, 8}, []byte{0, 1}, []byte{1}, uint8(2))
	f.Add(uint8(4), []byte{2, 2}, []byte{7, 8}, []byte{}, []byte{255}, uint8(2))
	f.Fuzz(func(t *testing.T, kind uint8, shape, data, pointers, indices []byte, side uint8) {
		format, n := []string{"csr", "csc", "coo", "bsr", "dia"}[kind%5], max(int(side), 1)
		var file bytes.Buffer
		z := zip.NewWriter(&file)
		member := func(name string) *zip.FileHeader { return &zip.FileHeader{Name: name + ".npy"} }
		err := npy.WriteWord(must(z.CreateHeader(member("format"))), format)
		for name, raw := range map[string][]byte{"shape": shape, "data": data, "indptr": pointers, "row": pointers, "indices": indices, "col": indices, "offsets": indices} {
			values, dims := make([]int32, len(raw)), []int{len(raw)}
			for k, b := range raw {
				values[k] = int32(int8(b))
			}
			if blocks, ok := map[string][]int{"bsr": {len(raw) / n, n, 1}, "dia": {len(raw) / n, n}}[format]; ok && name == "data" {
				dims = blocks
			}
			err = cmp.Or(err, npy.Write(must(z.CreateHeader(member(name))), values, dims...))
		}
		if m, err := hostcsr.Read[float32](must(&file, cmp.Or(err, z.Close())), hostcsr.ReadOptions{}); err == nil {
			expectRoundTrip(t, m)
		}
	})
}

func TestOptionsNameTheColumns(t *testing.T) {
	options := hostcsr.ReadOptions{Source: "b", Target: "1", Weight: "km", Ignore: []string{"weight", "5"}}
	expect(t, must(hostcsr.Read[float32](strings.NewReader("a,b,km,weight,value\n0,1,2.5,7,8\n"), options)), 2, 2, entries{{1, 0}: 2.5})
	expectError(t, errOf(hostcsr.Read[float32](bytes.NewReader(npz("csr", nil)), options)), errs.ErrArgument, "no columns to choose from")
}
