package nn

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// NegativeOptions configure [SampleNegatives]. The zero value is the common case.
type NegativeOptions struct {
	// SelfLoops allows the pairs (i, i) of a square matrix. In any other they are
	// always allowed.
	SelfLoops bool
}

// SampleNegatives returns a matrix of graph's shape, without values, that has count
// entries where graph has none. Every such set is equally likely, and the same seed
// gives the same one. If there are fewer such pairs than count, that is an error.
//
// It never draws again, so its time grows with the rows, the entries and count,
// however nearly complete the graph is.
func SampleNegatives[T dense.Float](graph *hostcsr.Matrix[T], count int, seed uint64, options NegativeOptions) (*hostcsr.Matrix[T], error) {
	const call = "nn.SampleNegatives"
	starts, columns, _ := graph.Raw()
	if starts == nil {
		return nil, errs.In(call, errs.Argument("the graph is nil"))
	}
	rows, cols := graph.Dims()
	var scratch []int32
	taken := func(i int) []int32 { // the sorted columns that row i may not have
		row := columns[starts[i]:starts[i+1]]
		if at, has := slices.BinarySearch(row, int32(i)); !has && rows == cols && !options.SelfLoops {
			scratch = slices.Insert(append(scratch[:0], row...), at, int32(i))
			return scratch
		}
		return row
	}
	var free int64
	for i := range rows {
		free += int64(cols - len(taken(i)))
	}
	if count < 0 || int64(count) > min(free, math.MaxInt32) {
		return nil, errs.In(call, errs.Argument("count is %d, and the graph of %dx%d leaves room for %d", count, rows, cols, free))
	}
	const bytesPerSample = 64 // in the set, the lists and the result
	if err := memlimit.Check(bytesPerSample*int64(count), 0, "%d samples", count); err != nil {
		return nil, errs.In(call, err)
	}

	// The free pairs are numbered row by row, and each drawn number is turned into its pair.
	numbers := distinctBelow(free, count, rand.New(rand.NewPCG(seed, 0)))
	drawnStarts, drawn := make([]int32, rows+1), make([]int32, 0, count)
	var first int64
	for i := range rows {
		row, skipped := taken(i), 0
		end := first + int64(cols-len(row))
		for ; len(numbers) > 0 && numbers[0] < end; numbers = numbers[1:] {
			k := int(numbers[0] - first)
			for skipped < len(row) && int(row[skipped]) <= k+skipped {
				skipped++
			}
			drawn = append(drawn, int32(k+skipped))
		}
		first, drawnStarts[i+1] = end, int32(len(drawn))
	}
	m, err := hostcsr.New[T](rows, cols, drawnStarts, drawn, nil)
	return m, errs.In(call, err)
}

// distinctBelow draws count distinct numbers below n by Floyd's method, and sorts them.
func distinctBelow(n int64, count int, random *rand.Rand) []int64 {
	drawn := make(map[int64]bool, count)
	for top := n - int64(count); top < n; top++ {
		if k := random.Int64N(top + 1); drawn[k] {
			drawn[top] = true
		} else {
			drawn[k] = true
		}
	}
	return slices.Sorted(maps.Keys(drawn))
}
