package aggregate_test

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/recipe/internal/aggregate"
)

func TestJoinIsTheProductWithTheWholeGraphsDropout(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() != handle.CUDA {
			return
		}
		for variant := range 16 {
			width, rate := []int{4, 100, 132}[variant%3], float64(variant/8)/2
			testJoin[float32](c, width, rate, variant&1 > 0, variant&2 > 0, variant&4 > 0)
			testJoin[half.BFloat16](c, width, rate, variant&1 > 0, variant&2 > 0, variant&4 > 0)
		}
	})
}

// testJoin takes small whole numbers, so that only a mean is rounded.
func testJoin[T dense.Float](c *gputest.Case, width int, rate float64, whole, beside, weighted bool) {
	const nodes, sources, targets = 90, 50, 27
	r := rand.New(rand.NewPCG(1, 2))
	ids, x := make([]int32, sources), make([]float32, nodes*width)
	for i, id := range r.Perm(nodes)[:sources] {
		ids[i] = int32(id)
	}
	for i := range x {
		x[i] = float32(r.IntN(7) - 3)
	}
	var rows, cols []int
	var weights []float32
	for row := range targets {
		for _, col := range r.Perm(sources)[:row%13] {
			if rows, cols = append(rows, row), append(cols, col); weighted {
				weights = append(weights, float32(1+r.IntN(2)))
			}
		}
	}
	block, err := hostcsr.FromCOO(targets, sources, rows, cols, num.Rounded[T](weights))
	c.Must(err)
	a, err := csr.Upload(c.H, block)
	c.Must(err)
	defer a.Close()
	ours, err := dense.NewRandom(c.H, 5)
	c.Must(err)
	defer ours.Close()
	twin, err := dense.NewRandom(c.H, 5)
	c.Must(err)
	defer twin.Close()

	table, err := dense.FromSlice(c.H, num.Rounded[T](x), nodes, width)
	c.Must(err)
	defer table.Close()
	index, err := dense.FromSlice(c.H, ids, sources)
	c.Must(err)
	defer index.Close()
	from := aggregate.Sources[T]{X: table, Whole: whole, Nodes: index, Rate: rate, Random: ours}
	if !whole {
		from.X = gputest.Output[T](c, gputest.Contiguous, nil, sources, width)
		c.Must(dense.Gather(c.H, from.X, table, 0, index))
	}
	dropped, err := dense.FromSlice(c.H, x, nodes, width)
	c.Must(err)
	defer dropped.Close()
	c.Must(dense.Dropout(c.H, dropped, dropped, twin, rate))
	x, err = dropped.ToSlice(c.H)
	c.Must(err)

	pitch := width
	if beside {
		pitch *= 2
	}
	want := make([]float64, targets*pitch)
	for e, row := range rows {
		for k, v := range x[int(ids[cols[e]])*width:][:width] {
			if weighted {
				v *= weights[e]
			}
			want[(row+1)*pitch-width+k] += float64(v)
		}
	}
	for i := 0; beside && i < targets*width; i++ {
		row, k := i/width, i%width
		want[row*pitch+k] = float64(x[int(ids[row])*width+k])
		want[row*pitch+width+k] /= float64(cmp.Or(row%13, 1))
	}
	y, err := aggregate.Join(c.H, a, from, beside)
	c.Must(err)
	defer y.Close()
	gputest.Expect(c, y, gputest.Want{Values: want})
}
