package autograd

import (
	"cmp"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
)

// KNN returns the graph that [csr.KNN] makes of the points x. It has no values, and so no gradient.
// The tape owns its pattern.
func KNN[T dense.Float](t *Tape, x *Var[T], k int, options csr.NeighborOptions[T]) *Sparse[T] {
	return onNewPattern[T](t, "autograd.KNN", func() (*csr.Pattern, error) { return csr.KNN(t.h, x.Value(), k, options) }, x)
}

// Radius is like [KNN] for [csr.Radius].
func Radius[T dense.Float](t *Tape, x *Var[T], radius float64, most int, options csr.NeighborOptions[T]) *Sparse[T] {
	return onNewPattern[T](t, "autograd.Radius", func() (*csr.Pattern, error) { return csr.Radius(t.h, x.Value(), radius, most, options) }, x)
}

// TopNodes returns the nodes that [csr.TopNodes] chooses, for [Gather] and [Subgraph], and the members of
// the smaller batch. The tape owns both.
func TopNodes[T dense.Float](t *Tape, members *Sparse[T], scores *Var[T], options csr.TopOptions) (nodes *dense.Tensor[int32], kept *Sparse[T]) {
	const name = "autograd.TopNodes"
	var list *Var[int32]
	kept = onNewPattern[T](t, name, func() (*csr.Pattern, error) {
		nodes, p, err := csr.TopNodes(t.h, members.Pattern(), scores.Value(), options)
		if err == nil {
			list = &Var[int32]{n: t.newNode(name, own(core.Unwrap(nodes)))}
			list.Keep()
		}
		return p, err
	}, members, scores)
	return list.Value(), kept
}

// KeepEdges returns the entries of a that [csr.KeepEdges] keeps, with their values, through which
// gradients pass. It also returns the number that each had in a, by which [Gather] takes the
// features of the edges. The tape owns those numbers, which are padded as the entries are.
func KeepEdges[T dense.Float, M dense.Elem](t *Tape, a *Sparse[T], mask *dense.Tensor[M]) (*Sparse[T], *dense.Tensor[int32]) {
	return derived(t, "autograd.KeepEdges", a, a.Value().Entries(), a.Values, func(entries *dense.Tensor[int32]) (*csr.Pattern, error) {
		return csr.KeepEdges(t.h, entries, a.Pattern(), mask)
	})
}

// DropEdges is like [KeepEdges] for [csr.DropEdges]. The values are not scaled. A tape that is not for training
// drops nothing, and takes no draw. The tape's [Options.Nodes] serve as those of the options, if these have none.
func DropEdges[T dense.Float](t *Tape, a *Sparse[T], r *dense.Random, rate float64, options csr.DropOptions) (*Sparse[T], *dense.Tensor[int32]) {
	const name = "autograd.DropEdges"
	rows, cols := a.Value().Dims()
	options.Nodes = cmp.Or(options.Nodes, t.keysOf(name, []int{max(rows, cols), 1}, nil))
	return derived(t, name, a, a.Value().Entries(), a.Values, func(entries *dense.Tensor[int32]) (*csr.Pattern, error) {
		if rate == 0 || !t.Training() && rate > 0 && rate <= 1 {
			one := Full[float32](t, 1)
			defer one.Close()
			return csr.KeepEdges(t.h, entries, a.Pattern(), one.Value().Broadcast(a.Value().Entries()))
		}
		return csr.DropEdges(t.h, entries, a.Pattern(), r, rate, options)
	})
}

// Subgraph is like [KeepEdges] for [csr.Subgraph].
func Subgraph[T dense.Float](t *Tape, a *Sparse[T], nodes *dense.Tensor[int32], capacity int) (*Sparse[T], *dense.Tensor[int32]) {
	if a.Value().Entries() == 0 {
		capacity = min(capacity, 0) // The numbers in the padding would name an entry that a lacks.
	}
	return derived(t, "autograd.Subgraph", a, cmp.Or(capacity, a.Value().Entries()), a.Values, func(entries *dense.Tensor[int32]) (*csr.Pattern, error) {
		return csr.Subgraph(t.h, entries, a.Pattern(), nodes, capacity)
	})
}

// AddSelfLoops is like [KeepEdges] for [csr.AddSelfLoops]. A new loop has the value 1.
func AddSelfLoops[T dense.Float](t *Tape, a *Sparse[T]) (*Sparse[T], *dense.Tensor[int32]) {
	nodes, _ := a.Value().Dims()
	values := func() *Var[T] {
		return Concat(t, -1, a.Values().Unpadded(), Full[T](t, 1).Broadcast(batched(a.heads(), nodes)...))
	}
	return derived(t, "autograd.AddSelfLoops", a, a.Value().Entries()+nodes, values, func(entries *dense.Tensor[int32]) (*csr.Pattern, error) {
		return csr.AddSelfLoops(t.h, entries, a.Pattern())
	})
}

// Normalize returns what [csr.Normalize] makes of a.
func Normalize[T dense.Float](t *Tape, a *Sparse[T], how csr.Normalization) *Sparse[T] {
	y := applySparse(t, "autograd.Normalize", "_", a.Pattern(), a.heads(), func(h *handle.Handle, y *csr.Matrix[T]) error {
		return csr.Normalize(h, y, a.Value(), how)
	}, a)
	Derive(y.variable(), a.variable(), func(h *handle.Handle, da, dy *dense.Tensor[T]) error {
		return csr.NormalizeGrad(h, a.on(da), a.Value(), a.on(dy), how)
	}, a)
	return y
}

// onNewPattern returns a matrix without values, on the pattern that build makes of the inputs.
func onNewPattern[T dense.Float](t *Tape, name string, build func() (*csr.Pattern, error), inputs ...Variable) *Sparse[T] {
	if !t.accepts(name, inputs...) {
		return nil
	}
	p, err := build()
	if !t.check(name, err) {
		return nil
	}
	defer p.Close()
	return newSparse[T](t, name, p, nil)
}

// derived returns a matrix on the pattern that build makes of a's, and the numbers of its entries. If a
// has values, it has those that the numbers pick from a table.
func derived[T dense.Float](t *Tape, name string, a *Sparse[T], capacity int, table func() *Var[T], build func(entries *dense.Tensor[int32]) (*csr.Pattern, error)) (*Sparse[T], *dense.Tensor[int32]) {
	if !t.accepts(name, a) {
		return nil, nil
	}
	entries := Apply[int32](t, name, []int{core.CapacityFor(capacity)}, nil)
	entries.Keep()
	b := onNewPattern[T](t, name, func() (*csr.Pattern, error) { return build(entries.Value()) })
	if b == nil {
		return nil, nil
	}
	if entries.n.pad(core.Counts{structure(b.Pattern()).EntryCount()}, false); a.Value().Values() != nil {
		b = newSparse(t, name, b.Pattern(), Scope(t, func() *Var[T] { return Gather(t, table(), -1, entries.Value()) }))
	}
	if b == nil {
		return nil, nil
	}
	return b, entries.Value()
}
