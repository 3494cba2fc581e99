package nn_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
)

// storedWeights is a file of version 1, which every release must read.
const storedWeights = "testdata/weights-v1.safetensors"

func storedModel[T dense.Float](c *gputest.Case) (m *nn.Model[T], weight, scale *nn.Param[T]) {
	m = nn.NewModel[T](c.H, 1)
	c.Cleanup(func() { c.Must(m.Close()) })
	return m, m.NewParam("layer.weight", nil, 2, 3), m.NewParam("scale", nil)
}

func testLoadStored[T dense.Float](c *gputest.Case) {
	m, weight, scale := storedModel[T](c)
	c.Must(m.Load(storedWeights))
	gputest.Equal(c, weight.Value, []float64{1, -2, 3, 0.5, 0, 1 + 0x1p-20})
	gputest.Equal(c, scale.Value, []float64{7})
}

func TestLoadRoundsToAnyType(t *testing.T) {
	gputest.RunFloats(t, testLoadStored[float32], testLoadStored[float64], testLoadStored[half.Float16], testLoadStored[half.BFloat16])
}

func TestSaveGivesTheStoredBytes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, weight, scale := storedModel[float32](c)
		path := filepath.Join(c.TempDir(), "weights.safetensors")
		c.Must(errors.Join(weight.Value.SetSlice(c.H, []float32{1, -2, 3, 0.5, 0, 1 + 0x1p-20}), scale.Value.Set(c.H, 7), m.Save(path)))
		if got := must(os.ReadFile(path)); !bytes.Equal(got, must(os.ReadFile(storedWeights))) {
			c.Errorf("got %q", got)
		}
	})
}

func TestRefusedWeightsChangeNothing(t *testing.T) {
	one := []float32{1}
	gputest.Run(t, func(c *gputest.Case) {
		m, weight, _ := storedModel[float32](c)
		path := filepath.Join(c.TempDir(), "other.safetensors")
		for _, mistake := range []struct {
			want   string
			kind   error
			change func(f tensorfile.File)
		}{
			{`lacks "scale"`, handle.ErrArgument, func(f tensorfile.File) { delete(f.Tensors, "scale") }},
			{`has "shift"`, handle.ErrArgument, func(f tensorfile.File) { f.Tensors["shift"] = tensorfile.New(one) }},
			{"scale is 1x1 in the file", handle.ErrShape, func(f tensorfile.File) { f.Tensors["scale"] = tensorfile.New(one, 1, 1) }},
			{"scale is i32 in the file", handle.ErrArgument, func(f tensorfile.File) { f.Tensors["scale"] = tensorfile.New([]int32{1}) }},
			{"version is 2, and this release reads up to 1", handle.ErrArgument, func(f tensorfile.File) { f.Metadata["edgewise.weights"] = "2" }},
			{`version is "one"`, handle.ErrArgument, func(f tensorfile.File) { f.Metadata["edgewise.weights"] = "one" }},
		} {
			f := must(tensorfile.Read(storedWeights))
			mistake.change(f)
			c.Must(tensorfile.Write(path, f))
			if err := m.Load(path); !errors.Is(err, mistake.kind) || !strings.Contains(err.Error(), mistake.want) || !strings.Contains(err.Error(), path) {
				c.Errorf("got %v, want %q and %v", err, mistake.want, mistake.kind)
			}
			gputest.Equal(c, weight.Value, make([]float64, 6))
		}
		c.Must(m.Load(storedWeights))
		c.Must(m.Close())
		if err := errors.Join(m.Save(path), (*nn.Model[float32])(nil).Load(path)); !errors.Is(err, handle.ErrClosed) || !errors.Is(err, handle.ErrArgument) {
			c.Errorf("with a closed model and a nil one: %v", err)
		}
	})
}

func TestSaveKeepsGoodWeights(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, weight, scale := storedModel[float64](c)
		path := filepath.Join(c.TempDir(), "weights.safetensors")
		c.Must(errors.Join(scale.Value.Set(c.H, 1e300), m.Save(path)))
		good := must(os.ReadFile(path))
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			c.Must(weight.Value.Set(c.H, bad, 1, 2))
			expectRefusal(c, m.Save(path), errs.ErrDiverged, fmt.Sprint("layer.weight holds ", bad))
		}
		if !bytes.Equal(must(os.ReadFile(path)), good) {
			c.Error("the file has changed")
		}
	})
}

// foreignFile returns the path of a file with one tensor, "l.weight".
func foreignFile(c *gputest.Case, weight tensorfile.Tensor, metadata map[string]string) string {
	path := filepath.Join(c.TempDir(), "foreign.safetensors")
	c.Must(tensorfile.Write(path, tensorfile.File{Tensors: fileState{"l.weight": weight}, Metadata: metadata}))
	return path
}

func TestLoadMakesNoInfinity(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 3000
		m := closing(c, nn.NewModel[half.Float16](c.H, 1))
		weight, values := m.NewParam("l.weight", nil, n), slices.Repeat([]float32{65519}, n)
		c.Must(m.Load(foreignFile(c, tensorfile.New(values, n), nil)))
		values[0], values[n-1] = 1, -65520
		for _, load := range []func(string) error{m.Load, m.LoadPyG} {
			expectRefusal(c, load(foreignFile(c, tensorfile.New(values, n), nil)), handle.ErrArgument, "l.weight holds -65520")
		}
		gputest.Equal(c, weight.Value, slices.Repeat([]float64{65504}, n))
	})
}

func TestLoadNeverGuessesALayout(t *testing.T) {
	square := tensorfile.New([]float64{1, 2, 3, 4}, 2, 2)
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		l := nn.NewLinear(m, "l", 2, 2, nn.LinearOptions{NoBias: true})
		pyTorchs, ours := foreignFile(c, square, map[string]string{"format": "pt"}), foreignFile(c, square, map[string]string{"edgewise.weights": "1"})
		c.Must(m.LoadPyG(pyTorchs))
		expectRefusal(c, m.Load(pyTorchs), handle.ErrArgument, "Model.LoadPyG")
		expectRefusal(c, m.LoadPyG(ours), handle.ErrArgument, "Model.Load reads")
		gputest.Equal(c, l.Weight.Value, []float64{1, 3, 2, 4})
		c.Must(m.Load(ours))
		gputest.Equal(c, l.Weight.Value, []float64{1, 2, 3, 4})

		oblong := newModel(c, 1)
		nn.NewLinear(oblong, "l", 2, 1, nn.LinearOptions{NoBias: true})
		c.Must(oblong.Load(foreignFile(c, tensorfile.New([]float64{1, 2}, 2, 1), nil)))
		expectRefusal(c, oblong.Load(foreignFile(c, tensorfile.New([]float64{1, 2}, 1, 2), nil)), handle.ErrShape, "Model.LoadPyG")
	})
}

func TestAMaskInTheStateIsSaved(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		m, path := nn.NewModel[float32](c.H, 1), filepath.Join(c.TempDir(), "weights")
		defer m.Close()
		mask := m.NewState("mask", nil, 1).Value
		c.Must(errors.Join(dense.Fill(c.H, mask, math.Inf(-1)), m.Save(path), dense.Fill(c.H, mask, math.NaN())))
		expectRefusal(c, m.Save(path), errs.ErrDiverged, "mask holds NaN")
		c.Must(m.Load(path))
		gputest.Equal(c, mask, []float64{math.Inf(-1)})
	})
}
