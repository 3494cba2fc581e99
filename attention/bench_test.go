package attention_test

import (
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spmm"
)

// BenchmarkCPU times float32 attention, and the three calls that it fuses.
func BenchmarkCPU(b *testing.B) {
	const heads = 4
	graph := ofGraph("graph", sparsetest.Scattered(50_000, sparsetest.Cycle(50_000, 3, 40, 9, 12)...))
	for _, tc := range []testCase{
		{mask: graph, width: 32, valueWidth: 32},
		{mask: graph, width: 1, valueWidth: 32, score: gatScoring},
		{mask: graph, width: 32, valueWidth: 32, score: gatv2Scoring},
		{mask: causalOf(4096, 4096), width: 64, valueWidth: 64},
		{mask: windowOf(4096, 4096, 1023, 0), width: 64, valueWidth: 64},
		{mask: windowOf(4096, 4096, 127, 0), width: 64, valueWidth: 64},
		{mask: causalOf(1, 32768), width: 128, valueWidth: 128, keyHeads: 1},
	} {
		tc.items = []int{heads}
		b.Run(tc.String(), func(b *testing.B) {
			h, err := handle.New(handle.Options{Device: handle.CPU})
			c := &gputest.Case{TB: b, H: h}
			sparsetest.Own(c, h, err)
			random := func(name string) *dense.Tensor[float32] {
				items, inner := tc.shapeOf(name)
				return sparsetest.Randomize(c, sparsetest.Zeros[float32](c, sparsetest.Shape(items, inner...)...), uint64(name[0]))
			}
			mask, q, k, v, out, dOut := tc.mask.make(c), random("q"), random("k"), random("v"), random("out"), random("dOut")
			options := attention.Options[float32]{Score: tc.score.score(), LogSumExp: sparsetest.Zeros[float64](c, heads, tc.mask.Rows)}
			grads := attention.Grads[float32]{Q: random("dQ"), K: random("dK"), V: random("dV")}
			if tc.score == gatv2Scoring {
				options.Weights, grads.Weights = random("weights"), random("dWeights")
			}
			time := func(name string, call func() error) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						if err := call(); err != nil {
							b.Fatal(err)
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*heads*mask.Entries()), "ns/score")
				})
			}
			c.Must(attention.Forward(h, out, mask, q, k, v, options))
			time("forward", func() error { return attention.Forward(h, out, mask, q, k, v, options) })
			time("backward", func() error { return attention.Backward(h, grads, dOut, out, mask, q, k, v, options) })
			if tc.score == (scoring{}) {
				scores, err := csr.Zeros[float32](h, sparsetest.Pattern(c, tc.mask.Graph), heads)
				sparsetest.Own(c, scores, err)
				time("unfused", func() error { return unfused(h, out, scores, 0.125, q, k, v) })
			}
		})
	}
}

// unfused is attention in three calls, which leave the probabilities in scores.
func unfused[T dense.Float](h *handle.Handle, out *dense.Tensor[T], scores *csr.Matrix[T], scale float64, q, k, v *dense.Tensor[T]) error {
	if err := sddmm.MulAdd(h, scores, scale, q, k.T(), 0); err != nil {
		return err
	}
	if err := csr.Softmax(h, scores, scores); err != nil {
		return err
	}
	return spmm.Mul(h, out, scores, v)
}
