package nn_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/nn"
)

func TestLinkScores(t *testing.T) {
	pairs := must(hostcsr.FromCOO[float64](2, 3, []int{1, 0, 1}, []int{0, 2, 2}, nil))
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		targets := gputest.Input[float64](c, gputest.Contiguous, []float64{1, 2, 3, 4}, 2, 2)
		sources := gputest.Input[float64](c, gputest.Contiguous, []float64{1, 10, 0, 0, 100, 1000}, 3, 2)
		grad := gputest.Output[float64](c, gputest.Contiguous, nil, 3, 2)
		scores := nn.LinkScores(t, upload(c, pairs).Pattern(), autograd.Const(t, targets), autograd.Watch(t, sources, grad))
		gputest.Equal(c, scores.Value(), []float64{2100, 43, 4300})
		c.Must(t.Backward(autograd.Sum(t, scores)))
		gputest.Equal(c, grad, []float64{3, 4, 0, 0, 4, 6})
	})
}

func TestPairScoresKeepOrderAndRepeats(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		t := newTape(c, autograd.Options{})
		i, j := gputest.Input[int32](c, gputest.Contiguous, []float64{1, 0, 1, 1}, 4), gputest.Input[int32](c, gputest.Stepped, []float64{2, 2, 0, 2}, 4)
		targets := autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, []float64{1, 2, 3, 4}, 2, 2))
		grad := gputest.Output[float64](c, gputest.Contiguous, nil, 3, 2)
		sources := autograd.Watch(t, gputest.Input[float64](c, gputest.Contiguous, []float64{1, 10, 0, 0, 100, 1000}, 3, 2), grad)
		scores := nn.PairScores(t, i, j, targets, sources)
		gputest.Equal(c, scores.Value(), []float64{4300, 2100, 43, 4300})
		c.Must(t.Backward(autograd.Sum(t, scores)))
		gputest.Equal(c, grad, []float64{3, 4, 0, 0, 7, 10})

		t = newTape(c, autograd.Options{})
		z := autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, 3, 2))
		nn.PairScores(t, i, j.Slice(0, 0, 1), z, z)
		expectRefusal(c, t.Err(), handle.ErrShape, "vectors of one length")
	})
}

func TestNegativesAreTheFreePairs(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(0, 4).Draw(t, "rows"), rapid.IntRange(0, 4).Draw(t, "cols")
		options := nn.NegativeOptions{SelfLoops: rapid.Bool().Draw(t, "loops")}
		var is, js []int
		free := map[[2]int]bool{}
		for k := range rows * cols {
			if i, j := k/cols, k%cols; rapid.Bool().Draw(t, "edge") {
				is, js = append(is, i), append(js, j)
			} else if i != j || rows != cols || options.SelfLoops {
				free[[2]int{i, j}] = true
			}
		}
		graph := must(hostcsr.FromCOO[float32](rows, cols, is, js, nil))
		for count := range len(free) + 1 {
			got := must(nn.SampleNegatives(graph, count, uint64(count), options))
			found := 0
			for pair := range free {
				found += int(got.At(pair[0], pair[1]))
			}
			if found != count || got.Entries() != count {
				t.Fatalf("of %d samples %d are free pairs, want %d", got.Entries(), found, count)
			}
		}
		if _, err := nn.SampleNegatives(graph, len(free)+1, 1, options); !errors.Is(err, handle.ErrArgument) {
			t.Fatalf("one sample too many gives %v", err)
		}
	})
}

func TestNegativesAreUniform(t *testing.T) {
	// The rows have 0, 1, 2 and 3 free pairs, so drawing a row first would not do.
	graph := must(hostcsr.FromCOO[float32](4, 4, []int{0, 0, 0, 1, 1, 2}, []int{1, 2, 3, 2, 3, 3}, nil))
	const draws = 6000
	var counts [4][4]float64
	for seed := range uint64(draws) {
		got := must(nn.SampleNegatives(graph, 2, seed, nn.NegativeOptions{}))
		for k := range 16 {
			counts[k/4][k%4] += got.At(k/4, k%4)
		}
	}
	for i := range counts {
		for j := range i {
			if math.Abs(counts[i][j]-draws/3) > 150 { // four standard deviations
				t.Errorf("(%d, %d) is drawn %v times, want about %d", i, j, counts[i][j], draws/3)
			}
		}
	}
}

func TestNegativesOfAHugeGraph(t *testing.T) {
	graph := must(hostcsr.FromCOO[float32](100_000, math.MaxInt32, []int{7}, []int{9}, nil))
	draw := func(seed uint64) []int32 {
		_, columns, _ := must(nn.SampleNegatives(graph, 100, seed, nn.NegativeOptions{})).Raw()
		return columns
	}
	if first := draw(1); !slices.Equal(first, draw(1)) || slices.Equal(first, draw(2)) || slices.Max(first) < 1<<30 {
		t.Errorf("the columns do not follow the seed, or miss the upper half: %v", first)
	}
	for _, count := range []int{-1, math.MaxInt} {
		if _, err := nn.SampleNegatives(graph, count, 1, nn.NegativeOptions{}); !errors.Is(err, handle.ErrArgument) {
			t.Errorf("a count of %d gives %v", count, err)
		}
	}
	if _, err := nn.SampleNegatives[float32](nil, 0, 1, nn.NegativeOptions{}); !errors.Is(err, handle.ErrArgument) {
		t.Errorf("a nil graph gives %v", err)
	}
}
