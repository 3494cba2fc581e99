package blas

import (
	"fmt"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/cpu"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

func gemmCPU(call *core.Call, p product) {
	switch p.c.Type {
	case num.Float64:
		core.RunOn(call, gemmItems[float64], &p)
	case num.Float32:
		core.RunOn(call, gemmItems[float32], &p)
	case num.Float16, num.BFloat16:
		wide, staging := p, pointwise.NewStaging(call)
		wide.a, wide.b = pointwise.Restride(call, p.a, num.Float32, p.a.Size(-1)), pointwise.Restride(call, p.b, num.Float32, p.b.Size(-1))
		if p.beta != 0 {
			wide.c = staging.InOut(p.c, num.Float32)
		} else {
			wide.c = staging.Out(p.c, num.Float32)
		}
		gemmCPU(call, wide)
		staging.Finish()
	default:
		panic(fmt.Sprint("blas: no product of ", p.c.Type))
	}
}

// gemmItems gives each thread runs of small items. The threads share a large
// item too, within cpu.Gemm.
func gemmItems[F num.Native](p *product) {
	const runWork, longestRun = 1 << 18, 256 // multiplications, and items
	m, n, k := p.sizes()
	parallel.For(p.items(), min(runWork/(m*n)/max(k, 1), longestRun), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			cpu.Gemm(hostItem[F](&p.c, i), F(p.alpha), hostItem[F](&p.a, i), hostItem[F](&p.b, i), F(p.beta), m, n, k)
		}
	})
}

func hostItem[F num.Native](v *core.View, item int) cpu.Strided[F] {
	return cpu.Strided[F]{Data: core.Slice[F](v.With(v.Item(2, item))), RowStride: v.Step(-2), ColStride: v.Step(-1)}
}
