package attention

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/attention/internal/tiling"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// Every kernel gives right results, so only this shows that the fast ones are used.
func TestWhichKernelServes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if (*core.Stream)(c.H).Config().GPU == nil {
			c.Skip("the CPU has one path")
		}
		var target int
		c.Must(inCall(c.H, func(call *core.Call) { target = tileTarget(call) }))
		window, plain := Window(63, 0), Options[half.BFloat16]{}
		holed := Intersection(window, Predicate(func(_, key int) bool { return key != 40 }))
		for name, tc := range map[string][2]string{
			"window":         {kernelFor(c, window, 64, plain), "fast"},
			"narrow heads":   {kernelFor(c, window, 24, plain), "fast"},
			"dropout":        {kernelFor(c, window, 64, Options[half.BFloat16]{Dropout: 0.1}), "general"},
			"negative scale": {kernelFor(c, window, 64, Options[half.BFloat16]{Score: Dot(-1)}), "general"},
			"an unused key":  {kernelFor(c, holed, 64, plain), map[int]string{80: "fast", 90: "general"}[target]},
			"diagonal":       {kernelFor(c, Window(0, 0), 64, plain), "entries"},
			"float32":        {kernelFor(c, window, 64, Options[float32]{}), "entries"},
		} {
			got, want := tc[0], tc[1]
			if target < 80 {
				want = "entries"
			}
			if got != want {
				c.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	})
}

func kernelFor[T dense.Float](c *gputest.Case, rule Rule, width int, options Options[T]) string {
	mask, x, name := maskOfRule(c, 200, 200, rule), sparsetest.Zeros[T](c, 200, 2, width).Permute(1, 0, 2), "entries"
	c.Must(inCall(c.H, func(call *core.Call) {
		if p := newProblem(call, x, mask, x, x, x, options); p.suitsTiles(call, forward) {
			k, _ := p.prepareTiles(call, forward, &gradients{})
			name = map[bool]string{false: "fast", true: "general"}[k.general]
		}
	}))
	return name
}

func TestLongLegsComeFirst(t *testing.T) {
	// One row sees all the keys, and the others few.
	set := tiling.Union(tiling.Diagonals{First: -63, Step: 1}, tiling.Crosses{At: []int{4010}})
	tiles, err := tiling.Build(8192, 8192, set)
	if err != nil {
		t.Fatal(err)
	}
	it, err := newItinerary(tiles, route{teams: 1, strips: 2})
	if err != nil {
		t.Fatal(err)
	}
	list := it.sortByClass()
	if it.longest() != 128 || it.legs[0].row != 4010/64*64 || list[1].first != 1 {
		t.Errorf("the first leg is at row %d, the longest has %d steps, and the classes are %v", it.legs[0].row, it.longest(), list)
	}
	for i := 2; i < len(it.legs); i++ {
		if it.legs[i].row <= it.legs[i-1].row {
			t.Fatalf("the short legs are out of order at %d", i)
		}
	}
}

func TestDivisors(t *testing.T) {
	for _, d := range []int{1, 2, 3, 7, 255, 256, 70_000, 1<<30 + 1, math.MaxInt32} {
		by := divisorOf(d)
		for _, n := range []uint64{0, 1, uint64(d) - 1, uint64(d), math.MaxInt32/uint64(d)*uint64(d) - 1, math.MaxInt32} {
			if got := (n*uint64(by.inverse)>>32 + n) >> by.shift; got != n/uint64(d) {
				t.Errorf("%d/%d gives %d", n, d, got)
			}
		}
	}
}
