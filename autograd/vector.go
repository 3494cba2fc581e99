package autograd

import (
	"slices"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
)

// Gemv returns a·x, as [blas.Gemv] computes it. Along the last batch axis there
// are as many results as matrices or vectors, whichever are more.
func Gemv[T dense.Float](t *Tape, a, x *Var[T]) *Var[T] {
	batch := groupedBatch(a.Shape(), x.Shape())
	if wanted(a, x) {
		x = ungrouped(x, batch)
	}
	y := applyAlong(t, "autograd.Gemv", losesZeros.along("mk,k=m"), batched(batch, a.Size(-2)), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return blas.Gemv(h, y, 1, a.Value(), x.Value(), 0)
	}, a, x)
	DeriveAdding(y, x, batched(batch, x.Size(-1)), func(h *handle.Handle, dx, dy *dense.Tensor[T], beta float64) error {
		return blas.Gemv(h, dx, 1, a.Value().T(), dy, beta)
	}, a)
	DeriveAdding(y, a, matricesOf(batch, a.Shape()), func(h *handle.Handle, da, dy *dense.Tensor[T], beta float64) error {
		return outerProducts(h, da, dy, x.Value(), beta)
	}, x)
	return y
}

// Trmv returns a triangle of a times x, as [blas.Trmv] computes it, but leaves x
// as it is. Batches are those of [Gemv]. What is not read of a has the gradient 0.
func Trmv[T dense.Float](t *Tape, a, x *Var[T], triangle blas.Triangle, diagonal blas.Diagonal) *Var[T] {
	const name = "autograd.Trmv"
	batch := groupedBatch(a.Shape(), x.Shape())
	x = ungrouped(x, batch)
	y := applyAlong(t, name, losesZeros.along("MK,K=M"), batched(batch, x.Size(-1)), func(h *handle.Handle, y *dense.Tensor[T]) error {
		if err := dense.Copy(h, y, x.Value()); err != nil {
			return err
		}
		return blas.Trmv(h, y, a.Value(), triangle, diagonal)
	}, a, x)
	other := blas.Lower + blas.Upper - triangle
	DeriveBroadcast(y, x, y.Shape(), func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
		if err := dense.Copy(h, dx, dy); err != nil {
			return err
		}
		return blas.Trmv(h, dx, a.Value().T(), other, diagonal)
	}, a)
	DeriveBroadcast(y, a, matricesOf(batch, a.Shape()), func(h *handle.Handle, da, dy *dense.Tensor[T]) error {
		if err := outerProducts(h, da, dy, x.Value(), 0); err != nil {
			return err
		}
		if triangle == blas.Upper {
			da = da.T()
		}
		t.do(backward, func(c *core.Call) { clearUpper(c, core.In(c, "da", da), diagonal == blas.Unit) })
		return nil
	}, x)
	return y
}

// Dot returns the sums of x·y along the last axis, as [blas.Dot] computes them.
func Dot[T dense.Float](t *Tape, x, y *Var[T]) *Var[T] {
	batch := layout.Common(leading(x.Shape(), 1), leading(y.Shape(), 1))
	dot := applyAlong(t, "autograd.Dot", keepsZeros.along("k="), batch, func(h *handle.Handle, dot *dense.Tensor[T]) error {
		return blas.Dot(h, dot, x.Value(), y.Value())
	}, x, y)
	for _, pair := range [][2]*Var[T]{{x, y}, {y, x}} {
		DeriveBroadcast(dot, pair[0], batched(batch, x.Size(-1)), func(h *handle.Handle, dx, dy *dense.Tensor[T]) error {
			return dense.Mul(h, dx, asColumn(dy), pair[1].Value())
		}, pair[1])
	}
	return dot
}

// Norm returns the Euclidean length of x along its last axis, as [blas.Norm]
// computes it. Its gradient at a vector of zeros is 0.
func Norm[T dense.Float](t *Tape, x *Var[T]) *Var[T] {
	y := applyAlong(t, "autograd.Norm", keepsZeros.along("k="), leading(x.Shape(), 1), func(h *handle.Handle, y *dense.Tensor[T]) error {
		return blas.Norm(h, y, x.Value())
	}, x)
	deriveCall(y, x, func(c *core.Call, dx, dy core.View) {
		spread := func(v core.View) core.View {
			v.Layout, _ = v.Insert(v.Rank).Broadcast(dx.Dims()...)
			return v
		}
		pointwise.Map(c, "NormGradient", dx, core.In(c, "x", x.Value()), spread(core.In(c, "y", y.Value())), spread(dy))
	}, x, y)
	return y
}

func asColumn[T dense.Float](v *dense.Tensor[T]) *dense.Tensor[T] {
	return v.Reshape(batched(v.Shape(), 1)...)
}

// groupedBatch returns the batch of the products of matrices and vectors.
func groupedBatch(a, x []int) []int {
	matrices, vectors := leading(a, 2), leading(x, 1)
	batch := layout.Common(matrices, vectors)
	if len(matrices) > 0 && len(vectors) > 0 {
		g, k := matrices[len(matrices)-1], vectors[len(vectors)-1]
		if batch[len(batch)-1] = max(g, k); g == 0 || k == 0 {
			batch[len(batch)-1] = 0
		}
	}
	return batch
}

// ungrouped repeats each vector of x that serves a group of the batch, so that
// what is left is a broadcast.
func ungrouped[T dense.Float](x *Var[T], batch []int) *Var[T] {
	k, n, outer := x.Size(-2), x.Size(-1), leading(x.Shape(), 2)
	if k <= 1 {
		return x
	}
	b := batch[len(batch)-1]
	if b == k || b%k != 0 {
		return x
	}
	return x.Reshape(batched(outer, k, 1, n)...).Broadcast(batched(outer, k, b/k, n)...).Reshape(batched(outer, b, n)...)
}

// matricesOf returns the shape that a broadcasts to in a grouped batch.
func matricesOf(batch, a []int) []int {
	if len(batch) == 0 {
		return a
	}
	grouped := slices.Concat([]int{1}, a)
	return batched(leading(batch, 1), grouped[len(leading(grouped, 3)):]...)
}

// outerProducts sets each matrix of da to beta·da plus the sum of dy·xᵀ over its group.
func outerProducts[T dense.Float](h *handle.Handle, da, dy, x *dense.Tensor[T], beta float64) error {
	if da.Len() == 0 {
		return nil
	}
	batch, groups := leading(dy.Shape(), 1), leading(da.Shape(), 2)
	group := layout.RowMajor(batch...).Len() / layout.RowMajor(groups...).Len()
	byGroup := func(v *dense.Tensor[T]) *dense.Tensor[T] {
		n := v.Shape()[len(v.Shape())-1]
		return v.Broadcast(batched(batch, n)...).Reshape(batched(groups, group, n)...)
	}
	return blas.Gemm(h, da, 1, byGroup(dy).T(), byGroup(x), beta)
}

// clearUpper zeroes what is above the diagonal of each square matrix of v, and if
// asked the diagonal too. A triangle is no view, but it is squares along the
// diagonal, of sides 1, 2, 4 and so on, and those of one size are.
func clearUpper(c *core.Call, v core.View, diagonal bool) {
	if c.Err() != nil || v.Len() == 0 {
		return
	}
	if v.Rank == layout.MaxRank { // The squares need an axis.
		for i := range v.Size(0) {
			clearUpper(c, v.With(v.Narrow(0, i, i+1).Drop(0)), diagonal)
		}
		return
	}
	n := v.Size(-1)
	// repeat clears count copies of a block, each gap further along the diagonal.
	repeat := func(block layout.Layout, count, gap int) {
		block = block.Insert(0)
		block.Shape[0], block.Stride[0] = count, gap*(v.Step(-2)+v.Step(-1))
		pointwise.Fill(c, v.With(block), 0)
	}
	if diagonal {
		repeat(v.Narrow(-2, 0, 1).Narrow(-1, 0, 1), n, 1)
	}
	for side := 1; side < n; side *= 2 {
		whole := n / (2 * side)
		if whole > 0 {
			repeat(v.Narrow(-2, 0, side).Narrow(-1, side, 2*side), whole, 2*side)
		}
		if rest := whole * 2 * side; rest+side < n {
			repeat(v.Narrow(-2, rest, rest+side).Narrow(-1, rest+side, n), 1, 0)
		}
	}
}
