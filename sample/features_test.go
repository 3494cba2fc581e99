package sample_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/format/npy"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/spmm"
)

func saved[T dense.Elem](c *gputest.Case, values []float64, shape ...int) string {
	var file bytes.Buffer
	c.Must(npy.Write(&file, gputest.Round[T](values), shape...))
	path := filepath.Join(c.TempDir(), "x.npy")
	c.Must(os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func gathers[T dense.Float](c *gputest.Case) {
	const nodes, width = 9, 150
	values, list := rowsOf(slices.Sorted(slices.Values(some(nodes, nodes))), width), []int32{8, 0, 3, 3}
	check := func(x *sample.Features[T], err error) {
		c.Helper()
		x = sparsetest.Own(c, x, err)
		for _, place := range places {
			rows, err := placed(c, x, place).Gather(c.H, list)
			gputest.Equal(c, sparsetest.Own(c, rows, err), rowsOf(list, width))
		}
	}
	check(sample.FromSlice(gputest.Round[T](values), nodes, width))
	for _, layout := range gputest.Layouts() {
		check(sample.FromTensor(gputest.Input[T](c, layout, values, nodes, width)))
	}
	for _, save := range []func(*gputest.Case, []float64, ...int) string{saved[float32], saved[float64], saved[half.Float16], saved[int32]} {
		check(sample.MapFile[T](save(c, values, nodes, width)))
	}
}

func TestEverySourceGivesItsRows(t *testing.T) {
	gputest.RunFloats(t, gathers[float32], gathers[float64], gathers[half.Float16], gathers[half.BFloat16])
}

func TestBadFiles(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const nodes, width = 100, 1000
		path := saved[float32](c, make([]float64, nodes*width), nodes, width)
		x, err := sample.MapFile[float32](path)
		x = sparsetest.Own(c, x, err)
		if runtime.GOOS == "windows" {
			c.Skip("a mapped file cannot be cut")
		}
		c.Must(os.Truncate(path, 5000))
		if _, err := x.Gather(c.H, []int32{0, 99}); err == nil || !strings.Contains(err.Error(), "cut short") {
			c.Errorf("a file that shrinks gives %v", err)
		}
		for path, want := range map[string]string{
			path:                                  "its header promises an array of shape [100 1000]",
			saved[float32](c, []float64{1, 2}, 2): "has the shape [2], and must be nodes×width",
			path + "x":                            "x.npyx",
		} {
			if _, err := sample.MapFile[float32](path); err == nil || !strings.Contains(err.Error(), want) {
				c.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestInferGivesTheWholeProduct(t *testing.T) {
	const nodes, width = 250, 3
	gputest.Run(t, func(c *gputest.Case) {
		a, all := skewed[float64](c, nodes, false), slices.Sorted(slices.Values(some(nodes, nodes)))
		want := gputest.SpMM(width, 1, a, gputest.SpMM(width, 1, a, rowsOf(all, width), 0, nil).Values, 0, nil).Values
		for _, place := range places {
			g := graphOf(c, a, sample.GraphOptions{Place: place})
			for _, chunk := range []int{0, 150} {
				x, calls := numbered(c, nodes, width), 0
				for range 2 {
					y, err := sample.Infer(c.H, g, x, width, func(y *dense.Tensor[float64], b *sample.Batch[float64]) error {
						if calls++; chunk > 0 && b.Total > 1 && b.Total+b.Blocks[0].Matrix.Entries() > chunk {
							c.Errorf("a chunk has %d nodes and %d edges", b.Total, b.Blocks[0].Matrix.Entries())
						}
						return spmm.Mul(c.H, y, b.Blocks[0].Matrix, b.Features)
					}, sample.InferOptions{Place: place, Chunk: chunk})
					x = sparsetest.Own(c, y, err)
				}
				got, err := x.Gather(c.H, all)
				if gputest.Equal(c, sparsetest.Own(c, got, err), want); (calls == 2) != (chunk == 0) {
					c.Errorf("with Chunk %d there were %d calls", chunk, calls)
				}
			}
		}
	})
}

func TestInferFitsItsChunksToTheLimit(t *testing.T) {
	const nodes, width = 1500, 200 // Both tables are larger than the handle.
	sparsetest.Long(t)
	gputest.RunWith(t, handle.Options{MemoryLimit: 2 << 20}, func(c *gputest.Case) {
		g, before := graphOf(c, stars[float64](c, nodes, 2), sample.GraphOptions{}), c.H.Memory().InUse
		failure := error(nil)
		layer := func(y *dense.Tensor[float64], b *sample.Batch[float64]) error {
			return errors.Join(failure, dense.Copy(c.H, y, b.Features.Slice(0, 0, b.Total)))
		}
		y, err := sample.Infer(c.H, g, numbered(c, nodes, width), width, layer, sample.InferOptions{})
		y = sparsetest.Own(c, y, err)
		failure = errors.New("the layer fails")
		if _, err := sample.Infer(c.H, g, y, width, layer, sample.InferOptions{}); !errors.Is(err, failure) || c.H.Memory().InUse > before+1<<15 {
			c.Errorf("a failing layer gives %v, and leaves %+v", err, c.H.Memory())
		}
		list := some(nodes, 20)
		got, err := y.Gather(c.H, list)
		gputest.Equal(c, sparsetest.Own(c, got, err), rowsOf(list, width))
	})
}

func TestBatchesKeepSparseFeaturesSparse(t *testing.T) {
	const nodes = 120
	gputest.Run(t, func(c *gputest.Case) {
		for _, weighted := range []bool{false, true} {
			m := skewed[float64](c, nodes, weighted)
			x, err := sample.FromSparse(m)
			x = sparsetest.Own(c, x, err)
			rowPtr, _, _ := m.Raw()
			for _, place := range places {
				g := graphOf(c, m, sample.GraphOptions{Place: place})
				for b, err := range loaderOf(c, g, placed(c, x, place), some(nodes, 20), sample.LoaderOptions{Fanout: []int{2}, Batch: 7}).Epoch(0) {
					c.Must(err)
					list, err := b.Nodes.ToSlice(c.H)
					c.Must(err)
					var entries, full []float64
					for _, node := range list {
						for e := rowPtr[node]; e < rowPtr[node+1]; e++ {
							entries = append(entries, float64(e))
						}
						for j := range nodes {
							full = append(full, m.At(int(node), j))
						}
					}
					got := sparsetest.Zeros[float64](c, len(list), nodes)
					c.Must(csr.ToDense(c.H, got, b.SparseFeatures))
					gputest.Equal(c, got, full)
					gputest.Equal(c, b.FeatureEntries, entries)
					rows, err := x.Gather(c.H, list)
					if gputest.Equal(c, sparsetest.Own(c, rows, err), full); b.Features != nil {
						c.Error("the batch has dense features too")
					}
				}
			}
		}
		if _, err := sample.FromSparse[float32](nil); !errors.Is(err, handle.ErrArgument) {
			c.Errorf("a nil matrix gives %v", err)
		}
	})
}

func TestChunksDoNotFollowSmallChangesInMemory(t *testing.T) {
	const nodes, limit = 4000, 1 << 20
	gputest.RunWith(t, handle.Options{MemoryLimit: limit}, func(c *gputest.Case) {
		g := graphOf(c, stars[float64](c, nodes, 2), sample.GraphOptions{Place: sample.Host})
		chunks := func() (counts []int) {
			for width := 20; width < 40; width += 2 {
				calls := 0
				y, err := sample.Infer(c.H, g, nil, width, func(*dense.Tensor[float64], *sample.Batch[float64]) error { calls++; return nil }, sample.InferOptions{Place: sample.Host})
				c.Must(errors.Join(err, y.Close()))
				counts = append(counts, calls)
			}
			return counts
		}
		want := chunks()
		sparsetest.Zeros[float64](c, limit/5/8)
		if got := chunks(); !slices.Equal(got, want) {
			c.Errorf("with a fifth of the memory taken there are %v chunks, and before there were %v", got, want)
		}
		sparsetest.Zeros[float64](c, limit/2/8)
		if got := chunks(); got[0] <= want[0] {
			c.Errorf("with little memory left there are still %v chunks", got)
		}
	})
}
