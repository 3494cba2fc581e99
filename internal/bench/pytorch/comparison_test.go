package pytorch

import (
	"errors"
	"io"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
)

// The result of 2·x and its gradient are twice an operand, which here is longer than a period.
func TestOnlyRightResultsGiveALine(t *testing.T) {
	const rows, width = period/256 + 100, 256
	shape := []int{rows, width}
	p := OnTape(Problem{Inputs: [][]int{shape}, Out: shape, Backward: true}, Floor{1, 1}, func(*measure.Case) Function[float32] {
		return func(t *autograd.Tape, x []*autograd.Var[float32]) *autograd.Var[float32] {
			return autograd.Add(t, x[0], x[0])
		}
	})
	doubled := func(operand, skippedRow int) []float32 {
		sums, from := make([]float32, foldedLen(shape)), values(operand)
		for i := range rows * width {
			if i/width != skippedRow {
				sums[i%period] += 2 * from[i%period]
			}
		}
		return sums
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
	for name, skipped := range map[string][2]int{"right": {-1, -1}, "the result's first row": {0, -1}, "the gradient's last row": {-1, rows - 1}} {
		peer := Answer{attempt{MS: 1}, [][]float32{doubled(0, skipped[0]), doubled(1, skipped[1])}}
		r.Do(name, func(c *measure.Case) { p.Ours(c, result.Line{Case: name}, Answer{}, peer) })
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
