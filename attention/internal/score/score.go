// Package score defines the ways in which attention compares a query with a key.
//
// Each score is one file here, with its traits and its arithmetic on the CPU, and
// one struct in scores.cuh, with its arithmetic in the entry-wise kernels. The
// engines ask for traits, and never which score they have.
package score

import (
	"math"

	"github.com/edgewise-go/edgewise/attention/internal/chunk"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
)

// Kind numbers the scores for the kernels.
type Kind int32

//cuda:shared ScoreKind
const (
	kindDot Kind = iota
	kindGAT
	kindGATv2
	kinds
)

// Score is a score with its parameters.
type Score struct {
	Kind  Kind
	Name  string  // as in the API, and in the table of entry-wise variants
	Scale float64 // multiplies q·k; 1 in the scores that have no such product
	Slope float64 // of LeakyReLU below zero

	Scalar      bool // q and k have a width of 1, and are read as scalars and not as rows
	Weighted    bool // it takes a vector of weights
	TensorCores bool // it is a product of matrices, which the tensor cores and the CPU's tiles compute

	inFloat32 Arithmetic[float32]
	inFloat64 Arithmetic[float64]
}

// Check tells whether s can be computed of the given q and weights, which may be absent.
func (s Score) Check(q, weights core.View) error {
	for _, parameter := range [...]float64{s.Scale, s.Slope} {
		if math.IsNaN(parameter) || math.IsInf(parameter, 0) {
			return errs.Argument("the scale or slope of Score is %v", parameter)
		}
	}
	switch {
	case s.Scalar && q.Size(-1) != 1:
		return errs.Shape("q is %v, and %s takes a width of 1", q.Layout, s.Name)
	case weights.Present() != s.Weighted:
		return errs.Argument("Weights must be given with GATv2, and with no other Score")
	}
	return nil
}

// Operands are what the scores of one head are computed from.
type Operands[F num.Native] struct {
	Q, K         cpu.Dense[F]
	Weights      []F
	Width        int
	Scale, Slope F
}

// Arithmetic computes a score on the CPU, for the entries of a chunk. The score is
// Activate(Compare(q, k) + bias), and the argument of Activate is the pre-activation.
type Arithmetic[F num.Native] interface {
	// Compare fills s with the pre-activations, less the bias.
	Compare(ch *chunk.Chunk[F], x Operands[F], s []F)
	// Activate turns pre-activations into scores in place, and keeps −Inf. It returns
	// the derivatives, which it writes to room, or nil if they are all 1.
	Activate(x Operands[F], s, room []F) (derivatives []F)
	// AddGradient adds to the gradient of q, or if ch is transposed to that of k,
	// given the gradients d of the pre-activations.
	AddGradient(ch *chunk.Chunk[F], x Operands[F], grad cpu.Dense[F], d []F)
	// AddWeightsGradient adds to each query's share of the gradient of the weights.
	AddWeightsGradient(ch *chunk.Chunk[F], x Operands[F], shares cpu.Dense[F], d []F)
}

// In returns the arithmetic of s in F.
func In[F num.Native](s Score) Arithmetic[F] {
	if a, ok := s.inFloat32.(Arithmetic[F]); ok {
		return a
	}
	return s.inFloat64.(Arithmetic[F])
}
