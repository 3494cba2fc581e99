package columns

import (
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/ops/pointwise"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

func column[F num.Native](v core.View, j int) pointwise.Flat[F] {
	return pointwise.Flatten[F](v.With(v.Narrow(-1, j, j+1).Drop(-1)))
}

func (m mixture[F]) onCPU() {
	terms, results := m.a.Size(-1), m.dst.Size(-1)
	parallel.For(m.dst.Len()/results, max(pointwise.Grain/len(m.weights), pointwise.Chunk), func(lo, hi int) {
		for ; lo < hi; lo += pointwise.Chunk {
			for first := 0; first < results; first += group {
				var sums [group][pointwise.Chunk]F
				var spare [pointwise.Chunk]F
				rows, n := min(pointwise.Chunk, hi-lo), min(group, results-first)
				for i := range terms {
					a := column[F](m.a, i)
					values := a.Read(lo, spare[:rows])
					for j, weight := range m.weights[i*results+first:][:n] {
						sum := sums[j][:len(values)]
						for row, v := range values {
							sum[row] += weight * v
						}
					}
				}
				for j := range n {
					m.store(column[F](m.dst, first+j), lo, sums[j][:rows], spare[:rows])
				}
			}
		}
	})
}

func (m mixture[F]) store(dst pointwise.Flat[F], start int, sums, spare []F) {
	out := dst.Room(start, spare)
	if m.beta == 0 {
		for row, sum := range sums {
			out[row] = m.alpha * sum
		}
	} else {
		for row, old := range dst.Read(start, spare) {
			out[row] = m.alpha*sums[row] + m.beta*old
		}
	}
	dst.Write(start, out)
}

func differencesCPU[F num.Native](a, d core.View) {
	order := a.Size(-1) - 3
	parallel.For(d.Len(), pointwise.Grain/4, func(lo, hi int) {
		var spare, carried, highest [pointwise.Chunk]F
		for ; lo < hi; lo += pointwise.Chunk {
			rows := min(pointwise.Chunk, hi-lo)
			read := func(from pointwise.Flat[F]) []F { return from.Read(lo, spare[:rows]) }
			write := func(to pointwise.Flat[F], values []F) {
				room := to.Room(lo, values[:rows])
				copy(room, values)
				to.Write(lo, room)
			}
			copy(carried[:], read(pointwise.Flatten[F](d)))
			for row, v := range read(column[F](a, order+1)) {
				highest[row] = carried[row] - v
			}
			write(column[F](a, order+2), highest[:])
			write(column[F](a, order+1), carried[:])
			for j := order; j >= 0; j-- {
				for row, v := range read(column[F](a, j)) {
					carried[row] += v
				}
				write(column[F](a, j), carried[:])
			}
		}
	})
}
