package nn_test

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
	"github.com/edgewise-go/edgewise/nn"
)

func checkpointFile(c *gputest.Case, tensors fileState) string {
	path := filepath.Join(c.TempDir(), "model.safetensors")
	c.Must(tensorfile.Write(path, tensorfile.File{Tensors: tensors}))
	return path
}

func TestLoadPyTorchRenamesTiesAndIgnores(t *testing.T) {
	table, square := tensorfile.New([]float32{1, 2}, 1, 2), tensorfile.New([]float32{3, 4, 5, 6}, 2, 2)
	options := nn.PyTorchOptions{Ignore: []string{"*.inv_freq"}, Rename: strings.NewReplacer("lm_head", "embed", "model.", "").Replace}
	gputest.Run(t, func(c *gputest.Case) {
		for _, test := range []struct {
			want string
			kind error
			edit func(f fileState)
		}{
			{"", nil, func(fileState) {}},
			{"", nil, func(f fileState) { delete(f, "lm_head.weight") }},
			{"", nil, func(f fileState) { delete(f, "model.embed.weight") }},
			{`"lm_head.weight" and "model.embed.weight" as "embed.weight", and they differ`, handle.ErrArgument,
				func(f fileState) { f["lm_head.weight"] = tensorfile.New([]float32{1, 3}, 1, 2) }},
			{`lacks "up.weight"`, handle.ErrArgument, func(f fileState) { delete(f, "model.up.weight") }},
			{`has "model.up.bias, renamed up.bias"`, handle.ErrArgument, func(f fileState) { f["model.up.bias"] = table }},
			{"model.up.weight is 1x2 in the file, want 2x2", handle.ErrShape, func(f fileState) { f["model.up.weight"] = table }},
			{"model.up.weight is i32", handle.ErrArgument, func(f fileState) { f["model.up.weight"] = tensorfile.New(make([]int32, 4), 2, 2) }},
		} {
			m := closing(c, nn.NewModel[half.BFloat16](c.H, 1))
			embed, up := nn.NewEmbedding(m, "embed", 1, 2, nn.EmbeddingOptions{}).Weight.Value, nn.NewLinear(m, "up", 2, 2, nn.LinearOptions{NoBias: true}).Weight.Value
			wantEmbed, wantUp := gputest.Values(c, embed), gputest.Values(c, up)
			f := fileState{"model.embed.weight": table, "lm_head.weight": table, "model.up.weight": square, "model.layers.0.inv_freq": table}
			test.edit(f)
			if err := m.LoadPyTorch(checkpointFile(c, f), options); test.kind != nil {
				expectRefusal(c, err, test.kind, test.want)
			} else {
				c.Must(err)
				wantEmbed, wantUp = []float64{1, 2}, []float64{3, 5, 4, 6}
			}
			gputest.Equal(c, embed, wantEmbed)
			gputest.Equal(c, up, wantUp)
		}
		m := newModel(c, 1)
		expectRefusal(c, m.LoadPyTorch(checkpointFile(c, nil), nn.PyTorchOptions{Ignore: []string{"a["}}), handle.ErrArgument, `Ignore has "a["`)
		expectRefusal(c, m.LoadPyTorch(storedWeights, options), handle.ErrArgument, "Model.Load reads")
	})
}

func TestLoadPyTorchHoldsAPieceAtATime(t *testing.T) {
	const n = 8 << 20
	gputest.Run(t, func(c *gputest.Case) {
		m, values := closing(c, nn.NewModel[half.Float16](c.H, 1)), slices.Repeat([]float32{1}, n)
		w := m.NewState("w", nil, n).Value
		ends := w.Step(0, n-1)

		values[n-1] = 1e5
		expectRefusal(c, m.LoadPyTorch(checkpointFile(c, fileState{"w": tensorfile.New(values, n)}), nn.PyTorchOptions{}), handle.ErrArgument, "w holds 100000")
		gputest.Equal(c, ends, []float64{0, 0})

		values[n-1] = 2
		path := checkpointFile(c, fileState{"w": tensorfile.New(values, n)})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		c.Must(m.LoadPyTorch(path, nn.PyTorchOptions{}))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 3*n {
			c.Errorf("a file of %d bytes took %d, garbage included", 4*n, after.TotalAlloc-before.TotalAlloc)
		}
		gputest.Equal(c, ends, []float64{1, 2})
	})
}
