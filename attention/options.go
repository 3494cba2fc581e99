package attention

import (
	"github.com/edgewise-go/edgewise/attention/internal/score"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
)

// Options are the settings of [Forward]. The zero value is scaled dot-product
// attention. [Backward] takes the same, with what Forward wrote in them.
type Options[T dense.Float] struct {
	Score Score
	// Weights is the vector of [GATv2], [batch…, heads, width]. It broadcasts.
	Weights *dense.Tensor[T]
	// Bias is added to the scores: [batch…, heads, entries], in the order of the
	// values of [Mask.Pattern]. It broadcasts. −Inf takes an entry out.
	// A mask that is made on the device takes neither this nor Probabilities.
	Bias *dense.Tensor[T]

	// Modify, if not nil, replaces each score, bias included, by a formula of it. The score
	// is its first parameter, and the others are the Tables. The package's documentation
	// says how it reads them, and what else it knows of an entry.
	Modify *formula.Formula
	Tables []*dense.Tensor[float32]
	// Sinks, [batch…, heads], is one more score in every row of a head, whose value is 0.
	// So a query can attend to nothing. It broadcasts, and Modify does not apply to it.
	Sinks *dense.Tensor[T]

	// Dropout is the rate, from 0 to 1, at which probabilities are set to 0. The
	// others are divided by 1−Dropout. It takes one draw from Random. What is
	// dropped depends on that draw and on each entry's item, row and column: not
	// on the type, the layout, the back end or how the mask was made.
	Dropout float64
	Random  *dense.Random
	// Draw, of 4 words, receives the state that Random had. Backward needs it
	// to drop the same entries.
	Draw *dense.Tensor[int32]
	// Nodes, if not nil, makes dropout treat entry (i, j) as it would the entry
	// (Nodes[i], Nodes[j]) of a larger mask, so that an edge of a graph is treated
	// alike in every sampled batch. It has an id for each row and each column.
	Nodes *dense.Tensor[int32]

	// Invariant makes the bits of a query's result and log-sum-exp depend only on the query, and on the keys
	// and values that it attends to. They are the same in [Forward] and in [Decode], in any batch, and wherever
	// the keys lie in the tensors or the pages. It takes dot products, without Bias, Dropout or
	// Probabilities, and a mask in which each query has one run of keys. It does not cover the gradients.
	Invariant bool

	// LogSumExp, [batch…, heads, queries], receives log Σ exp(score) of each row, its sink
	// included. Backward needs it. It is float64 so that one type serves every T.
	LogSumExp *dense.Tensor[float64]
	// LogSumExpGrad is its gradient, for a loss that depends on it too. It broadcasts.
	// Only Backward reads it, and nil stands for zeros.
	LogSumExpGrad *dense.Tensor[float64]
	// Probabilities, [batch…, heads, entries], receives the softmax of the scores,
	// before dropout.
	Probabilities *dense.Tensor[T]
}

// Score is how query q and key k are compared. The zero value is [Dot] with a
// scale of 1/√width.
type Score struct{ score score.Score }

// Dot is scale·q·k + bias.
func Dot(scale float64) Score { return Score{score.Dot(scale)} }

// GAT is LeakyReLU(q + k + bias), with the given slope below zero, which is
// commonly 0.2. The width of q and k is 1: they are the products of a node's
// features with the two halves of the attention vector. The derivative at zero
// is the slope, and a bias of −Inf gives −Inf whatever the slope is.
func GAT(slope float64) Score { return Score{score.GAT(slope)} }

// GATv2 is Weights·LeakyReLU(q + k) + bias, with a slope as in [GAT].
func GATv2(slope float64) Score { return Score{score.GATv2(slope)} }
