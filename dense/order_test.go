package dense_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
)

// sortedPlaces is the oracle of a stable sort.
func sortedPlaces(line []float64, direction dense.Direction) []float64 {
	places := count(len(line))
	slices.SortFunc(places, func(a, b float64) int {
		larger := cmp.Compare(-line[int(a)], -line[int(b)]) // which puts NaN first
		if direction == dense.Ascending {
			larger = -larger
		}
		return cmp.Or(larger, cmp.Compare(a, b))
	})
	return places
}

// checkOrder holds TopK with each k, and the ArgSort in each direction, against the oracle.
func checkOrder[T dense.Elem](c *gputest.Case, form gputest.Layout, x *dense.Tensor[T], axis int, ks []int, directions ...dense.Direction) {
	axes := slices.Delete([]int{0, 1, 2, 3, 4, 5, 6, 7}[:len(x.Shape())], axis, axis+1)
	axes = append(axes, axis)
	lines := slices.Collect(slices.Chunk(gputest.Values(c, x.Permute(axes...)), x.Shape()[axis]))
	var places [2][][]float64
	for _, line := range lines {
		places[dense.Descending] = append(places[dense.Descending], sortedPlaces(line, dense.Descending))
		if slices.Contains(directions, dense.Ascending) {
			places[dense.Ascending] = append(places[dense.Ascending], sortedPlaces(line, dense.Ascending))
		}
	}
	for _, direction := range directions {
		c.Run(fmt.Sprint("direction ", direction), func(c *gputest.Case) {
			dst := gputest.Output[int32](c, form, nil, x.Shape()...)
			c.CallAndReplay(func(h *handle.Handle) error { return dense.ArgSort(h, dst, x, axis, direction) })
			gputest.Equal(c, dst.Permute(axes...), slices.Concat(places[direction]...))
		})
	}
	for _, k := range ks {
		c.Run(fmt.Sprint("top ", k), func(c *gputest.Case) {
			var wantValues, wantIndices []float64
			for i, line := range lines {
				for _, place := range places[dense.Descending][i][:k] {
					if wantValues = append(wantValues, line[int(place)]); math.IsInf(line[int(place)], -1) {
						place = -1
					}
					wantIndices = append(wantIndices, place)
				}
			}
			shape := x.Shape()
			shape[axis] = k
			values, indices, alone := gputest.Output[T](c, form, nil, shape...), gputest.Output[int32](c, form, nil, shape...), gputest.Output[int32](c, form, nil, shape...)
			c.CallAndReplay(func(h *handle.Handle) error {
				return cmp.Or(dense.TopK(h, values, indices, x, axis), dense.TopK(h, nil, alone, x, axis))
			})
			gputest.Equal(c, indices.Permute(axes...), wantIndices)
			gputest.Equal(c, alone.Permute(axes...), wantIndices)
			gputest.Equal(c, values.Permute(axes...), wantValues)
		})
	}
}

// awkwardRows returns rows that are in turn of all magnitudes, full of ties and of special
// values, rising, and mostly masked.
func awkwardRows(c *gputest.Case, rows, n int) []float64 {
	inf := math.Inf(1)
	special := []float64{math.NaN(), -math.NaN(), inf, -inf, 0, math.Copysign(0, -1), 1, -1, 1 + 0x1p-40, 0x1p-133, 0x1p-24}
	values := c.Random(rows * n)
	for i, v := range values {
		switch i / n % 4 {
		case 0:
			values[i] = math.Ldexp(v, i%29)
		case 1:
			values[i] = special[int((v+1)/2*float64(len(special)))]
		case 2:
			values[i] = float64(i%n - n/2)
		case 3:
			if v < 0.9 {
				values[i] = -inf
			}
		}
	}
	return values
}

func TestOrder(t *testing.T) {
	runElems(t, order[float32], order[float64], order[half.Float16], order[half.BFloat16], order[int32])
}

func order[T dense.Elem](c *gputest.Case) {
	// The sizes lie on both sides of each change of kernel.
	for _, p := range []struct {
		rows, n int
		ks      []int
	}{
		{3, 1, []int{0, 1}}, {131, 7, []int{1, 2, 7}}, {37, 64, []int{2, 16, 17}}, {9, 100, []int{8, 33}}, {6, 256, []int{1, 32, 256}},
		{5, 257, []int{3, 256, 257}}, {4, 1500, []int{40, 1025}}, {2, 4096, []int{5, 2049}}, {4, 4097, []int{1, 600, 4096, 4097}},
		{4, 17_000, []int{2048, 4096, 4097, 8500}},
	} {
		c.Run(fmt.Sprint(p.rows, "x", p.n), func(c *gputest.Case) {
			x := gputest.Input[T](c, gputest.Misaligned, awkwardRows(c, p.rows, p.n), p.rows, p.n)
			checkOrder(c, gputest.Contiguous, x, 1, p.ks, dense.Ascending, dense.Descending)
		})
	}
}

func TestOrderOfViews(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for _, form := range gputest.Layouts() {
			for axis := range 3 {
				c.Run(fmt.Sprint(form, " axis ", axis), func(c *gputest.Case) {
					checkOrder(c, form, gputest.Input[float32](c, form, whole(c, 60, -3, 3), 3, 4, 5), axis, []int{2}, dense.Ascending)
				})
			}
		}
		checkOrder(c, gputest.Contiguous, gputest.Input[float32](c, gputest.Contiguous, nil, 4).Broadcast(3, 4), 0, []int{2}, dense.Descending)
	})
}

// One line is narrowed down several times.
func TestOrderOfALongLine(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		const n = 150_001
		checkOrder(c, gputest.Contiguous, gputest.Input[float32](c, gputest.Contiguous, whole(c, n, -20_000, 20_000), n), 0, []int{1, 300, 4000, 9000}, dense.Descending)
	})
}

func TestTopKNeverSelectsMinusInfinity(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x := gputest.Input[float32](c, gputest.Contiguous, []float64{1, math.Inf(-1), 1, 1}, 2, 2)
		indices := gputest.Output[int32](c, gputest.Contiguous, nil, 2, 2)
		c.Call(func(h *handle.Handle) error { return dense.TopK(h, nil, indices, x, -1) })
		gputest.Equal(c, indices, []float64{0, -1, 0, 1})
	})
}

func TestOrderErrors(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		x, values := gputest.Input[int32](c, gputest.Contiguous, nil, 2, 3), gputest.Output[int32](c, gputest.Contiguous, count(8), 2, 4)
		indices := gputest.Output[int32](c, gputest.Contiguous, count(8), 2, 4)
		two, three := indices.Slice(1, 0, 2), indices.Slice(1, 0, 3)
		wantError(c, dense.TopK(c.H, values, indices, x, 1), handle.ErrShape, "indices is 2x4 and x is 2x3")
		wantError(c, dense.TopK(c.H, nil, two, x, 0), handle.ErrShape, "along axis 0")
		wantError(c, dense.TopK(c.H, nil, two.Index(0, 0), x, 1), handle.ErrShape, "indices is 2 and")
		wantError(c, dense.TopK(c.H, values, two, x, 1), handle.ErrShape, "values is 2x4, indices is 2x2")
		wantError(c, dense.TopK(c.H, two, two, x, 1), handle.ErrArgument, "values overlaps indices")
		wantError(c, dense.TopK(c.H, nil, two, x, 2), handle.ErrShape, "no axis 2")
		wantError(c, dense.ArgSort(c.H, two, x, 1, dense.Ascending), handle.ErrShape, "dst is 2x2, x is 2x3")
		wantError(c, dense.ArgSort(c.H, three, x, 1, 2), handle.ErrArgument, "no direction 2")
		wantError(c, dense.ArgSort(c.H, three, three, 1, dense.Ascending), handle.ErrArgument, "dst overlaps x")
		gputest.Equal(c, indices, count(8))
		c.Must(dense.ArgSort(c.H, indices.Slice(1, 0, 0), x.Slice(1, 0, 0), 1, dense.Ascending))
	})
}
