// Cg solves Poisson's equation on a square grid by conjugate gradients. The step
// lengths stay on the device, so one step can be captured and replayed.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/spmm"
)

func main() {
	const side = 63
	a, err := laplacian(side)
	if err != nil {
		log.Fatal(err)
	}
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	x, err := solve(h, a, slices.Repeat([]float64{1.0 / ((side + 1) * (side + 1))}, side*side))
	if err := cmp.Or(err, h.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("under an even load, the centre of a unit membrane sinks by %.4f\n", x[len(x)/2])
}

// laplacian returns the five-point stencil of a grid whose border is held at 0.
func laplacian(side int) (*hostcsr.Matrix[float64], error) {
	var i, j []int
	var values []float64
	join := func(a, b int) { i, j, values = append(i, a, b), append(j, b, a), append(values, -1, -1) }
	for node := range side * side {
		i, j, values = append(i, node), append(j, node), append(values, 4)
		if node%side > 0 {
			join(node, node-1)
		}
		if node >= side {
			join(node, node-side)
		}
	}
	return hostcsr.FromCOO(side*side, side*side, i, j, values)
}

// solve returns the x for which matrix·x = b, to a residual of 1e-10 of b. The
// matrix is symmetric and positive definite.
func solve(h *handle.Handle, matrix *hostcsr.Matrix[float64], b []float64) ([]float64, error) {
	const tolerance = 1e-10
	a, aErr := csr.Upload(h, matrix)
	vectors, vectorsErr := dense.Zeros[float64](h, 5, len(b))
	scalars, scalarsErr := dense.Zeros[float64](h, 3)
	defer func() { _ = errors.Join(a.Close(), vectors.Close(), scalars.Close()) }() // Close is safe on nil.
	x, r, p, ap, move := vectors.Index(0, 0), vectors.Index(0, 1), vectors.Index(0, 2), vectors.Index(0, 3), vectors.Index(0, 4)
	rr, alpha, beta := scalars.Index(0, 0), scalars.Index(0, 1), scalars.Index(0, 2)
	if err := cmp.Or(aErr, vectorsErr, scalarsErr, r.SetSlice(h, b), dense.Copy(h, p, r), blas.Dot(h, rr, r, r)); err != nil {
		return nil, err
	}

	step, err := h.Capture(func(c *handle.Handle) error {
		return cmp.Or(
			spmm.Mul(c, ap, a, p),
			blas.Dot(c, alpha, p, ap), dense.Div(c, alpha, rr, alpha), // alpha = r·r / p·a·p
			dense.Mul(c, move, alpha, p), dense.Add(c, x, x, move), // x += alpha·p
			dense.Mul(c, move, alpha, ap), dense.Sub(c, r, r, move), // r −= alpha·a·p
			dense.Copy(c, beta, rr), blas.Dot(c, rr, r, r), dense.Div(c, beta, rr, beta), // beta = new r·r / old r·r
			dense.Mul(c, p, beta, p), dense.Add(c, p, p, r), // p = r + beta·p
		)
	})
	if err != nil {
		return nil, err
	}
	defer step.Close()

	var goal float64
	for steps := range 10*len(b) + 1 {
		// A step past an exact solution would divide 0 by 0, so each is checked.
		residual, err := rr.ToSlice(h)
		if err != nil {
			return nil, err
		}
		if steps == 0 {
			goal = tolerance * tolerance * residual[0]
		}
		if residual[0] <= goal {
			return x.ToSlice(h)
		}
		if err := step.Replay(); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("the residual does not fall")
}
