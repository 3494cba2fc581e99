package faults_test

import (
	"slices"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/gonumconv"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"gonum.org/v1/gonum/mat"
)

func one(name string, body func(s *scene) error) call          { return call{name, body, single} }
func allOrNothing(name string, body func(s *scene) error) call { return call{name, body, atomic} }
func steps(name string, body func(s *scene) error) call        { return call{name, body, sequence} }

func unary(name string, f func(h *handle.Handle, dst, x *matrix) error) call {
	return one(name, func(s *scene) error { return f(s.h, s.out(n, w), s.in(w, n).T()) })
}

func binaryCall(name string, f func(h *handle.Handle, dst, a, b *matrix) error) call {
	return one(name, func(s *scene) error { return f(s.h, s.out(n, w), s.in(n, w), s.in(w)) })
}

func division(name string, f func(h *handle.Handle, dst, a, b *dense.Tensor[int32]) error) call {
	return one(name, func(s *scene) error { return f(s.h, s.outIndex(n, 2), s.index(n, 2), s.list([]int32{2, -3})) })
}

func reduction(name string, f func(h *handle.Handle, dst, x *matrix, axes ...int) error) call {
	return one(name, func(s *scene) error { return f(s.h, s.out(w), s.in(2*many, w), 0) })
}

func (s *scene) gotAll(a, b any, err error) error { return s.got([]any{a, b}, err) }

var segments = []int{5, 0, n - 5}

func (s *scene) sizes() *dense.Tensor[int32] { return s.list([]int32{4, 0, n - 5}) }

var denseCalls = []call{
	unary("dense.Abs", dense.Abs), unary("dense.Copy", dense.Copy), unary("dense.Cos", dense.Cos),
	unary("dense.Exp", dense.Exp), unary("dense.Log", dense.Log), unary("dense.ReLU", dense.ReLU),
	unary("dense.Sin", dense.Sin), unary("dense.Sqrt", dense.Sqrt),
	binaryCall("dense.Add", dense.Add), binaryCall("dense.Sub", dense.Sub), binaryCall("dense.Mul", dense.Mul), binaryCall("dense.Div", dense.Div),
	binaryCall("dense.Minimum", dense.Minimum), binaryCall("dense.Maximum", dense.Maximum),
	division("dense.FloorDiv", dense.FloorDiv), division("dense.Remainder", dense.Remainder),
	one("dense.Arange", func(s *scene) error { return dense.Arange(s.h, s.outIndex(n), 2, 3) }),
	one("dense.Bincount", func(s *scene) error { return dense.Bincount(s.h, s.outIndex(3), s.index(w, n).T()) }),
	one("dense.CumSum", func(s *scene) error { return dense.CumSum(s.h, s.out(many, w), s.in(many, w), 0) }),
	one("dense.ArgSort", func(s *scene) error {
		return dense.ArgSort(s.h, s.outIndex(2*many, 2), s.in(2*many, 2), 0, dense.Descending)
	}),
	one("dense.TopK", func(s *scene) error {
		return dense.TopK(s.h, optional(s, s.out(3, w)), s.outIndex(3, w), s.in(many, w), 0)
	}),
	reduction("dense.Sum", dense.Sum), reduction("dense.Mean", dense.Mean), reduction("dense.Max", dense.Max),
	one("dense.AddScaled", func(s *scene) error { return dense.AddScaled(s.h, s.out(n, w), 2, s.in(n, w), 3, s.in(w)) }),
	one("dense.ArgMax", func(s *scene) error { return dense.ArgMax(s.h, s.outIndex(w), s.in(2*many, w), 0) }),
	unary("dense.Log1p", dense.Log1p),
	one("dense.Map", func(s *scene) error { return dense.Map(s.h, s.out(n, n), gate, s.in(n, n), s.in(n)) }),
	one("dense.MapSum", func(s *scene) error { return dense.MapSum(s.h, s.out(n), gate, s.in(n, n), s.in(n)) }),
	one("dense.Clamp", func(s *scene) error { return dense.Clamp(s.h, s.out(n), s.in(n), 0, 1) }),
	one("dense.CombineColumns", func(s *scene) error {
		return dense.CombineColumns(s.h, s.out(n), 2, s.in(n, 70), numbers[float64](0, 70), 3)
	}),
	one("dense.Compare", func(s *scene) error { return dense.Compare(s.h, s.out(n), s.in(n), dense.Less, s.in(n)) }),
	one("dense.Convert", func(s *scene) error { return dense.Convert(s.h, filled[half.BFloat16](s, output, n), s.in(n)) }),
	one("dense.Dropout", func(s *scene) error { return dense.Dropout(s.h, s.out(w, n).T(), s.in(w), s.random(), 0.5) }),
	one("dense.Fill", func(s *scene) error { return dense.Fill(s.h, s.out(n), 2) }),
	one("dense.Gather", func(s *scene) error { return dense.Gather(s.h, s.out(n, w), s.in(3, w), 0, s.index(n)) }),
	one("dense.MulColumns", func(s *scene) error { return dense.MulColumns(s.h, s.out(n, 9), numbers[float64](0, 81)) }),
	one("dense.Normal", func(s *scene) error { return dense.Normal(s.h, s.out(w, n).T(), s.random(), 0, 1) }),
	one("dense.Scale", func(s *scene) error { return dense.Scale(s.h, s.out(n), 2, s.in(n)) }),
	one("dense.Scatter", func(s *scene) error { return dense.Scatter(s.h, s.out(3, w), 0, s.index(n), s.in(n, w)) }),
	one("dense.ScatterAdd", func(s *scene) error { return dense.ScatterAdd(s.h, s.out(3, w), 0, s.index(n), s.in(n, w)) }),
	one("dense.ScatterAdd: elements", func(s *scene) error { return dense.ScatterAdd(s.h, s.out(3, w), 0, s.index(n, w), s.in(n, w)) }),
	one("dense.Select", func(s *scene) error { return dense.Select(s.h, s.out(n), s.in(n), s.in(n), s.in(n)) }),
	one("dense.LogSoftmax", func(s *scene) error { return dense.LogSoftmax(s.h, s.out(n, w), s.in(n, w), 1) }),
	one("dense.Softmax", func(s *scene) error { return dense.Softmax(s.h, s.out(n, w), s.in(n, w), 0) }),
	one("dense.Uniform", func(s *scene) error { return dense.Uniform(s.h, s.out(n), s.random(), 0, 1) }),
	one("dense.UpdateDifferences", func(s *scene) error { return dense.UpdateDifferences(s.h, s.out(n, w), s.in(n), 1) }),

	one("dense.NewRandom", func(s *scene) error { return s.got(dense.NewRandom(s.h, 1)) }),
	one("dense.Clone", func(s *scene) error { return s.got(dense.Clone(s.h, s.in(n, w).T())) }),
	one("dense.FromDiagonal", func(s *scene) error { return s.got(dense.FromDiagonal(s.h, s.in(n))) }),
	one("dense.FromSlice", func(s *scene) error { return s.got(dense.FromSlice(s.h, numbers[f32](0, n), n)) }),
	one("dense.FromTriplets", func(s *scene) error {
		return s.got(dense.FromTriplets(s.h, []int32{0, 2}, []int32{1, 1}, []f32{3, 4}, n, w))
	}),
	one("dense.Resize", func(s *scene) error { return s.got(dense.Resize(s.h, s.in(n, w), 1, 2*w)) }),
	one("dense.Zeros", func(s *scene) error { return s.got(dense.Zeros[f32](s.h, n)) }),
	one("dense.WriteFile dense.ReadFile", func(s *scene) error {
		if err := dense.WriteFile(s.h, s.file("x.npy"), s.in(n, w).T()); err != nil {
			return err
		}
		return s.got(dense.ReadFile[f32](s.h, s.file("x.npy")))
	}),
	one("dense.Tensor.At", func(s *scene) error { return s.got(s.in(n).At(s.h, 1)) }),
	one("dense.Tensor.Nonzero", func(s *scene) error { return s.gotAll(s.in(n, w).Index(1, 0).Nonzero(s.h)) }),
	one("dense.Tensor.Set", func(s *scene) error { return s.out().Set(s.h, 2) }),
	one("dense.Tensor.SetSlice", func(s *scene) error { return s.out(n, w).T().SetSlice(s.h, numbers[f32](9, n*w)) }),
	one("dense.Tensor.ToSlice", func(s *scene) error { return s.got(s.in(n, w).T().ToSlice(s.h)) }),
	one("dense.Tensor.ToTriplets", func(s *scene) error {
		i, j, values, err := s.in(n, w).T().ToTriplets(s.h)
		return s.gotAll(slices.Concat(i, j), values, err)
	}),

	one("blas.Dot", func(s *scene) error { return blas.Dot(s.h, s.out(2), s.in(2, 4*many), s.in(4*many)) }),
	one("blas.Norm", func(s *scene) error { return blas.Norm(s.h, s.out(2), s.in(2, 4*many)) }),
	one("blas.Gemm", func(s *scene) error { return blas.Gemm(s.h, s.out(2, n, w), 2, s.in(2, n, 3), s.in(w, 3).T(), 3) }),
	one("blas.Gemm: long sums", func(s *scene) error { return blas.Gemm(s.h, s.out(w, w), 2, s.in(many, w).T(), s.in(many, w), 3) }),
	one("blas.Linear", func(s *scene) error {
		return blas.Linear(s.h, s.out(n, w), s.in(n, 3), s.in(3, w), blas.LinearOptions[f32]{Bias: optional(s, s.in(w)), Dropout: 0.5, Random: s.random()})
	}),
	one("blas.Gemv", func(s *scene) error { return blas.Gemv(s.h, s.out(2, w), 2, s.in(1, many, w).T(), s.in(2, many), 3) }),
	one("blas.Trmv", func(s *scene) error { return blas.Trmv(s.h, s.out(2, n), s.in(1, n, n), blas.Lower, blas.NonUnit) }),
	one("blas.GroupedGemm", func(s *scene) error {
		return blas.GroupedGemm(s.h, []blas.Problem[f32]{
			{D: s.out(n, w), A: s.in(n, 3), B: s.in(3, w), C: optional(s, s.in(n, w)), Alpha: 2, Beta: 3},
			{D: s.out(w, w), A: s.in(w, many), B: s.in(many, w), Alpha: 1},
		})
	}),
	one("blas.RaggedGemm", func(s *scene) error {
		return blas.RaggedGemm(s.h, s.out(n, w), 2, s.in(n, 2), s.in(3, 2, w), 3, s.sizes())
	}),
	one("blas.RaggedOuter", func(s *scene) error {
		return blas.RaggedOuter(s.h, s.out(3, 2, w), 2, s.in(n, 2), s.in(n, w), 3, s.sizes())
	}),
	one("blas.SegmentedGemm", func(s *scene) error {
		return blas.SegmentedGemm(s.h, s.out(n, w), 2, s.in(n, 2), s.in(3, 2, w), 3, segments)
	}),
	one("blas.SegmentedOuter", func(s *scene) error {
		return blas.SegmentedOuter(s.h, s.out(3, 2, w), 2, s.in(n, 2), s.in(n, w), 3, segments)
	}),

	one("dist.AllGather", func(s *scene) error { return dist.AllGather(s.h, s.out(1, n), s.in(n), nil) }),
	one("dist.AllReduce", func(s *scene) error { return dist.AllReduce(s.h, s.out(n), s.in(n), nil, dist.Sum) }),
	one("dist.Broadcast", func(s *scene) error { return dist.Broadcast(s.h, s.out(n), nil, 0) }),

	one("gonumconv.DownloadDense", func(s *scene) error { return s.got(gonumconv.DownloadDense(s.h, s.in(n, w).T())) }),
	one("gonumconv.DownloadTriDense", func(s *scene) error { return s.got(gonumconv.DownloadTriDense(s.h, s.in(w, w).T(), mat.Upper)) }),
	one("gonumconv.DownloadVecDense", func(s *scene) error { return s.got(gonumconv.DownloadVecDense(s.h, s.in(n).Step(0, 2))) }),
	one("gonumconv.Upload", func(s *scene) error {
		return s.got(gonumconv.Upload[f32](s.h, mat.NewDense(n, w, numbers[float64](0, n*w)).T()))
	}),
	one("gonumconv.UploadVector", func(s *scene) error {
		return s.got(gonumconv.UploadVector[f32](s.h, mat.NewVecDense(n, numbers[float64](0, n))))
	}),
}

var gate = formula.MustParse(`func(a, b) { return a*sigmoid(b) }`)
