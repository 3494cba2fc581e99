package autograd_test

import (
	"errors"
	"testing"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
)

// Its one row would count as an edge, in a mean or a batch norm.
func TestEdgewiseRefusesACapacityOfOne(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		none := gputest.Input[int32](c, gputest.Contiguous, []float64{-1}, 1)
		p, err := csr.FromPaddedEdges(c.H, nil, 3, 3, none, none)
		tape := sparsetest.Own(c, autograd.NewTape(c.H, autograd.Options{}), nil)
		x := autograd.Full[float32](tape, 1, 3, 2)
		if autograd.Edgewise(tape, sddmm.Add, sparsetest.Own(c, p, err), x, x); !errors.Is(tape.Err(), handle.ErrShape) {
			c.Errorf("got %v", tape.Err())
		}
	})
}
