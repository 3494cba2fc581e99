package blas_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func must[V any](v V, err error) V {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// A replay takes the sizes as they are then.
func ExampleRaggedGemm() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, w := must(dense.FromSlice(h, []float32{1, 2, 3}, 3, 1)), must(dense.FromSlice(h, []float32{10, 100}, 2, 1, 1))
	y, sizes := must(dense.Zeros[float32](h, 3, 1)), must(dense.Zeros[int32](h, 2))
	recording := must(h.Capture(func(h *handle.Handle) error { return blas.RaggedGemm(h, y, 1, x, w, 0, sizes) }))
	for _, now := range [][]int32{{2, 1}, {0, 2}} {
		if err := sizes.SetSlice(h, now); err != nil {
			log.Fatal(err)
		}
		if err := recording.Replay(); err != nil {
			log.Fatal(err)
		}
		fmt.Println(must(y.ToSlice(h)))
	}
	// Output:
	// [10 20 300]
	// [100 200 0]
}

func ExampleRaggedOuter() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	x, dy := must(dense.FromSlice(h, []float32{1, 2, 4}, 3, 1)), must(dense.FromSlice(h, []float32{1, 1, 1}, 3, 1))
	dw, sizes := must(dense.Zeros[float32](h, 3, 1, 1)), must(dense.FromSlice(h, []int32{2, 0, 1}, 3))
	if err := blas.RaggedOuter(h, dw, 1, x, dy, 0, sizes); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(dw.ToSlice(h)))
	// Output: [3 0 4]
}
