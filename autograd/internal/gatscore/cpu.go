package gatscore

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// pair returns the two vectors of a head, from an array like vectors.
func pair[F num.Native](p problem, vectors []F, head int) (source, target []F) {
	return vectors[head*p.width:][:p.width], vectors[(p.heads+head)*p.width:][:p.width]
}

func forwardCPU[F num.Native](p problem) {
	z, vectors, source, target := core.Slice[F](p.z), core.Slice[F](p.vectors), core.Slice[F](p.terms[0]), core.Slice[F](p.terms[1])
	parallel.For(p.nodes*p.heads, num.CeilDiv(pointwise.Grain, max(p.width, 1)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			a, b := pair(p, vectors, i%p.heads)
			var s, t F
			for k, v := range z[i*p.width:][:p.width] {
				s, t = s+v*a[k], t+v*b[k]
			}
			source[i], target[i] = s, t
		}
	})
}

func backwardCPU[F num.Native](c *core.Call, p problem) {
	const mostChunks = 256
	chunks, length := p.chunks(mostChunks)
	size := p.vectors.Len()
	room := c.Scratch(p.z.Type, chunks, size)
	c.Run(func() {
		sums := core.Slice[F](room)
		clear(sums)
		parallel.For(chunks, num.CeilDiv(pointwise.Grain, max(length*size, 1)), func(lo, hi int) {
			for chunk := lo; chunk < hi; chunk++ {
				backwardChunk(p, sums[chunk*size:][:size], chunk*length, min((chunk+1)*length, p.nodes))
			}
		})
		dVectors := core.Slice[F](p.dVectors)
		clear(dVectors)
		for chunk := range chunks {
			for k := range dVectors {
				dVectors[k] += sums[chunk*size+k]
			}
		}
	})
}

func backwardChunk[F num.Native](p problem, sums []F, lo, hi int) {
	z, dz, vectors := core.Slice[F](p.z), core.Slice[F](p.dz), core.Slice[F](p.vectors)
	dSource, dTarget := core.Slice[F](p.terms[0]), core.Slice[F](p.terms[1])
	for i := lo * p.heads; i < hi*p.heads; i++ {
		s, t := dSource[i], dTarget[i]
		da, db := pair(p, sums, i%p.heads)
		for k, v := range z[i*p.width:][:p.width] {
			da[k], db[k] = da[k]+s*v, db[k]+t*v
		}
		if !p.dz.Present() {
			continue
		}
		row := dz[i*p.width:][:p.width]
		if !p.adds {
			clear(row)
		}
		a, b := pair(p, vectors, i%p.heads)
		for k := range row {
			row[k] += s*a[k] + t*b[k]
		}
	}
}
