package hostcsr

import (
	"cmp"
	"slices"

	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/memlimit"
)

// SelectRows returns the matrix whose row i is row rows[i] of m. Rows may repeat.
func (m *Matrix[T]) SelectRows(rows []int32) (*Matrix[T], error) {
	const call = "hostcsr.SelectRows"
	if err := m.check("m"); err != nil {
		return nil, errs.In(call, err)
	}
	if err := checkIndices("rows", rows, m.rows, "rows"); err != nil {
		return nil, errs.In(call, err)
	}
	s, err := m.gather(rows, m.cols, func(j int32) int32 { return j })
	return s, errs.In(call, err)
}

// Submatrix returns the matrix that has at (i, j) what m has at
// (rows[i], cols[j]). Rows may repeat, and columns may not. With the same nodes
// for both it gives the subgraph among those nodes. Its time and memory grow with
// the lists and the entries of those rows, and not with m.
func (m *Matrix[T]) Submatrix(rows, cols []int32) (*Matrix[T], error) {
	const call = "hostcsr.Submatrix"
	if err := m.check("m"); err != nil {
		return nil, errs.In(call, err)
	}
	place, err := invert("cols", cols, m.cols, m.workOf(rows))
	if err = cmp.Or(checkIndices("rows", rows, m.rows, "rows"), err); err != nil {
		return nil, errs.In(call, err)
	}
	s, err := m.gather(rows, len(cols), place)
	return s, errs.In(call, err)
}

// Permute renumbers the nodes of the square matrix m: node i of the result is
// node order[i] of m. The order must list each node once.
func (m *Matrix[T]) Permute(order []int32) (*Matrix[T], error) {
	const call = "hostcsr.Permute"
	if err := m.checkSquare(); err != nil {
		return nil, errs.In(call, err)
	}
	if len(order) != m.rows {
		return nil, errs.In(call, errs.Shape("order has %d elements, m is %dx%d", len(order), m.rows, m.cols))
	}
	place, err := invert("order", order, m.cols, m.workOf(order))
	if err != nil {
		return nil, errs.In(call, err)
	}
	p, err := m.gather(order, m.cols, place)
	return p, errs.In(call, err)
}

// invert returns a function that gives the place in list of each of n columns, or
// absent. It will be called about so many times.
func invert(name string, list []int32, n, calls int) (place func(j int32) int32, err error) {
	if err := checkIndices(name, list, n, "columns"); err != nil {
		return nil, err
	}
	var set func(j, k int32)
	// A table of all the columns is faster than a map, if the calls pay for filling it.
	if n/8 <= len(list)+calls {
		if err := memlimit.Check(4*int64(n), 0, "a map of %d columns", n); err != nil {
			return nil, err
		}
		table := slices.Repeat([]int32{absent}, n)
		place, set = func(j int32) int32 { return table[j] }, func(j, k int32) { table[j] = k }
	} else {
		listed := make(map[int32]int32, len(list)) // Each is shifted, so that a missing one is absent.
		place, set = func(j int32) int32 { return listed[j] + absent }, func(j, k int32) { listed[j] = k - absent }
	}
	for k, j := range list {
		if place(j) != absent {
			return nil, errs.Argument("%s[%d] and %s[%d] are both %d", name, place(j), name, k, j)
		}
		set(j, int32(k))
	}
	return place, nil
}

// workOf estimates the rows and entries together that taking some rows reads.
func (m *Matrix[T]) workOf(rows []int32) int { return len(rows) * (1 + m.Entries()/(1+m.rows)) }

// gather returns the given rows of m, with each column j moved to column(j), or
// dropped if that is absent.
func (m *Matrix[T]) gather(rows []int32, cols int, column func(j int32) int32) (*Matrix[T], error) {
	work := m.workOf(rows)
	lengths := make([]int32, len(rows))
	forRows(len(rows), work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for _, j := range m.columns(int(rows[i])) {
				if column(j) != absent {
					lengths[i]++
				}
			}
		}
	})
	g, err := allocateRows[T](cols, lengths, m.hasValues())
	if err != nil {
		return nil, err
	}
	forRows(len(rows), work, func(lo, hi int) {
		next := g.rowPtr[lo]
		for _, i := range rows[lo:hi] {
			for e, end := m.span(int(i)); e < end; e++ {
				j := column(m.colIdx[e])
				if j == absent {
					continue
				}
				g.colIdx[next] = j
				if m.hasValues() {
					g.values[next] = m.values[e]
				}
				next++
			}
		}
	})
	g.sortAndSum()
	return g, nil
}
