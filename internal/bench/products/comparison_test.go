package products

import (
	"errors"
	"io"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/graph/generate"
	"github.com/edgewise-go/edgewise/spmm"
)

func TestWrongResultGivesNoLine(t *testing.T) {
	h, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = h.Close() })
	host, err := load(graphs.Source{Name: "tiny", Make: func() (*graphs.Matrix, error) { return generate.Regular(20, 60, 1) }})
	if err != nil {
		t.Fatal(err)
	}
	var lines []result.Line
	r, err := measure.NewRun(h, func(l result.Line) { lines = append(lines, l) }, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	scaled := func(alpha float64) product {
		return func(c *measure.Case, g graph, width int, _ role) comparison {
			a, x := weighted[float32](c, g.pattern), measure.Random[float32](c, g.cols, width)
			y, want := measure.Zeros[float32](c, g.rows, width), measure.Zeros[float32](c, g.rows, width)
			k := newComparison(c, y, want, func() error { return spmm.MulAdd(h, y, alpha, a, x, 0) })
			k.line.Width, k.peers = width, spmmPeers(c, referenceOnly, want, a, x)
			return k
		}
	}
	r.Do("tiny", func(c *measure.Case) {
		g := upload(c, host)
		timeProduct(r, scaled(1.01), "f32", g, 4)
		timeProduct(r, scaled(1), "f32", g, 8)
	})
	if err := r.Close(); !errors.Is(err, measure.ErrMismatch) {
		t.Errorf("the error is %v", err)
	}
	if len(lines) != 1 || lines[0].Width != 8 {
		t.Errorf("the lines are %+v, and only the right product should have one", lines)
	}
	if left := h.Memory().InUse; left != 0 {
		t.Errorf("%d bytes are still in use", left)
	}
}
