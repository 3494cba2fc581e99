// Pagerank ranks the pages of a small web by power iteration. One step is
// captured and replayed, and only the size of its change comes back to Go.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/spmm"
)

const (
	damping   = 0.85 // the chance that a reader follows a link
	tolerance = 1e-12
)

func main() {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ranks, err := pageRank(h, 5, []int{0, 0, 1, 2, 3, 3}, []int{1, 2, 2, 0, 2, 4})
	if err := cmp.Or(err, h.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", ranks)
}

// pageRank returns the ranks of n pages, with links from sources to targets.
func pageRank(h *handle.Handle, n int, sources, targets []int) ([]float64, error) {
	degrees, shares, deadEnds := make([]float64, n), make([]float64, len(sources)), make([]float64, n)
	for _, page := range sources {
		degrees[page]++
	}
	for link, page := range sources {
		shares[link] = 1 / degrees[page]
	}
	for page, degree := range degrees {
		if degree == 0 {
			deadEnds[page] = 1
		}
	}
	matrix, err := hostcsr.FromCOO(n, n, targets, sources, shares)
	if err != nil {
		return nil, err
	}
	links, linksErr := csr.Upload(h, matrix)
	dead, deadErr := dense.FromSlice(h, deadEnds, n)
	vectors, vectorsErr := dense.Zeros[float64](h, 2, n)
	scalars, scalarsErr := dense.FromSlice(h, []float64{1, 0, 0}, 3)
	defer func() { _ = errors.Join(links.Close(), dead.Close(), vectors.Close(), scalars.Close()) }() // Close is safe on nil.
	rank, next := vectors.Index(0, 0), vectors.Index(0, 1)
	one, stuck, change := scalars.Index(0, 0), scalars.Index(0, 1), scalars.Index(0, 2)
	if err := cmp.Or(linksErr, deadErr, vectorsErr, scalarsErr, dense.Fill(h, rank, 1/float64(n))); err != nil {
		return nil, err
	}

	// A reader who is bored, or stuck on a page without links, goes to any page.
	step, err := h.Capture(func(c *handle.Handle) error {
		return cmp.Or(
			blas.Dot(c, stuck, dead, rank),
			dense.AddScaled(c, next, 1-damping, one, damping, stuck),
			spmm.MulAdd(c, next, damping, links, rank, 1/float64(n)),
			dense.Sub(c, rank, rank, next),
			blas.Norm(c, change, rank),
			dense.Copy(c, rank, next),
		)
	})
	if err != nil {
		return nil, err
	}
	defer step.Close()

	const stepsPerLook, mostLooks = 10, 100 // A look waits for the device.
	for range mostLooks {
		for range stepsPerLook {
			if err := step.Replay(); err != nil {
				return nil, err
			}
		}
		moved, err := change.ToSlice(h)
		if err != nil {
			return nil, err
		}
		if moved[0] < tolerance {
			return rank.ToSlice(h)
		}
	}
	return nil, errors.New("the ranks do not settle")
}
