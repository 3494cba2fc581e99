package nn

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// MultiHeadAttentionOptions configure multi-head attention. The zero value is the common case.
type MultiHeadAttentionOptions struct {
	// KeyHeads is the number of heads of the keys and values, which divides that of
	// the queries; 0 stands for as many. Consecutive query heads share one.
	KeyHeads int
	// HeadWidth is at most 256; 0 stands for features/heads.
	HeadWidth int
	// ContextFeatures is the width of the context in cross attention, if that is not features.
	ContextFeatures int
	// Rotary, if it is not nil, rotates queries and keys by their positions.
	Rotary *RotaryOptions
	// AttentionDropout is the rate at which attention weights are dropped in training.
	AttentionDropout float64
	NoBias           bool
	Finish
}

// MultiHeadAttention is the attention of a transformer, over the entries of a mask:
//
//	y = Output(concat(softmax(Query(x)·Key(x)ᵀ/√width)·Value(x) for each head))
//
// Tokens are [batch…, tokens, features], and so is the result. As in the rules of
// package attention, the last query is at the position of the last key.
type MultiHeadAttention[T dense.Float] struct {
	Query, Key, Value, Output *Linear[T] // named NAME.query, .key, .value and .output

	heads    heads[T]
	keyHeads int
	rotary   *Rotary[T]
	scores   Scores[T]
}

// Scores change those of a [MultiHeadAttention], as the same fields of [attention.Options] do.
// The variables belong to one tape, and layers may share them.
type Scores[T dense.Float] struct {
	Modify *formula.Formula
	// Tables are float32 in every model. [autograd.Convert] makes one of a parameter.
	Tables []*autograd.Var[float32]
	// Sinks, if not nil, are [heads].
	Sinks *autograd.Var[T]
}

// NewMultiHeadAttention adds a layer from and to so many features to m.
func NewMultiHeadAttention[T dense.Float](m *Model[T], name string, features, heads int, options MultiHeadAttentionOptions) *MultiHeadAttention[T] {
	call, context := "nn.NewMultiHeadAttention: "+name, cmp.Or(options.ContextFeatures, features)
	l := &MultiHeadAttention[T]{keyHeads: cmp.Or(options.KeyHeads, heads)}
	if !checkSizes(m, call, size{"features", features, 1}, size{"heads", heads, 1}, size{"KeyHeads", l.keyHeads, 1},
		size{"HeadWidth", options.HeadWidth, 0}, size{"ContextFeatures", context, 1}) {
		return nil
	}
	if heads%l.keyHeads != 0 {
		m.Fail(errs.In(call, errs.Shape("%d key heads do not divide %d heads", l.keyHeads, heads)))
	}
	if options.HeadWidth == 0 && features%heads != 0 {
		m.Fail(errs.In(call, errs.Shape("%d heads do not divide %d features: give HeadWidth", heads, features)))
	}
	width := cmp.Or(options.HeadWidth, features/heads)
	checkHeads(m, call, heads, width)
	l.heads.count, l.heads.width, l.heads.dropout = heads, width, attentionDropout(m, call, options.AttentionDropout)
	if options.Rotary != nil {
		l.rotary = NewRotary(m, *options.Rotary)
	}
	linear := LinearOptions{NoBias: options.NoBias}
	l.Query = NewLinear(m, name+".query", features, heads*width, linear)
	l.Key = NewLinear(m, name+".key", context, l.keyHeads*width, linear)
	l.Value = NewLinear(m, name+".value", context, l.keyHeads*width, linear)
	l.Output = NewLinear(m, name+".output", heads*width, features, LinearOptions{NoBias: options.NoBias, Finish: options.Finish})
	return built(m, l)
}

const multiHead = "nn.MultiHeadAttention"

// With returns a copy of l that changes its scores, in decoding too.
func (l *MultiHeadAttention[T]) With(scores Scores[T]) *MultiHeadAttention[T] {
	return changed(l, func(l *MultiHeadAttention[T]) { l.scores = scores })
}

// Forward lets the tokens of x attend to one another.
func (l *MultiHeadAttention[T]) Forward(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T]) *autograd.Var[T] {
	return l.ForwardCross(t, mask, x, x)
}

// ForwardCross lets the tokens of x attend to those of context, whose batch axes
// broadcast to those of x.
func (l *MultiHeadAttention[T]) ForwardCross(t *autograd.Tape, mask *attention.Mask, x, context *autograd.Var[T]) *autograd.Var[T] {
	queries, keys := mask.Dims()
	if !present(t, multiHead, l, mask) || !hasTokens(t, "x", x, queries) || !hasTokens(t, "the context", context, keys) {
		return nil
	}
	return l.attend(t, mask, x, func() (k, v *autograd.Var[T]) { return l.keysAndValues(t, context, max(queries-keys, 0)) })
}

// CacheShape returns the shape of a cache for [MultiHeadAttention.Decode] that has
// room for so many tokens: [2, batch…, key heads, tokens, width].
func (l *MultiHeadAttention[T]) CacheShape(tokens int, batch ...int) []int {
	if l == nil {
		return nil
	}
	return slices.Concat([]int{2}, batch, []int{l.keyHeads, tokens, l.heads.width})
}

// Decode is Forward for the last tokens of a sequence, on a tape for inference. The
// mask has a query for each token of x, and a key for each token so far. The keys
// and values of the earlier ones are read from cache, where earlier calls put them,
// and those of x are written after them.
//
// It cannot be captured: the mask fixes the position, so every replay would write
// the same places of the cache.
func (l *MultiHeadAttention[T]) Decode(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T], cache *dense.Tensor[T]) *autograd.Var[T] {
	queries, keys := mask.Dims()
	t.Fail(errs.In(multiHead+": the cache", cache.Err()))
	if !present(t, multiHead, l, mask) || !hasTokens(t, "x", x, queries) {
		return nil
	}
	past, whole := keys-queries, autograd.Const(t, cache)
	room := l.CacheShape(max(whole.Size(-2), keys), x.Shape()[:len(x.Shape())-2]...)
	switch {
	case !t.Inference():
		t.Fail(errs.In(multiHead, errs.Argument("Decode needs a tape for inference")))
	case past < 0:
		t.Fail(errs.In(multiHead, errs.Shape("the mask has %d queries, and only %d keys", queries, keys)))
	case !slices.Equal(cache.Shape(), room):
		t.Fail(errs.In(multiHead, errs.Shape("the cache is %v, and must be %v or longer", cache.Shape(), room)))
	}
	t.RefuseCapture(multiHead + ".Decode writes the cache at a position that the mask fixes, so it")
	return l.attend(t, mask, x, func() (k, v *autograd.Var[T]) {
		k, v = l.keysAndValues(t, x, past)
		store(t, cache.Slice(-2, past, keys).Index(0, 0), k)
		store(t, cache.Slice(-2, past, keys).Index(0, 1), v)
		held := whole.Slice(-2, 0, keys)
		return held.Index(0, 0), held.Index(0, 1)
	})
}

func store[T dense.Float](t *autograd.Tape, cache *dense.Tensor[T], x *autograd.Var[T]) {
	if t.Err() == nil {
		t.Fail(errs.In(multiHead, dense.Copy(t.Handle(), cache, x.Value())))
	}
}

func hasTokens[T dense.Float](t *autograd.Tape, name string, x *autograd.Var[T], tokens int) bool {
	if len(x.Shape()) < 2 || x.Size(-2) != tokens {
		t.Fail(errs.In(multiHead, errs.Shape("%s is %v, and for this mask must be [batch…, %d, features]", name, x.Shape(), tokens)))
	}
	return t.Err() == nil
}

// attend lets x attend to the result of keysAndValues, which is freed before the output
// projection.
func (l *MultiHeadAttention[T]) attend(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T], keysAndValues func() (k, v *autograd.Var[T])) *autograd.Var[T] {
	queries, keys := mask.Dims()
	s := l.scores
	if s.Sinks != nil && !slices.Equal(s.Sinks.Shape(), []int{l.heads.count}) {
		t.Fail(errs.In(multiHead, errs.Shape("Sinks is %v, and must be [%d]", s.Sinks.Shape(), l.heads.count)))
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		return l.Output.Forward(t, l.heads.join(t, func() *autograd.Var[T] {
			k, v := keysAndValues()
			q := l.rotated(t, l.Query, x, max(keys-queries, 0))
			return l.heads.attend(t, mask, q, k, v, autograd.AttentionOptions[T]{Modify: s.Modify, Tables: s.Tables, Sinks: s.Sinks})
		}))
	})
}

// keysAndValues returns their heads for tokens from the position first on.
func (l *MultiHeadAttention[T]) keysAndValues(t *autograd.Tape, x *autograd.Var[T], first int) (k, v *autograd.Var[T]) {
	return l.rotated(t, l.Key, x, first), l.heads.split(l.Value.Forward(t, x))
}

// rotated returns the heads of a projection of x, with the rotary embedding, if there is
// one, for tokens from the position first on.
func (l *MultiHeadAttention[T]) rotated(t *autograd.Tape, projection *Linear[T], x *autograd.Var[T], first int) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		y := l.heads.split(projection.Forward(t, x))
		switch {
		case l.rotary == nil:
			return y
		case first == 0:
			return l.rotary.Forward(t, y, nil)
		default:
			return l.rotary.Forward(t, y, autograd.Indices(t, countFrom(first, y.Size(-2))))
		}
	})
}
