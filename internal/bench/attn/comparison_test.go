package attn

import (
	"errors"
	"io"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// With a window of one key the result is v, which here is longer than a period.
func TestOnlyARightResultGivesALine(t *testing.T) {
	const tokens, width = period/256 + 100, 256
	shape := []int{1, 1, tokens, width}
	p := &problem{DType: "f32", Q: []int{1, 1, tokens, 1}, K: []int{1, 1, tokens, 1}, V: shape, Window: 1}
	folded := func(skippedRow int) answer {
		sums := make([]float32, foldedLen(shape))
		for i := range tokens * width {
			if i/width != skippedRow {
				sums[i%period] += series()[2][i%period]
			}
		}
		return answer{attempt{MS: 1}, [][]float32{sums}}
	}

	h, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	var lines []result.Line
	r, err := measure.NewRun(h, func(l result.Line) { lines = append(lines, l) }, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	for name, row := range map[string]int{"right": -1, "first row": 0, "last row": tokens - 1} {
		r.Do(name, func(c *measure.Case) { timeOurs[float32](c, result.Line{Case: name}, p, folded(row), answer{}) })
	}
	if err := r.Close(); !errors.Is(err, measure.ErrMismatch) {
		t.Errorf("the error is %v", err)
	}
	if len(lines) != 1 || lines[0].Case != "right" || lines[0].PeerMS != 1 {
		t.Errorf("the lines are %+v", lines)
	}
	if left := h.Memory().InUse; left != 0 {
		t.Errorf("%d bytes are still in use", left)
	}
}
