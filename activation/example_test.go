package activation_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/activation"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func ExampleLeakyReLU() {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	x, err := dense.FromSlice(h, []float32{-2, 0, 3}, 3)
	if err != nil {
		log.Fatal(err)
	}

	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	y := autograd.Activate(t, autograd.Const(t, x), activation.LeakyReLU(0.25), autograd.ActivateOptions[float32]{})
	fmt.Println(y.Value().ToSlice(h))
	// Output: [-0.5 0 3] <nil>
}
