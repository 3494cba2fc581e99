package epochs

import (
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/bench/graphs"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/recipe"
)

func TestAloneAndCompared(t *testing.T) {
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

	t.Setenv("EDGEWISE_DATA", "")
	Run(r, Options{Only: []string{cora}, Parts: []string{gat}, Alone: true})
	if len(lines) != 1 || lines[0].Case != "cora/gat" || lines[0].Op != result.Epoch || lines[0].Peer != result.NoPeer || lines[0].MS <= 0 {
		t.Errorf("the lines are %+v", lines)
	}

	compare := tolerances{loss: 1e-4, logits: 1e-3}.compare
	ours := outcome{Loss: 2, logits: []float32{1, 2}}
	r.Do("comparing", func(c *measure.Case) {
		c.Check(compare(c, ours, ours))
		for _, theirs := range []outcome{{Loss: 2.01, logits: ours.logits}, {Loss: 2, logits: []float32{2, 1}}} {
			if err := compare(c, ours, theirs); !errors.Is(err, measure.ErrMismatch) {
				t.Errorf("%+v gives %v", theirs, err)
			}
		}
	})
	if err := r.Close(); err != nil || h.Memory().InUse != 0 {
		t.Errorf("%d bytes are still in use, and the error is %v", h.Memory().InUse, err)
	}
}

func TestAGraphMustBeSquare(t *testing.T) {
	wide := graphs.Source{Name: "wide", Make: func() (*graphs.Matrix, error) { return hostcsr.FromCOO[float32](1, 2, []int{0}, []int{1}, nil) }}
	if _, err := synthesize(wide, recipe.Sizes{Features: 1, Classes: 2}); err == nil {
		t.Error("it is accepted")
	}
}

func TestTheFastestVariantThatRanCounts(t *testing.T) {
	lines := []result.Line{{PeerFailure: "out of memory"}, {PeerMS: 3}, {PeerMS: 2}}
	for range 2 {
		if got := fastest(lines); got.PeerMS != 2 {
			t.Errorf("the fastest of %+v is %+v", lines, got)
		}
		slices.Reverse(lines)
	}
}
