package blas_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
)

func drawScalar(r *rapid.T) float64 { return property.OneOf(r, 1, 1, -1.5, 0.25, 0) }

// drawProblem draws one product of matrices that fit the budget.
func drawProblem(r *rapid.T, budget int) problem {
	s := property.Sizes(r, 3, 32*budget)
	for s[0]*s[1]+s[0]*s[2]+s[1]*s[2] > 2*budget {
		s[slices.Index(s, slices.Max(s))] /= 2
	}
	return problem{
		m: s[0], n: s[1], k: s[2], alpha: drawScalar(r), beta: property.OneOf(r, 0, drawScalar(r)),
		c: sparsetest.DrawLayout(r), a: sparsetest.DrawLayout(r), b: sparsetest.DrawLayout(r),
	}
}

func drawBatches(r *rapid.T) problem {
	batch := sparsetest.DrawResult(r)
	p := drawProblem(r, property.Budget(r)/max(count(batch.Items), 1))
	p.batch, p.aBatch, p.bBatch = batch.Items, sparsetest.DrawOperand(r, batch).Items, sparsetest.DrawOperand(r, batch).Items
	return p
}

func TestRandomGemm(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, drawBatches, check[float32], check[float64], check[half.Float16], check[half.BFloat16])
}

func TestRandomGemmWithoutCuBLAS(t *testing.T) {
	t.Parallel()
	sparsetest.PropertyWith(t, handle.Options{Device: handle.CUDA, NoCuBLAS: true}, drawBatches,
		check[half.BFloat16], check[float32], check[float64], check[half.Float16])
}

func TestRandomGroups(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) []problem {
		budget, problems := property.Budget(r), make([]problem, property.OneOf(r, 1, 3, property.Below(r, 40)))
		for i := range problems {
			problems[i] = drawProblem(r, budget/len(problems))
		}
		return problems
	}, grouped[float32], grouped[float64], grouped[half.Float16], grouped[half.BFloat16])
}

func grouped[T dense.Float](c *gputest.Case, problems []problem) {
	checkGroup(c, blas.GroupedGemm[T], problems...)
}

func TestRandomSegments(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) segmented {
		sizes := make([]int, 1+property.Below(r, 12))
		p := drawProblem(r, property.Budget(r)/len(sizes))
		for i := range sizes {
			sizes[i] = property.OneOf(r, p.m, property.Below(r, p.m+1), 1, 0)
		}
		return segmented{sizes, p.k, p.n, p.a}
	}, checkSegments[float32], checkSegments[float64], checkSegments[half.Float16], checkSegments[half.BFloat16])
}

func TestRandomRagged(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) raggedCase {
		sizes := make([]float64, property.Below(r, 12))
		p := drawProblem(r, property.Budget(r)/(len(sizes)+1))
		for i := range sizes {
			sizes[i] = float64(property.OneOf(r, p.m, property.Below(r, p.m+1), 1, 0))
		}
		return raggedCase{sizes, property.OneOf(r, 0, 1, p.m), p.k, p.n, p.alpha, p.beta, p.a}
	}, anyRagged[float32], anyRagged[float64], anyRagged[half.Float16], anyRagged[half.BFloat16])
}

func anyRagged[T dense.Float](c *gputest.Case, p raggedCase) { checkRagged[T](c, p, nil) }

// vectors is a case of each call on vectors.
type vectors struct {
	gemvCase
	alpha, beta float64
}

func TestRandomVectors(t *testing.T) {
	t.Parallel()
	sparsetest.Property(t, func(r *rapid.T) vectors {
		group := property.OneOf(r, 1, 1, 2, 3, 9)
		s := property.Sizes(r, 3, property.Budget(r)/group)
		b, layout := group*max(s[0], 1), property.OneOf(r, gputest.Transposed, sparsetest.DrawLayout(r), sparsetest.DrawLayout(r))
		serving := func() int { return property.OneOf(r, b, b/group, group, 1) }
		return vectors{gemvCase{b, serving(), serving(), s[1], s[2], layout, sparsetest.DrawLayout(r)}, drawScalar(r), drawScalar(r)}
	}, checkVectors[float32], checkVectors[float64], checkVectors[half.Float16], checkVectors[half.BFloat16])
}

func checkVectors[T dense.Float](c *gputest.Case, p vectors) {
	checkGemv[T](c, p.gemvCase, p.alpha, p.beta)
	checkDotAndNorm[T](c, p.a, p.n, p.b, p.m)
	n := min(p.m, p.n)
	checkTrmv[T](c, trmvCase{p.b, p.g, n, p.a, p.vectors}, c.Random(p.b*n))
}
