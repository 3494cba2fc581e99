package cusparse

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cuda"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// From cusparse.h and library_types.h.
const (
	plain, transposed     = 0, 1
	columnMajor, rowMajor = 1, 2
	index32, baseZero     = 2, 0
)

var dataTypes = [...]uintptr{num.Float32: 0, num.Float64: 1, num.Float16: 2, num.BFloat16: 14}

// The scalars, at addresses that never change. The zero serves both types.
var (
	one32       float32 = 1
	one64, zero float64 = 1, 0
)

// Algorithm is one of the ways in which cuSPARSE can compute a product.
type Algorithm struct {
	Name   string
	number uintptr
	// columnMajor describes SDDMM's b as column-major, and not as the transpose
	// of a row-major matrix.
	columnMajor bool
	// fraction is the share of SpGEMM's terms that are held at once.
	fraction float32
}

// The algorithms of each product. The first takes every type and suits
// row-major operands.
var (
	SpMMAlgorithms  = []Algorithm{{Name: "CSR_ALG2", number: 6}, {Name: "CSR_ALG3", number: 12}, {Name: "CSR_ALG1", number: 4}}
	SpMVAlgorithms  = []Algorithm{{Name: "CSR_ALG1", number: 2}, {Name: "CSR_ALG2", number: 3}}
	SDDMMAlgorithms = []Algorithm{{Name: "transposed b"}, {Name: "column-major b", columnMajor: true}}
)

// Product is a product with its descriptors, its buffer and its preprocessing.
// The operands must be contiguous, have sizes that fit, and stay open while it
// is. The sparse one has values. Half precision is accumulated in float32.
type Product struct {
	stream   *core.Stream
	library  *libraryContext
	function function
	args     []uintptr
	buffer   core.Array
	destroy  []func() error
}

// SpMM prepares y = a·x, for row-major matrices. The caller closes the product.
func SpMM[T dense.Float](h *handle.Handle, alg Algorithm, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T]) (*Product, error) {
	return prepare[T](h, spMM, alg, func(d describer, alpha, beta uintptr) []uintptr {
		return []uintptr{plain, plain, alpha, d.sparse(sparse.In(d.c, "a", a)), d.matrix(core.In(d.c, "x", x), rowMajor), beta, d.matrix(core.In(d.c, "y", y), rowMajor)}
	})
}

// SpMV prepares y = a·x, for vectors. The caller closes the product.
func SpMV[T dense.Float](h *handle.Handle, alg Algorithm, y *dense.Tensor[T], a *csr.Matrix[T], x *dense.Tensor[T]) (*Product, error) {
	return prepare[T](h, spMV, alg, func(d describer, alpha, beta uintptr) []uintptr {
		return []uintptr{plain, alpha, d.sparse(sparse.In(d.c, "a", a)), d.vector(core.In(d.c, "x", x)), beta, d.vector(core.In(d.c, "y", y))}
	})
}

// SDDMM prepares s = q·kᵀ at the entries of s, for row-major q and k. The caller
// closes the product.
func SDDMM[T dense.Float](h *handle.Handle, alg Algorithm, s *csr.Matrix[T], q, k *dense.Tensor[T]) (*Product, error) {
	operation, order := uintptr(transposed), uintptr(rowMajor)
	if alg.columnMajor {
		operation, order = plain, columnMajor
	}
	return prepare[T](h, sdDMM, alg, func(d describer, alpha, beta uintptr) []uintptr {
		return []uintptr{plain, operation, alpha, d.matrix(core.In(d.c, "q", q), rowMajor), d.matrix(core.In(d.c, "k", k), order), beta, d.sparse(sparse.Out(d.c, "s", s))}
	})
}

// prepare makes a product whose arguments, up to the compute type, come from
// operands. It runs it once, since an algorithm may refuse only then.
func prepare[T dense.Float](h *handle.Handle, f function, alg Algorithm, operands func(d describer, alpha, beta uintptr) []uintptr) (*Product, error) {
	p := &Product{stream: (*core.Stream)(h), function: f}
	compute, alpha := num.TypeOf[T]().Compute(), unsafe.Pointer(&one32)
	if compute == num.Float64 {
		alpha = unsafe.Pointer(&one64)
	}
	err := core.Do(p.stream, "cuSPARSE "+alg.Name, func(c *core.Call) error {
		if p.open(c); c.Err() != nil {
			return nil
		}
		described := operands(describer{c, p}, uintptr(alpha), uintptr(unsafe.Pointer(&zero)))
		p.args = slices.Concat([]uintptr{p.library.handle}, described, []uintptr{dataTypes[compute], alg.number})

		var bytes uintptr
		p.queue(c, func() (err error) {
			bytes, err = (f + bufferSize).ask(p.args, nil)
			return err
		})
		var buffer core.View
		p.buffer, buffer = c.Alloc(num.Int32, int(bytes)/4+1)
		p.args = append(p.args, uintptr(buffer.Ptr()))

		p.queue(c, func() error {
			if err := (f + preprocess).call(p.args...); !errors.Is(err, ErrRefused) {
				return err
			}
			return nil // The algorithm may still run without.
		})
		p.queue(c, p.compute)
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Product) open(c *core.Call) {
	c.Immediate("preparing a product")
	p.library = core.Resource(c, contextKey{}, func() (*libraryContext, error) { return newContext(c.GPU()) })
}

func (p *Product) queue(c *core.Call, calls func() error) {
	c.Queue(func(s cuda.Stream) error { return p.library.on(s, calls) })
}

func (p *Product) compute() error { return p.function.call(p.args...) }

// Run queues the product on its handle.
func (p *Product) Run() error {
	return core.Do(p.stream, "cuSPARSE", func(c *core.Call) error {
		c.In("the product", p.buffer)
		p.queue(c, p.compute)
		return nil
	})
}

// Close waits for the queued work, and frees the descriptors and the buffer.
func (p *Product) Close() error {
	defer p.buffer.Close()
	return errors.Join((*handle.Handle)(p.stream).Sync(), p.forget())
}

// forget destroys the descriptors.
func (p *Product) forget() (err error) {
	for _, destroy := range slices.Backward(p.destroy) {
		err = errors.Join(err, p.library.device.With(destroy))
	}
	p.destroy = nil
	return err
}

// describer makes the descriptors of a product. Products share none, because
// cuSPARSE keeps what it has preprocessed in that of the sparse matrix.
type describer struct {
	c *core.Call
	p *Product
}

func (d describer) sparse(a sparse.Operand) uintptr {
	if a.Transposed() || a.Values.Rank != 1 {
		d.c.Fail(errs.Argument("%s must have one value an entry, in row order", a.Name))
	}
	rowPtr, colIdx := a.Stored(d.c)
	return d.describe(createCSR, destroySpMat, uintptr(a.Rows), uintptr(a.Cols), uintptr(a.Entries),
		uintptr(rowPtr.Ptr()), uintptr(colIdx.Ptr()), uintptr(a.Values.Ptr()), index32, index32, baseZero, dataTypes[a.Values.Type])
}

// matrix describes the row-major v, or in column-major order its transpose.
func (d describer) matrix(v core.View, order uintptr) uintptr {
	rows, cols, leading := v.Shape[0], v.Shape[1], v.Shape[1]
	if order == columnMajor {
		rows, cols = cols, rows
	}
	return d.describe(createDnMat, destroyDnMat, uintptr(rows), uintptr(cols), uintptr(leading), uintptr(v.Ptr()), dataTypes[v.Type], order)
}

func (d describer) vector(v core.View) uintptr {
	return d.describe(createDnVec, destroyDnVec, uintptr(v.Len()), uintptr(v.Ptr()), dataTypes[v.Type])
}

func (d describer) describe(create, destroy function, args ...uintptr) (descriptor uintptr) {
	if d.c.Err() != nil {
		return 0
	}
	d.c.Fail(d.c.GPU().With(func() (err error) {
		descriptor, err = create.ask(nil, args)
		return err
	}))
	if d.c.Err() == nil {
		d.p.destroy = append(d.p.destroy, func() error { return destroy.call(descriptor) })
	}
	return descriptor
}
