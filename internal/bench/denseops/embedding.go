package denseops

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/num"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

const embeddingPart = "embedding"

// embeddings times a step of Adam on a large table with a sparse gradient, beside one on a small table.
func embeddings(r *measure.Run) {
	const ids, width, large, small = 1024, 64, 1_000_000, 10_000
	name := fmt.Sprint(ids, "-of-", shapeName([]int{large, width}))
	r.Do(name, func(c *measure.Case) {
		times := c.Fastest(embeddingStep(c, ids, large, width), embeddingStep(c, ids, small, width))
		c.Emit(result.Line{
			Op: result.EmbeddingStep, Case: name, DType: num.Float32.String(), Width: width,
			MS: result.MS(times[0].Time), Peer: fmt.Sprint("our step on ", small, " rows"), PeerMS: result.MS(times[1].Time),
		})
	})
}

// embeddingStep returns a lookup, a backward pass and an update. Each takes other ids, or the
// rows of even a large table would stay in the cache.
func embeddingStep(c *measure.Case, ids, rows, width int) []measure.Work {
	const batches = 1024
	m := nn.NewModel[float32](c.H, 1)
	c.Defer(m.Close)
	table := nn.NewEmbedding(m, "table", rows, width, nn.EmbeddingOptions{Sparse: true})
	adam, err := optim.NewAdam(c.H, []optim.Group[float32]{{Params: m.Params()}}, optim.AdamOptions{})
	c.Check(cmp.Or(m.Err(), err))
	c.Defer(adam.Close)

	drawn, random := make([]int32, batches*ids), rand.New(rand.NewPCG(1, 5))
	for i := range drawn {
		drawn[i] = int32(random.IntN(rows))
	}
	lists, err := dense.FromSlice(c.H, drawn, batches, ids)
	c.Check(err)
	c.Defer(lists.Close)
	dy, steps := measure.Random[float32](c, ids, width), 0
	return []measure.Work{{Run: func() error {
		t := autograd.NewTape(c.H, autograd.Options{})
		steps++
		return cmp.Or(autograd.BackwardFrom(t, table.Forward(t, lists.Index(0, steps%batches)), dy), adam.Step(c.H), t.Close())
	}}}
}
