package faults_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
	"github.com/edgewise-go/edgewise/sample"
)

var hashSeed = maphash.MakeSeed()

// bits are hashes of what a scene holds.
type bits struct {
	inputs  uint64 // the tensors only: to read a matrix would make its plans
	outputs uint64 // with the results
}

func (s *scene) bits() bits { return bits{s.inputBits(), s.outputBits()} }

func (s *scene) inputBits() uint64 {
	var inputs []any
	for _, o := range s.operands {
		if _, isTensor := o.value.(tensor); isTensor && o.role == input {
			inputs = append(inputs, o.value)
		}
	}
	return s.hash(inputs)
}

func (s *scene) outputBits() uint64 { return s.hash(s.outputs()) }

func (s *scene) outputs() (outputs []any) {
	for _, o := range s.operands {
		if o.role == output || o.role == weights && !s.inference {
			outputs = append(outputs, o.owner)
		}
	}
	return append(outputs, s.results...)
}

func (s *scene) hash(values []any) uint64 {
	r := newReader(s.home)
	if r.read(values...); r.err != nil {
		s.testing.Errorf("reading the operands and results: %v", r.err)
	}
	return r.hash.Sum64()
}

// reader hashes what values hold, and keeps the first error.
type reader struct {
	h    *handle.Handle
	hash maphash.Hash
	err  error
}

func newReader(h *handle.Handle) *reader {
	r := &reader{h: h}
	r.hash.SetSeed(hashSeed)
	return r
}

func (r *reader) got(v any, err error) {
	if r.err = cmp.Or(r.err, err); err == nil {
		r.read(v)
	}
}

func (r *reader) read(values ...any) {
	for _, v := range values {
		switch v := v.(type) {
		case []float32, []float64, []int32:
			r.err = cmp.Or(r.err, binary.Write(&r.hash, binary.NativeEndian, v))
		case *dense.Tensor[float32]:
			if v != nil {
				r.got(v.ToSlice(r.h))
			}
		case *dense.Tensor[float64]:
			r.got(v.ToSlice(r.h))
		case *dense.Tensor[int32]:
			r.got(v.ToSlice(r.h))
		case *dense.Tensor[half.BFloat16]:
			r.got(v.ToSlice(r.h))
		case []half.BFloat16:
			wide := make([]float32, len(v))
			for i := range v {
				wide[i] = v[i].Float32()
			}
			r.read(wide)
		case *dense.Random:
			r.read(v.State())
		case *hostcsr.Matrix[float32]:
			rowPtr, colIdx, values := v.Raw()
			r.read(rowPtr, colIdx, values)
		case *csr.Matrix[float32]:
			r.got(v.Download(r.h))
		case *csr.Pattern:
			m, err := csr.New[float32](v, nil)
			r.got(m, err)
			r.err = cmp.Or(r.err, m.Close())
		case *attention.Mask:
			if r.read(v.Entries()); v.Entries() < 0 {
				p, err := v.Pattern(r.h)
				r.got(p, err)
				r.err = cmp.Or(r.err, p.Close())
			}
		case *attention.Step:
			r.read(v.Positions())
		case *nn.Model[float32]:
			r.read(v.Random())
			for _, p := range v.Params() {
				r.read(p.Value, p.Grad)
			}
		case *optim.Optimizer:
			state := v.State().Float32
			for _, name := range slices.Sorted(maps.Keys(state)) {
				r.read(state[name])
			}
			r.read(v.Steps(), v.Rate())
		case *sample.Batch[float32]:
			r.read(v.Nodes, v.Features)
			for _, block := range v.Blocks {
				r.read(block.Matrix, block.Edges)
			}
		case *sample.Graphs[float32]:
			r.read(v.Adjacency, v.Members, v.Features, v.Labels, v.IDs)
		case io.Closer: // What it holds shows in the calls that use it.
		default:
			_, _ = fmt.Fprint(&r.hash, v) // A hash takes everything.
		}
	}
}
