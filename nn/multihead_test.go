package nn_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
)

// turned returns heads of the given width with the rotary embedding of a position.
func turned(v []float64, width, position int) []float64 {
	for head := range slices.Chunk(v, width) {
		for i := range width / 2 {
			sin, cos := math.Sincos(float64(position) * math.Pow(10000, -2*float64(i)/float64(width)))
			a, b := head[i], head[i+width/2]
			head[i], head[i+width/2] = a*cos-b*sin, a*sin+b*cos
		}
	}
	return v
}

// windowFormula is multi-head attention of each token to its own position and the two before.
func windowFormula[T dense.Float](c *gputest.Case, l *nn.MultiHeadAttention[T], heads int, rotary bool, x, context table) (y []float64) {
	width := l.Query.Weight.Value.Shape()[1] / heads
	group := heads * width / l.Key.Weight.Value.Shape()[1]
	project := func(l *nn.Linear[T], v []float64, position int) []float64 {
		if !rotary {
			position = 0
		}
		return turned(linearOf(c, l)(v), width, position)
	}
	// shared gives each query head its own copy of its key head.
	shared := func(v []float64) (copies []float64) {
		for head := range slices.Chunk(v, width) {
			copies = append(copies, slices.Repeat(head, group)...)
		}
		return copies
	}
	f := attending{heads: heads, width: width, weights: slices.Repeat(table{{0}}, heads)}
	for i, token := range x {
		var r receiver
		position := i + len(context) - len(x)
		for j := max(position-2, 0); j <= position; j++ {
			r.arrivals = append(r.arrivals, arrival{source: j, x: context[j]})
		}
		y = append(y, linearOf(c, l.Output)(f.over(r, func(a arrival, h int) float64 {
			q, k := project(l.Query, token, position), shared(project(l.Key, a.x, a.source))
			return floats.Dot(f.head(q, h), f.head(k, h)) / math.Sqrt(float64(width))
		}, func(a arrival) []float64 { return shared(linearOf(c, l.Value)(a.x)) }))...)
	}
	return y
}

func windowMask(c *gputest.Case, queries, keys int) *attention.Mask {
	return closing(c, must(attention.NewMask(c.H, queries, keys, attention.Window(2, 0))))
}

func TestMultiHeadAttention(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		c.Run("float64", tryMultiHead[float64])
		c.Run("float32", tryMultiHead[float32])
		c.Run("bfloat16", tryMultiHead[half.BFloat16])
	})
}

func tryMultiHead[T dense.Float](c *gputest.Case) {
	const batch, features, keys = 2, 4, 5
	for i, test := range []struct {
		heads, queries int
		nn.MultiHeadAttentionOptions
	}{
		{2, keys, nn.MultiHeadAttentionOptions{}},
		{4, keys, nn.MultiHeadAttentionOptions{KeyHeads: 2, HeadWidth: 4, Rotary: &nn.RotaryOptions{}, NoBias: true}},
		{2, 2, nn.MultiHeadAttentionOptions{KeyHeads: 1, ContextFeatures: 3, Rotary: &nn.RotaryOptions{}}},
		{1, 7, nn.MultiHeadAttentionOptions{ContextFeatures: 3, Rotary: &nn.RotaryOptions{}}},
	} {
		c.Run(fmt.Sprint(i), func(c *gputest.Case) {
			m, mask := closing(c, nn.NewModel[T](c.H, 1)), windowMask(c, test.queries, keys)
			l := nn.NewMultiHeadAttention(m, "layer", features, test.heads, test.MultiHeadAttentionOptions)
			x := m.NewParam("x", nil, batch, test.queries, features)
			context := x
			if test.ContextFeatures > 0 {
				context = m.NewParam("context", nil, batch, keys, test.ContextFeatures)
			}
			checkLayer(c, m, func(t *autograd.Tape) *autograd.Var[T] {
				if context == x {
					return l.Forward(t, mask, x.Var(t))
				}
				return l.ForwardCross(t, mask, x.Var(t), context.Var(t))
			}, func() (want []float64) {
				for b := range batch {
					want = append(want, windowFormula(c, l, test.heads, test.Rotary != nil, tableOf(c, x.Value.Index(0, b)), tableOf(c, context.Value.Index(0, b)))...)
				}
				return want
			})
		})
	}
}

func TestDecodingAgreesWithTheFullPass(t *testing.T) {
	const batch, tokens, features = 2, 6, 8
	gputest.Run(t, func(c *gputest.Case) {
		l := nn.NewMultiHeadAttention(newModel(c, 1), "layer", features, 4, nn.MultiHeadAttentionOptions{KeyHeads: 2, Rotary: &nn.RotaryOptions{}, AttentionDropout: 0.5})
		t := newTape(c, autograd.Options{Inference: true})
		x := autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, batch, tokens, features))
		want := l.Forward(t, windowMask(c, tokens, tokens), x)
		cache := gputest.Output[float64](c, gputest.Contiguous, nil, l.CacheShape(tokens+1, batch)...) // of NaN
		for _, span := range [][2]int{{0, 3}, {3, 4}, {4, 6}} {
			got := l.Decode(t, windowMask(c, span[1]-span[0], span[1]), x.Slice(1, span[0], span[1]), cache)
			c.Must(t.Err())
			expectNear[float64](c, fmt.Sprint(span), gputest.Values(c, got.Value()), gputest.Values(c, want.Slice(1, span[0], span[1]).Value()))
		}

		training := newTape(c, autograd.Options{})
		if y := l.Forward(training, windowMask(c, tokens, tokens), autograd.Const(training, x.Value())); floats.EqualApprox(gputest.Values(c, y.Value()), gputest.Values(c, want.Value()), 1e-9) {
			c.Error("training drops nothing")
		}
	})
}

// Two sequences go through one recording at their own paces, in pages that hold NaN.
func TestStepsAgreeWithTheFullPass(t *testing.T) {
	const tokens, features, chunk = 7, 8, 3
	relative := formula.MustParse(`func(score, bias) { return score + bias[head][query-key] }`)
	gputest.Run(t, func(c *gputest.Case) {
		l := nn.NewMultiHeadAttention(newModel(c, 1), "layer", features, 4, nn.MultiHeadAttentionOptions{KeyHeads: 2, Rotary: &nn.RotaryOptions{}})
		bias, sinks := gputest.Input[float32](c, gputest.Contiguous, nil, 4, 3), gputest.Input[float64](c, gputest.Contiguous, nil, 4)
		scored := func(t *autograd.Tape) *nn.MultiHeadAttention[float64] {
			return l.With(nn.Scores[float64]{Modify: relative, Tables: []*autograd.Var[float32]{autograd.Const(t, bias)}, Sinks: autograd.Const(t, sinks)})
		}
		t, text := newTape(c, autograd.Options{Inference: true}), gputest.Input[float64](c, gputest.Contiguous, nil, 2, tokens, features)
		want := scored(t).Forward(t, windowMask(c, tokens, tokens), autograd.Const(t, text))

		paging := attention.Paging{
			Pages: 8, PageSize: 2, Table: gputest.Input[int32](c, gputest.Contiguous, []float64{5, 0, 3, 6, 1, 7, 2, 4}, 2, 4),
			Lengths: gputest.Output[int32](c, gputest.Contiguous, []float64{0, 0}, 2), Counts: gputest.Output[int32](c, gputest.Contiguous, nil, 2),
		}
		cache := gputest.Output[float64](c, gputest.Contiguous, nil, l.CacheShape(2, 8)...)
		x, y := gputest.Output[float64](c, gputest.Contiguous, nil, 2, chunk, features), gputest.Output[float64](c, gputest.Contiguous, nil, 2, chunk, features)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{Inference: true})
			defer t.Close()
			step, err := attention.NewStep(h, paging, chunk)
			t.Fail(err)
			defer step.Close()
			result := scored(t).DecodeStep(t, step.Window(3), autograd.Const(t, x), cache)
			return cmp.Or(t.Err(), dense.Copy(h, y, result.Value()), dense.Add(h, paging.Lengths, paging.Lengths, paging.Counts))
		})
		c.Must(err)
		defer recording.Close()
		var done [2]int
		for _, counts := range [][]int32{{3, 0}, {1, 2}, {1, 1}, {2, 3}, {0, 1}} {
			rows := func(t *dense.Tensor[float64], i, first int) *dense.Tensor[float64] {
				return t.Index(0, i).Slice(0, first, first+int(counts[i]))
			}
			for i := range done {
				c.Must(dense.Copy(c.H, rows(x, i, 0), rows(text, i, done[i])))
			}
			c.Must(paging.Counts.SetSlice(c.H, counts))
			c.Must(recording.Replay())
			for i := range done {
				expectNear[float64](c, fmt.Sprint(done, i), gputest.Values(c, rows(y, i, 0)), gputest.Values(c, rows(want.Value(), i, done[i])))
				done[i] += int(counts[i])
			}
		}
	})
}

// The projections are the identity, so they round nothing.
func TestAnInvariantLayerDecodesToTheBit(t *testing.T) {
	const tokens, features = 300, 8
	gputest.Run(t, func(c *gputest.Case) {
		l := nn.NewMultiHeadAttention(newModel(c, 1), "layer", features, 2, nn.MultiHeadAttentionOptions{Invariant: true, NoBias: true, Rotary: &nn.RotaryOptions{}})
		for _, projection := range []*nn.Linear[float64]{l.Query, l.Key, l.Value, l.Output} {
			c.Must(cmp.Or(dense.Fill(c.H, projection.Weight.Value, 0), dense.Fill(c.H, projection.Weight.Value.Diagonal(), 1)))
		}
		t := newTape(c, autograd.Options{Inference: true})
		x := autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, 1, tokens, features))
		mask, err := attention.NewMask(c.H, tokens, tokens, attention.Causal())
		c.Must(err)
		defer mask.Close()
		want, cache := l.Forward(t, mask, x), gputest.Output[float64](c, gputest.Contiguous, nil, l.CacheShape(tokens, 1)...)
		for _, span := range [][2]int{{0, 170}, {170, 299}, {299, 300}} {
			paging := attention.Paging{Pages: 1, PageSize: tokens, Table: autograd.Indices(t, []int32{0}).Reshape(1, 1), Lengths: autograd.Indices(t, []int32{int32(span[0])})}
			step, err := attention.NewStep(c.H, paging, span[1]-span[0])
			c.Must(err)
			got := l.DecodeStep(t, step, x.Slice(1, span[0], span[1]), cache)
			c.Must(cmp.Or(t.Err(), step.Close()))
			gputest.Equal(c, got.Value(), gputest.Values(c, want.Slice(1, span[0], span[1]).Value()))
		}
		m := newModel(c, 1)
		nn.NewMultiHeadAttention(m, "layer", features, 2, nn.MultiHeadAttentionOptions{Invariant: true, AttentionDropout: 0.1})
		expectRefusal(c, m.Err(), handle.ErrArgument, "Invariant excludes AttentionDropout")
	})
}

// Packed and ragged sequences give what each does alone, though rotary embeddings and the formula see other positions.
func TestMultiHeadAttentionOnRanges(t *testing.T) {
	const tokens, features = 7, 8
	alibi := formula.MustParse(`func(score) { return score - (head+1)*(query-key)/4 }`)
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		plain := nn.NewMultiHeadAttention(m, "layer", features, 4, nn.MultiHeadAttentionOptions{KeyHeads: 2, Rotary: &nn.RotaryOptions{}})
		l, x, t := plain.With(nn.Scores[float64]{Modify: alibi}), m.NewParam("x", nil, 2, tokens, features), newTape(c, autograd.Options{Inference: true})
		c.Must(x.Value.SetSlice(c.H, c.Random(x.Value.Len())))
		alone := func(batch, lo, hi int) []float64 {
			y := l.Forward(t, closing(c, must(attention.NewMask(c.H, hi-lo, hi-lo, attention.Causal()))), x.Var(t).Index(0, batch).Slice(0, lo, hi))
			c.Must(t.Err())
			return gputest.Values(c, y.Value())
		}
		words := func(values []float64, shape ...int) *dense.Tensor[int32] {
			return gputest.Input[int32](c, gputest.Contiguous, values, shape...)
		}

		var bounds []float64
		for i, lo := range []float64{0, 0, 0, 3, 3, 3, 3, 0, 0, 0, 0, 0, 5, 5} {
			bounds = append(bounds, lo, float64(i%tokens+1))
		}
		packed := closing(c, must(attention.FromRanges(c.H, words(bounds, 2, 1, tokens, 2), tokens)))
		checkLayer(c, m, func(t *autograd.Tape) *autograd.Var[float64] { return l.Forward(t, packed, x.Var(t)) },
			func() []float64 { return slices.Concat(alone(0, 0, 3), alone(0, 3, 7), alone(1, 0, 5), alone(1, 5, 7)) })

		all := closing(c, must(attention.FromBlocks(c.H, words([]float64{1, 0}, 1, 2), tokens, attention.BlockOptions{GroupSize: 8, BlockSize: 4, Within: packed})))
		expectNear[float64](c, "blocks", gputest.Values(c, l.Forward(t, all, x.Var(t)).Value()), slices.Concat(alone(0, 0, 3), alone(0, 3, 7), alone(1, 0, 5), alone(1, 5, 7)))

		// The queries are token 2 of the first sequence, and token 4 of the second.
		ranges := words([]float64{0, 3, 0, 5}, 2, 1, 1, 2)
		ragged := closing(c, must(attention.FromRangesAt(c.H, ranges, words([]float64{2, 4}, 2, 1, 1), tokens)))
		last := autograd.Concat(t, 0, x.Var(t).Slice(0, 0, 1).Slice(1, 2, 3), x.Var(t).Slice(0, 1, 2).Slice(1, 4, 5))
		y := l.ForwardCross(t, ragged, last, x.Var(t))
		c.Must(t.Err())
		expectNear[float64](c, "ragged", gputest.Values(c, y.Value()), slices.Concat(alone(0, 0, 3)[2*features:], alone(1, 0, 5)[4*features:]))

		// Each key head has a list, and so positions of its own.
		chosen := closing(c, must(attention.FromBlocks(c.H, words([]float64{0, 1, 1, 0}, 2, 1, 2), tokens, attention.BlockOptions{BlockSize: 4, Within: ragged})))
		byKeyHeads := l.ForwardCross(t, chosen, last, x.Var(t))
		c.Must(t.Err())
		expectNear[float64](c, "key heads", gputest.Values(c, byKeyHeads.Value()), gputest.Values(c, y.Value()))

		plain.ForwardCross(t, closing(c, must(attention.FromRanges(c.H, ranges, tokens))), last, x.Var(t))
		expectRefusal(c, t.Err(), handle.ErrArgument, "make the mask with attention.FromRangesAt")
		t = newTape(c, autograd.Options{Inference: true})
		plain.Decode(t, ragged, x.Var(t).Slice(1, 0, 1), gputest.Output[float64](c, gputest.Contiguous, nil, l.CacheShape(tokens, 2)...))
		expectRefusal(c, t.Err(), handle.ErrArgument, "the mask has positions of its own")
	})
}

// With queries of 0 the scores are the table's, so each head takes a known mean of the values.
func TestMultiHeadAttentionWithScores(t *testing.T) {
	const tokens, heads = 4, 2
	relative := formula.MustParse(`func(score, bias) { return score + bias[head][query-key] }`)
	gputest.Run(t, func(c *gputest.Case) {
		m := newModel(c, 1)
		l := nn.NewMultiHeadAttention(m, "layer", heads, heads, nn.MultiHeadAttentionOptions{NoBias: true})
		bias, sinks := m.NewParam("bias", nil, heads, 3), m.NewParam("sinks", nil, heads)
		c.Must(dense.Fill(c.H, l.Query.Weight.Value, 0))
		c.Must(l.Value.Weight.Value.SetSlice(c.H, []float64{1, 0, 0, 1}))
		c.Must(l.Output.Weight.Value.SetSlice(c.H, []float64{1, 0, 0, 1}))
		biases, logits, values := table{{0.5, -1, 2}, {1, 0, -0.25}}, []float64{0.75, -2}, c.Random(tokens*heads)
		c.Must(bias.Value.SetSlice(c.H, slices.Concat(biases...)))
		c.Must(sinks.Value.SetSlice(c.H, logits))

		want, dBias, dSinks := make([]float64, tokens*heads), make([]float64, heads*3), make([]float64, heads)
		for at := range want {
			i, h := at/heads, at%heads
			weights := softmaxOf(append([]float64{logits[h]}, biases[h][:min(i+1, 3)]...))
			for d, weight := range weights[1:] {
				want[at] += weight * values[at-d*heads]
			}
			for d, weight := range weights[1:] {
				dBias[h*3+d] += weight * (values[at-d*heads] - want[at])
			}
			dSinks[h] -= weights[0] * want[at]
		}
		on := func(t *autograd.Tape) (*nn.MultiHeadAttention[float64], *autograd.Var[float64]) {
			tables := []*autograd.Var[float32]{autograd.Convert[float32](t, bias.Var(t))}
			return l.With(nn.Scores[float64]{Modify: relative, Tables: tables, Sinks: sinks.Var(t)}), autograd.FromSlice(t, values, tokens, heads)
		}

		t := newTape(c, autograd.Options{})
		scored, x := on(t)
		y := scored.Forward(t, windowMask(c, tokens, tokens), x)
		c.Must(t.Err())
		expectNear[float64](c, "the result", gputest.Values(c, y.Value()), want)
		c.Must(t.Backward(autograd.Sum(t, y)))
		expectNear[float32](c, "the gradient of the table", gputest.Values(c, bias.Grad), dBias)
		expectNear[float64](c, "the gradient of the sinks", gputest.Values(c, sinks.Grad), dSinks)

		t = newTape(c, autograd.Options{Inference: true})
		scored, x = on(t)
		cache := gputest.Output[float64](c, gputest.Contiguous, nil, l.CacheShape(tokens)...)
		for i := range tokens {
			y := scored.Decode(t, windowMask(c, 1, i+1), x.Slice(0, i, i+1), cache)
			c.Must(t.Err())
			expectNear[float64](c, fmt.Sprint("token ", i), gputest.Values(c, y.Value()), want[i*heads:][:heads])
		}

		l.With(nn.Scores[float64]{Sinks: sinks.Var(t).Reshape(heads, 1)}).Forward(t, windowMask(c, tokens, tokens), x)
		expectRefusal(c, t.Err(), handle.ErrShape, "Sinks is [2 1], and must be [2]")
	})
}

func TestDecodeCannotBeCaptured(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		l := nn.NewMultiHeadAttention(newModel(c, 1), "layer", 4, 2, nn.MultiHeadAttentionOptions{})
		x, mask := gputest.Input[float64](c, gputest.Contiguous, nil, 1, 4), windowMask(c, 1, 1)
		cache := gputest.Output[float64](c, gputest.Contiguous, nil, l.CacheShape(3)...)
		recording, err := c.H.Capture(func(h *handle.Handle) error {
			t := autograd.NewTape(h, autograd.Options{Inference: true})
			defer t.Close()
			l.Decode(t, mask, autograd.Const(t, x), cache)
			return t.Err()
		})
		c.Must(recording.Close())
		expectRefusal(c, err, handle.ErrArgument, "a position that the mask fixes, so it cannot be captured")
	})
}

func TestMultiHeadAttentionRefuses(t *testing.T) {
	gputest.Run(t, func(c *gputest.Case) {
		for want, sizes := range map[string][4]int{
			"heads is 0":                        {8, 0, 0, 0},
			"3 key heads do not divide 4 heads": {8, 4, 3, 0},
			"3 heads do not divide 8 features":  {8, 3, 0, 0},
			"wider than 256":                    {8, 1, 0, 257},
		} {
			m := newModel(c, 1)
			nn.NewMultiHeadAttention(m, "layer", sizes[0], sizes[1], nn.MultiHeadAttentionOptions{KeyHeads: sizes[2], HeadWidth: sizes[3]})
			expectRefusal(c, m.Err(), handle.ErrShape, want)
		}

		l := nn.NewMultiHeadAttention(newModel(c, 1), "layer", 4, 2, nn.MultiHeadAttentionOptions{})
		cache := gputest.Output[float64](c, gputest.Contiguous, make([]float64, 24), l.CacheShape(3)...)
		for _, test := range []struct {
			want          string
			kind          error
			queries, keys int
			x             []int
		}{
			{"the cache is [2 2 3 2], and must be [2 2 4 2]", nil, 1, 4, []int{1, 4}},
			{"must be [2 5 2 3 2]", nil, 1, 2, []int{5, 1, 4}},
			{"only 1 keys", nil, 2, 1, []int{2, 4}},
			{"x is [2 4]", nil, 1, 2, []int{2, 4}},
			{"x is [4]", nil, 1, 2, []int{4}},
			{"layer.key.weight", nil, 1, 2, []int{1, 5}},
			{"a tape for inference", handle.ErrArgument, 1, 2, []int{1, 4}},
		} {
			t := newTape(c, autograd.Options{Inference: test.kind == nil})
			l.Decode(t, windowMask(c, test.queries, test.keys), autograd.Const(t, gputest.Input[float64](c, gputest.Contiguous, nil, test.x...)), cache)
			expectRefusal(c, t.Err(), cmp.Or(test.kind, handle.ErrShape), test.want)
		}
		gputest.Equal(c, cache, make([]float64, 24))
	})
}
