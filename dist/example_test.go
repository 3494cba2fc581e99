package dist_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/dist"
	"github.com/edgewise-go/edgewise/handle"
)

// The ranks add up the numbers from 1 to 100. The output is the same by itself and
// under mpirun -n 4.
func Example() {
	err := dist.Run(func(g *dist.Group) error {
		// With a GPU for each rank, the options are {GPU: g.LocalRank()}.
		h, err := handle.New(handle.Options{Device: handle.CPU})
		if err != nil {
			return err
		}
		defer h.Close()

		var share float32
		for n := 1 + g.Rank(); n <= 100; n += g.Size() {
			share += float32(n)
		}
		sum, err := dense.FromSlice(h, []float32{share})
		if err != nil {
			return err
		}
		if err := dist.AllReduce(h, sum, sum, g, dist.Sum); err != nil {
			return err
		}
		total, err := sum.At(h)
		if err == nil && g.Rank() == 0 {
			fmt.Println(total)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 5050
}
