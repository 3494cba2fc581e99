package blas

import (
	"strconv"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// Problem is one product of [GroupedGemm]: D = Alpha·A·B + Beta·C, where A is
// m×k, B is k×n, and C and D are m×n.
type Problem[T dense.Float] struct {
	// C may be the same view as D, lie apart from it, or be nil, which stands for
	// zeros. A broadcast row as C adds a bias.
	D, A, B, C  *dense.Tensor[T]
	Alpha, Beta float64
}

// GroupedGemm computes problems that each have their own sizes, strides and
// scalars. On a GPU they share one launch, and never go to cuBLAS. An empty list
// and an empty problem are fine.
//
// The problems run in no order, so a D may overlap nothing in the list but its
// own C. All are checked before any runs, and an error names the index: wrong
// sizes wrap [handle.ErrShape], and an overlap [handle.ErrArgument]. The order of
// a sum may depend on the sizes of the other problems.
func GroupedGemm[T dense.Float](h *handle.Handle, problems []Problem[T]) error {
	return core.Do((*core.Stream)(h), "blas.GroupedGemm", func(call *core.Call) error {
		grouped(call, checkProblems(call, problems))
		return nil
	})
}

// checkProblems holds the operands, and fails the call unless all can be computed.
func checkProblems[T dense.Float](call *core.Call, problems []Problem[T]) []product {
	group := make([]product, len(problems))
	dsts, operands := make([]core.View, len(problems)), make([]core.View, 0, 2*len(problems))
	for i, problem := range problems {
		name := "problems[" + strconv.Itoa(i) + "]."
		p := product{
			c: core.In(call, name+"D", problem.D), a: core.In(call, name+"A", problem.A), b: core.In(call, name+"B", problem.B),
			addend: core.Optional(call, name+"C", problem.C), alpha: problem.Alpha, beta: problem.Beta,
		}
		call.Fail(checkProblem(p))
		if call.Err() != nil {
			return nil
		}
		dsts[i], operands = p.c, append(operands, p.a, p.b)
		switch {
		case !p.addend.Present():
			p.beta = 0
		case p.addend.Same(p.c):
			p.addend = core.View{}
		default:
			operands = append(operands, p.addend)
		}
		group[i] = p
	}
	call.DistinctAll(dsts, operands)
	return group
}

func checkProblem(p product) error {
	if err := checkRank(2, p.c, p.a, p.b); err != nil {
		return err
	}
	if p.addend.Present() && !p.addend.SameShape(p.c.Layout) {
		return errs.Shape("%s is %v, %s is %v", p.c.Name, p.c.Layout, p.addend.Name, p.addend.Layout)
	}
	return checkShapes(p.c, p.a, p.b)
}

func checkRank(rank int, views ...core.View) error {
	for _, v := range views {
		if v.Rank != rank {
			return errs.Shape("%s is %v, and must have %d axes", v.Name, v.Layout, rank)
		}
	}
	return nil
}

// grouped computes checked products of single matrices, unless the call has failed.
func grouped(call *core.Call, group []product) {
	if call.Err() != nil {
		return
	}
	switch group = simplifiedGroup(group); {
	case len(group) == 0:
	case call.GPU() != nil:
		groupedCUDA(call, group)
	default:
		groupedCPU(call, group)
	}
}

// simplifiedGroup simplifies the products in place, and drops the empty ones.
func simplifiedGroup(group []product) []product {
	kept := group[:0]
	for i := range group {
		if group[i].c.Len() > 0 {
			kept = append(kept, group[i].simplified())
		}
	}
	return kept
}
