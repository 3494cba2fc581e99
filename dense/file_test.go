package dense_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

// Save embeddings for NumPy, and read them back as another type.
func ExampleWriteFile() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	dir := must(os.MkdirTemp("", "embeddings"))
	defer func() { check(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "embeddings.npy")

	check(dense.WriteFile(h, path, must(dense.FromSlice(h, []float32{1, 2, 3, 4, 5, 6}, 2, 3))))
	x := must(dense.ReadFile[float64](h, path))
	fmt.Println(x.Shape(), must(x.ToSlice(h)))
	// Output: [2 3] [1 2 3 4 5 6]
}

// The file is of version 1, and is never made again.
func TestAStoredTensorStaysReadable(t *testing.T) {
	const stored = "testdata/tensor-v1.safetensors"
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.ReadFile[float32](h, stored))
	if got := must(x.ToSlice(h)); !slices.Equal(x.Shape(), []int{2, 3}) || !slices.Equal(got, []float32{1, -2, 3, 0.5, 0, 6}) {
		t.Errorf("got the shape %v and %v", x.Shape(), got)
	}

	path := filepath.Join(t.TempDir(), "again.safetensors")
	check(dense.WriteFile(h, path, x))
	f := must(tensorfile.Read(path))
	if version := f.Metadata["edgewise.tensor"]; version != "1" {
		t.Errorf("the version that is written is %q", version)
	}
	f.Metadata["edgewise.tensor"] = "2"
	check(tensorfile.Write(path, f))
	if _, err := dense.ReadFile[float32](h, path); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), "use a newer Edgewise") {
		t.Errorf("a later version gives %v", err)
	}
}

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	x := must(dense.FromSlice(h, []float32{1, 2, 3, 4, 5, 6}, 2, 3))
	for path, view := range map[string]*dense.Tensor[float32]{
		"t.mtx.gz": x.T(), "cube.npy": x.Reshape(3, 1, 2), "scalar.safetensors": x.Index(0, 1).Index(0, 1), "none.npy": x.Slice(0, 0, 0),
	} {
		check(dense.WriteFile(h, path, view))
		back := must(dense.ReadFile[float32](h, path))
		if got := must(back.ToSlice(h)); !slices.Equal(back.Shape(), view.Shape()) || !slices.Equal(got, must(view.ToSlice(h))) {
			t.Errorf("%s has the shape %v and %v", path, back.Shape(), got)
		}
	}

	check(os.WriteFile("sparse", []byte("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n"), 0o600))
	if got := must(must(dense.ReadFile[float64](h, "sparse")).ToSlice(h)); !slices.Equal(got, []float64{0, 1, 0, 0}) {
		t.Errorf("a sparse file gives %v", got)
	}

	check(os.WriteFile("table.csv", []byte("0,1,2\n"), 0o600))
	_, tableErr := dense.ReadFile[float32](h, "table.csv")
	for k, err := range []error{
		tableErr, dense.WriteFile(h, "x.csv", x), dense.WriteFile(h, "x.mtx", x.Reshape(1, 2, 3)), dense.WriteFile[float32](h, "x.npy", nil),
	} {
		if !errors.Is(err, handle.ErrArgument) {
			t.Errorf("mistake %d gives %v", k, err)
		}
	}
}
