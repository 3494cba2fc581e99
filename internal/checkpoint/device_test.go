package checkpoint_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/checkpoint"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/format/tensorfile"
)

func TestGatherAndRestoreAnyLayout(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		s, values := (*core.Stream)(c.H), c.Random(6)
		for _, layout := range gputest.Layouts() {
			from, to := checkpoint.Arrays{}, checkpoint.Arrays{}
			checkpoint.Add(from, "x", gputest.Input[float64](c, layout, values, 2, 3))
			checkpoint.Add(from, "state.n", gputest.Input[int32](c, layout, []float64{1<<31 - 1}))
			x, n := gputest.Output[half.BFloat16](c, layout, nil, 2, 3), gputest.Output[int32](c, layout, nil)
			checkpoint.Add(to, "x", x)
			checkpoint.AddAll(to, "state.", map[string]*dense.Tensor[int32]{"n": n})
			c.Must(to.Restore(s, must(from.Gather(s))))
			gputest.Equal(c, x, values)
			gputest.Equal(c, n, []float64{1<<31 - 1})

			checkpoint.Add(to, "x", x)
			if _, err := to.Gather(s); err == nil || !strings.Contains(err.Error(), "two tensors have this name") {
				c.Errorf("with one name twice: %v", err)
			}
		}
	})
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func TestStreamCutsAnyShapeIntoPieces(t *testing.T) {
	const long = 1<<20 + 2 // more than a piece
	values := make([]float32, 2*long)
	for i := range values {
		values[i] = float32(i)
	}
	gputest.Run(t, func(c *gputest.Case) {
		for _, shape := range [][]int{{}, {0, 9}, {long, 2}, {2, 1, long}, {2, 3, long / 3}} {
			reversed := slices.Clone(shape)
			slices.Reverse(reversed)
			whole := must(dense.Zeros[float64](c.H, reversed...))
			x, path := whole.Permute([]int{2, 1, 0}[3-len(shape):]...), filepath.Join(c.TempDir(), "f")
			want := values[:x.Len()]
			c.Must(tensorfile.Write(path, tensorfile.File{Tensors: map[string]tensorfile.Tensor{"x": tensorfile.New(want, shape...)}}))
			shards, arrays := must(tensorfile.Open(path)), checkpoint.Arrays{}
			checkpoint.Add(arrays, "x", x)
			c.Must(arrays.Stream((*core.Stream)(c.H), shards.Entries))
			if !slices.EqualFunc(must(x.ToSlice(c.H)), want, func(a float64, b float32) bool { return a == float64(b) }) {
				c.Errorf("the elements of %v differ", shape)
			}
			c.Must(errors.Join(shards.Close(), whole.Close()))
		}
	})
}
