// Packed trains attention that chooses its own blocks of keys, as in MoBA, on documents that are
// packed into one sequence. The whole step is one recording. Each replay reads new documents,
// chooses blocks by the present weights, and makes its mask on the device.
//
// A document is paragraphs, each of which gives the value that some topic has in it. Every token
// also asks for the value of a topic that has come up, and so must find that paragraph.
package main

import (
	"cmp"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/nn"
	"github.com/edgewise-go/edgewise/optim"
)

const (
	blocks, blockSize, chosen = 64, 4, 2 // A paragraph is a block.
	tokens                    = blocks * blockSize
	topics, values, width     = 12, 8, 32
)

// batch is one sequence. A token is three words: a topic, its value, and the topic that it asks for.
type batch struct{ words, answers, ranges *dense.Tensor[int32] }

// draw fills b with new documents.
func (b batch) draw(h *handle.Handle, random *rand.Rand) error {
	var words, answers, ranges []int32
	for len(answers) < tokens {
		first, order, valueOf := len(answers), random.Perm(topics), random.Perm(topics)
		for i := range min(blockSize*(6+random.IntN(topics-5)), tokens-first) {
			topic, asked := order[i/blockSize], order[random.IntN(i/blockSize+1)]
			words = append(words, int32(topic), int32(2*topics+valueOf[topic]%values), int32(topics+asked))
			answers = append(answers, int32(valueOf[asked]%values))
			ranges = append(ranges, int32(first), int32(first+i+1))
		}
	}
	return cmp.Or(b.words.SetSlice(h, words), b.answers.SetSlice(h, answers), b.ranges.SetSlice(h, ranges))
}

type model struct {
	embedding    *nn.Embedding[float32]
	qkv, readout *nn.Linear[float32]
}

// A query never chooses a block outside its range, and always its own.
var eligible = formula.MustParse(`func(score, start, end, lo, hi) {
	return where(start < lo || start >= hi, -inf, where(end >= hi, inf, score))
}`)

// choose gives each query the blocks whose mean keys suit it best.
func choose(t *autograd.Tape, q, k *autograd.Var[float32], ranges *dense.Tensor[int32]) *dense.Tensor[int32] {
	edges := make([]float32, blocks+1)
	for i := range edges {
		edges[i] = float32(i * blockSize)
	}
	edge, bounds := autograd.FromSlice(t, edges, blocks+1), autograd.Convert[float32](t, autograd.Const(t, ranges))
	means := autograd.Mean(t, k.Reshape(blocks, blockSize, width), 1).Reshape(blocks, width)
	scores := autograd.Map(t, eligible, autograd.MatMul(t, q, means.T()),
		edge.Slice(0, 0, blocks), edge.Slice(0, 1, blocks+1), bounds.Slice(1, 0, 1), bounds.Slice(1, 1, 2))
	_, index := autograd.TopKAlong(t, scores, -1, chosen)
	return index
}

// train calls report after each step, with the share of right answers.
func train(h *handle.Handle, steps int, report func(step int, accuracy float64)) {
	weights := nn.NewModel[float32](h, 1)
	defer weights.Close()
	m := model{
		embedding: nn.NewEmbedding(weights, "embedding", 2*topics+values, width, nn.EmbeddingOptions{}),
		qkv:       nn.NewLinear(weights, "qkv", width, 3*width, nn.LinearOptions{}),
		readout:   nn.NewLinear(weights, "readout", width, values, nn.LinearOptions{}),
	}
	check(weights.Err())
	adam := must(optim.NewAdam(h, []optim.Group[float32]{{Params: weights.Params()}}, optim.AdamOptions{Rate: 0.005}))
	b := batch{must(dense.Zeros[int32](h, tokens, 3)), must(dense.Zeros[int32](h, tokens)), must(dense.Zeros[int32](h, tokens, 2))}
	accuracy := must(dense.Zeros[float64](h))

	recording := must(h.Capture(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{})
		x := m.qkv.Forward(t, autograd.Mean(t, m.embedding.Forward(t, b.words), 1).Reshape(tokens, width))
		q, k, v := x.Slice(1, 0, width), x.Slice(1, width, 2*width), x.Slice(1, 2*width, 3*width)

		documents := must(attention.FromRanges(h, b.ranges, tokens))
		defer documents.Close()
		mask := must(attention.FromBlocks(h, choose(t, q, k, b.ranges), tokens, attention.BlockOptions{BlockSize: blockSize, Within: documents}))
		defer mask.Close()

		logits := m.readout.Forward(t, autograd.Attention(t, mask, q, k, v, autograd.AttentionOptions[float32]{}))
		loss, right := autograd.CrossEntropy(t, logits, b.answers, autograd.LossOptions{}), autograd.Accuracy(t, logits, b.answers, autograd.LossOptions{})
		return cmp.Or(dense.Copy(h, accuracy, right.Value()), t.Backward(loss), adam.Step(h), t.Close())
	}))
	random := rand.New(rand.NewPCG(1, 2))
	for step := range steps {
		check(b.draw(h, random))
		check(recording.Replay())
		report(step, must(accuracy.At(h)))
	}
}

func main() {
	h := must(handle.New(handle.Options{}))
	defer h.Close() // It closes all that is made on it.
	train(h, 201, func(step int, accuracy float64) {
		if step%25 == 0 {
			fmt.Printf("step %3d: %.0f%% of the answers are right\n", step, 100*accuracy)
		}
	})
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
