package generate

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/parallel"
)

// Groups returns a directed graph with groups of consecutive nodes. Each pair within a group
// is an entry with the chance inside, and each other pair with the chance outside.
func Groups(nodes, size int, inside, outside float64, seed uint64) (*hostcsr.Matrix[float32], error) {
	return byRows(nodes, seed, func(r *rand.Rand, i int, cols []int32) []int32 {
		lo := i / size * size
		hi := min(lo+size, nodes)
		cols = appendChosen(r, cols, 0, lo, outside)
		cols = appendChosen(r, cols, lo, hi, inside)
		return appendChosen(r, cols, hi, nodes, outside)
	})
}

// Skewed returns a directed graph with about the given share of all pairs, in which the
// chance of a pair is the product of a random weight of each end.
func Skewed(nodes int, share float64, seed uint64) (*hostcsr.Matrix[float32], error) {
	r, weights := stream(seed, -1), make([]float64, max(nodes, 0))
	for i := range weights {
		weights[i] = 3 * math.Pow(r.Float64(), 2) // Its mean is 1.
	}
	return byRows(nodes, seed, func(r *rand.Rand, i int, cols []int32) []int32 {
		for j, weight := range weights {
			if r.Float64() < share*weights[i]*weight {
				cols = append(cols, int32(j))
			}
		}
		return cols
	})
}

// Blocks returns a matrix of which about the given share of the aligned squares is full.
func Blocks(rows, side int, share float64, seed uint64) (*hostcsr.Matrix[float32], error) {
	return byRows(rows, seed, func(_ *rand.Rand, i int, cols []int32) []int32 {
		for _, block := range appendChosen(stream(seed, i/side), nil, 0, rows/side, share) {
			for j := range int32(side) {
				cols = append(cols, block*int32(side)+j)
			}
		}
		return cols
	})
}

// Mesh returns the graph of a cubic grid in which each point is joined to itself and
// the 26 around it.
func Mesh(side int) (*hostcsr.Matrix[float32], error) {
	return byRows(side*side*side, 0, func(_ *rand.Rand, i int, cols []int32) []int32 {
		for near := range 27 {
			x, y, z := i/side/side+near/9-1, i/side%side+near/3%3-1, i%side+near%3-1
			if min(x, y, z) >= 0 && max(x, y, z) < side {
				cols = append(cols, int32((x*side+y)*side+z))
			}
		}
		return cols
	})
}

// byRows returns the square matrix whose columns appendRow gives for each row.
func byRows(rows int, seed uint64, appendRow func(r *rand.Rand, i int, cols []int32) []int32) (*hostcsr.Matrix[float32], error) {
	const pieceRows = 256
	if err := checkSize(rows, 0); err != nil {
		return nil, err
	}
	pieces, rowPtr := make([][]int32, rows/pieceRows+1), make([]int32, rows+1)
	parallel.For(len(pieces), 1, func(lo, hi int) {
		for piece := lo; piece < hi; piece++ {
			r := stream(seed, piece)
			for i := piece * pieceRows; i < min((piece+1)*pieceRows, rows); i++ {
				before := len(pieces[piece])
				pieces[piece] = appendRow(r, i, pieces[piece])
				rowPtr[i+1] = int32(len(pieces[piece]) - before)
			}
		}
	})
	for i := range rows {
		rowPtr[i+1] += rowPtr[i]
	}
	return hostcsr.New[float32](rows, rows, rowPtr, slices.Concat(pieces...), nil)
}

// appendChosen appends each number from lo up to hi with the given chance. It draws the gaps.
func appendChosen(r *rand.Rand, list []int32, lo, hi int, chance float64) []int32 {
	scale := -1 / math.Log1p(-chance)
	for at := float64(lo - 1); chance > 0; list = append(list, int32(at)) {
		if at += 1 + math.Floor(r.ExpFloat64()*scale); at >= float64(hi) {
			break
		}
	}
	return list
}
