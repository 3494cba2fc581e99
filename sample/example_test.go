package sample_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/sample"
)

func Example() {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	// A ring, in which each node hears from the next.
	a, _ := hostcsr.FromCOO[float32](6, 6, []int{0, 1, 2, 3, 4, 5}, []int{1, 2, 3, 4, 5, 0}, nil)
	g, _ := sample.NewGraph(h, a, sample.GraphOptions{})
	x, _ := sample.FromSlice([]float32{0, 10, 20, 30, 40, 50}, 6, 1)
	loader, _ := sample.NewLoader(h, g, x, []int32{3, 0, 5}, sample.LoaderOptions{Fanout: []int{5, 5}, Batch: 2, InOrder: true})

	for batch, err := range loader.Epoch(0) {
		if err != nil {
			fmt.Println(err)
			return
		}
		nodes, _ := batch.Nodes.ToSlice(h)
		features, _ := batch.Features.ToSlice(h)
		targets, sources := batch.Blocks[0].Matrix.Dims()
		fmt.Println(nodes, features, targets, sources)
	}
	// Output:
	// [3 0 1 4 2 5] [30 0 10 40 20 50] 4 6
	// [5 0 1] [50 0 10] 2 3
}
