package tensorfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

type tensors = map[string]tensorfile.Tensor

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// sample is what testdata/python.safetensors holds, which Python's safetensors
// 0.8.0 wrote. There count is an int64.
func sample() tensorfile.File {
	return tensorfile.File{
		Tensors: tensors{
			"matrix": tensorfile.New([]float32{1, 2, 3, 4, 5, 6}, 2, 3),
			"f16":    tensorfile.New(gputest.Round[half.Float16]([]float64{1.5, -2}), 2),
			"bf16":   tensorfile.New(gputest.Round[half.BFloat16]([]float64{1.5, -2}), 2),
			"f64":    tensorfile.New([]float64{0.1}),
			"count":  tensorfile.New([]int32{-7}),
			"empty":  tensorfile.New([]int32{}, 0, 3),
		},
		Metadata: map[string]string{"note": "naïve <b>"},
	}
}

func written(t testing.TB, f tensorfile.File) []byte {
	path := filepath.Join(t.TempDir(), "f.safetensors")
	if err := tensorfile.Write(path, f); err != nil {
		t.Fatal(err)
	}
	return must(os.ReadFile(path))
}

func read(t testing.TB, dir string, content []byte) (tensorfile.File, error) {
	path := filepath.Join(dir, "f.safetensors")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return tensorfile.Read(path)
}

func withHeader(header string, data ...byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
}

func TestReadsOursAndPythons(t *testing.T) {
	content := written(t, sample())
	for _, got := range []tensorfile.File{must(read(t, t.TempDir(), content)), must(tensorfile.Read("testdata/python.safetensors"))} {
		if !reflect.DeepEqual(got, sample()) {
			t.Errorf("got %v, want %v", got, sample())
		}
		if !bytes.Equal(written(t, got), content) {
			t.Error("the same content gave other bytes")
		}
	}
}

func TestHeaderNeedNotBePadded(t *testing.T) {
	for pad := range 8 {
		content := withHeader(`{"x":{"dtype":"F64","shape":[],"data_offsets":[0,8]}}`+strings.Repeat(" ", pad), 0, 0, 0, 0, 0, 0, 0, 0x40)
		if got := tensorfile.Values[float64](must(read(t, t.TempDir(), content)).Tensors["x"]); !slices.Equal(got, []float64{2}) {
			t.Errorf("with %d spaces: got %v", pad, got)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	content, dir := written(t, sample()), t.TempDir()
	for at := range content {
		flipped := slices.Clone(content)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{content[:at], flipped} {
			f, err := read(t, dir, damaged)
			if err == nil && len(damaged) == len(content) && reflect.DeepEqual(f.Tensors, sample().Tensors) {
				continue // The checksum's own key was hit.
			}
			if !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), "f.safetensors: ") {
				t.Fatalf("byte %d of %d: got %v", at, len(damaged), err)
			}
		}
	}
}

func TestBrokenFilesAreExplained(t *testing.T) {
	for want, content := range map[string][]byte{
		"not a safetensors file": []byte("PK\x03\x04 a zip archive"),
		"header too large":       []byte("\xff\xff\xff\xff\xff\xff\xff\x7f{}"),
		"cut short or corrupt":   withHeader(`{"x":{"dtype":"F32","shape":[1000000000000],"data_offsets":[0,4000000000000]}}`),
		`"x": its type is U8`:    withHeader(`{"x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}`, 0),
		"past int32":             withHeader(`{"x":{"dtype":"I64","shape":[],"data_offsets":[0,8]}}`, 0, 0, 0, 0, 1, 0, 0, 0),
		`tensor "axes"`:          withHeader(`{"axes":{"dtype":"F32","shape":[0,1,1,1,1,1,1,1,1],"data_offsets":[0,0]}}`),
		`tensor "long"`:          withHeader(`{"long":{"dtype":"F32","shape":[0,18446744073709551615],"data_offsets":[0,0]}}`),
	} {
		if _, err := read(t, t.TempDir(), content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := tensorfile.Read(filepath.Join(t.TempDir(), "missing")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a file: %v", err)
	}
}

func TestWriteRefusesWhatWouldNotReadBack(t *testing.T) {
	dir := t.TempDir()
	for name, f := range map[string]tensorfile.File{
		"short":    {Tensors: tensors{"x": tensorfile.New([]float32{1}, 2)}},
		"reserved": {Tensors: tensors{"__metadata__": tensorfile.New([]float32{1})}},
		"latin1":   {Metadata: map[string]string{"label": "caf\xe9"}},
		"f.gz":     sample(),
	} {
		if err := tensorfile.Write(filepath.Join(dir, name), f); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

// Whatever is read can be written, and then reads the same.
func FuzzRead(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/python.safetensors")))
	f.Add(withHeader(`{"x":{"dtype":"F16","shape":[1],"data_offsets":[0,2]}}`, 1, 2))
	f.Fuzz(func(t *testing.T, content []byte) {
		dir := t.TempDir()
		if got, err := read(t, dir, content); err == nil && !reflect.DeepEqual(got.Tensors, must(read(t, dir, written(t, got))).Tensors) {
			t.Errorf("%v changed", got)
		}
	})
}
