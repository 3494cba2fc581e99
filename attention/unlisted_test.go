package attention_test

import (
	"math"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func TestTilesAreNotListed(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) { runningMean(c, 700) })
}

func TestMoreEntriesThanAPatternHolds(t *testing.T) {
	sparsetest.Huge(t, func(c *gputest.Case) { runningMean(c, 70_000) })
}

// runningMean attends causally with equal scores, in float32, and allows less
// memory than a list of the entries takes.
func runningMean(c *gputest.Case, tokens int) {
	const width = 4
	v, dOut := make([]float64, tokens*width), make([]float64, tokens*width)
	wantOut := gputest.Want{Values: make([]float64, tokens*width), Terms: tokens}
	wantDV := gputest.Want{Values: make([]float64, tokens*width), Terms: tokens}
	for col := range width {
		var earlier, later float64
		for token := range tokens {
			i, last := token*width+col, tokens-1-token
			v[i], dOut[i] = float64((token+col)%13), 1 // Their sums are exact in float32.
			earlier, later = earlier+v[i], later+1/float64(last+1)
			wantOut.Values[i], wantDV.Values[last*width+col] = earlier/float64(token+1), later
		}
	}

	made, err := attention.NewMask(c.H, tokens, tokens, attention.Causal())
	mask := sparsetest.Own(c, made, err)
	zeros, out, dV := sparsetest.Zeros[float32](c, tokens, width), sparsetest.Zeros[float32](c, tokens, width), sparsetest.Zeros[float32](c, tokens, width)
	values, ones := gputest.Input[float32](c, gputest.Contiguous, v, tokens, width), gputest.Input[float32](c, gputest.Contiguous, dOut, tokens, width)
	options := attention.Options[float32]{LogSumExp: sparsetest.Zeros[float64](c, tokens)}
	kept, _ := sparsetest.Footprint(c, func() error {
		c.Must(attention.Forward(c.H, out, mask, zeros, zeros, values, options))
		return attention.Backward(c.H, attention.Grads[float32]{V: dV}, ones, out, mask, zeros, zeros, values, options)
	})
	if kept > mask.Entries() {
		c.Errorf("a mask of %d entries keeps %d bytes", mask.Entries(), kept)
	}
	gputest.Expect(c, out, wantOut)
	gputest.Expect(c, dV, wantDV)
	for token, got := range gputest.Values(c, options.LogSumExp) {
		if keys := math.Round(math.Exp(got)); keys != float64(token+1) {
			c.Fatalf("token %d attends to %v keys", token, keys)
		}
	}
}
