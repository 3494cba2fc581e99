package cusparse

import (
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// SpGEMMAlgorithms go from the most memory to the least. The third works on a fraction of the terms at a time.
var SpGEMMAlgorithms = []Algorithm{
	{Name: "ALG1", number: 3}, {Name: "ALG2", number: 4},
	{Name: "ALG3 by halves", number: 5, fraction: 0.5}, {Name: "ALG3 by fifths", number: 5, fraction: 0.2},
}

// estimateMemory is the one function that takes a float.
var estimateMemory = sync.OnceValue(func() (f func(handle, opA, opB, alpha, a, b, beta, c, computeType, alg, descriptor uintptr, fraction float32, size3, buffer3, size2 uintptr) int32) {
	addresses[spGEMMEstimate].Bind(&f)
	return f
})

// SpGEMM returns a·b after all of cuSPARSE's phases, whose buffers come from h's pool. The
// operands have contiguous values. The caller closes the matrix.
func SpGEMM(h *handle.Handle, alg Algorithm, a, b *csr.Matrix[float32]) (*csr.Matrix[float32], error) {
	var parts sparse.Parts
	p := &Product{stream: (*core.Stream)(h)}
	err := core.Do(p.stream, "cuSPARSE "+alg.Name, func(c *core.Call) error {
		if p.open(c); c.Err() == nil {
			parts = describer{c, p}.multiply(alg, sparse.In(c, "a", a), sparse.In(c, "b", b))
			c.Fail(p.forget())
		}
		return nil
	})
	if err != nil {
		parts.Pattern.Close()
		return nil, err
	}
	return (*csr.Matrix[float32])(sparse.Wrap[float32](parts)), nil
}

func (d describer) multiply(alg Algorithm, a, b sparse.Operand) (parts sparse.Parts) {
	const size1, size2, size3, rows, cols, entries = 0, 1, 2, 3, 4, 5
	c, answers := d.c, new([6]int64)
	var pinner runtime.Pinner
	pinner.Pin(answers)
	defer pinner.Unpin()
	at := func(answer int) uintptr { return uintptr(unsafe.Pointer(&answers[answer])) }
	buffer := func(size int) uintptr { return uintptr(c.Scratch(num.Int32, int(answers[size])/4+1).Ptr()) }

	rowPtr, pointers := c.Alloc(num.Int32, a.Rows+1)
	result := d.describe(createCSR, destroySpMat, uintptr(a.Rows), uintptr(b.Cols), 0, uintptr(pointers.Ptr()), 0, 0, index32, index32, baseZero, dataTypes[num.Float32])
	x := []uintptr{
		d.p.library.handle, plain, plain, uintptr(unsafe.Pointer(&one32)), d.sparse(a), d.sparse(b), uintptr(unsafe.Pointer(&zero)), result,
		dataTypes[num.Float32], alg.number, d.describe(createSpGEMM, destroySpGEMM),
	}
	call := func(f function, args ...uintptr) { d.p.queue(c, func() error { return f.call(args...) }) }
	phase := func(f function, more ...uintptr) { call(f, slices.Concat(x, more)...) }
	estimate := func(buffer3, size2 uintptr) {
		d.p.queue(c, func() error {
			return spGEMMEstimate.check(estimateMemory()(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], alg.fraction, at(size3), buffer3, size2))
		})
	}

	// A phase without a buffer tells the size of one.
	phase(spGEMMWork, at(size1), 0)
	phase(spGEMMWork, at(size1), buffer(size1))
	if alg == SpGEMMAlgorithms[0] {
		phase(spGEMMCompute, at(size2), 0)
	} else {
		estimate(0, 0)
		estimate(buffer(size3), at(size2))
	}
	phase(spGEMMCompute, at(size2), buffer(size2))

	call(getSize, result, at(rows), at(cols), at(entries))
	colIdx, columns := c.Alloc(num.Int32, int(answers[entries]))
	var values core.View
	parts.Values, values = c.Alloc(num.Float32, int(answers[entries]))
	call(setPointers, result, uintptr(pointers.Ptr()), uintptr(columns.Ptr()), uintptr(values.Ptr()))
	phase(spGEMMCopy)
	parts.Pattern = sparse.NewExact(c, b.Cols, func(*core.Call) (core.Array, core.Array) { return rowPtr, colIdx })
	return parts
}
