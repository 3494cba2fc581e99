package spgemm_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/spgemm"
)

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// Pool a path of four nodes into two clusters, as sᵀ·a·s.
func ExampleMul() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	a := must(csr.Upload(h, must(hostcsr.FromCOO(4, 4, []int{0, 1, 2}, []int{1, 2, 3}, []float32{1, 10, 100}))))
	s := must(csr.Upload(h, must(hostcsr.FromCOO[float32](4, 2, []int{0, 1, 2, 3}, []int{0, 0, 1, 1}, nil))))

	left := must(spgemm.Mul(h, s.T(), a, spgemm.Options{}))
	pooled := must(spgemm.Mul(h, left, s, spgemm.Options{}))
	fmt.Println(must(pooled.Download(h)).Raw())
	// Output: [0 2 3] [0 1 1] [1 10 100]
}

// Count the paths of two edges that each edge cuts short, without making the whole square.
func ExampleMasked() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	a := must(csr.Upload(h, must(hostcsr.FromCOO[float32](4, 4, []int{0, 0, 0, 1, 2}, []int{1, 2, 3, 3, 3}, nil))))
	paths := must(csr.Zeros[float32](h, a.Pattern()))

	if err := spgemm.Masked(h, paths, a, a); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(paths.Values().ToSlice(h)))
	// Output: [0 0 2 0 0]
}
