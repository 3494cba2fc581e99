package sample_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
	"github.com/edgewise-go/edgewise/sample/internal/pinned"
	"github.com/edgewise-go/edgewise/spmm"
)

// pinningLoader has enough batches for a cache to grow, and to be used again.
func pinningLoader[T dense.Float](c *gputest.Case, x *sample.Features[T], batch int) *sample.Loader[T] {
	nodes, _ := x.Dims()
	g := graphOf(c, skewed[T](c, nodes, false), sample.GraphOptions{Place: sample.Host})
	l, err := sample.NewLoader(c.H, g, x, some(nodes, 9*batch), sample.LoaderOptions{Fanout: []int{4}, Batch: batch})
	return sparsetest.Own(c, l, err)
}

// expectRows holds an epoch's features against all the rows. After each batch it calls then, unless that is nil.
func expectRows[T dense.Float](c *gputest.Case, l *sample.Loader[T], epoch int, all []T, then func()) {
	c.Helper()
	for b, err := range l.Epoch(epoch) {
		c.Must(err)
		nodes, err := b.Nodes.ToSlice(c.H)
		c.Must(err)
		got, err := b.Features.ToSlice(c.H)
		c.Must(err)
		width := b.Features.Size(1)
		for i, node := range nodes {
			if got, want := got[i*width:][:width], all[int(node)*width:][:width]; !slices.Equal(got, want) {
				c.Fatalf("in epoch %d row %d, of node %d, is %v, want %v", epoch, i, node, got, want)
			}
		}
		if then != nil {
			then()
		}
	}
}

// inLargeArray returns a copy that is pinned in place, and starts so many elements after an aligned address.
func inLargeArray[S dense.Float](values []S, start int) []S {
	return append(make([]S, start, start+len(values)+1<<15)[start:], values...)
}

// cached returns the bytes that a trim takes from a cache, and from what the pool keeps.
func cached(c *gputest.Case) int64 {
	before := c.H.Memory().Reserved
	c.Must(c.H.Trim())
	return before - c.H.Memory().Reserved
}

func scalesFrom[T, S dense.Float](c *gputest.Case) {
	const nodes = 60
	for k, width := range []int{1, 7, 12, 300} {
		values := inLargeArray(gputest.Round[S](c.Random(nodes*width)), k%3)
		clear(values[:width])
		mean, deviation := c.Random(width), slices.Repeat([]float64{0.3}, width)
		s := []sample.Scaling{{Rows: true}, {}, {Mean: mean, Deviation: deviation, Rows: true}, {Mean: mean, Deviation: deviation}}[(k+int(num.TypeOf[T]()))%4]
		want := make([]T, len(values))
		for node := range nodes {
			sum := 0.0
			for _, v := range values[node*width:][:width] {
				sum += math.Abs(num.Widen(v))
			}
			for j, stored := range values[node*width:][:width] {
				v := num.Widen(stored)
				if s.Mean != nil {
					v = (v - mean[j]) / deviation[j]
				}
				if s.Rows && sum > 0 {
					v /= sum
				}
				if num.TypeOf[S]() != num.Float64 {
					v = float64(float32(v))
				}
				want[node*width+j] = num.Round[T](v)
			}
		}
		x, err := sample.FromScaled[T](values, nodes, width, s)
		expectRows(c, pinningLoader(c, sparsetest.Own(c, x, err), 5), 0, want, nil)
	}
}

func scales[T dense.Float](c *gputest.Case) {
	scalesFrom[T, float32](c)
	scalesFrom[T, float64](c)
	scalesFrom[T, half.Float16](c)
	scalesFrom[T, half.BFloat16](c)
}

func TestStoredRowsAreScaledToTheBit(t *testing.T) {
	gputest.RunFloats(t, scales[float32], scales[float64], scales[half.Float16], scales[half.BFloat16])
	for _, s := range []sample.Scaling{{Mean: []float64{1}}, {Deviation: []float64{1, 2, 3}}} {
		if _, err := sample.FromScaled[float32]([]float32{1, 2}, 1, 2, s); !errors.Is(err, handle.ErrShape) {
			t.Errorf("%+v for a width of 2 gives %v", s, err)
		}
	}
	for _, s := range []sample.Scaling{{Mean: []float64{1, math.NaN()}}, {Deviation: []float64{1, 0}}, {Deviation: []float64{math.Inf(1), 1}}} {
		if _, err := sample.FromScaled[float32]([]float32{1, 2}, 1, 2, s); !errors.Is(err, handle.ErrArgument) {
			t.Errorf("%+v gives %v", s, err)
		}
	}
}

func TestTheCacheGivesWay(t *testing.T) {
	const nodes, limit = 3000, 2 << 20
	for _, width := range []int{250, 251} { // The table is larger than the limit.
		for _, batch := range []int{8, 60} { // Of the second only one fits.
			gputest.RunWith(t, handle.Options{MemoryLimit: limit}, func(c *gputest.Case) {
				values := gputest.Round[float32](c.Random(nodes * width))
				x, err := sample.FromScaled[float32](values, nodes, width, sample.Scaling{})
				l := pinningLoader(c, sparsetest.Own(c, x, err), batch)
				c.H.ResetPeak()
				expectRows(c, l, 0, values, nil)
				if m := c.H.Memory(); c.H.Backend() == handle.CUDA && (m.Reserved < limit*3/4 || m.Reserved > limit || m.Peak > limit/2) {
					c.Errorf("the cache does not take just what is free: %+v", m)
				}
				size := 0
				expectRows(c, l, 1, values, func() {
					size += limit / 2 / l.Len()
					taken, err := dense.Zeros[float32](c.H, size/4)
					c.Must(errors.Join(err, dense.Fill(c.H, taken, math.NaN()), taken.Close()))
				})
				expectRows(c, l, 2, values, nil)
				all, err := dense.Zeros[float32](c.H, limit*7/8/4)
				c.Must(errors.Join(err, all.Close()))
				expectRows(c, l, 3, values, nil)
				if bytes := cached(c); c.H.Backend() == handle.CUDA && bytes < limit*3/4 {
					c.Errorf("the cache has grown back to only %d bytes", bytes)
				}
				expectRows(c, l, 4, values, nil)
			})
		}
	}
}

func TestManyRowsArePinnedToBeUploaded(t *testing.T) {
	const nodes, width = 2700, 100
	gputest.Run(t, func(c *gputest.Case) {
		values := gputest.Round[half.Float16](c.Random(nodes * width))
		x, err := sample.FromScaled[float32](values, nodes, width, sample.Scaling{Deviation: slices.Repeat([]float64{0.5}, width)})
		want := make([]float64, len(values))
		for k, v := range values {
			want[k] = 2 * num.Widen(v)
		}
		gputest.Equal(c, placed(c, sparsetest.Own(c, x, err), sample.Device).Tensor(), want)
	})
}

func TestASliceMayChangeBetweenEpochs(t *testing.T) {
	const nodes, width = 100, 8
	gputest.Run(t, func(c *gputest.Case) {
		values := inLargeArray(make([]float32, nodes*width), 0)
		x, err := sample.FromSlice(values, nodes, width)
		x = sparsetest.Own(c, x, err)
		same, err := sample.FromSlice(values, nodes, width) // It cannot be pinned a second time.
		loaders := []*sample.Loader[float32]{pinningLoader(c, x, 10), pinningLoader(c, x, 9), pinningLoader(c, sparsetest.Own(c, same, err), 10)}
		for epoch := range 6 {
			copy(values, gputest.Round[float32](c.Random(len(values))))
			if expectRows(c, loaders[epoch%len(loaders)], epoch, values, nil); epoch == 3 {
				c.Must(loaders[0].Close())
			}
		}
	})
}

func gathersPinned[S dense.Float](c *gputest.Case) {
	const rows, gathers = 40, 8
	list := append(ids.Range(-1, rows), 7, 7, -1, 0, 7) // It is longer than one launch takes.
	for start, width := range []int{132, 5} {
		values, got := inLargeArray(gputest.Round[S](c.Random(rows*width)), start), make([]S, gathers*len(list)*width)
		table := pinned.NewTable(values, rows, width, new(num.Scaling), true)
		c.Must(core.Do((*core.Stream)(c.H), "gathering", func(call *core.Call) error {
			g := table.Pin(call, pinned.Options{Reads: math.MaxInt, Use: func(row int) int64 { return int64(row % 9) }})
			if g == nil {
				return errors.New("the table is not pinned")
			}
			dst, nodes := call.Scratch(num.TypeOf[S](), gathers*len(list), width), call.Scratch(num.Int32, len(list))
			core.Upload(call, nodes, list)
			for k := range gathers {
				g.Gather(call, dst.With(dst.Narrow(0, k*len(list), (k+1)*len(list))), nodes, nil)
			}
			core.Download(call, got, dst)
			return errors.Join(table.Close(), g.Close())
		}))
		for i, row := range slices.Collect(slices.Chunk(got, width)) {
			want := make([]S, width)
			if node := int(list[i%len(list)]); node >= 0 {
				copy(want, values[node*width:])
			}
			if !slices.Equal(row, want) {
				c.Fatalf("row %d is %v, want %v", i, row, want)
			}
		}
	}
}

func TestPinnedRowsMayRepeatOrBePadding(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() == handle.CPU {
			c.Skip("only a GPU pins memory")
		}
		gathersPinned[float32](c)
		gathersPinned[half.Float16](c)
	})
}

func TestAMappedFileIsPinnedOrCopied(t *testing.T) {
	const nodes = 200
	for _, width := range []int{170, 9} { // A small one is copied.
		gputest.Run(t, func(c *gputest.Case) {
			values := c.Random(nodes * width)
			x, err := sample.MapFile[float32](saved[half.Float16](c, values, nodes, width))
			l, want := pinningLoader(c, sparsetest.Own(c, x, err), 10), make([]float32, len(values))
			num.Load(want, gputest.Round[half.Float16](values), 1)
			expectRows(c, l, 0, want, nil)

			var last error // Batches are queued when the file is unmapped.
			for _, last = range l.Epoch(1) {
				c.Must(x.Close())
			}
			if c.Must(c.H.Sync()); !errors.Is(last, handle.ErrClosed) {
				c.Errorf("closed features give %v", last)
			}

			path := saved[float32](c, make([]float64, nodes*100), nodes, 100)
			x, err = sample.MapFile[float32](path)
			if x = sparsetest.Own(c, x, err); os.Truncate(path, 200) != nil { // as on Windows
				return
			}
			for _, err := range pinningLoader(c, x, 10).Epoch(0) {
				last = err
			}
			if !errors.Is(last, handle.ErrArgument) {
				c.Errorf("a file that is cut short gives %v", last)
			}
		})
	}
}

func TestInferReadsItsOwnResultsOnTheHost(t *testing.T) {
	const nodes, width = 300, 6
	gputest.Run(t, func(c *gputest.Case) {
		a := stars[float64](c, nodes, 40)
		g, all := graphOf(c, a, sample.GraphOptions{}), ids.Range(0, nodes)
		want := gputest.SpMM(width, 1, a, gputest.SpMM(width, 1, a, rowsOf(all, width), 0, nil).Values, 0, nil).Values
		x, err := sample.FromSlice(rowsOf(all, width), nodes, width)
		x = sparsetest.Own(c, x, err)
		for _, wanted := range [][]int32{slices.Delete(slices.Clone(all), 50, 60), all[60:]} {
			y, err := sample.Infer(c.H, g, x, width, func(y *dense.Tensor[float64], b *sample.Batch[float64]) error {
				return spmm.Mul(c.H, y, b.Blocks[0].Matrix, b.Features)
			}, sample.InferOptions{Place: sample.Host, Chunk: 100, Nodes: wanted})
			x = sparsetest.Own(c, y, err)
		}
		got, err := x.Gather(c.H, all[60:])
		gputest.Equal(c, sparsetest.Own(c, got, err), want[60*width:])
	})
}
