package autograd

import (
	"cmp"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/philox"
)

// AttentionOptions are the settings of [Attention], as in [attention.Options].
type AttentionOptions[T dense.Float] struct {
	Score attention.Score
	// Weights, Bias and Sinks may be nil.
	Weights, Bias, Sinks *Var[T]
	// A table that is not to be learned is a [Const].
	Modify *formula.Formula
	Tables []*Var[float32]

	// Dropout applies only on a tape for training. It draws by the tape's [Options.Nodes]
	// if the result has no batch axis but the heads, and they cover the mask's rows and columns.
	Dropout float64
	Random  *dense.Random

	// Invariant covers the result and the log-sum-exp, and not the gradients.
	Invariant bool

	// LogSumExp and Probabilities are filled, unless they are nil. They have no
	// gradient, and the tape does not read them again. See [AttentionWithLogSumExp].
	LogSumExp     *dense.Tensor[float64]
	Probabilities *dense.Tensor[T]
}

// Attention returns softmax(score(q, k) + bias)·v over the entries of mask, as
// [attention.Forward] computes it. The mask must stay open until [Tape.Backward]
// returns. Beyond the result and the operands, the gradients hold one float64 for
// each row and head.
//
// If q or v has its heads side by side in memory, so has the result. Then neither
// direction copies anything to take the heads apart, or to join them:
//
//	heads := x.Reshape(rows, n, width).Permute(1, 0, 2)
//	y := autograd.Attention(t, mask, heads, heads, heads, options).Permute(1, 0, 2).Reshape(rows, n*width)
func Attention[T dense.Float](t *Tape, mask *attention.Mask, q, k, v *Var[T], options AttentionOptions[T]) *Var[T] {
	y, _ := attend(t, "autograd.Attention", mask, q, k, v, options, false)
	return y
}

// AttentionWithLogSumExp is [Attention] that also returns log Σ exp(score) of each row,
// [batch…, heads, queries], as a variable that a loss may depend on. With it the results
// over two sets of keys can be joined, or the scores kept small by a penalty.
func AttentionWithLogSumExp[T dense.Float](t *Tape, mask *attention.Mask, q, k, v *Var[T], options AttentionOptions[T]) (*Var[T], *Var[float64]) {
	return attend(t, "autograd.AttentionWithLogSumExp", mask, q, k, v, options, true)
}

func attend[T dense.Float](t *Tape, name string, mask *attention.Mask, q, k, v *Var[T], options AttentionOptions[T], withLogSumExp bool) (*Var[T], *Var[float64]) {
	bias, weights, sinks := options.Bias, options.Weights, options.Sinks
	// The key heads come last, as they count only where all else has one head.
	batch := layout.Common(leading(q.Shape(), 2), leading(bias.Shape(), 1), leading(weights.Shape(), 1), sinks.Shape(), leading(k.Shape(), 2), leading(v.Shape(), 2))
	keyAxes := layout.Common([]int{1}, leading(k.Shape(), 2), leading(v.Shape(), 2))
	keyBatch := resized(batch, -1, keyAxes[len(keyAxes)-1])
	queries, keys := mask.Dims()

	if valid := options.Dropout >= 0 && options.Dropout <= 1; valid && !t.Training() {
		options.Dropout = 0
	}
	inner := attention.Options[T]{
		Score: options.Score, Dropout: options.Dropout, Random: options.Random, Modify: options.Modify,
		LogSumExp: options.LogSumExp, Probabilities: options.Probabilities, Invariant: options.Invariant,
	}
	if options.Dropout > 0 && len(batch) <= 1 {
		inner.Nodes = t.keysOf(name, []int{max(queries, keys), 1}, nil)
	}
	reads := []Variable{q, k, v}
	read := func(x *Var[T]) *dense.Tensor[T] {
		if x == nil {
			return nil
		}
		reads = append(reads, x)
		return x.Value()
	}
	inner.Bias, inner.Weights, inner.Sinks = read(bias), read(weights), read(sinks)
	var tables []Input[float32]
	for _, table := range options.Tables {
		reads, inner.Tables, tables = append(reads, table), append(inner.Tables, table.Value()), append(tables, Input[float32]{Var: table})
	}

	p, sources := mask.Source(), cmp.Or(k.node().count(-2), v.node().count(-2))
	rows, _ := structure(p).Counts()
	if rows = cmp.Or(rows, q.node().count(-2)); queries == keys && !structure(p).HasCounts() { // As in onRows.
		rows = cmp.Or(rows, sources)
	}
	names, operands := "q,qD,_D,_D", []Variable{q, k, v}
	for i, x := range []*Var[T]{bias, weights, sinks} {
		if isPadded(x) {
			names, operands = names+[]string{",_", ",D", ","}[i], append(operands, x)
		}
	}
	padding := axes{names + "=qD", shiftsZeros, counted(rows)}.of(t, name, operands...)
	if byRule := mask != nil && p == nil && mask.Entries() >= 0; byRule && sources != nil {
		t.check(name, errs.Argument("the keys are padded, and a rule cannot leave the padding out: make the mask of a pattern, or of ranges"))
	}
	y := Apply[T](t, name, batched(batch, q.Size(-2), v.Size(-1)), nil)
	if !t.accepts(name, reads...) {
		return nil, nil
	}
	if headsInside(q.n.value.Layout) || headsInside(v.n.value.Layout) {
		out := &y.n.value.Layout
		*out = layout.RowMajor(out.Swap(-2, -3).Dims()...).Swap(-2, -3)
	}
	var logSumExp, dLogSumExp *Var[float64]
	learns := wanted(reads...)
	if learns {
		t.guardPattern(name, p)
	}
	if learns || withLogSumExp {
		if logSumExp = Apply[float64](t, name, batched(batch, queries), nil); !withLogSumExp {
			defer logSumExp.Close()
		}
		reads, inner.LogSumExp = append(reads, logSumExp), logSumExp.Value()
	}
	if learns && withLogSumExp {
		dLogSumExp = Apply[float64](t, name, batched(batch, queries), nil)
		defer dLogSumExp.Close()
		reads = append(reads, dLogSumExp)
	}
	if learns && options.Dropout > 0 {
		draw := Apply[int32](t, name, []int{philox.StateLen}, nil)
		defer draw.Close()
		reads, inner.Draw = append(reads, draw), draw.Value()
	}
	if t.err != nil || !t.check(name, attendKeeping(t, y, mask, q, k, v, inner, options.LogSumExp)) {
		return nil, nil
	}
	if y = padResult(padding, y); withLogSumExp {
		logSumExp = padResult(axes{"q,qD=q", shiftsZeros, counted(rows)}.of(t, name, q), logSumExp)
	}
	if t.err != nil {
		return nil, nil
	}
	inputs := []Input[T]{
		{q, batched(batch, queries, q.Size(-1))},
		{k, batched(keyBatch, keys, k.Size(-1))},
		{v, batched(keyBatch, keys, v.Size(-1))},
		{bias, batched(batch, mask.Entries())},
		{weights, batched(batch, q.Size(-1))},
		{sinks, batched(batch)},
	}
	backward := func(h *handle.Handle, grads attention.Grads[T], dy *dense.Tensor[T]) error {
		return attention.Backward(h, grads, dy, y.Value(), mask, q.Value(), k.Value(), v.Value(), inner)
	}
	reads = append(reads, y)
	DeriveJoint(y, inputs, func(h *handle.Handle, d []*dense.Tensor[T], dy *dense.Tensor[T]) error {
		return backward(h, attention.Grads[T]{Q: d[0], K: d[1], V: d[2], Bias: d[3], Weights: d[4], Sinks: d[5]}, dy)
	}, reads...)
	DeriveJoint(y, tables, func(h *handle.Handle, d []*dense.Tensor[float32], dy *dense.Tensor[T]) error {
		return backward(h, attention.Grads[T]{Tables: d}, dy)
	}, reads...)
	alsoReads(y, inner.Nodes)
	if dLogSumExp != nil {
		// The newer variable has its turn first. It leaves its gradient for y's turn, and
		// gives y one of zeros so that this comes.
		DeriveAdding(logSumExp, y, nil, func(h *handle.Handle, dy *dense.Tensor[T], given *dense.Tensor[float64], beta float64) error {
			inner.LogSumExpGrad = dLogSumExp.Value()
			if err := dense.Copy(h, inner.LogSumExpGrad, given); err != nil || beta == 1 {
				return err
			}
			return dense.Fill(h, dy, 0)
		}, dLogSumExp)
	}
	return y, logSumExp
}

// headsInside tells whether the heads of l are closer in memory than its rows.
func headsInside(l layout.Layout) bool {
	return l.Rank > 2 && l.Step(-3) > 0 && l.Step(-3) < l.Step(-2)
}

// attendKeeping is [attention.Forward] with the log-sum-exp going to the caller's
// tensor, if there is one, as well as to that of options.
func attendKeeping[T dense.Float](t *Tape, y *Var[T], mask *attention.Mask, q, k, v *Var[T], options attention.Options[T], callers *dense.Tensor[float64]) error {
	kept := options.LogSumExp
	if callers != nil {
		options.LogSumExp = callers
	}
	if err := attention.Forward(t.h, y.Value(), mask, q.Value(), k.Value(), v.Value(), options); err != nil || options.LogSumExp == kept {
		return err
	}
	return dense.Copy(t.h, kept, callers)
}
