package csr

import (
	"cmp"
	"math"
	"slices"

	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/core"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/internal/parallel"
	"github.com/edgewise-go/edgewise/internal/sparse"
)

// pickCPU writes the picked columns of each row from its pointer on. Without
// columns it writes their number in place of the pointer. x is staged.
func (s selection) pickCPU(c *core.Call, pointers, columns core.View) {
	x, cols := s.x, s.x.Size(1)
	c.Run(func() {
		starts, dst := core.Slice[int32](pointers), core.Slice[int32](columns)
		parallel.For(x.Size(0), 1+(1<<14)/(cols+1), func(lo, hi int) {
			picked := make([]int32, 0, cols)
			for row := lo; row < hi; row++ {
				if x.Type == num.Float64 {
					picked = pickRow(s, picked[:0], sparse.Vector[float64](x, row), !columns.Present())
				} else {
					picked = pickRow(s, picked[:0], sparse.Vector[float32](x, row), !columns.Present())
				}
				if columns.Present() {
					copy(dst[starts[row]:], picked)
				} else {
					starts[row] = int32(len(picked))
				}
			}
		})
	})
}

// pickRow appends the picked columns of a row, or if it is only counting, as many of any.
func pickRow[F num.Native](s selection, picked []int32, row []F, counting bool) []int32 {
	// cmp puts NaN first, so it is given the negated values.
	better := func(a, b int32) int { return cmp.Or(cmp.Compare(-row[a], -row[b]), cmp.Compare(a, b)) }
	keepBest := func() {
		slices.SortFunc(picked, better)
		picked = picked[:min(s.k, len(picked))]
	}
	full := false // picked starts with k columns in order, the last of which is to be beaten
	never := F(math.Inf(-1))
	if s.nonZeros {
		never = 0
	}
	for col, v := range row {
		if v == never || full && !sparse.Beats(v, row[picked[s.k-1]]) {
			continue
		}
		if picked = append(picked, int32(col)); counting && len(picked) == s.k {
			break
		}
		if len(picked) == 2*s.k {
			keepBest()
			full = true
		}
	}
	if !s.nonZeros && !counting {
		keepBest()
		slices.Sort(picked)
	}
	return picked
}

func (m move) queueCPU(c *core.Call, s sparse.Structure) {
	c.Run(func() {
		for item := range m.items.Len() {
			movers[m.grid.Type](m, s.Host(), item)
		}
	})
	if !m.toDense {
		m.a.ClearPadding(c, m.a.Values, -1)
	}
}

var movers = [...]func(move, sparse.HostRows, int){
	num.Float32: moveItem[float32], num.Float64: moveItem[float64],
	num.Float16: moveItem[half.Float16], num.BFloat16: moveItem[half.BFloat16],
}

func moveItem[T num.Float](m move, rows sparse.HostRows, item int) {
	grid, rowStep, colStep := core.Slice[T](m.grid.With(m.grid.Item(2, item))), m.grid.Step(-2), m.grid.Step(-1)
	values, step := []T{num.Round[T](1)}, 0
	if m.a.Values.Present() {
		values, step = sparse.Vector[T](m.a.Values, item), m.a.Values.Step(-1)
	}
	rows.Each(1, func(row int, lo, hi int32) {
		for e := int(lo); e < int(hi); e++ {
			if element := &grid[row*rowStep+int(rows.ColIdx[e])*colStep]; m.toDense {
				*element = values[e*step]
			} else {
				values[e*step] = *element
			}
		}
	})
}
