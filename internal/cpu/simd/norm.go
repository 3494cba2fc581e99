package simd

import "github.com/edgewise-go/edgewise/internal/num"

// Norm is at least one row of Width, without gaps, with statistics for each group: each
// row, or each column. They give x̂ = (X − Mean)·Scale.
type Norm[F num.Native] struct {
	X, Mean, Scale []F
	Width          int
	ByColumn       bool
}

// run runs the form of a vector loop that suits n, if there is one.
func (n *Norm[F]) run(loop rowLoop, a, b, c, d, e []F) bool {
	if n.ByColumn {
		loop += normLoops
	}
	return runRows(loop, len(n.X), n.Width, n.X, n.Mean, n.Scale, a, b, c, d, e)
}

// elements yields the index of each element, and its column and group.
func (n *Norm[F]) elements(yield func(at, column, group int)) {
	for row := range len(n.X) / n.Width {
		for column := range n.Width {
			group := row
			if n.ByColumn {
				group = column
			}
			yield(row*n.Width+column, column, group)
		}
	}
}

func (n *Norm[F]) unit(at, group int) F { return (n.X[at] - n.Mean[group]) * n.Scale[group] }

// Moments adds X − Mean, and its square, to the sums of each group.
func (n *Norm[F]) Moments(sums, squares []F) {
	if !n.run(loopMoments, sums, squares, nil, nil, nil) {
		n.elements(func(at, _, group int) {
			d := n.X[at] - n.Mean[group]
			sums[group] += d
			squares[group] += d * d
		})
	}
}

// Apply sets y = x̂·weight + bias, which have a number for each column.
func (n *Norm[F]) Apply(y, weight, bias []F) {
	if !n.run(loopNormalize, y, weight, bias, nil, nil) {
		n.elements(func(at, column, group int) { y[at] = n.unit(at, group)*weight[column] + bias[column] })
	}
}

// ColumnSums adds dy, and dy·x̂, to the sums of each column.
func (n *Norm[F]) ColumnSums(sums, moments, dy []F) {
	if !n.run(loopColumnSums, sums, moments, dy, nil, nil) {
		n.elements(func(at, column, group int) {
			sums[column] += dy[at]
			moments[column] += dy[at] * n.unit(at, group)
		})
	}
}

// RowSums adds dy·weight, and dy·weight·x̂, to the sums of each row. The groups are rows.
func (n *Norm[F]) RowSums(sums, moments, dy, weight []F) {
	if !n.run(loopRowSums, sums, moments, dy, weight, nil) {
		n.elements(func(at, column, row int) {
			g := dy[at] * weight[column]
			sums[row] += g
			moments[row] += g * n.unit(at, row)
		})
	}
}

// Gradient sets dx = (dy·weight − shift − x̂·slope)·Scale, with a shift and a slope for each group.
func (n *Norm[F]) Gradient(dx, dy, weight, shift, slope []F) {
	if !n.run(loopGradient, dx, dy, weight, shift, slope) {
		n.elements(func(at, column, group int) {
			dx[at] = (dy[at]*weight[column] - shift[group] - n.unit(at, group)*slope[group]) * n.Scale[group]
		})
	}
}
