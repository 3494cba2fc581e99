package generate_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
)

func TestFullerMatrices(t *testing.T) {
	entries := func(m *hostcsr.Matrix[float32], err error) float64 {
		if err != nil {
			t.Fatal(err)
		}
		return float64(m.Entries())
	}
	for name, c := range map[string]struct{ got, want, within float64 }{
		"full groups": {entries(generate.Groups(600, 256, 1, 0, 1)), 2*256*256 + 88*88, 0},
		"groups":      {entries(generate.Groups(600, 200, 0.2, 0.05, 1)), 600 * (40 + 20), 0.02},
		"skewed":      {entries(generate.Skewed(1000, 0.1, 1)), 100_000, 0.15},
		"blocks":      {entries(generate.Blocks(512, 4, 0.1, 1)), 0.1 * 512 * 512, 0.1},
		"mesh":        {entries(generate.Mesh(7)), 19 * 19 * 19, 0},
	} {
		if math.Abs(c.got/c.want-1) > c.within {
			t.Errorf("%s: %v entries, want %v", name, c.got, c.want)
		}
	}
}
