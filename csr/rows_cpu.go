package csr

import (
	"math"

	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

func (w rowWork) queueCPU(c *core.Call, pattern sparse.Operand) {
	w.a.Values, w.b.Values = sparse.Stage(c, w.a.Values), sparse.Stage(c, w.b.Values)
	result, dst := &w.perRow, w.dst.Values
	if w.dst.Values.Present() {
		result, w.perRow = &w.dst.Values, sparse.Stage(c, w.perRow)
	}
	var finish func()
	*result, finish = sparse.StageResult(c, *result, false)
	s := pattern.Structure(c)
	c.Run(func() {
		for item := range w.items.Len() {
			if result.Type == num.Float64 {
				eachRow[float64](w, s.Host(), item)
			} else {
				eachRow[float32](w, s.Host(), item)
			}
		}
	})
	finish()
	pattern.ClearPadding(c, dst, -1)
}

// hostRows is one item of a rowWork, in CPU memory.
type hostRows[F num.Native] struct {
	sparse.HostRows
	dst, a, b, perRow []F
	winners           sparse.Indices
}

func eachRow[F num.Native](w rowWork, rows sparse.HostRows, item int) {
	r := &hostRows[F]{
		HostRows: rows, dst: sparse.Vector[F](w.dst.Values, item), perRow: sparse.Vector[F](w.perRow, item),
		a: sparse.Vector[F](w.a.Values, item), b: sparse.Vector[F](w.b.Values, item),
	}
	if w.winners.Present() {
		r.winners = sparse.IndicesOf(w.winners.With(w.winners.Item(1, item).Insert(1)), 0)
	}
	const work = 8 // An entry costs about as much as this many multiply-adds.
	rows.Each(work, [...]func(row int, lo, hi int32){
		rowSums: r.sum, rowMax: r.max, rowMaxGrad: r.maxGrad, scaleRows: r.scale, softmax: r.softmax, softmaxGrad: r.softmaxGrad,
	}[w.op])
}

func (r *hostRows[F]) value(values []F, e int32) F {
	if values == nil {
		return 1
	}
	return values[r.Number(e)]
}

func (r *hostRows[F]) sum(row int, lo, hi int32) {
	var sum float64
	for e := lo; e < hi; e++ {
		sum += float64(r.value(r.a, e))
	}
	r.perRow[row] = F(sum)
}

// largest returns a row's largest value, and the number of its entry.
func (r *hostRows[F]) largest(lo, hi int32) (best F, winner int) {
	winner = -1
	for e := lo; e < hi; e++ {
		if v := r.value(r.a, e); e == lo || sparse.Beats(v, best) {
			best, winner = v, r.Number(e)
		}
	}
	return best, winner
}

func (r *hostRows[F]) max(row int, lo, hi int32) {
	best, winner := r.largest(lo, hi)
	if r.perRow[row] = best; r.winners.Present() {
		*r.winners.At(row, 0) = int32(winner)
	}
}

func (r *hostRows[F]) maxGrad(row int, lo, hi int32) {
	for e := lo; e < hi; e++ {
		number := r.Number(e)
		if r.dst[number] = 0; number == int(*r.winners.At(row, 0)) {
			r.dst[number] = r.perRow[row]
		}
	}
}

func (r *hostRows[F]) scale(row int, lo, hi int32) {
	for e := lo; e < hi; e++ {
		r.dst[r.Number(e)] = r.value(r.a, e) * r.perRow[row]
	}
}

func (r *hostRows[F]) softmax(_ int, lo, hi int32) {
	largest, _ := r.largest(lo, hi)
	if math.IsInf(float64(largest), -1) {
		largest = 0
	}
	var sum float64
	for e := lo; e < hi; e++ {
		power := math.Exp(float64(r.value(r.a, e)) - float64(largest))
		r.dst[r.Number(e)] = F(power)
		sum += power
	}
	for e := lo; e < hi && sum != 0; e++ {
		r.dst[r.Number(e)] /= F(sum)
	}
}

func (r *hostRows[F]) softmaxGrad(_ int, lo, hi int32) {
	var dot float64
	for e := lo; e < hi; e++ {
		dot += float64(r.value(r.a, e) * r.value(r.b, e))
	}
	for e := lo; e < hi; e++ {
		r.dst[r.Number(e)] = r.value(r.a, e) * (r.value(r.b, e) - F(dot))
	}
}
