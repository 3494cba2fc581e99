package nn

import (
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// LinkScores returns targets[i]·sources[j] for each entry (i, j) of pairs, in the
// order of the entries. They are the logits of those links. Unless the graph is
// bipartite, targets and sources are the same embeddings.
//
// A pattern is sorted and has no repeats. For a list of pairs, use [PairScores].
func LinkScores[T dense.Float](t *autograd.Tape, pairs *csr.Pattern, targets, sources *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] { return autograd.SDDMM(t, pairs, targets, sources.T()).Values() })
}

// PairScores returns targets[i[k]]·sources[j[k]] for each k: [LinkScores] for a list of
// pairs, whose order and repeats it keeps. The vectors i and j may be refilled between
// replays. Unlike LinkScores, it stores both embeddings of each pair.
func PairScores[T dense.Float](t *autograd.Tape, i, j *dense.Tensor[int32], targets, sources *autograd.Var[T]) *autograd.Var[T] {
	if i.Err() == nil && j.Err() == nil && (len(i.Shape()) != 1 || !slices.Equal(i.Shape(), j.Shape())) {
		t.Fail(errs.In("nn.PairScores", errs.Shape("i is %v and j is %v, and they must be vectors of one length", i.Shape(), j.Shape())))
	}
	return autograd.Scope(t, func() *autograd.Var[T] {
		return autograd.Dot(t, autograd.Gather(t, targets, -2, i), autograd.Gather(t, sources, -2, j))
	})
}
