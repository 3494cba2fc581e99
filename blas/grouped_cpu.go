package blas

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

func groupedCPU(call *core.Call, group []product) {
	switch group[0].c.Type {
	case num.Float64:
		groupedNative[float64](call, group)
	case num.Float32:
		groupedNative[float32](call, group)
	case num.Float16, num.BFloat16:
		groupedHalfPrecision(call, group)
	default:
		panic(fmt.Sprint("blas: no product of ", group[0].c.Type))
	}
}

// groupedNative gives each thread whole products. The threads share a large one too.
func groupedNative[F num.Native](call *core.Call, group []product) {
	for _, p := range group {
		if p.addend.Present() && p.beta != 0 {
			pointwise.Copy(call, p.c, p.addend)
		}
	}
	call.Run(func() {
		parallel.For(len(group), 1, func(lo, hi int) {
			for _, p := range group[lo:hi] {
				gemmItems[F](&p)
			}
		})
	})
}

// groupedHalfPrecision widens one product after another, in the same scratch.
func groupedHalfPrecision(call *core.Call, group []product) {
	most := 0
	for _, p := range group {
		most = max(most, p.c.Len()+p.a.Len()+p.b.Len())
	}
	scratch := call.Scratch(num.Float32, most)
	for _, p := range group {
		used := 0
		like := func(v core.View) core.View {
			l := layout.RowMajor(v.Dims()...)
			l.Offset, used = used, used+v.Len()
			return scratch.With(l)
		}
		wide := product{c: like(p.c), a: like(p.a), b: like(p.b), alpha: p.alpha, beta: p.beta}
		pointwise.Copy(call, wide.a, p.a)
		pointwise.Copy(call, wide.b, p.b)
		if p.beta != 0 {
			pointwise.Copy(call, wide.c, p.added())
		}
		gemmCPU(call, wide)
		pointwise.Copy(call, p.c, wide.c)
	}
}
