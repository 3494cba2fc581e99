package handle_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func ExampleHandle_Capture() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	h, err := handle.New(handle.Options{})
	check(err)
	defer func() { check(h.Close()) }()
	x, err := dense.FromSlice(h, []float32{1, 3}, 2)
	check(err)

	double, err := h.Capture(func(c *handle.Handle) error { return dense.Add(c, x, x, x) })
	check(err)
	for range 3 {
		check(double.Replay())
	}
	fmt.Println(x.ToSlice(h))
	// Output: [8 24] <nil>
}
