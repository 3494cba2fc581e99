package dist_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/driver/mpi"
	"github.com/edgewise-go/edgewise/internal/testing/mpitest"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

func TestCollectives(t *testing.T) {
	all := func(c *gputest.Case, g *dist.Group) {
		for _, shape := range [][]int{{}, {0, 3}, {1}, {5, 7}} {
			for _, check := range []func(*gputest.Case, *dist.Group, []int){
				checkLayouts[float32], checkLayouts[float64], checkLayouts[half.Float16], checkLayouts[half.BFloat16], checkLayouts[int32],
			} {
				check(c, g, shape)
			}
		}
		// Several rounds of a sum, and messages that are too long for one call of MPI.
		mpi.MostBytes = 400_000
		check[float32](c, g, gputest.Contiguous, []int{300_001})
		checkCapture(c, g)
		checkAllToAll[half.BFloat16](c, g, 1)
		checkAllToAll[float64](c, g, 30_001)
	}
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("nil", func(c *gputest.Case) { all(c, nil) })
		for _, ranks := range []int{2, 3} {
			c.Run(fmt.Sprint(ranks), func(c *gputest.Case) {
				mpitest.Run(c, ranks, func(g *dist.Group) {
					if g.Size() != ranks || g.LocalRank() != g.Rank() {
						c.Fatalf("this is rank %d of %d, and local rank %d", g.Rank(), g.Size(), g.LocalRank())
					}
					all(c, g)
					checkRounding(c, g)
					checkUsedGradient(c, g)
					checkSparse(c, g)
					checkShardedTable(c, g)
					checkMismatches(c, g)
				})
			})
		}
	})
}

// valuesOf gives a rank small integers, whose sums every type holds.
func valuesOf(rank, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64((7*i+31*rank+i*rank)%61 - 30)
	}
	return values
}

// checkLayouts gives the ranks different strides in each call.
func checkLayouts[T dense.Elem](c *gputest.Case, g *dist.Group, shape []int) {
	layouts := gputest.Layouts()
	if len(shape) < 2 {
		layouts = layouts[:1]
	}
	for i := range layouts {
		check[T](c, g, layouts[(i+g.Rank())%len(layouts)], shape)
	}
}

func check[T dense.Elem](c *gputest.Case, g *dist.Group, layout gputest.Layout, shape []int) {
	n := 1
	for _, size := range shape {
		n *= size
	}
	own := valuesOf(g.Rank(), n)
	x := gputest.Input[T](c, layout, own, shape...)
	for op, join := range []func(a, b float64) float64{dist.Sum: func(a, b float64) float64 { return a + b }, dist.Max: math.Max, dist.Min: math.Min} {
		want := valuesOf(0, n)
		for rank := 1; rank < g.Size(); rank++ {
			for i, v := range valuesOf(rank, n) {
				want[i] = join(want[i], v)
			}
		}
		dst := gputest.Output[T](c, layout, own, shape...)
		from := x
		if op == int(dist.Max) {
			from = dst
		}
		c.Must(dist.AllReduce(c.H, dst, from, g, dist.Op(op)))
		gputest.Equal(c, dst, want)
	}

	root := g.Size() - 1
	dst := gputest.Output[T](c, layout, own, shape...)
	c.Must(dist.Broadcast(c.H, dst, g, root))
	gputest.Equal(c, dst, valuesOf(root, n))

	var want []float64
	for rank := range g.Size() {
		want = append(want, valuesOf(rank, n)...)
	}
	dst = gputest.Output[T](c, layout, make([]float64, len(want)), append([]int{g.Size()}, shape...)...)
	c.Must(dist.AllGather(c.H, dst, x, g))
	gputest.Equal(c, dst, want)
}

// checkAllToAll has parts of no, one and two units.
func checkAllToAll[T dense.Elem](c *gputest.Case, g *dist.Group, unit int) {
	part := func(from, to int) []T { return gputest.Round[T](valuesOf(3*from+to, (from+2*to+1)%3*unit)) }
	var parts [][]T
	for to := range g.Size() {
		parts = append(parts, part(g.Rank(), to))
	}
	received, err := dist.AllToAll(parts, g)
	c.Must(err)
	clear(parts[g.Rank()])
	for from := range g.Size() {
		if !slices.Equal(received[from], part(from, g.Rank())) {
			c.Errorf("rank %d has the wrong part from rank %d", g.Rank(), from)
		}
	}
}

func checkCapture(c *gputest.Case, g *dist.Group) {
	x := gputest.Output[half.Float16](c, gputest.Contiguous, []float64{float64(g.Rank() + 1)}, 1)
	all := gputest.Output[half.Float16](c, gputest.Contiguous, make([]float64, g.Size()), g.Size(), 1)
	recording, err := c.H.Capture(func(h *handle.Handle) error {
		return errors.Join(dist.AllReduce(h, x, x, g, dist.Sum), dist.Broadcast(h, x, g, 0), dist.AllGather(h, all, x, g))
	})
	c.Must(err)
	defer recording.Close()
	n := float64(g.Size())
	for _, want := range []float64{n * (n + 1) / 2, n * n * (n + 1) / 2} {
		c.Must(recording.Replay())
		gputest.Equal(c, all, slices.Repeat([]float64{want}, g.Size()))
	}
}

// checkUsedGradient has only rank 0 find a gradient for the second step.
func checkUsedGradient(c *gputest.Case, g *dist.Group) {
	m := nn.NewModel[float32](c.H, 1)
	defer m.Close()
	p := m.NewParam("w", nil, 1)
	optimizer, err := optim.NewSGD(c.H, []optim.Group[float32]{{Params: m.Params()}}, optim.SGDOptions{Rate: 1})
	c.Must(err)
	defer optimizer.Close()
	for step := range 2 {
		if step == 0 || g.Rank() == 0 {
			c.Must(dense.Fill(c.H, p.Grad, 1))
		}
		c.Must(errors.Join(dist.AllReduce(c.H, p.Grad, p.Grad, g, dist.Sum), optimizer.Step(c.H)))
	}
	gputest.Equal(c, p.Value, []float64{-float64(g.Size() + 1)})
}

func checkRounding(c *gputest.Case, g *dist.Group) {
	if g.Size() != 3 {
		return
	}
	// In bfloat16 256 + 1 is 256. Each rank has the large term in one element.
	terms := []float64{1, 1, 1}
	terms[g.Rank()] = 256
	x := gputest.Output[half.BFloat16](c, gputest.Contiguous, terms, 3)
	c.Must(dist.AllReduce(c.H, x, x, g, dist.Sum))
	gputest.Equal(c, x, []float64{258, 258, 258})

	if c.H.Backend() == handle.CPU { // Only (1 + 1) + 2²⁴ keeps the ones.
		y := gputest.Output[float32](c, gputest.Contiguous, slices.Repeat([]float64{[]float64{1, 1, 1 << 24}[g.Rank()]}, 7), 7)
		c.Must(dist.AllReduce(c.H, y, y, g, dist.Sum))
		gputest.Equal(c, y, slices.Repeat([]float64{1<<24 + 2}, 7))
	}
}

// checkMismatches has the last rank make another call than the rest.
func checkMismatches(c *gputest.Case, g *dist.Group) {
	own := valuesOf(g.Rank(), 6)
	x, whole := gputest.Output[float32](c, gputest.Contiguous, own, 6), gputest.Output[int32](c, gputest.Contiguous, own, 6)
	for _, test := range []struct {
		want string
		call func() error
	}{
		{"AllReduce (sum) of 5 f32", func() error { return dist.AllReduce(c.H, x.Slice(0, 0, 5), x.Slice(0, 0, 5), g, dist.Sum) }},
		{"AllReduce (sum) of 2x3 f32", func() error { return dist.AllReduce(c.H, x.Reshape(2, 3), x.Reshape(2, 3), g, dist.Sum) }},
		{"AllReduce (sum) of 6 i32", func() error { return dist.AllReduce(c.H, whole, whole, g, dist.Sum) }},
		{"AllReduce (max)", func() error { return dist.AllReduce(c.H, x, x, g, dist.Max) }},
		{"Broadcast (from 0)", func() error { return dist.Broadcast(c.H, x, g, 0) }},
		{"AllToAll of i32", func() error { _, err := dist.AllToAll(make([][]int32, g.Size()), g); return err }},
	} {
		if g.Rank() < g.Size()-1 {
			test.call = func() error { return dist.AllReduce(c.H, x, x, g, dist.Sum) }
		}
		if err, want := test.call(), fmt.Sprintf("rank %d at %s", g.Size()-1, test.want); !errors.Is(err, handle.ErrArgument) || !strings.Contains(err.Error(), want) {
			c.Errorf("got %v, want %q", err, want)
		}
		gputest.Equal(c, x, own)
	}
}

func TestBadArguments(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, y := gputest.Input[float32](c, gputest.Contiguous, c.Random(4), 4), gputest.Input[float32](c, gputest.Contiguous, c.Random(4), 4)
		_, noParts := dist.AllToAll[int32](nil, nil)
		for i, test := range []struct{ got, want error }{
			{noParts, handle.ErrShape},
			{dist.AllReduce(c.H, y, x.Reshape(2, 2), nil, dist.Sum), handle.ErrShape},
			{dist.AllReduce(c.H, x.Slice(0, 1, 4), x.Slice(0, 0, 3), nil, dist.Sum), handle.ErrArgument},
			{dist.AllReduce(c.H, y, x, nil, dist.Op(3)), handle.ErrArgument},
			{dist.AllReduce(c.H, y, nil, nil, dist.Sum), handle.ErrArgument},
			{dist.AllReduce(nil, y, x, nil, dist.Sum), handle.ErrArgument},
			{dist.Broadcast(c.H, x, new(dist.Group), 1), handle.ErrArgument},
			{dist.Broadcast(c.H, x.Broadcast(2, 4), nil, 0), handle.ErrArgument},
			{dist.AllGather(c.H, y, x, nil), handle.ErrShape},
			{dist.AllGather(c.H, x.Reshape(1, 4), x, nil), handle.ErrArgument},
			{dist.Run(nil), handle.ErrArgument},
		} {
			if !errors.Is(test.got, test.want) {
				c.Errorf("call %d gives %v, want %v", i, test.got, test.want)
			}
		}
	})
}
