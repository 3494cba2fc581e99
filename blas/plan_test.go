package blas

import (
	"testing"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/driver/cublas"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

func view(shape ...int) core.View { return core.View{Layout: layout.RowMajor(shape...)} }

func TestPlansOfLayersOnAnH100(t *testing.T) {
	const multiprocessors = 132
	for _, e := range []struct{ m, n, k, rows, cols, splits int }{
		{169343, 256, 128, 128, 128, 1},
		{169343, 40, 256, 128, 64, 1},
		{169343, 32, 256, 128, 32, 1},
		{169343, 7, 16, 128, 16, 1},
		{256, 256, 169343, 128, 128, 66},
		{602, 256, 232965, 128, 128, 26},
		{256, 41, 232965, 128, 64, 197},
		{16, 7, 2708, 32, 32, 29},
	} {
		got := planProduct(multiprocessors, product{c: view(e.m, e.n), a: view(e.m, e.k), b: view(e.k, e.n)})
		if got.rows != e.rows || got.cols != e.cols || got.splits != e.splits {
			t.Errorf("%v: got tiles of %dx%d and %d splits", e, got.rows, got.cols, got.splits)
		}
	}
}

func TestColumnMajor(t *testing.T) {
	p := product{c: view(6, 3, 4), a: transpose(view(6, 5, 3)), b: view(5, 8), alpha: 2, beta: 3}
	p.b.Layout = p.b.Narrow(-1, 0, 4)
	want := cublas.Product{
		M: 4, N: 3, K: 5, Items: 6, Alpha: 2, Beta: 3,
		C: cublas.Matrix{Leading: 4, Stride: 12},
		A: cublas.Matrix{Leading: 8},
		B: cublas.Matrix{Transposed: true, Leading: 3, Stride: 15},
	}
	if got, ok := columnMajor(p.simplified()); !ok || got != want {
		t.Errorf("got %+v, %v; want %+v", got, ok, want)
	}

	strided := func(rowStep, colStep int) core.View {
		v := view(2, 2)
		v.Stride[0], v.Stride[1] = rowStep, colStep
		return v
	}
	square := view(2, 2)
	for name, p := range map[string]product{
		"no unit stride":    {c: square, a: strided(4, 2), b: square},
		"rows that overlap": {c: square, a: square, b: strided(1, 1)},
		"a repeated row":    {c: square, a: strided(0, 1), b: square},
		"a far row":         {c: strided(1<<31, 1), a: square, b: square},
		"an uneven batch":   {c: view(2, 3, 2, 2), a: view(2, 1, 2, 2), b: view(3, 2, 2)},
		"a long batch":      {c: view(70_000, 2, 2), a: square, b: view(70_000, 2, 2)},
	} {
		p.alpha = 1
		if _, ok := columnMajor(p.simplified()); ok {
			t.Errorf("cuBLAS is given %s", name)
		}
	}
}

func TestPlansOfGroupsOnAnH100(t *testing.T) {
	const multiprocessors, width = 132, 64
	var forward, gradient []product
	for _, rows := range []int{400_000, 100_000, 200} {
		x, w := view(rows, width), view(width, width)
		forward, gradient = append(forward, product{c: x, a: x, b: w}), append(gradient, product{c: w, a: transpose(x), b: x})
	}
	for _, p := range planGroup(multiprocessors, forward) {
		if p.rows != 128 || p.cols != width || p.splits != 1 {
			t.Errorf("a tall product gets %+v", p)
		}
	}
	plans := planGroup(multiprocessors, gradient)
	if long, short := plans[0], plans[2]; long.blocks < multiprocessors*long.resident || short.splits != 1 {
		t.Errorf("a long sum gets %+v, and a short one %+v", long, short)
	}
}

// The columns of 0 stand for the other kernels.
func TestPlansOfThePipelineOnAnH100(t *testing.T) {
	const multiprocessors = 132
	for _, e := range []struct {
		of                    num.Type
		m, n, k, cols, splits int
	}{
		{num.Float32, 169343, 256, 256, 128, 1},
		{num.Float32, 256, 256, 169343, 128, 33},
		{num.Float32, 169343, 40, 256, 64, 1},
		{num.Float32, 169343, 256, 64, 0, 0},
		{num.Float32, 64, 64, 1024, 0, 0},
		{num.BFloat16, 4096, 4096, 4096, 256, 1},
		{num.BFloat16, 256, 256, 169344, 128, 33},
		{num.BFloat16, 200000, 32, 32, 0, 0},
	} {
		p := product{c: view(e.m, e.n), a: view(e.m, e.k), b: view(e.k, e.n)}
		p.c.Type, p.a.Type, p.b.Type = e.of, e.of, e.of
		got, ok := batchPipeline(p).workload(multiprocessors).best()
		if got.cols != e.cols || ok && got.cuts[0].splits != e.splits {
			t.Errorf("%v: got %+v", e, got)
		}
	}
}
