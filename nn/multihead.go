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
	// Invariant is that of [attention.Options], and excludes AttentionDropout. It covers the attention
	// between the projections, whose own rounding can depend on the number of tokens.
	Invariant bool
	NoBias    bool
	Finish
}

// MultiHeadAttention is the attention of a transformer, over the entries of a mask:
//
//	y = Output(concat(softmax(Query(x)·Key(x)ᵀ/√width)·Value(x) for each head))
//
// Tokens are [batch…, tokens, features], and so is the result. As in the rules of
// package attention, the last query is at the position of the last key, unless the mask
// is one of [attention.FromRangesAt]. The leading axes of a mask that is made on the device
// broadcast to [batch…, heads] or to [batch…, key heads].
type MultiHeadAttention[T dense.Float] struct {
	Query, Key, Value, Output *Linear[T] // named NAME.query, .key, .value and .output

	heads     heads[T]
	keyHeads  int
	rotary    *Rotary[T]
	scores    Scores[T]
	invariant bool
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
	l := &MultiHeadAttention[T]{keyHeads: cmp.Or(options.KeyHeads, heads), invariant: options.Invariant}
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
	if options.Invariant && options.AttentionDropout > 0 {
		m.Fail(errs.In(call, errs.Argument("Invariant excludes AttentionDropout")))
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
	ofX, ofContext := places{first: max(keys-queries, 0)}, places{first: max(queries-keys, 0)}
	if positions, err := mask.Positions(); positions != nil {
		ofX, ofContext = places{each: positions}, places{}
	} else if l.rotary != nil {
		t.Fail(errs.In(multiHead+": Rotary", err))
	}
	return l.around(t, x, context, ofX, ofContext, func(q, k, v *autograd.Var[T]) *autograd.Var[T] {
		return l.heads.attend(t, mask, q, k, v, l.options())
	})
}

func hasTokens[T dense.Float](t *autograd.Tape, name string, x *autograd.Var[T], tokens int) bool {
	if len(x.Shape()) < 2 || x.Size(-2) != tokens {
		t.Fail(errs.In(multiHead, errs.Shape("%s is %v, and for this mask must be [batch…, %d, features]", name, x.Shape(), tokens)))
	}
	return t.Err() == nil
}

// places are the positions of some tokens: each one's own, or if that is nil, those from first on.
type places struct {
	each  *dense.Tensor[int32]
	first int
}

// around has the projections of the layer, and between them attend, which takes and gives heads.
// What it takes is freed before the output projection.
func (l *MultiHeadAttention[T]) around(t *autograd.Tape, x, context *autograd.Var[T], ofX, ofContext places, attend func(q, k, v *autograd.Var[T]) *autograd.Var[T]) *autograd.Var[T] {
	if sinks := l.scores.Sinks; sinks != nil && !slices.Equal(sinks.Shape(), []int{l.heads.count}) {
		t.Fail(errs.In(multiHead, errs.Shape("Sinks is %v, and must be [%d]", sinks.Shape(), l.heads.count)))
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		return l.Output.Forward(t, l.heads.join(t, func() *autograd.Var[T] {
			k, v := l.rotated(t, l.Key, context, ofContext), l.heads.split(l.Value.Forward(t, context))
			return attend(l.rotated(t, l.Query, x, ofX), k, v)
		}))
	})
}

func (l *MultiHeadAttention[T]) options() autograd.AttentionOptions[T] {
	return autograd.AttentionOptions[T]{Modify: l.scores.Modify, Tables: l.scores.Tables, Sinks: l.scores.Sinks, Invariant: l.invariant}
}

// rotated returns the heads of a projection of x, with the rotary embedding if there is one.
func (l *MultiHeadAttention[T]) rotated(t *autograd.Tape, projection *Linear[T], x *autograd.Var[T], at places) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		y := l.heads.split(projection.Forward(t, x))
		if l.rotary == nil {
			return y
		}
		if at.first > 0 {
			at.each = autograd.Indices(t, countFrom(at.first, y.Size(-2)))
		}
		own, shape := at.each.Shape(), y.Shape()
		if t.Err() != nil || len(own) < 2 || own[len(own)-2] == 1 || own[len(own)-2] != l.keyHeads {
			return l.rotary.Forward(t, y, at.each)
		}
		// The query heads of a key head share its positions.
		groups := y.Reshape(slices.Concat(shape[:len(shape)-3], []int{l.keyHeads, y.Size(-3) / l.keyHeads}, shape[len(shape)-2:])...)
		return l.rotary.Forward(t, groups, at.each.Reshape(slices.Insert(own, len(own)-1, 1)...)).Reshape(shape...)
	})
}
