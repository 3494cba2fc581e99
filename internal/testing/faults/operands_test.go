package faults_test

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/layout"
)

type (
	f32      = float32
	matrix   = dense.Tensor[f32]
	variable = autograd.Var[f32]
)

// tensor is a dense.Tensor of any type.
type tensor interface {
	Shape() []int
	Len() int
}

// Most calls are on n nodes with w features. A hub of many is split among blocks.
const n, w, many = 12, 4, 2500

var small, large = star(n), star(many)

// entries is the number of those of small.
var entries = small.Entries()

// star returns a directed graph in which node 0 hears of none, and node 1 hears of all
// and tells all.
func star(nodes int) *hostcsr.Matrix[f32] {
	var i, j []int
	for node := 1; node < nodes; node++ {
		i, j = append(i, 1, node, node), append(j, node, 1, node-1)
	}
	return must(hostcsr.FromCOO(nodes, nodes, i, j, numbers[f32](0, len(i))))
}

// numbers returns so many between 1/2 and 3/2, or for int32 below 3.
func numbers[T dense.Elem](seed, count int) []T {
	random, values := rand.New(rand.NewPCG(uint64(seed), 0)), make([]float64, count)
	_, whole := any(*new(T)).(int32)
	for i := range values {
		if values[i] = 0.5 + random.Float64(); whole {
			values[i] = float64(random.IntN(3))
		}
	}
	return gputest.Round[T](values)
}

func filled[T dense.Elem](s *scene, role role, shape ...int) *dense.Tensor[T] {
	return take(s, role, func() (*dense.Tensor[T], error) {
		return dense.FromSlice(s.home, numbers[T](s.asked, layout.RowMajor(shape...).Len()), shape...)
	})
}

func (s *scene) in(shape ...int) *matrix  { return filled[f32](s, input, shape...) }
func (s *scene) out(shape ...int) *matrix { return filled[f32](s, output, shape...) }

func (s *scene) index(shape ...int) *dense.Tensor[int32] { return filled[int32](s, input, shape...) }
func (s *scene) outIndex(shape ...int) *dense.Tensor[int32] {
	return filled[int32](s, output, shape...)
}

func (s *scene) list(values []int32) *dense.Tensor[int32] {
	return take(s, input, func() (*dense.Tensor[int32], error) { return dense.FromSlice(s.home, values, len(values)) })
}

func (s *scene) random() *dense.Random {
	return take(s, output, func() (*dense.Random, error) { return dense.NewRandom(s.home, 1) })
}

func (s *scene) upload(role role, m *hostcsr.Matrix[f32]) *csr.Matrix[f32] {
	return take(s, role, func() (*csr.Matrix[f32], error) { return csr.Upload(s.home, m) })
}

func (s *scene) graph() *csr.Matrix[f32] { return s.upload(input, small) }

func (s *scene) patternOf(m *hostcsr.Matrix[f32]) *csr.Pattern {
	return s.ask(input, func() (any, any) {
		owner := must(csr.Upload(s.home, m))
		return owner.Pattern(), owner
	}).(*csr.Pattern)
}

func (s *scene) pattern() *csr.Pattern { return s.patternOf(small) }

// on returns a matrix of p and values.
func (s *scene) on(p *csr.Pattern, values *matrix) *csr.Matrix[f32] {
	m, err := csr.New(p, values)
	if s.later(m); values == nil {
		m = nil
	}
	s.refusal = cmp.Or(s.refusal, err)
	return made(s, m)
}

func (s *scene) maskOf(m *hostcsr.Matrix[f32]) *attention.Mask {
	return take(s, input, func() (*attention.Mask, error) {
		a := must(csr.Upload(s.home, m))
		defer a.Close()
		return attention.FromPattern(s.home, a.Pattern())
	})
}

func (s *scene) mask() *attention.Mask { return s.maskOf(small) }

func (s *scene) causal(queries, keys int) *attention.Mask {
	return take(s, input, func() (*attention.Mask, error) { return attention.NewMask(s.home, queries, keys, attention.Causal()) })
}

// causalRanges returns those of a causal mask.
func causalRanges(h *handle.Handle, queries, keys int) (*dense.Tensor[int32], error) {
	bounds := make([]int32, 2*queries)
	for i := range queries {
		bounds[2*i+1] = int32(keys - queries + i + 1)
	}
	return dense.FromSlice(h, bounds, queries, 2)
}

func (s *scene) ranges(queries, keys int) *dense.Tensor[int32] {
	return take(s, input, func() (*dense.Tensor[int32], error) { return causalRanges(s.home, queries, keys) })
}

// onDevice returns a causal mask that is made on the device.
func (s *scene) onDevice(tokens int) *attention.Mask {
	return take(s, input, func() (*attention.Mask, error) {
		ranges := must(causalRanges(s.home, tokens, tokens))
		defer ranges.Close()
		return attention.FromRanges(s.home, ranges, tokens)
	})
}

// step adds three tokens to each of two sequences, which have a page of n each.
func (s *scene) step() *attention.Step {
	return take(s, input, func() (*attention.Step, error) {
		pages := must(dense.FromSlice(s.home, []int32{1, 0}, 2))
		defer pages.Close()
		return attention.NewStep(s.home, attention.Paging{Pages: 2, PageSize: n, Table: pages.Reshape(2, 1), Lengths: pages}, 3)
	})
}

// x returns a variable whose gradient is wanted.
func (s *scene) x(shape ...int) *variable {
	value, grad := s.in(shape...), s.out(shape...)
	s.operands[s.asked-2].watched, s.operands[s.asked-1].watched = true, true
	return made(s, autograd.Watch(s.t, value, grad))
}

// a returns the graph, with values whose gradient is wanted.
func (s *scene) a() *autograd.Sparse[f32] {
	p, values := s.pattern(), optional(s, s.x(entries))
	return made(s, autograd.NewSparse(s.t, p, values))
}

// file returns a path of the scene's own.
func (s *scene) file(name string) string {
	if s.folder == "" {
		s.folder = s.testing.TempDir()
	}
	return filepath.Join(s.folder, name)
}

// once runs prepare when the operands are made.
func (s *scene) once(prepare func() error) {
	s.ask(output, func() (any, any) { return must[any](nil, prepare()), nil })
}
