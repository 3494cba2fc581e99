// Causal mixes a batch of sequences along time, so that a token sees only itself
// and those before it, and then reads each head out through its own matrix.
// Views say which vectors share a matrix, so the tokens are never rearranged.
package main

import (
	"cmp"
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/blas"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
)

func main() {
	h, err := handle.New(handle.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := cmp.Or(run(h), h.Close()); err != nil { // Close frees the tensors too.
		log.Fatal(err)
	}
}

func run(h *handle.Handle) error {
	const batch, heads, tokens, width = 2, 2, 3, 2
	x, xErr := dense.FromSlice(h, []float32{
		1, 0, 2, 0, 3, 0, 0, 4, 0, 4, 0, 4,
		0, 1, 0, 1, 0, 1, 8, 0, 0, 0, 0, 0,
	}, batch, heads, tokens, width)
	// Head 0 keeps a running sum, and head 1 halves the past at each token. What
	// is above the diagonals is never read.
	mix, mixErr := dense.FromSlice(h, []float32{
		1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 0.5, 0.25, 0.5, 1, 0.5, 0.25, 0.5, 1,
	}, heads, tokens, tokens)
	readout, readoutErr := dense.FromSlice(h, []float32{1, 10, 1, -1}, heads, 1, width)
	y, yErr := dense.Zeros[float32](h, batch, heads, tokens, 1)
	if err := cmp.Or(xErr, mixErr, readoutErr, yErr, mixAndRead(h, y, x, mix, readout)); err != nil {
		return err
	}
	for sequence := range batch {
		for head := range heads {
			values, err := y.Index(0, sequence).Index(0, head).ToSlice(h)
			if err != nil {
				return err
			}
			fmt.Printf("sequence %d, head %d: %v\n", sequence, head, values)
		}
	}
	return nil
}

// mixAndRead mixes x, which is [batch, heads, tokens, width], in place by the
// lower triangles of mix, [heads, tokens, tokens]. It then sets y, [batch, heads,
// tokens, outputs], to each token times readout, [heads, outputs, width].
func mixAndRead(h *handle.Handle, y, x, mix, readout *dense.Tensor[float32]) error {
	// An axis of length 1 lets a head's matrix serve all of that head's vectors:
	// first its channels, which run along time, and then its tokens.
	perHead := func(a *dense.Tensor[float32]) *dense.Tensor[float32] {
		return a.Broadcast(append([]int{1}, a.Shape()...)...).Permute(1, 0, 2, 3)
	}
	return cmp.Or(
		blas.Trmv(h, x.T(), perHead(mix), blas.Lower, blas.NonUnit),
		blas.Gemv(h, y, 1, perHead(readout), x, 0),
	)
}
