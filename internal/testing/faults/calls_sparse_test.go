package faults_test

import (
	"bytes"
	"cmp"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spgemm"
	"github.com/edgewise-go/edgewise/spmm"
)

// rowsCall is a call that writes one matrix and reads another of the same pattern.
func rowsCall(name string, f func(s *scene, dst, a *csr.Matrix[f32]) error) call {
	return one(name, func(s *scene) error {
		p := s.pattern()
		return f(s, s.on(p, s.out(entries)), s.on(p, s.in(entries)))
	})
}

func (s *scene) outGraph() *csr.Matrix[f32] { return s.on(s.pattern(), s.out(entries)) }

var nearBias = formula.MustParse(`func(score, bias) { return score + bias[head][min(abs(query-key), 2)] }`)

// attend is both passes of attention, on two heads that share their keys.
func attend[T dense.Float](s *scene, mask *attention.Mask, queries, keys, width int, options attention.Options[T]) error {
	in := func(heads, rows int) *dense.Tensor[T] { return filled[T](s, input, heads, rows, width) }
	out := func(heads, rows int) *dense.Tensor[T] { return filled[T](s, output, heads, rows, width) }
	y, q, k, v, dy := out(2, queries), in(2, queries), in(1, keys), in(1, keys), in(2, queries)
	grads := attention.Grads[T]{Q: optional(s, out(2, queries)), K: optional(s, out(1, keys)), V: optional(s, out(1, keys))}
	options.LogSumExp = filled[float64](s, output, 2, queries)
	if options.Modify != nil {
		options.Tables, options.Sinks = []*matrix{s.in(2, 3)}, optional(s, filled[T](s, input, 2))
		options.LogSumExpGrad = optional(s, filled[float64](s, input, 2, queries))
		grads.Tables = []*matrix{optional(s, s.out(2, 3))}
	}
	if err := attention.Forward(s.h, y, mask, q, k, v, options); err != nil {
		return err
	}
	return attention.Backward(s.h, grads, dy, y, mask, q, k, v, options)
}

var sparseCalls = []call{
	one("csr.Upload", func(s *scene) error { return s.got(csr.Upload(s.h, small)) }),
	one("csr.Zeros", func(s *scene) error { return s.got(csr.Zeros[f32](s.h, s.pattern())) }),
	one("csr.FromDense", func(s *scene) error { return s.got(csr.FromDense(s.h, s.in(n, w).T())) }),
	one("csr.TopK", func(s *scene) error { return s.got(csr.TopK(s.h, s.in(n, w), 2)) }),
	one("csr.PaddedTopK", func(s *scene) error { return s.got(csr.PaddedTopK(s.h, s.in(n, w), 2)) }),
	one("csr.FromEdges", func(s *scene) error {
		return s.got(csr.FromEdges(s.h, optional(s, s.outIndex(n, 2)).Index(1, 0), 3, 3, s.index(n).Step(0, 1), s.index(n)))
	}),
	one("csr.Pattern.Exact", func(s *scene) error { return s.got(s.pattern().Exact(s.h)) }),
	one("csr.FromPaddedEdges", func(s *scene) error {
		return s.got(csr.FromPaddedEdges(s.h, optional(s, s.outIndex(n, 2)).Index(1, 0), 3, 3, s.index(n).Step(0, 1), s.index(n)))
	}),
	one("csr.FromArrays", func(s *scene) error {
		rowPtr, colIdx, _ := small.Raw()
		return s.got(csr.FromArrays(s.h, n, n, s.list(rowPtr), s.list(colIdx)))
	}),
	one("csr.KNN", func(s *scene) error {
		return s.got(csr.KNN(s.h, s.in(w, n).T(), 2, csr.NeighborOptions[f32]{Offsets: optional(s, s.list([]int32{0, 2, n}))}))
	}),
	one("csr.Radius", func(s *scene) error {
		return s.got(csr.Radius(s.h, s.in(n, 3), 1, 0, csr.NeighborOptions[f32]{Queries: optional(s, s.in(n, 3)), Capacity: n * n}))
	}),
	one("csr.KeepEdges", func(s *scene) error {
		return s.got(csr.KeepEdges(s.h, optional(s, s.outIndex(entries, 2)).Index(1, 0), s.pattern().T(), s.index(entries)))
	}),
	one("csr.DropEdges", func(s *scene) error {
		return s.got(csr.DropEdges(s.h, optional(s, s.outIndex(entries)), s.pattern(), s.random(), 0.5, csr.DropOptions{Nodes: optional(s, s.index(n))}))
	}),
	one("csr.AddSelfLoops", func(s *scene) error {
		return s.got(csr.AddSelfLoops(s.h, optional(s, s.outIndex(entries+n)), s.pattern()))
	}),
	one("csr.Subgraph", func(s *scene) error {
		return s.got(csr.Subgraph(s.h, optional(s, s.outIndex(entries)), s.pattern(), s.list([]int32{0}), 0))
	}),
	one("csr.TopNodes", func(s *scene) error {
		nodes, kept, err := csr.TopNodes(s.h, s.pattern(), s.in(n), csr.TopOptions{})
		return cmp.Or(s.got(nodes, err), s.got(kept, err))
	}),
	rowsCall("csr.Normalize", func(s *scene, dst, a *csr.Matrix[f32]) error { return csr.Normalize(s.h, dst.T(), a.T(), csr.ByRows) }),
	rowsCall("csr.NormalizeGrad", func(s *scene, dst, a *csr.Matrix[f32]) error { return csr.NormalizeGrad(s.h, dst, a, a, csr.ByRows) }),
	one("csr.Matrix.Download", func(s *scene) error { return s.got(s.graph().T().Download(s.h)) }),
	one("csr.Matrix.Freeze", func(s *scene) error { return s.upload(output, small).Freeze(s.h) }),
	one("csr.RowSum", func(s *scene) error { return csr.RowSum(s.h, s.out(many), s.upload(input, large).T()) }),
	one("csr.RowMax", func(s *scene) error { return csr.RowMax(s.h, s.out(n), optional(s, s.outIndex(n)), s.graph()) }),
	one("csr.RowMaxGrad", func(s *scene) error { return csr.RowMaxGrad(s.h, s.outGraph(), s.index(n), s.in(n)) }),
	one("csr.Sample", func(s *scene) error { return csr.Sample(s.h, s.outGraph(), s.in(n, n)) }),
	one("csr.ToDense", func(s *scene) error { return csr.ToDense(s.h, s.out(n, n), s.graph().T()) }),
	rowsCall("csr.ScaleRows", func(s *scene, dst, a *csr.Matrix[f32]) error { return csr.ScaleRows(s.h, dst, a, s.in(n)) }),
	rowsCall("csr.Softmax", func(s *scene, dst, a *csr.Matrix[f32]) error { return csr.Softmax(s.h, dst.T(), a.T()) }),
	rowsCall("csr.SoftmaxGrad", func(s *scene, dst, a *csr.Matrix[f32]) error { return csr.SoftmaxGrad(s.h, dst, a, a) }),

	one("spmm.Mul", func(s *scene) error { return spmm.Mul(s.h, s.out(n, w), s.graph(), s.in(n, w)) }),
	one("spmm.MulAdd", func(s *scene) error {
		return spmm.MulAdd(s.h, s.out(w, many).T(), 2, s.upload(input, large).T(), s.in(w, many).T(), 3)
	}),
	one("spmm.Reduce", func(s *scene) error {
		options := spmm.Options[f32]{Reduction: spmm.Max, Edges: optional(s, s.in(entries, w)), Winners: optional(s, s.outIndex(n, w))}
		return spmm.Reduce(s.h, s.out(n, w), s.graph(), s.in(n, w), options)
	}),
	one("spmm.ReduceGrad", func(s *scene) error {
		grads := spmm.Grads[f32]{X: optional(s, s.out(n, w)), Values: optional(s, s.out(entries)), Edges: optional(s, s.out(entries, w))}
		return spmm.ReduceGrad(s.h, grads, s.in(n, w), s.graph(), s.in(n, w), spmm.Options[f32]{Reduction: spmm.Mean, Edges: s.in(entries, w)})
	}),
	one("spmm.Message spmm.OnSources spmm.OnEdges", func(s *scene) error {
		y, p, operands := s.out(n, w), s.pattern(), []spmm.Operand[f32]{spmm.OnSources(s.in(w, n).T()), spmm.OnEdges(s.in(entries))}
		return spmm.Message(s.h, y, p, gate, operands, spmm.MessageOptions[f32]{Reduction: spmm.Min, Winners: optional(s, s.outIndex(n, w))})
	}),
	one("spmm.MessageGrad spmm.OnTargets", func(s *scene) error {
		grads := []*dense.Tensor[f32]{optional(s, s.out(n, w)), optional(s, s.out(n, 1))}
		operands := []spmm.Operand[f32]{spmm.OnSources(s.in(n, w)), spmm.OnTargets(s.in(n, 1))}
		return spmm.MessageGrad(s.h, grads, s.in(n, w), s.pattern(), gate, operands, spmm.MessageOptions[f32]{Reduction: spmm.Mean})
	}),

	one("sddmm.Mul", func(s *scene) error { return sddmm.Mul(s.h, s.outGraph(), s.in(n, w), s.in(w, n)) }),
	one("sddmm.MulAdd", func(s *scene) error { return sddmm.MulAdd(s.h, s.outGraph().T(), 2, s.in(w, n).T(), s.in(n, w).T(), 3) }),
	rowsCall("sddmm.MulScaled", func(s *scene, dst, a *csr.Matrix[f32]) error {
		return sddmm.MulScaled(s.h, dst, a, s.in(n, w), s.in(w, n))
	}),
	one("sddmm.Edgewise", func(s *scene) error {
		return sddmm.Edgewise(s.h, s.out(entries, w), sddmm.Multiply, s.pattern().T(), s.in(n, w), s.in(n, w))
	}),

	one("spgemm.Mul", func(s *scene) error { return s.got(spgemm.Mul(s.h, s.graph().T(), s.graph(), spgemm.Options{})) }),
	one("spgemm.Pattern", func(s *scene) error {
		return s.got(spgemm.Pattern(s.h, s.pattern(), s.pattern().T(), spgemm.Options{Capacity: n * n}))
	}),
	one("spgemm.Masked", func(s *scene) error { return spgemm.Masked(s.h, s.outGraph().T(), s.graph(), s.graph()) }),

	one("attention.FromPattern", func(s *scene) error { return s.got(attention.FromPattern(s.h, s.pattern().T())) }),
	one("attention.NewMask", func(s *scene) error {
		return s.got(attention.NewMask(s.h, n, n, attention.Union(attention.Window(1, 1), attention.Entries(s.pattern()))))
	}),
	one("attention.FromBlocks", func(s *scene) error {
		return s.got(attention.FromBlocks(s.h, s.ranges(2, n), n+1, attention.BlockOptions{GroupSize: 2, Causal: true}))
	}),
	one("attention.FromRanges", func(s *scene) error { return s.got(attention.FromRanges(s.h, s.ranges(n, n), n)) }),
	one("attention.FromRangesAt", func(s *scene) error { return s.got(attention.FromRangesAt(s.h, s.ranges(2, n), s.index(2), n)) }),
	one("attention.NewStep", func(s *scene) error {
		paging := attention.Paging{Pages: 2, PageSize: n, Table: s.list([]int32{0}).Reshape(1, 1), Lengths: s.index(1), Counts: optional(s, s.index(1))}
		return s.got(attention.NewStep(s.h, paging, 3))
	}),
	one("attention.Append", func(s *scene) error {
		return attention.Append(s.h, s.out(2, 1, n, w), s.out(2, 1, n, w), s.step(), s.in(2, 1, 3, w), s.in(2, 1, 3, w))
	}),
	one("attention.Decode", func(s *scene) error {
		options := attention.Options[f32]{Sinks: optional(s, s.in(2)), LogSumExp: optional(s, filled[float64](s, output, 2, 2, 3))}
		return attention.Decode(s.h, s.out(2, 2, 3, w), s.step(), s.in(2, 2, 3, w), s.in(2, 1, n, w), s.in(2, 1, n, w), options)
	}),
	steps("attention.Forward attention.Backward: invariant", func(s *scene) error {
		return attend(s, s.causal(2, many), 2, many, w, attention.Options[f32]{Invariant: true})
	}),
	one("attention.Mask.Pattern", func(s *scene) error { return s.got(s.causal(n, n).Pattern(s.h)) }),
	one("attention.Mask.WritePNG", func(s *scene) error {
		var picture bytes.Buffer
		err := s.mask().WritePNG(s.h, &picture, 8)
		return s.got(picture.String(), err)
	}),
	one("attention.Forward", func(s *scene) error {
		return attention.Forward(s.h, s.out(2, n, w), s.mask(), s.in(2, n, w), s.in(2, n, w), s.in(2, n, w), attention.Options[f32]{
			Score: attention.GATv2(0.2), Weights: s.in(2, w), Bias: optional(s, s.in(2, entries)),
			Dropout: 0.5, Random: s.random(), Draw: optional(s, s.outIndex(4)),
			LogSumExp: optional(s, filled[float64](s, output, 2, n)), Probabilities: optional(s, s.out(2, entries)),
		})
	}),
	one("attention.Backward", func(s *scene) error {
		grads := attention.Grads[f32]{
			Q: optional(s, s.out(n, w)), K: optional(s, s.out(n, w)), V: optional(s, s.out(n, w)),
			Weights: optional(s, s.out(w)), Bias: optional(s, s.out(entries)), Sinks: optional(s, s.out()),
		}
		return attention.Backward(s.h, grads, s.in(n, w), s.in(n, w), s.mask(), s.in(n, w), s.in(n, w), s.in(n, w), attention.Options[f32]{
			Score: attention.GATv2(0.2), Weights: s.in(w), Bias: s.in(entries), Sinks: s.in(), Dropout: 0.5, Draw: s.index(4), LogSumExp: filled[float64](s, input, n),
		})
	}),
	steps("attention.Forward attention.Backward: a hub", func(s *scene) error {
		return attend(s, s.maskOf(large), many, many, 1, attention.Options[f32]{Score: attention.GAT(0.2)})
	}),
	steps("attention.Forward attention.Backward: a rule", func(s *scene) error { return attend(s, s.causal(n, n), n, n, w, attention.Options[f32]{}) }),
	steps("attention.Forward attention.Backward: a formula", func(s *scene) error {
		return attend(s, s.mask(), n, n, w, attention.Options[f32]{Modify: nearBias})
	}),
	steps("attention.Forward attention.Backward: a formula on tiles", func(s *scene) error {
		return attend(s, s.causal(64, 96), 64, 96, 32, attention.Options[half.BFloat16]{Modify: nearBias})
	}),
	steps("attention.Forward attention.Backward: ranges", func(s *scene) error {
		return attend(s, s.onDevice(n), n, n, w, attention.Options[f32]{Modify: nearBias})
	}),
	steps("attention.Forward attention.Backward: tiles of ranges", func(s *scene) error {
		return attend(s, s.onDevice(64), 64, 64, 32, attention.Options[half.BFloat16]{Score: attention.Dot(-1)})
	}),
	steps("attention.Forward attention.Backward: tiles", func(s *scene) error {
		return attend(s, s.causal(64, 96), 64, 96, 32, attention.Options[half.BFloat16]{})
	}),
}
