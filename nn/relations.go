package nn

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// TypedEdges is the list of edges from which the graphs of the relational layers are made.
// They use neither its Names nor its Time.
type TypedEdges = hostcsr.TypedEdges

// Relations is a graph of [TypedEdges], prepared on a device for [RGCN]. It is
// immutable, and its memory grows with the edges and the nodes, not with
// nodes × relations.
type Relations[T dense.Float] struct {
	sources, targets, count int
	bySource, byTarget      route[T] // A block has only the one that it needs.
	// byBoth has a column for each relation and source, or is nil if those are too many.
	byBoth *csr.Matrix[T]
}

// route passes messages through the distinct (relation, node) pairs of the edges, so that
// each pair, and not each edge, is multiplied by the weight of its relation.
type route[T dense.Float] struct {
	in    *csr.Matrix[T] // pairs×sources
	out   *csr.Matrix[T] // targets×pairs
	sizes segments
}

// segments has the number of pairs of each relation, which are consecutive. Those of a block are on the device.
type segments struct {
	onHost   []int
	onDevice *dense.Tensor[int32]
}

// segmentedMatMul multiplies the rows of x by the matrices of their relations. A pair has so
// many rows, and x and w have so many copies of all the segments, one after another.
func segmentedMatMul[T dense.Float](t *autograd.Tape, x, w *autograd.Var[T], s segments, rows, copies int) *autograd.Var[T] {
	if s.onDevice == nil {
		sizes := slices.Repeat(s.onHost, copies)
		for i := range sizes {
			sizes[i] *= rows
		}
		return autograd.SegmentedMatMul(t, x, w, sizes)
	}
	sizes := s.onDevice
	if rows*copies > 1 {
		sizes = autograd.Indices(t, slices.Repeat([]int32{int32(rows)}, copies*s.onDevice.Len()))
		each := sizes.Reshape(copies, -1)
		t.Fail(dense.Mul(t.Handle(), each, each, s.onDevice))
	}
	return autograd.RaggedMatMul(t, x, w, sizes)
}

func (r route[T]) pairs() int {
	pairs, _ := r.in.Dims()
	return pairs
}

func (r route[T]) apply(t *autograd.Tape, x, weights *autograd.Var[T]) *autograd.Var[T] {
	return autograd.Scope(t, func() *autograd.Var[T] {
		in := autograd.ConstSparse(t, r.in)
		gathered := autograd.SpMM(t, in, sourcesOf(in, x))
		messages := segmentedMatMul(t, gathered, weights, r.sizes, 1, 1)
		return autograd.SpMM(t, autograd.ConstSparse(t, r.out), messages)
	})
}

// cheaperRoute chooses for weights of in×out. A route costs a row of in or out features for
// each entry of its sparse matrices, and a dense product for each pair.
func (r *Relations[T]) cheaperRoute(in, out int) route[T] {
	cost := func(r route[T]) int { return r.in.Entries()*in + r.pairs()*in*out/8 + r.out.Entries()*out }
	if r.byTarget.in == nil || r.bySource.in != nil && cost(r.bySource) < cost(r.byTarget) {
		return r.bySource
	}
	return r.byTarget
}

// NewRelations prepares e on h's device. It adds no inverse relations. The caller
// closes the result.
func NewRelations[T dense.Float](h *handle.Handle, e TypedEdges) (*Relations[T], error) {
	r := &Relations[T]{sources: e.Sources, targets: e.Targets, count: e.Relations}
	err := cmp.Or(e.Check(), checkRelations(e.Relations))
	if err == nil {
		err = r.upload(h, e)
	}
	if err != nil {
		return nil, errs.In("nn.NewRelations", errors.Join(err, r.Close()))
	}
	return r, nil
}

func checkRelations(n int) error {
	if n < 1 {
		return errs.Shape("Relations is %d, and the edges must have at least one", n)
	}
	return nil
}

func (r *Relations[T]) upload(h *handle.Handle, e TypedEdges) (err error) {
	from, to := pairUp(e, e.Source), pairUp(e, e.Target)
	degrees := make([]float64, len(to.nodes))
	for _, pair := range to.ofEdge {
		degrees[pair]++
	}
	shares := make([]T, len(e.Source))
	for k, pair := range to.ofEdge {
		weight := 1.0
		if e.Weight != nil {
			weight = e.Weight[k]
		}
		if !e.Sum {
			weight /= degrees[pair]
		}
		shares[k] = dense.Round[T](weight)
	}
	matrix := func(rows, cols int, i, j []int32, values []T) (a *csr.Matrix[T]) {
		var m *hostcsr.Matrix[T]
		if err == nil {
			m, err = hostcsr.FromCOO(rows, cols, i, j, values)
		}
		if err == nil {
			a, err = csr.Upload(h, m)
		}
		return a
	}
	r.bySource = route[T]{
		matrix(len(from.nodes), e.Sources, countFrom(0, len(from.nodes)), from.nodes, nil),
		matrix(e.Targets, len(from.nodes), e.Target, from.ofEdge, shares),
		segments{onHost: from.sizes},
	}
	r.byTarget = route[T]{
		matrix(len(to.nodes), e.Sources, to.ofEdge, e.Source, shares),
		matrix(e.Targets, len(to.nodes), to.nodes, countFrom(0, len(to.nodes)), nil),
		segments{onHost: to.sizes},
	}
	if e.Sources <= math.MaxInt32/e.Relations {
		columns := make([]int32, len(e.Source))
		for k, s := range e.Source {
			columns[k] = e.Relation[k]*int32(e.Sources) + s
		}
		r.byBoth = matrix(e.Targets, e.Relations*e.Sources, e.Target, columns, shares)
	}
	return err
}

// pairing numbers the distinct pairs of an edge's relation and one of its ends, by
// relation first.
type pairing struct {
	ofEdge []int32 // the pair of each edge
	nodes  []int32 // the node of each pair
	sizes  []int   // the pairs of each relation
}

func pairUp(e TypedEdges, ends []int32) pairing {
	type keyed struct {
		key  int64
		edge int
	}
	edges := make([]keyed, len(ends))
	for k, node := range ends {
		edges[k] = keyed{int64(e.Relation[k])<<32 | int64(node), k}
	}
	slices.SortFunc(edges, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	p := pairing{ofEdge: make([]int32, len(ends)), sizes: make([]int, e.Relations)}
	for i, k := range edges {
		if i == 0 || k.key != edges[i-1].key {
			p.nodes = append(p.nodes, ends[k.edge])
			p.sizes[e.Relation[k.edge]]++
		}
		p.ofEdge[k.edge] = int32(len(p.nodes) - 1)
	}
	return p
}

// Close frees r. It is safe twice, and on nil.
func (r *Relations[T]) Close() error {
	if r == nil {
		return nil
	}
	return errors.Join(r.bySource.close(), r.byTarget.close(), r.byBoth.Close())
}

func (r route[T]) close() error {
	return errors.Join(r.in.Close(), r.out.Close(), r.sizes.onDevice.Close())
}
