package autograd_test

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	formulas "github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

type attentionOptions = autograd.AttentionOptions[float64]

// newMask returns a mask whose caches are full, so that no subtest seems to leak them.
func newMask(c *gputest.Case, queries, keys int, rule attention.Rule) *attention.Mask {
	mask, err := attention.NewMask(c.H, queries, keys, rule)
	sparsetest.Own(c, mask, err)
	t := newTape(c, autograd.Options{})
	q, _ := watch(c, t, nil, queries, 1)
	k, _ := watch(c, t, nil, keys, 1)
	bias, _ := watch(c, t, nil, mask.Entries())
	for _, options := range []attentionOptions{{}, {Bias: bias}, {Bias: bias, Score: attention.GAT(0.2)}} {
		q = autograd.Attention(t, mask, q, k, k, options)
	}
	c.Must(t.Backward(autograd.Sum(t, q)))
	return mask
}

// apart views x, which is [rows, heads·width], as [heads, rows, width].
func apart(x variable, heads int) variable { return x.Reshape(x.Size(0), heads, -1).Permute(1, 0, 2) }

func joined(y variable) variable { return y.Permute(1, 0, 2).Reshape(y.Size(1), -1) }

func TestAttentionGradients(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mask, square := newMask(c, 4, 5, attention.Window(2, 0)), newMask(c, 4, 4, attention.Causal())
		entries := mask.Entries()
		// The inputs are q, k and v, and then the bias and the weights if there are that many.
		scored := func(score attention.Score) formula {
			return func(t tape, x []variable) variable {
				x = append(x[:len(x):len(x)], nil, nil)
				return autograd.Attention(t, mask, x[0], x[1], x[2], attentionOptions{Score: score, Bias: x[3], Weights: x[4]})
			}
		}
		dot := scored(attention.Score{})
		differentiate(c, "one head", dot, shape{4, 2}, shape{4, 3}, shape{5, 3}, shape{5, 2})
		differentiate(c, "grouped", dot, shape{2, 4, 4, 2}, shape{2, 4, 4, 3}, shape{2, 2, 5, 3}, shape{2, 2, 5, 2}, shape{2, 4, entries})
		differentiate(c, "broadcast keys", dot, shape{2, 4, 4, 2}, shape{2, 4, 4, 3}, shape{5, 3}, shape{2, 5, 2}, shape{entries})
		differentiate(c, "broadcast queries", dot, shape{2, 3, 4, 2}, shape{4, 3}, shape{2, 3, 5, 3}, shape{1, 5, 2})
		differentiate(c, "heads of the bias", dot, shape{4, 4, 2}, shape{4, 3}, shape{2, 5, 3}, shape{2, 5, 2}, shape{4, entries})
		differentiate(c, "GAT", scored(attention.GAT(0.2)), shape{2, 4, 3}, shape{2, 4, 1}, shape{2, 5, 1}, shape{2, 5, 3}, shape{2, entries})
		differentiate(c, "GATv2", scored(attention.GATv2(0.2)), shape{3, 2, 4, 2}, shape{3, 2, 4, 3}, shape{2, 5, 3}, shape{2, 5, 2}, shape{entries}, shape{2, 3})
		differentiate(c, "k is v", func(t tape, x []variable) variable {
			return autograd.Attention(t, mask, x[0], x[1], x[1], attentionOptions{Score: attention.GATv2(0.2), Weights: x[2]})
		}, shape{2, 4, 3}, shape{2, 4, 3}, shape{2, 5, 3}, shape{2, 3})
		differentiate(c, "all the same", func(t tape, x []variable) variable {
			return autograd.Attention(t, square, x[0], x[0], x[0], attentionOptions{})
		}, shape{2, 4, 3}, shape{2, 4, 3})
		differentiate(c, "packed", func(t tape, x []variable) variable {
			part := func(i int) variable { return apart(x[0].Slice(1, 6*i, 6*i+6), 2) }
			return joined(autograd.Attention(t, square, part(0), part(1), part(2), attentionOptions{}))
		}, shape{4, 6}, shape{4, 18})

		random, err := dense.NewRandom(c.H, 7)
		sparsetest.Own(c, random, err)
		first, err := dense.Clone(c.H, random.State())
		sparsetest.Own(c, first, err)
		differentiate(c, "dropout", func(t tape, x []variable) variable {
			t.Fail(dense.Copy(t.Handle(), random.State(), first)) // Every use drops the same entries.
			return autograd.Attention(t, mask, x[0], x[1], x[2], attentionOptions{Dropout: 0.4, Random: random})
		}, shape{2, 4, 2}, shape{2, 4, 3}, shape{2, 5, 3}, shape{2, 5, 2})
	})
}

func TestAttentionGradientsWithSinksAndTheLogSumExp(t *testing.T) {
	capped := formulas.MustParse(`func(score) { return 2*tanh(score/2) - (query-key)/4 }`)
	gputest.Run(t, func(c *gputest.Case) {
		mask := newMask(c, 4, 5, attention.Window(2, 0))
		shapes := []shape{{2, 2, 4, 3}, {1, 5, 3}, {1, 5, 2}, {2}}
		both := func(t tape, x []variable) (y, logSumExp variable) {
			return autograd.AttentionWithLogSumExp(t, mask, x[0], x[1], x[2], attentionOptions{Sinks: x[3], Modify: capped})
		}
		differentiate(c, "the result", func(t tape, x []variable) variable {
			y, _ := both(t, x)
			return y
		}, shape{2, 2, 4, 2}, shapes...)
		differentiate(c, "the log-sum-exp", func(t tape, x []variable) variable {
			_, logSumExp := both(t, x)
			return logSumExp
		}, shape{2, 2, 4}, shapes...)
		differentiate(c, "both", func(t tape, x []variable) variable {
			y, logSumExp := both(t, x)
			return autograd.Mul(t, y, logSumExp.Reshape(2, 2, 4, 1))
		}, shape{2, 2, 4, 2}, shapes...)
		differentiate(c, "heads of the sinks", func(t tape, x []variable) variable {
			return autograd.Attention(t, mask, x[0], x[1], x[1], attentionOptions{Sinks: x[2]})
		}, shape{3, 4, 2}, shape{4, 2}, shape{5, 2}, shape{3})
	})
}

// On a full mask a table of the pairs is a bias, whose gradient is tested above.
func TestAttentionLearnsItsTables(t *testing.T) {
	f := formulas.MustParse(`func(score, gain, pair) { return gain*score + pair[query][key] }`)
	gputest.Run(t, func(c *gputest.Case) {
		mask, x := newMask(c, 3, 3, attention.Full()), gputest.Input[float32](c, gputest.Contiguous, nil, 2, 3, 4)
		one, pairs := gputest.Input[float32](c, gputest.Contiguous, []float64{1}), gputest.Input[float32](c, gputest.Contiguous, nil, 3, 3)
		gradient := func(options func(t tape, pairs *autograd.Var[float32]) autograd.AttentionOptions[float32]) *dense.Tensor[float32] {
			grad := gputest.Output[float32](c, gputest.OddPitch, nil, 3, 3)
			c.CallAndReplay(func(h *handle.Handle) error {
				t := autograd.NewTape(h, autograd.Options{})
				defer t.Close()
				x := autograd.Const(t, x)
				y, logSumExp := autograd.AttentionWithLogSumExp(t, mask, x, x, x, options(t, autograd.Watch(t, pairs, grad)))
				return t.Backward(autograd.Add(t, autograd.Sum(t, y), autograd.Convert[float32](t, autograd.Sum(t, logSumExp))))
			})
			return grad
		}
		want := gputest.Values(c, gradient(func(_ tape, pairs *autograd.Var[float32]) autograd.AttentionOptions[float32] {
			return autograd.AttentionOptions[float32]{Bias: pairs.Reshape(9)}
		}))
		gputest.Expect(c, gradient(func(t tape, pairs *autograd.Var[float32]) autograd.AttentionOptions[float32] {
			return autograd.AttentionOptions[float32]{Modify: f, Tables: []*autograd.Var[float32]{autograd.Const(t, one), pairs}}
		}), gputest.Want{Values: want, Magnitudes: slices.Repeat([]float64{4}, 9)})
	})
}

func TestAttentionFillsItsOutputsAndDoesNotReadThemAgain(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mask := newMask(c, 2, 2, attention.Causal())
		for _, options := range []autograd.Options{{}, inference} {
			t := newTape(c, options)
			zeros := autograd.Const(t, input(c, []float64{0, 0}, 2, 1))
			v, dv := watch(c, t, []float64{2, 6}, 2, 1)
			logSumExp, probabilities := gputest.Output[float64](c, gputest.Stepped, nil, 2), gputest.Output[float64](c, gputest.Stepped, nil, 3)
			y := autograd.Attention(t, mask, zeros, zeros, v, attentionOptions{LogSumExp: logSumExp, Probabilities: probabilities})
			c.Must(t.Err())
			gputest.Expect(c, y.Value(), gputest.Want{Values: []float64{2, 4}})
			gputest.Expect(c, logSumExp, gputest.Want{Values: []float64{0, math.Ln2}})
			gputest.Expect(c, probabilities, gputest.Want{Values: []float64{1, 0.5, 0.5}})
			if !options.Inference {
				c.Must(cmp.Or(dense.Fill(c.H, logSumExp, 9), t.Backward(autograd.Sum(t, y))))
				gputest.Expect(c, dv, gputest.Want{Values: []float64{1.5, 0.5}})
			}
		}
	})
}

func TestAttentionCopiesNoHeads(t *testing.T) {
	const rows, heads, width = 64, 2, 8
	gputest.Run(t, func(c *gputest.Case) {
		mask, t := newMask(c, rows, rows, attention.Window(3, 0)), newTape(c, autograd.Options{})
		// A probe is a variable that calls f when the backward pass reaches it.
		probe := func(f func(), shape ...int) variable {
			x, _ := watch(c, t, nil)
			y := autograd.Apply(t, "probe", shape, func(h *handle.Handle, y tensor) error { return dense.Fill(h, y, 1) }, x)
			autograd.Derive(y, x, func(*handle.Handle, tensor, tensor) error {
				f()
				return nil
			})
			return y
		}
		var afterAttention, afterViews int64
		flat := func() variable { return probe(func() { afterViews = c.H.Memory().Peak }, rows, heads*width) }
		q, k, v := apart(flat(), heads), apart(flat(), heads), apart(flat(), heads)
		between := probe(func() {
			c.H.ResetPeak()
			afterAttention = c.H.Memory().Peak
		})
		y := autograd.Attention(t, mask, q, k, v, attentionOptions{})
		kept, _ := sparsetest.Footprint(c, func() error {
			y = joined(y)
			return t.Err()
		})
		c.Must(t.Backward(autograd.Add(t, autograd.Sum(t, y), between)))
		if kept != 0 || afterAttention == 0 || afterViews != afterAttention {
			c.Errorf("joining the heads takes %d bytes, and their gradients raise the peak from %d to %d", kept, afterAttention, afterViews)
		}
	})
}

func TestAttentionHoldsOnlyWhatIsWanted(t *testing.T) {
	const rows, width = 64, 16
	const resultBytes, logSumExpBytes = 8 * rows * width, 8 * rows
	gputest.Run(t, func(c *gputest.Case) {
		mask := newMask(c, rows, rows, attention.Window(3, 0))
		// footprint gives what the forward pass keeps, and the peak of the backward one.
		footprint := func(options autograd.Options, watched int) (kept, peak int) {
			t := newTape(c, options)
			var x [3]variable
			for i := range x {
				if x[i] = autograd.Const(t, input(c, nil, rows, width)); i < watched {
					x[i], _ = watch(c, t, nil, rows, width)
				}
				x[i] = autograd.Scale(t, 1, x[i])
			}
			var y variable
			kept, _ = sparsetest.Footprint(c, func() error {
				y = autograd.Attention(t, mask, x[0], x[1], x[2], attentionOptions{})
				return t.Err()
			})
			if c.H.ResetPeak(); !options.Inference {
				before := c.H.Memory().InUse
				c.Must(t.Backward(autograd.Sum(t, y)))
				peak = int(c.H.Memory().Peak - before)
			}
			return kept, peak
		}
		inferring, _ := footprint(inference, 3)
		training, forAll := footprint(autograd.Options{}, 3)
		_, forOne := footprint(autograd.Options{}, 1)
		if inferring != resultBytes || training != resultBytes+logSumExpBytes {
			c.Errorf("inference keeps %d bytes and training %d, for a result of %d", inferring, training, resultBytes)
		}
		if forOne > forAll-2*resultBytes {
			c.Errorf("one gradient takes %d bytes, and three take %d", forOne, forAll)
		}
	})
}

func TestAttentionMistakes(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		mask := newMask(c, 2, 2, attention.Full())
		other, _ := watch(c, newTape(c, inference), nil, 4)
		for text, tc := range map[string]struct {
			mask     *attention.Mask
			shape    shape
			options  attentionOptions
			sentinel error
		}{
			"mask is nil":                     {nil, shape{2, 3}, attentionOptions{}, handle.ErrArgument},
			"mask is 2x2":                     {mask, shape{3, 3}, attentionOptions{}, handle.ErrShape},
			"needs at least rows and a width": {mask, shape{2}, attentionOptions{}, handle.ErrShape},
			"Random is nil":                   {mask, shape{2, 3}, attentionOptions{Dropout: 0.5}, handle.ErrArgument},
			"input 4 belongs to another tape": {mask, shape{2, 3}, attentionOptions{Bias: other}, handle.ErrArgument},
			"LogSumExp is 1, and must be 2":   {mask, shape{2, 3}, attentionOptions{LogSumExp: input(c, nil, 1)}, handle.ErrShape},
		} {
			t := newTape(c, autograd.Options{})
			x, _ := watch(c, t, nil, tc.shape...)
			y := autograd.Attention(t, tc.mask, x, x, x, tc.options)
			if err := t.Err(); y != nil || !errors.Is(err, tc.sentinel) || !strings.Contains(err.Error(), text) {
				c.Errorf("got %v, want %q", err, text)
			}
		}
		t := newTape(c, autograd.Options{})
		if autograd.Attention(t, mask, nil, nil, nil, attentionOptions{}) != nil || !errors.Is(t.Err(), handle.ErrArgument) {
			c.Errorf("nil operands give %v", t.Err())
		}
	})
}

// Node 2 attends to all of 6 nodes, in the whole graph and in a batch that lists them in another order.
func TestAttentionDropsByNodes(t *testing.T) {
	const nodes, heads = 6, 8
	gputest.Run(t, func(c *gputest.Case) {
		// With equal scores and one-hot values, the result and the gradient show what was kept.
		attend := func(options autograd.Options, ids []float64, queries, row int) (y, dv []float64) {
			t, oneHot := newTape(c, options), make([]float64, nodes*nodes)
			for i, id := range ids {
				oneHot[i*nodes+int(id)] = 1
			}
			table, grad := watch(c, t, slices.Repeat([]float64{1}, heads*nodes), heads, 1, nodes)
			v, zeros := autograd.Mul(t, table, autograd.Const(t, input(c, oneHot, nodes, nodes))), autograd.Const(t, input(c, make([]float64, nodes), nodes, 1))
			random, err := dense.NewRandom(c.H, 7)
			dropping := attentionOptions{Dropout: 0.5, Random: sparsetest.Own(c, random, err)}
			out := autograd.Attention(t, newMask(c, queries, nodes, attention.Full()), zeros.Slice(0, 0, queries), zeros, v, dropping).Index(1, row)
			c.Must(t.Err())
			y = gputest.Values(c, out.Value())
			c.Must(t.Backward(autograd.Sum(t, out)))
			return y, gputest.Values(c, grad)
		}
		wantY, wantDV := attend(autograd.Options{}, []float64{0, 1, 2, 3, 4, 5}, nodes, 2)
		ids := []float64{2, 5, 0, 4, 1, 3}
		y, dv := attend(autograd.Options{Nodes: gputest.Input[int32](c, gputest.Stepped, ids, nodes)}, ids, 1, 0)
		if !slices.Equal(y, wantY) || !slices.Equal(dv, wantDV) {
			c.Errorf("the batch gives %v and the gradient %v, the whole graph %v and %v", y, dv, wantY, wantDV)
		}
	})
}
