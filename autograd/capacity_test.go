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
func TestACapacityOfOneIsRefused(t *testing.T) {
	type variable = *autograd.Var[float32]
	gputest.Run(t, func(c *gputest.Case) {
		none := gputest.Input[int32](c, gputest.Contiguous, []float64{-1}, 1)
		p, err := csr.FromPaddedEdges(c.H, nil, 3, 3, none, none)
		p = sparsetest.Own(c, p, err)
		for name, use := range map[string]func(*autograd.Tape, variable){
			"Edgewise":   func(t *autograd.Tape, x variable) { autograd.Edgewise(t, sddmm.Add, p, x, x) },
			"Const":      func(t *autograd.Tape, _ variable) { autograd.Const(t, p.ColIdx()) },
			"Gather":     func(t *autograd.Tape, x variable) { autograd.Gather(t, x, 0, p.ColIdx()) },
			"ScatterAdd": func(t *autograd.Tape, x variable) { autograd.ScatterAdd(t, x, 0, p.ColIdx(), x.Slice(0, 0, 1)) },
		} {
			tape := sparsetest.Own(c, autograd.NewTape(c.H, autograd.Options{}), nil)
			if use(tape, autograd.Full[float32](tape, 1, 3, 2)); !errors.Is(tape.Err(), handle.ErrShape) {
				c.Errorf("%s gives %v", name, tape.Err())
			}
		}
	})
}
