package sparsetest

import (
	"testing"

	"github.com/edsrzf/mmap-go"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Past32Bits is the first offset that an int32 cannot hold.
const Past32Bits = 1 << 31

// Huge runs body on a GPU that has the memory, unless the run is short.
func Huge(t *testing.T, body func(c *gputest.Case)) {
	t.Helper()
	gputest.RunWith(t, handle.Options{Device: handle.CUDA}, func(c *gputest.Case) {
		needGigabytes(c)
		body(c)
	})
}

func needGigabytes(c *gputest.Case) {
	c.Helper()
	if testing.Short() {
		c.Skip("it needs gigabytes")
	}
	if c.H.Info().MemoryLimit < 10<<30 {
		c.Skip("the GPU has less than 10 GiB")
	}
}

// Far is [Zeros] for a vector of gigabytes, of which a test uses little. On the CPU
// the rest takes no memory. It skips the test where there is no room.
func Far[T dense.Elem](c *gputest.Case, n int) *dense.Tensor[T] {
	c.Helper()
	if c.H.Backend() == handle.CUDA {
		needGigabytes(c)
		return Zeros[T](c, n)
	}
	memory, err := mmap.MapRegion(nil, n*num.TypeOf[T]().Size(), mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		c.Skipf("cannot reserve %d elements: %v", n, err)
	}
	c.Cleanup(func() { c.Must(memory.Unmap()) })
	var a core.Array
	err = core.Do((*core.Stream)(c.H), "Far", func(call *core.Call) error {
		a = call.AdoptHost(memory, num.TypeOf[T]())
		return nil
	})
	return Own(c, (*dense.Tensor[T])(core.Wrap[T](a)), err)
}

// Zeros makes a tensor without guards, on the device. The case closes it.
func Zeros[T dense.Elem](c *gputest.Case, shape ...int) *dense.Tensor[T] {
	c.Helper()
	t, err := dense.Zeros[T](c.H, shape...)
	return Own(c, t, err)
}

// Randomize fills t, on the device, with numbers between −1 and 1, and returns it.
func Randomize[T dense.Float](c *gputest.Case, t *dense.Tensor[T], seed uint64) *dense.Tensor[T] {
	c.Helper()
	r, err := dense.NewRandom(c.H, seed)
	c.Must(dense.Uniform(c.H, t, Own(c, r, err), -1, 1))
	return t
}

// FarRows returns four random matrices of 5×width that share one allocation, and
// whose last rows start at or just past element 2³¹. The first two are aligned.
func FarRows(c *gputest.Case, width int) (matrices [4]*dense.Tensor[half.BFloat16]) {
	c.Helper()
	memory := Far[half.BFloat16](c, Past32Bits+4*width+1)
	for i := range matrices {
		view := memory.Strided(i*width+i/2, []int{5, width}, []int{Past32Bits / 4, 1})
		matrices[i] = Randomize(c, view, uint64(i))
	}
	return matrices
}

// RowOf returns a row of a matrix.
func RowOf[T dense.Float](c *gputest.Case, t *dense.Tensor[T], row int32) []float64 {
	c.Helper()
	return gputest.Values(c, t.Index(0, int(row)))
}

// Vast returns small graphs with so many columns that two cache lines of each
// outgrow an L2 of 50 MiB, where one line may not.
func Vast() []Named {
	short, long := Cycle(40, 9, 0, 30), Cycle(8, 70, 33, 0, 64)
	return []Named{
		{"short rows", Scattered(300_000, short...)},
		{"long rows", Scattered(300_000, long...)},
		{"short local rows", Banded(300_000, 100, short...)},
		{"long local rows", Banded(300_000, 100, long...)},
		{"fewer columns", Scattered(100_000, short...)},
		{"more columns", Scattered(500_000, short...)},
	}
}

// Sliding returns a random matrix with a row for each column of g. The rows
// overlap, step elements apart, so it takes little memory. gathered has the row
// of each entry, for an oracle on [Graph.Gathered].
func Sliding[T dense.Float](c *gputest.Case, g Graph, width, step int) (t *dense.Tensor[T], gathered []float64) {
	c.Helper()
	memory := Randomize(c, Zeros[T](c, g.Cols*step+width), 1)
	data, err := memory.ToSlice(c.H)
	c.Must(err)
	gathered = make([]float64, g.Entries()*width)
	for e, col := range g.Col {
		num.Load(gathered[e*width:][:width], data[int(col)*step:], 1)
	}
	return memory.Strided(0, []int{g.Cols, width}, []int{step, 1}), gathered
}
