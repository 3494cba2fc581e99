package nn_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/tensorfile"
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
