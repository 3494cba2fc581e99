package autograd_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

// The CPU sums in float32, and again in float64 where that overflows.
func TestNormsOfHugeNumbersOnTheCPU(t *testing.T) {
	h, err := handle.New(handle.Options{Device: handle.CPU})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	values, err := dense.FromSlice(h, []float32{3e38, 1e38, 1, 3}, 2, 2)
	if err != nil {
		t.Fatal(err)
	}
	tape := autograd.NewTape(h, autograd.Options{})
	defer tape.Close()
	x := autograd.Const(tape, values)
	for name, y := range map[string]*autograd.Var[float32]{
		"layer": autograd.LayerNorm(tape, x, autograd.NormOptions[float32]{}),
		"batch": autograd.BatchNorm(tape, x.T(), autograd.BatchNormOptions[float32]{}).T(),
	} {
		got, err := y.Value().ToSlice(h)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []float64{1, -1, -1, 1} {
			if near := math.Abs(float64(got[i])-want) < 1e-4; !near {
				t.Errorf("%s norm gives %v, want [1 -1 -1 1]", name, got)
			}
		}
	}
}
