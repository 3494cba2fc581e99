package attention_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

// arguments are those of a Forward or a Backward call.
type arguments struct {
	dOut, out, q, k, v *dense.Tensor[float64]
	mask               *attention.Mask
	grads              attention.Grads[float64]
	attention.Options[float64]
}

func TestCallsRefuse(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		of := func(shape ...int) *dense.Tensor[float64] {
			return gputest.Input[float64](c, gputest.Contiguous, nil, shape...)
		}
		words := func(n int) *dense.Tensor[int32] { return gputest.Input[int32](c, gputest.Contiguous, nil, n) }
		random := seeded(c, 1)
		good := arguments{
			dOut: of(4, 3, 2), out: of(4, 3, 2), q: of(4, 3, 6), k: of(2, 5, 6), v: of(2, 5, 2), mask: causalOf(3, 5).make(c),
			grads:   attention.Grads[float64]{Q: of(4, 3, 6), K: of(2, 5, 6), V: of(2, 5, 2)},
			Options: attention.Options[float64]{Dropout: 0.5, Random: random, Draw: words(4), LogSumExp: of(4, 3)},
		}
		forward := func(change func(*arguments)) func() error {
			a := good
			change(&a)
			return func() error { return attention.Forward(c.H, a.out, a.mask, a.q, a.k, a.v, a.Options) }
		}
		backward := func(change func(*arguments)) func() error {
			a := good
			change(&a)
			return func() error { return attention.Backward(c.H, a.grads, a.dOut, a.out, a.mask, a.q, a.k, a.v, a.Options) }
		}
		const f, b = "attention.Forward: ", "attention.Backward: "
		sparsetest.Refuse(c, handle.ErrShape, sparsetest.Refusals{
			f + "q is 6, and needs at least rows and a width":        forward(func(a *arguments) { a.q = of(6) }),
			f + "v is 5x257, and the limit of a head's width is 256": forward(func(a *arguments) { a.v = of(5, 257) }),
			f + "out is 4x5x2, mask is 3x5":                          forward(func(a *arguments) { a.out = of(4, 5, 2) }),
			f + "k is 2x1x6, mask is 3x5":                            forward(func(a *arguments) { a.k = of(2, 1, 6) }),
			f + "k is 2x5x1, and must broadcast to 2x5x6":            forward(func(a *arguments) { a.k = of(2, 5, 1) }),
			f + "v is 4x5x2, and must broadcast to 2x5x2":            forward(func(a *arguments) { a.v = of(4, 5, 2) }),
			f + "q is 2x4x3x6, and must broadcast to 4x3x6":          forward(func(a *arguments) { a.q = of(2, 4, 3, 6) }),
			f + "Bias is 4x1, and must broadcast to 4x12":            forward(func(a *arguments) { a.Bias = of(4, 1) }),
			f + "Weights is 4x5, and must broadcast to 4x6":          forward(func(a *arguments) { a.Score, a.Weights = attention.GATv2(0.2), of(4, 5) }),
			f + "LogSumExp is 3, and must be 4x3":                    forward(func(a *arguments) { a.LogSumExp = of(3) }),
			f + "Probabilities is 12, and must be 4x12":              forward(func(a *arguments) { a.Probabilities = of(12) }),
			f + "Draw is 3, and must be 4 contiguous words":          forward(func(a *arguments) { a.Draw = words(3) }),
			f + "q is 4x3x6, and GAT takes a width of 1":             forward(func(a *arguments) { a.Score = attention.GAT(0.2) }),
			b + "dOut is 4x3x1, and must broadcast to 4x3x2":         backward(func(a *arguments) { a.dOut = of(4, 3, 1) }),
			b + "grads.Q is 3x6, and must be 4x3x6":                  backward(func(a *arguments) { a.grads.Q = of(3, 6) }),
			b + "grads.K is 4x5x6, and must be 2x5x6":                backward(func(a *arguments) { a.grads.K = of(4, 5, 6) }),
			b + "grads.V is 2x5x6, and must be 2x5x2":                backward(func(a *arguments) { a.grads.V = of(2, 5, 6) }),
			b + "grads.Bias is 12, and must be 4x12":                 backward(func(a *arguments) { a.Bias, a.grads.Bias = of(12), of(12) }),

			f + "Nodes is 4, and must be a vector with an id for each row and column of the 3x5 mask": forward(func(a *arguments) { a.Nodes = words(4) }),

			f + "k is 3x5x6, v is 2x5x2, and their heads do not divide those of out, 4x3x2": forward(func(a *arguments) { a.k = of(3, 5, 6) }),
			f + "k is 0x5x6, v is 2x5x2, and their heads do not divide those of out, 4x3x2": forward(func(a *arguments) { a.k = of(0, 5, 6) }),
		})
		sparsetest.Refuse(c, handle.ErrArgument, sparsetest.Refusals{
			f + "q: the tensor is nil":                                      forward(func(a *arguments) { a.q = nil }),
			f + "mask is nil, or was not made by this package":              forward(func(a *arguments) { a.mask = nil }),
			b + "mask is nil, or was not made by this package":              backward(func(a *arguments) { a.mask = new(attention.Mask) }),
			f + "the scale or slope of Score is +Inf":                       forward(func(a *arguments) { a.Score = attention.Dot(math.Inf(1)) }),
			f + "Weights must be given with GATv2, and with no other Score": forward(func(a *arguments) { a.Score = attention.GATv2(0.2) }),
			b + "Weights must be given with GATv2, and with no other Score": backward(func(a *arguments) { a.Weights = of(6) }),
			f + "Dropout is 1.5, which is not from 0 to 1":                  forward(func(a *arguments) { a.Dropout = 1.5 }),
			f + "Dropout is NaN, which is not from 0 to 1":                  forward(func(a *arguments) { a.Dropout = notANumber }),
			f + "Dropout is 0.5, and Random is nil":                         forward(func(a *arguments) { a.Random = nil }),
			f + "out overlaps q":                                            forward(func(a *arguments) { a.out = a.q.Slice(2, 0, 2) }),
			f + "out overlaps itself":                                       forward(func(a *arguments) { a.out = of(3, 2).Broadcast(4, 3, 2) }),
			f + "LogSumExp overlaps q":                                      forward(func(a *arguments) { a.LogSumExp = a.q.Index(2, 0) }),
			f + "Draw overlaps Random":                                      forward(func(a *arguments) { a.Draw = random.State() }),
			b + "dOut: the tensor is nil":                                   backward(func(a *arguments) { a.dOut = nil }),
			b + "LogSumExp is nil, and must be what Forward wrote":          backward(func(a *arguments) { a.LogSumExp = nil }),
			b + "Draw is nil, and with dropout must be what Forward wrote":  backward(func(a *arguments) { a.Draw = nil }),
			b + "grads.Bias is given, and Bias is nil":                      backward(func(a *arguments) { a.grads.Bias = of(4, 12) }),
			b + "grads.Weights is given, and Weights is nil":                backward(func(a *arguments) { a.grads.Weights = of(4, 6) }),
			b + "grads.K overlaps k":                                        backward(func(a *arguments) { a.grads.K = a.k }),
			b + "grads.K overlaps grads.V":                                  backward(func(a *arguments) { a.grads.V = a.grads.K.Slice(2, 0, 2) }),
		})
		closedMask, closed := causalOf(3, 5).make(c), sparsetest.Zeros[float64](c, 2, 5, 2)
		c.Must(closedMask.Close())
		c.Must(closed.Close())
		sparsetest.Refuse(c, handle.ErrClosed, sparsetest.Refusals{
			f + "mask is closed":    forward(func(a *arguments) { a.mask = closedMask }),
			b + "grads.V is closed": backward(func(a *arguments) { a.grads.V = closed }),
		})
		gputest.Equal(labelled(c, "the state"), random.State(), []float64{1, 0, 0, 0})
	})
}
