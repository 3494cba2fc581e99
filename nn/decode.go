package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// CacheShape returns the shape of a cache for [MultiHeadAttention.Decode] that has
// room for so many tokens: [2, batch…, key heads, tokens, width]. A cache for
// [MultiHeadAttention.DecodeStep] has the shape CacheShape(pageSize, pages).
func (l *MultiHeadAttention[T]) CacheShape(tokens int, batch ...int) []int {
	if l == nil {
		return nil
	}
	return slices.Concat([]int{2}, batch, []int{l.keyHeads, tokens, l.heads.width})
}

// DecodeStep is Forward under a causal mask for the tokens of a step, on a tape for inference. x is
// [sequences, tokens, features], and so is the result, in which the rows of padding mean nothing. The keys and
// values of x are added to the pages of cache. For a sliding window give [attention.Step.Window].
//
// All positions are read on the device, so one recording serves every step of so many sequences and tokens.
func (l *MultiHeadAttention[T]) DecodeStep(t *autograd.Tape, step *attention.Step, x *autograd.Var[T], cache *dense.Tensor[T]) *autograd.Var[T] {
	sequences, tokens := step.Dims()
	if step == nil {
		t.Fail(errs.In(multiHead, errs.Argument("step is nil")))
	}
	if !l.decodes(t, cache) {
		return nil
	}
	if shape := x.Shape(); len(shape) != 3 || shape[0] != sequences || shape[1] != tokens {
		t.Fail(errs.In(multiHead, errs.Shape("x is %v, and for this step must be [%d, %d, features]", shape, sequences, tokens)))
	}
	if len(cache.Shape()) != 5 || cache.Size(0) != 2 {
		t.Fail(errs.In(multiHead, errs.Shape("the cache is %v, and must be [2, pages, key heads, page size, width]", cache.Shape())))
	}
	at := places{each: step.Positions().Reshape(sequences, 1, tokens)}
	return l.around(t, x, x, at, at, func(q, k, v *autograd.Var[T]) *autograd.Var[T] {
		options, reads := l.options(), []autograd.Variable{q, k, v}
		plain := attention.Options[T]{Modify: options.Modify, Invariant: options.Invariant}
		if options.Sinks != nil {
			plain.Sinks, reads = options.Sinks.Value(), append(reads, options.Sinks)
		}
		for _, table := range options.Tables {
			plain.Tables, reads = append(plain.Tables, table.Value()), append(reads, table)
		}
		// The heads lie side by side, so that joining them copies nothing.
		return swapHeads(autograd.Apply(t, multiHead, []int{sequences, tokens, l.heads.count, l.heads.width}, func(h *handle.Handle, y *dense.Tensor[T]) error {
			keys, values := cache.Index(0, 0), cache.Index(0, 1)
			if err := attention.Append(h, keys, values, step, k.Value(), v.Value()); err != nil {
				return err
			}
			return attention.Decode(h, y.Permute(0, 2, 1, 3), step, q.Value(), keys, values, plain)
		}, reads...))
	})
}

// Decode is Forward for the last tokens of a sequence, on a tape for inference. The mask has a query for
// each token of x, a key for each token so far, and no positions of its own. The keys
// and values of the earlier ones are read from cache, where earlier calls put them,
// and those of x are written after them.
//
// It cannot be captured, since the mask fixes the position, and every replay would write
// the same places of the cache. [MultiHeadAttention.DecodeStep] can.
func (l *MultiHeadAttention[T]) Decode(t *autograd.Tape, mask *attention.Mask, x *autograd.Var[T], cache *dense.Tensor[T]) *autograd.Var[T] {
	queries, keys := mask.Dims()
	if !l.decodes(t, cache) || !present(t, multiHead, l, mask) || !hasTokens(t, "x", x, queries) {
		return nil
	}
	past, whole := keys-queries, autograd.Const(t, cache)
	room := l.CacheShape(max(whole.Size(-2), keys), x.Shape()[:len(x.Shape())-2]...)
	switch positions, _ := mask.Positions(); {
	case positions != nil:
		t.Fail(errs.In(multiHead, errs.Argument("Decode puts the tokens at the mask's last keys, and the mask has positions of its own")))
	case past < 0:
		t.Fail(errs.In(multiHead, errs.Shape("the mask has %d queries, and only %d keys", queries, keys)))
	case !slices.Equal(cache.Shape(), room):
		t.Fail(errs.In(multiHead, errs.Shape("the cache is %v, and must be %v or longer", cache.Shape(), room)))
	}
	t.RefuseCapture(multiHead + ".Decode writes the cache at a position that the mask fixes, so it")
	at := places{first: past}
	return l.around(t, x, x, at, at, func(q, k, v *autograd.Var[T]) *autograd.Var[T] {
		for i, fresh := range []*autograd.Var[T]{k, v} {
			if t.Err() == nil {
				t.Fail(errs.In(multiHead, dense.Copy(t.Handle(), cache.Slice(-2, past, keys).Index(0, i), fresh.Value())))
			}
		}
		held := whole.Slice(-2, 0, keys)
		return l.heads.attend(t, mask, q, held.Index(0, 0), held.Index(0, 1), l.options())
	})
}

// decodes checks what both ways of decoding need.
func (l *MultiHeadAttention[T]) decodes(t *autograd.Tape, cache *dense.Tensor[T]) bool {
	if t.Fail(errs.In(multiHead+": the cache", cache.Err())); usable(t, multiHead, l) && !t.Inference() {
		t.Fail(errs.In(multiHead, errs.Argument("decoding needs a tape for inference")))
	}
	return t.Err() == nil
}
