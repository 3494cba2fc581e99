package faults_test

import (
	"errors"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/sddmm"
	"github.com/edgewise-go/edgewise/spgemm"
	"github.com/edgewise-go/edgewise/spmm"
)

// taped is a call that makes a variable, and then goes backward from its sum.
func taped(name string, forward func(s *scene) *variable) call {
	return call{name, func(s *scene) error {
		t := autograd.NewTape(s.h, autograd.Options{Inference: s.inference})
		defer t.Close()
		s.t = made(s, t)
		defer s.t.Close()
		y := forward(s)
		if err := s.t.Err(); err != nil {
			return err
		}
		if err := s.got(dense.Clone(s.h, y.Value())); err != nil || s.inference {
			return err
		}
		if s.beforeBackward != nil {
			s.beforeBackward()
		}
		return s.t.Backward(autograd.Sum(s.t, y))
	}, pass}
}

func ofOne(name string, f func(t *autograd.Tape, x *variable) *variable) call {
	return taped(name, func(s *scene) *variable { return f(s.t, s.x(n, w)) })
}

func ofTwo(name string, f func(t *autograd.Tape, a, b *variable) *variable) call {
	return taped(name, func(s *scene) *variable { return f(s.t, s.x(n, w), s.x(w)) })
}

func (s *scene) norm() autograd.NormOptions[f32] {
	return autograd.NormOptions[f32]{Weight: optional(s, s.x(w)), Bias: optional(s, s.x(w))}
}

func (s *scene) loss() autograd.LossOptions {
	return autograd.LossOptions{Rows: optional(s, s.list([]int32{1, 4, 5})), Weights: optional(s, s.in(n))}
}

var autogradCalls = []call{
	ofOne("autograd.Abs", autograd.Abs), ofOne("autograd.Cos", autograd.Cos), ofOne("autograd.Exp", autograd.Exp),
	ofOne("autograd.Log", autograd.Log), ofOne("autograd.ReLU", autograd.ReLU), ofOne("autograd.Sin", autograd.Sin),
	ofOne("autograd.Sqrt", autograd.Sqrt), ofOne("autograd.Norm", autograd.Norm), ofOne("autograd.FromDiagonal", autograd.FromDiagonal),
	ofOne("autograd.Sigmoid", autograd.Sigmoid), ofOne("autograd.Tanh", autograd.Tanh), ofOne("autograd.SiLU", autograd.SiLU),
	ofTwo("autograd.Add", autograd.Add), ofTwo("autograd.Sub", autograd.Sub), ofTwo("autograd.Mul", autograd.Mul),
	ofTwo("autograd.Div", autograd.Div), ofTwo("autograd.Dot", autograd.Dot),
	taped("autograd.NewTape autograd.Watch autograd.Const autograd.Tape.Backward: views, and a variable used often", func(s *scene) *variable {
		x := autograd.Add(s.t, s.x(w, w), autograd.Const(s.t, s.in(w)))
		y := autograd.Add(s.t, autograd.Mul(s.t, x.T().Reshape(2, 2, w), x.Diagonal()), x.Slice(0, 0, 2).Broadcast(2, 2, w))
		return autograd.Add(s.t, y.Permute(1, 0, 2).Index(0, 1), autograd.Mul(s.t, x.Step(0, 2), x.Strided(1, []int{2, w}, []int{1, 1})))
	}),
	one("autograd.BackwardFrom", func(s *scene) error {
		s.t = autograd.NewTape(s.h, autograd.Options{})
		defer s.t.Close()
		x := s.x(n, w)
		return autograd.BackwardFrom(s.t, autograd.Add(s.t, x, x), s.in(n, w))
	}),
	taped("autograd.Apply", func(s *scene) *variable {
		x := s.x(n)
		y := autograd.Apply(s.t, "double", x.Shape(), func(h *handle.Handle, y *matrix) error { return dense.Scale(h, y, 2, x.Value()) }, x)
		autograd.Derive(y, x, func(h *handle.Handle, dx, dy *matrix) error { return dense.Scale(h, dx, 2, dy) })
		return y
	}),
	taped("autograd.DeriveBroadcast autograd.DeriveAdding autograd.DeriveJoint", func(s *scene) *variable {
		a, b, c := s.x(w), s.x(n, w), s.x(w)
		y := autograd.Apply(s.t, "sum", b.Shape(), func(h *handle.Handle, y *matrix) error {
			return errors.Join(dense.Add(h, y, a.Value(), b.Value()), dense.Add(h, y, y, c.Value()))
		}, a, b, c)
		autograd.DeriveBroadcast(y, a, y.Shape(), dense.Copy[f32])
		autograd.DeriveAdding(y, b, nil, func(h *handle.Handle, db, dy *matrix, beta float64) error {
			return dense.AddScaled(h, db, 1, dy, beta, db)
		})
		autograd.DeriveJoint(y, []autograd.Input[f32]{{Var: c, Shape: y.Shape()}}, func(h *handle.Handle, d []*matrix, dy *matrix) error {
			return dense.Copy(h, d[0], dy)
		})
		return y
	}),
	taped("autograd.Scope autograd.Full autograd.FromSlice autograd.Indices", func(s *scene) *variable {
		return autograd.Scope(s.t, func() *variable {
			rows := autograd.Gather(s.t, s.x(n, w), 0, autograd.Indices(s.t, []int32{2, 0}))
			return autograd.Add(s.t, autograd.Mul(s.t, rows, autograd.FromSlice(s.t, numbers[f32](0, w), w)), autograd.Full[f32](s.t, 2))
		})
	}),
	taped("autograd.CrossEntropy: leading axes and an ignored label", func(s *scene) *variable {
		options := autograd.LossOptions{IgnoreLabels: []int32{1}, Weights: optional(s, s.in(2, n))}
		return autograd.CrossEntropy(s.t, s.x(2, n, w), s.index(n).Broadcast(2, n), options)
	}),
	taped("autograd.Activate", func(s *scene) *variable {
		return autograd.Activate(s.t, s.x(n, w), activation.GELU(), autograd.ActivateOptions[f32]{Bias: optional(s, s.x(w)), Dropout: 0.5, Random: s.random()})
	}),
	taped("autograd.AddScaled", func(s *scene) *variable { return autograd.AddScaled(s.t, 2, s.x(n, w), 3, s.x(w)) }),
	ofOne("autograd.Log1p", autograd.Log1p),
	taped("autograd.Map", func(s *scene) *variable { return autograd.Map(s.t, gate, s.x(n, n), s.x(n)) }),
	taped("autograd.MapSum", func(s *scene) *variable { return autograd.MapSum(s.t, nil, gate, s.x(n, n), s.x(n, 1)) }),
	taped("autograd.Clamp", func(s *scene) *variable { return autograd.Clamp(s.t, s.x(n), 0, 1) }),
	taped("autograd.CombineColumns", func(s *scene) *variable { return autograd.CombineColumns(s.t, s.x(n, w), numbers[float64](0, w)) }),
	taped("autograd.Compare", func(s *scene) *variable { return autograd.Compare(s.t, s.x(n), dense.Less, s.x(n)) }),
	taped("autograd.Concat", func(s *scene) *variable { return autograd.Concat(s.t, 1, s.x(n, w), s.x(n, 2)) }),
	taped("autograd.Convert", func(s *scene) *variable { return autograd.Convert[f32](s.t, s.x(n)) }),
	taped("autograd.Dropout", func(s *scene) *variable { return autograd.Dropout(s.t, s.x(n, w), s.random(), 0.5) }),
	taped("autograd.GATTerms", func(s *scene) *variable {
		source, target := autograd.GATTerms(s.t, s.x(n, 2*w), s.x(2, 2, w))
		return autograd.Mul(s.t, source, target)
	}),
	taped("autograd.Gather", func(s *scene) *variable { return autograd.Gather(s.t, s.x(3, w), 0, s.index(n)) }),
	taped("autograd.Max", func(s *scene) *variable { return autograd.Max(s.t, s.x(n, w), 0) }),
	taped("autograd.Mean", func(s *scene) *variable { return autograd.Mean(s.t, s.x(n, w), 0) }),
	taped("autograd.MulColumns", func(s *scene) *variable { return autograd.MulColumns(s.t, s.x(n, w), numbers[float64](0, w*w)) }),
	taped("autograd.Padded", func(s *scene) *variable {
		return autograd.Mean(s.t, autograd.Padded(s.t, s.x(n, w), optional(s, s.index())), 0)
	}),
	taped("autograd.Resize", func(s *scene) *variable { return autograd.Resize(s.t, s.x(n, w), 1, 2*w) }),
	taped("autograd.Rotary", func(s *scene) *variable {
		return autograd.Rotary(s.t, s.x(n, w), optional(s, s.index(n)), autograd.RotaryOptions{})
	}),
	taped("autograd.Rotary: scaled", func(s *scene) *variable {
		return autograd.Rotary(s.t, s.x(n, w), optional(s, s.index(n)), autograd.RotaryOptions{Scaling: autograd.LinearScaling(2)})
	}),
	taped("autograd.Scale", func(s *scene) *variable { return autograd.Scale(s.t, 2, s.x(n)) }),
	taped("autograd.Scatter", func(s *scene) *variable { return autograd.Scatter(s.t, s.x(3, w), 0, s.index(n), s.x(n, w)) }),
	taped("autograd.ScatterAdd", func(s *scene) *variable { return autograd.ScatterAdd(s.t, s.x(3, w), 0, s.index(n), s.x(n, w)) }),
	taped("autograd.Select", func(s *scene) *variable { return autograd.Select(s.t, s.x(n, w), s.x(w), s.x(n, w)) }),
	taped("autograd.LogSoftmax", func(s *scene) *variable { return autograd.LogSoftmax(s.t, s.x(n, w), 1) }),
	taped("autograd.Softmax", func(s *scene) *variable { return autograd.Softmax(s.t, s.x(n, w), 1) }),
	taped("autograd.Sum", func(s *scene) *variable { return autograd.Sum(s.t, s.x(n, w), 0) }),
	taped("autograd.UpdateDifferences", func(s *scene) *variable { return autograd.UpdateDifferences(s.t, s.x(n, w), s.x(n), 1) }),

	taped("autograd.LayerNorm", func(s *scene) *variable { return autograd.LayerNorm(s.t, s.x(n, w), s.norm()) }),
	taped("autograd.RMSNorm", func(s *scene) *variable { return autograd.RMSNorm(s.t, s.x(w, n).T(), s.norm()) }),
	taped("autograd.BatchNorm", func(s *scene) *variable {
		return autograd.BatchNorm(s.t, s.x(n, w), autograd.BatchNormOptions[f32]{NormOptions: s.norm(), Mean: s.out(w), Variance: s.out(w)})
	}),
	taped("autograd.Accuracy", func(s *scene) *variable {
		return autograd.Convert[f32](s.t, autograd.Accuracy(s.t, s.x(n, w), s.index(n), s.loss()))
	}),
	taped("autograd.CrossEntropy", func(s *scene) *variable { return autograd.CrossEntropy(s.t, s.x(n, w), s.index(n), s.loss()) }),
	taped("autograd.BinaryCrossEntropy", func(s *scene) *variable { return autograd.BinaryCrossEntropy(s.t, s.x(n, w), s.in(n, w), s.loss()) }),
	taped("autograd.MeanSquaredError", func(s *scene) *variable { return autograd.MeanSquaredError(s.t, s.x(n, w), s.in(n, w), s.loss()) }),
	taped("autograd.MeanAbsoluteError", func(s *scene) *variable { return autograd.MeanAbsoluteError(s.t, s.x(n, w), s.in(n, w), s.loss()) }),
	taped("autograd.Huber", func(s *scene) *variable { return autograd.Huber(s.t, s.x(n, w), s.in(n, w), 1, s.loss()) }),
	taped("autograd.BPR", func(s *scene) *variable { return autograd.BPR(s.t, s.x(n, w), s.x(n, w), s.loss()) }),

	taped("autograd.Linear", func(s *scene) *variable {
		return autograd.Linear(s.t, s.x(n, 3), s.x(3, w), activation.ReLU(), autograd.ActivateOptions[f32]{Bias: optional(s, s.x(w)), Dropout: 0.5, Random: s.random()})
	}),
	taped("autograd.MatMul", func(s *scene) *variable { return autograd.MatMul(s.t, s.x(2, n, w), s.x(w, 3)) }),
	taped("autograd.Gemv", func(s *scene) *variable { return autograd.Gemv(s.t, s.x(2, n, w), s.x(4, w)) }),
	taped("autograd.Trmv", func(s *scene) *variable { return autograd.Trmv(s.t, s.x(1, w, w), s.x(2, w), blas.Lower, blas.Unit) }),
	taped("autograd.GroupedMatMul", func(s *scene) *variable {
		return autograd.Concat(s.t, 0, autograd.GroupedMatMul(s.t, []*variable{s.x(n, w), s.x(2, 3)}, []*variable{s.x(w, w), s.x(3, w)})...)
	}),
	taped("autograd.CumSum", func(s *scene) *variable { return autograd.CumSum(s.t, s.x(n, w), 0) }),
	taped("autograd.TopKAlong", func(s *scene) *variable {
		values, _ := autograd.TopKAlong(s.t, s.x(n, w), 0, 2)
		return values
	}),
	taped("autograd.RaggedMatMul", func(s *scene) *variable { return autograd.RaggedMatMul(s.t, s.x(n, 2), s.x(3, 2, w), s.sizes()) }),
	taped("autograd.RaggedOuter", func(s *scene) *variable { return autograd.RaggedOuter(s.t, s.x(n, 2), s.x(n, w), s.sizes()) }),
	taped("autograd.SegmentedMatMul", func(s *scene) *variable { return autograd.SegmentedMatMul(s.t, s.x(n, 2), s.x(3, 2, w), segments) }),
	taped("autograd.SegmentedOuter", func(s *scene) *variable { return autograd.SegmentedOuter(s.t, s.x(n, 2), s.x(n, w), segments) }),

	taped("autograd.ConstSparse", func(s *scene) *variable { return autograd.SpMM(s.t, autograd.ConstSparse(s.t, s.graph()), s.x(n, w)) }),
	taped("autograd.NewSparse autograd.SpMM", func(s *scene) *variable { return autograd.SpMM(s.t, s.a().T(), s.x(n, w)) }),
	taped("autograd.Reduce", func(s *scene) *variable {
		return autograd.Reduce(s.t, s.a(), s.x(n, w), autograd.ReduceOptions[f32]{Reduction: spmm.Max, Edges: optional(s, s.x(entries, w)), Combine: spmm.Multiply})
	}),
	taped("autograd.Message autograd.OnSources autograd.OnEdges", func(s *scene) *variable {
		return autograd.Message(s.t, spmm.Max, s.pattern(), gate, autograd.OnSources(s.x(n, w)), autograd.OnEdges(s.x(entries)))
	}),
	taped("autograd.Edgewise", func(s *scene) *variable {
		return autograd.Edgewise(s.t, sddmm.Multiply, s.pattern(), s.x(n, w), s.x(n, w))
	}),
	taped("autograd.FromDense", func(s *scene) *variable { return autograd.FromDense(s.t, s.x(n, w)).Values() }),
	taped("autograd.PaddedTopK", func(s *scene) *variable { return autograd.PaddedTopK(s.t, s.x(n, w), 2).Values() }),
	taped("autograd.TopK", func(s *scene) *variable { return autograd.TopK(s.t, s.x(n, w), 2).Values() }),
	taped("autograd.SpGEMM", func(s *scene) *variable {
		return autograd.SpGEMM(s.t, s.a(), s.a(), spgemm.Options{Capacity: n * n}).Values()
	}),
	taped("autograd.SpGEMMMasked", func(s *scene) *variable { return autograd.SpGEMMMasked(s.t, s.pattern(), s.a(), s.a().T()).Values() }),
	taped("autograd.KNN autograd.Radius", func(s *scene) *variable {
		x, all := s.x(n, w), csr.NeighborOptions[f32]{}
		return autograd.SpMM(s.t, autograd.KNN(s.t, x, 2, all), autograd.SpMM(s.t, autograd.Radius(s.t, x, 9, 2, all), x))
	}),
	taped("autograd.TopNodes", func(s *scene) *variable {
		scores := s.x(n)
		nodes, kept := autograd.TopNodes(s.t, s.a(), scores, csr.TopOptions{})
		return autograd.SpMM(s.t, kept, autograd.Gather(s.t, s.x(n, w), 0, nodes))
	}),
	taped("autograd.KeepEdges autograd.Subgraph", func(s *scene) *variable {
		a, _ := autograd.KeepEdges(s.t, s.a(), s.index(entries))
		a, _ = autograd.Subgraph(s.t, a, s.list([]int32{0}), 0)
		return a.Values()
	}),
	taped("autograd.DropEdges autograd.AddSelfLoops autograd.Normalize", func(s *scene) *variable {
		a, _ := autograd.DropEdges(s.t, s.a(), s.random(), 0.5, csr.DropOptions{})
		a, _ = autograd.AddSelfLoops(s.t, a)
		return autograd.Normalize(s.t, a, csr.ByRows).Values()
	}),
	taped("autograd.SDDMM", func(s *scene) *variable { return autograd.SDDMM(s.t, s.pattern(), s.x(n, w), s.x(w, n)).Values() }),
	taped("autograd.SDDMMScaled", func(s *scene) *variable { return autograd.SDDMMScaled(s.t, s.a(), s.x(n, w), s.x(w, n)).Values() }),
	taped("autograd.Sample", func(s *scene) *variable { return autograd.Sample(s.t, s.pattern(), s.x(n, n)).Values() }),
	taped("autograd.ScaleRows", func(s *scene) *variable { return autograd.ScaleRows(s.t, s.a(), s.x(n)).Values() }),
	taped("autograd.RowSoftmax", func(s *scene) *variable { return autograd.RowSoftmax(s.t, s.a()).Values() }),
	taped("autograd.RowMax", func(s *scene) *variable { return autograd.RowMax(s.t, s.a()) }),
	taped("autograd.RowSum", func(s *scene) *variable { return autograd.RowSum(s.t, s.a()) }),
	taped("autograd.ToDense", func(s *scene) *variable { return autograd.ToDense(s.t, s.a()) }),
	taped("autograd.AttentionWithLogSumExp", func(s *scene) *variable {
		_, logSumExp := autograd.AttentionWithLogSumExp(s.t, s.mask(), s.x(2, n, w), s.x(1, n, w), s.x(1, n, w), autograd.AttentionOptions[f32]{
			Modify: nearBias, Tables: []*variable{s.x(2, 3)}, Sinks: optional(s, s.x(2)),
		})
		return autograd.Convert[f32](s.t, logSumExp)
	}),
	taped("autograd.Attention", func(s *scene) *variable {
		return autograd.Attention(s.t, s.mask(), s.x(2, n, w), s.x(1, n, w), s.x(1, n, w), autograd.AttentionOptions[f32]{
			Score: attention.GATv2(0.2), Weights: s.x(w), Bias: optional(s, s.x(entries)), Dropout: 0.5, Random: s.random(),
		})
	}),
}
