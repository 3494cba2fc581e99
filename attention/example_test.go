package attention_test

import (
	"fmt"
	"log"
	"math"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/formula"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[V any](v V, err error) V {
	check(err)
	return v
}

// With equal scores, each token takes the mean of the values up to its own.
func ExampleForward() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	mask := must(attention.NewMask(h, 3, 3, attention.Causal()))
	q, k := must(dense.Zeros[float32](h, 3, 8)), must(dense.Zeros[float32](h, 3, 8))
	v := must(dense.FromSlice(h, []float32{3, 6, 12}, 3, 1))
	out := must(dense.Zeros[float32](h, 3, 1))

	check(attention.Forward(h, out, mask, q, k, v, attention.Options[float32]{}))
	fmt.Printf("%.2f\n", must(out.ToSlice(h)))
	// Output: [3.00 4.50 7.00]
}

// Two sequences share a cache of three pages. The first takes three tokens, and the second one, after which it has padding.
func ExampleDecode() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	keys, values := must(dense.Zeros[float32](h, 3, 1, 2, 8)), must(dense.Zeros[float32](h, 3, 1, 2, 1))
	step := must(attention.NewStep(h, attention.Paging{
		Pages: 3, PageSize: 2, Table: must(dense.FromSlice(h, []int32{2, 0, 1, -1}, 2, 2)),
		Lengths: must(dense.Zeros[int32](h, 2)), Counts: must(dense.FromSlice(h, []int32{3, 1}, 2)),
	}, 3))
	defer step.Close()
	x, v := must(dense.Zeros[float32](h, 2, 1, 3, 8)), must(dense.FromSlice(h, []float32{3, 6, 12, 5, 9, 9}, 2, 1, 3, 1))
	out := must(dense.Zeros[float32](h, 2, 1, 3, 1))

	check(attention.Append(h, keys, values, step, x, v))
	check(attention.Decode(h, out, step, x, keys, values, attention.Options[float32]{}))
	fmt.Printf("%.1f\n", must(out.ToSlice(h)))
	// Output: [3.0 4.5 7.0 5.0 0.0 0.0]
}

// A bias for each distance gives a token's own value three times the weight of the one before.
// The gradient says how the sum of the results would change with each.
func ExampleOptions_modify() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	mask := must(attention.NewMask(h, 3, 3, attention.Window(1, 0)))
	x, v := must(dense.Zeros[float32](h, 3, 8)), must(dense.FromSlice(h, []float32{4, 8, 16}, 3, 1))
	out, ones := must(dense.Zeros[float32](h, 3, 1)), must(dense.FromSlice(h, []float32{1, 1, 1}, 3, 1))
	bias, dBias := must(dense.FromSlice(h, []float32{float32(math.Log(3)), 0}, 2)), must(dense.Zeros[float32](h, 2))

	options := attention.Options[float32]{
		Modify:    formula.MustParse(`func(score, bias) { return score + bias[query-key] }`),
		Tables:    []*dense.Tensor[float32]{bias},
		LogSumExp: must(dense.Zeros[float64](h, 3)),
	}
	check(attention.Forward(h, out, mask, x, x, v, options))
	check(attention.Backward(h, attention.Grads[float32]{Tables: []*dense.Tensor[float32]{dBias}}, ones, out, mask, x, x, v, options))
	fmt.Printf("%.2f\n%.2f\n", must(out.ToSlice(h)), must(dBias.ToSlice(h)))
	// Output:
	// [4.00 7.00 14.00]
	// [2.25 -2.25]
}

// A layer of GAT on the edges 0→2, 1→2 and 2→0. Node 1 receives nothing.
func ExampleForward_graph() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	sources, targets := []int{0, 1, 2}, []int{2, 2, 0}
	graph := must(csr.Upload(h, must(hostcsr.FromCOO[float32](3, 3, targets, sources, nil))))
	mask := must(attention.FromPattern(h, graph.Pattern()))
	asTarget := must(dense.Zeros[float32](h, 3, 1))
	asSource := must(dense.FromSlice(h, []float32{0, 1, 2}, 3, 1))
	features := must(dense.FromSlice(h, []float32{10, 20, 30}, 3, 1))
	out, perEdge := must(dense.Zeros[float32](h, 3, 1)), must(dense.Zeros[float32](h, mask.Entries()))

	options := attention.Options[float32]{Score: attention.GAT(0.2), Probabilities: perEdge}
	check(attention.Forward(h, out, mask, asTarget, asSource, features, options))
	fmt.Printf("%.2f\n%.2f\n", must(out.ToSlice(h)), must(perEdge.ToSlice(h)))
	// Output:
	// [30.00 0.00 17.31]
	// [1.00 0.27 0.73]
}

// A step of decoding: four query heads share two key heads, whose caches hold
// three tokens so far, and have room for four.
func ExampleForward_decoding() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	const tokens = 3
	keys := must(dense.Zeros[float32](h, 2, 4, 8))
	values := must(dense.FromSlice(h, []float32{1, 2, 3, 0, 10, 20, 30, 0}, 2, 4, 1))
	q, out := must(dense.Zeros[float32](h, 4, 1, 8)), must(dense.Zeros[float32](h, 4, 1, 1))
	mask := must(attention.NewMask(h, 1, tokens, attention.Causal()))

	k, v := keys.Slice(1, 0, tokens), values.Slice(1, 0, tokens)
	check(attention.Forward(h, out, mask, q, k, v, attention.Options[float32]{}))
	fmt.Printf("%.2f\n", must(out.ToSlice(h)))
	// Output: [2.00 2.00 20.00 20.00]
}

// Backward takes the options of Forward, with the log-sum-exp that it wrote.
func ExampleBackward() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	mask := must(attention.NewMask(h, 2, 2, attention.Causal()))
	q := must(dense.FromSlice(h, []float32{1, 1}, 2, 1))
	k := must(dense.Zeros[float32](h, 2, 1))
	v := must(dense.FromSlice(h, []float32{2, 6}, 2, 1))
	out := must(dense.Zeros[float32](h, 2, 1))
	options := attention.Options[float32]{LogSumExp: must(dense.Zeros[float64](h, 2))}
	check(attention.Forward(h, out, mask, q, k, v, options))

	dOut := must(dense.FromSlice(h, []float32{1, 1}, 2, 1))
	grads := attention.Grads[float32]{K: must(dense.Zeros[float32](h, 2, 1)), V: must(dense.Zeros[float32](h, 2, 1))}
	check(attention.Backward(h, grads, dOut, out, mask, q, k, v, options))
	fmt.Printf("%.2f %.2f\n", must(grads.K.ToSlice(h)), must(grads.V.ToSlice(h)))
	// Output: [-1.00 1.00] [1.50 0.50]
}

// Each pair of tokens chooses blocks of two keys, and takes the mean of the values that are not ahead of it.
func ExampleFromBlocks() {
	h := must(handle.New(handle.Options{}))
	defer func() { check(h.Close()) }()
	index := must(dense.FromSlice(h, []int32{0, -1, 1, -1, 2, 0}, 3, 2))
	mask := must(attention.FromBlocks(h, index, 6, attention.BlockOptions{GroupSize: 2, BlockSize: 2, Causal: true}))

	q, out := must(dense.Zeros[float32](h, 6, 1)), must(dense.Zeros[float32](h, 6, 1))
	v := must(dense.FromSlice(h, []float32{2, 4, 10, 20, 6, 8}, 6, 1))
	check(attention.Forward(h, out, mask, q, q, v, attention.Options[float32]{}))
	fmt.Println(must(out.ToSlice(h)))
	// Output: [2 3 10 15 4 5]
}
