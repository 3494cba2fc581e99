package tensorfile_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

const index = "model.safetensors.index.json"

// sharded returns a folder with an index, x in the shard "a", and y in "sub/b". Beside it
// lies "outside", which has y too.
func sharded(t *testing.T, weightMap string) string {
	dir := filepath.Join(t.TempDir(), "model")
	x, y := tensors{"x": tensorfile.New([]float32{1, 2, 3}, 3)}, tensors{"y": tensorfile.New([]float64{4})}
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "sub"), 0o700), os.WriteFile(filepath.Join(dir, index), []byte(weightMap), 0o600))
	for name, content := range map[string]tensors{"a": x, "again": x, "sub/b": y, "../outside": y} {
		err = errors.Join(err, tensorfile.Write(filepath.Join(dir, name), tensorfile.File{Tensors: content}))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOpenFindsTheShards(t *testing.T) {
	dir, whole := sharded(t, `{"metadata": {"total_size": 20}, "weight_map": {"x": "a", "y": "sub/b"}}`), t.TempDir()
	if err := os.WriteFile(filepath.Join(whole, "model.safetensors"), must(os.ReadFile(filepath.Join(dir, "a"))), 0o600); err != nil {
		t.Fatal(err)
	}
	paths := map[string]string{dir: "x y", filepath.Join(dir, index): "x y", filepath.Join(dir, "a"): "x", whole: "x"}
	if cache := sharded(t, `{"weight_map": {"x": "a", "y": "link"}}`); os.Symlink("../outside", filepath.Join(cache, "link")) == nil {
		paths[cache] = "x y"
	}
	for path, want := range paths {
		s := must(tensorfile.Open(path))
		names, last := strings.Join(slices.Sorted(maps.Keys(s.Entries)), " "), tensorfile.Values[float32](must(new(tensorfile.Buffer).Read(s.Entries["x"], 1, 2)))
		if err := s.Close(); err != nil || names != want || !slices.Equal(last, []float32{2, 3}) {
			t.Errorf("%s: got %s, %v and %v", path, names, last, err)
		}
	}
}

func TestBadIndicesAreExplained(t *testing.T) {
	refused := func(dir, want string) {
		if _, err := tensorfile.Open(dir); !errors.Is(err, errs.ErrArgument) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	absolute := filepath.ToSlash(filepath.Join(sharded(t, ""), "a"))
	for weightMap, want := range map[string]string{
		`{"y": "../outside"}`:        "not inside its folder",
		`{"y": "sub/../../outside"}`: "not inside its folder",
		`{"x": "` + absolute + `"}`:  "not inside its folder",
		`{"x": "absent"}`:            "absent",
		`{"x": "sub"}`:               "not a regular file",
		`{"x": "` + index + `"}`:     "not a safetensors file",
		`{"x": "a", "y": "a"}`:       `"y" is in "a", which lacks it`,
		`{"x": "a", "y": "again"}`:   "so has another shard",
		`{}`:                         "lacks a weight_map",
		`["a"]`:                      "no index of shards",
	} {
		refused(sharded(t, `{"weight_map": `+weightMap+`}`), want)
	}
	refused(t.TempDir(), "has neither")
	both := sharded(t, `{"weight_map": {"x": "a"}}`)
	if err := os.Rename(filepath.Join(both, "again"), filepath.Join(both, "model.safetensors")); err != nil {
		t.Fatal(err)
	}
	refused(both, "has both")
}

func TestOnlyReadingRefusesAType(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, withHeader(`{"x":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[0,1]}}`, 0), 0o600); err != nil {
		t.Fatal(err)
	}
	s := must(tensorfile.Open(path))
	defer s.Close()
	if _, err := s.Entries["x"].Read(); err == nil || !strings.Contains(err.Error(), `"x": its type is F8_E4M3`) {
		t.Errorf("got %v", err)
	}
}
