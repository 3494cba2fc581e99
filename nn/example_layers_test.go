package nn_test

import (
	"fmt"
	"log"

	"github.com/edgewise-go/edgewise/attention"
	"github.com/edgewise-go/edgewise/autograd"
	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/nn"
)

// A sampled block: two targets, which are the first of its four sources.
func ExampleSAGE() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	block := must(csr.Upload(h, must(hostcsr.FromCOO[float32](2, 4, []int{0, 0, 1}, []int{2, 3, 0}, nil))))
	x := must(dense.FromSlice(h, []float32{1, 2, 10, 30}, 4, 1))

	layer := nn.NewSAGE(nn.NewModel[float32](h, 1), "sage", 1, 2, nn.SAGEOptions{NoBias: true})
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	// These weights put a node's feature beside the mean of its neighbours'.
	t.Fail(layer.Self.Value.SetSlice(h, []float32{1, 0}))
	t.Fail(layer.Neighbor.Value.SetSlice(h, []float32{0, 1}))
	y := layer.Forward(t, autograd.ConstSparse(t, block), autograd.Const(t, x))
	fmt.Println(must(y.Value().ToSlice(h)))
	// Output: [1 20 2 1]
}

// Reading the attention weights, which are equal here because the nodes are.
func ExampleGAT() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	edges := must(hostcsr.FromCOO[float32](3, 3, []int{0}, []int{2}, nil)) // from node 2 to node 0
	mask := must(attention.FromPattern(h, must(csr.Upload(h, must(edges.AddSelfLoops()))).Pattern()))
	x := must(dense.FromSlice(h, []float32{1, 2, 1, 2, 1, 2}, 3, 2))

	layer := nn.NewGAT(nn.NewModel[float32](h, 1), "gat", 2, 8, nn.GATOptions{Heads: 4})
	weights := must(dense.Zeros[float32](h, 4, mask.Entries()))
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	y := layer.With(nn.Extras[float32]{Attention: weights}).Forward(t, mask, autograd.Const(t, x))
	fmt.Printf("%v %.2f\n", y.Shape(), must(weights.Index(0, 0).ToSlice(h)))
	// Output: [3 32] [0.50 0.50 1.00 1.00]
}

// Features of edges, from a list in any order.
func ExampleExtras() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	source, target, features := []int{0, 2, 1}, []int{2, 0, 0}, []float32{100, 20, 10}
	graph, features, err := hostcsr.FromEdges(3, 3, target, source, features, 1, hostcsr.EdgeOptions{})
	if err != nil {
		log.Fatal(err)
	}
	a, edges := must(csr.Upload(h, graph)), must(dense.FromSlice(h, features, graph.Entries(), 1))

	layer := nn.NewGIN(nn.NewModel[float32](h, 1), "gine", autograd.ReLU[float32], nn.GINOptions{})
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	x := autograd.Const(t, must(dense.Zeros[float32](h, 3, 1)))
	y := layer.With(nn.Extras[float32]{Edges: autograd.Const(t, edges)}).Forward(t, autograd.ConstSparse(t, a), x)
	fmt.Println(must(y.Value().ToSlice(h)))
	// Output: [30 0 100]
}

// A batch of two graphs, of two nodes and of three, with one result for each.
func ExampleGIN() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	pair := must(hostcsr.FromCOO[float32](2, 2, []int{0}, []int{1}, nil))
	star := must(hostcsr.FromCOO[float32](3, 3, []int{1, 2}, []int{0, 0}, nil))
	a := must(csr.Upload(h, must(hostcsr.BlockDiagonal(pair, star))))
	members := must(csr.Upload(h, must(nn.Membership[float32]([]int{2, 3}))))
	x := must(dense.FromSlice(h, []float32{1, 2, 100, 10, 20}, 5, 1))

	// The network commonly is two linear layers.
	layer := nn.NewGIN(nn.NewModel[float32](h, 1), "gin", autograd.ReLU[float32], nn.GINOptions{})
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	nodes := layer.Forward(t, autograd.ConstSparse(t, a), autograd.Const(t, x))
	graphs := nn.SumPool(t, autograd.ConstSparse(t, members), nodes)
	fmt.Println(must(nodes.Value().ToSlice(h)), must(graphs.Value().ToSlice(h)))
	// Output: [3 2 100 110 120] [5 330]
}

// Two layers on a knowledge graph whose nodes have no features.
func ExampleRGCN() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	const nodes, relations, classes = 4, 2, 3
	graph := must(nn.NewRelations[float32](h, nn.TypedEdges{
		Sources: nodes, Targets: nodes, Relations: relations,
		Source: []int32{0, 1, 3}, Target: []int32{2, 2, 0}, Relation: []int32{0, 1, 1},
	}))

	m := nn.NewModel[float32](h, 1)
	first := nn.NewRGCN(m, "first", nodes, 16, relations, nn.RGCNOptions{})
	second := nn.NewRGCN(m, "second", 16, classes, relations, nn.RGCNOptions{})
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	logits := second.Forward(t, graph, autograd.ReLU(t, first.ForwardFeatureless(t, graph)))
	fmt.Println(logits.Shape(), t.Err())
	// Output: [4 3] <nil>
}

// A prompt of three tokens, and then one token at a time.
func ExampleMultiHeadAttention_Decode() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	layer := nn.NewMultiHeadAttention(nn.NewModel[float32](h, 1), "attention", 32, 4, nn.MultiHeadAttentionOptions{KeyHeads: 2})
	cache := must(dense.Zeros[float32](h, layer.CacheShape(100)...))

	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	seen := 0
	for _, tokens := range []int{3, 1, 1} {
		seen += tokens
		mask := must(attention.NewMask(h, tokens, seen, attention.Causal()))
		x := autograd.Const(t, must(dense.Zeros[float32](h, tokens, 32)))
		fmt.Println(layer.Decode(t, mask, x, cache).Shape())
	}
	// Output:
	// [3 32]
	// [1 32]
	// [1 32]
}

// One recording takes a token of each of two sequences, however long they are.
func ExampleMultiHeadAttention_DecodeStep() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	layer := nn.NewMultiHeadAttention(nn.NewModel[float32](h, 1), "attention", 32, 4, nn.MultiHeadAttentionOptions{KeyHeads: 2})
	paging := attention.Paging{
		Pages: 3, PageSize: 16, Table: must(dense.FromSlice(h, []int32{2, 0, 1, -1}, 2, 2)),
		Lengths: must(dense.FromSlice(h, []int32{15, 0}, 2)), Counts: must(dense.FromSlice(h, []int32{1, 1}, 2)),
	}
	cache, x := must(dense.Zeros[float32](h, layer.CacheShape(paging.PageSize, paging.Pages)...)), must(dense.Zeros[float32](h, 2, 1, 32))

	recording := must(h.Capture(func(h *handle.Handle) error {
		t := autograd.NewTape(h, autograd.Options{Inference: true})
		defer t.Close()
		step := must(attention.NewStep(h, paging, 1))
		defer step.Close()
		y := layer.DecodeStep(t, step, autograd.Const(t, x), cache)
		t.Fail(dense.Copy(h, x, y.Value()))
		t.Fail(dense.Add(h, paging.Lengths, paging.Lengths, paging.Counts))
		return t.Err()
	}))
	defer recording.Close()
	for range 2 {
		fmt.Println(recording.Replay(), must(paging.Lengths.ToSlice(h)))
	}
	// Output:
	// <nil> [16 1]
	// <nil> [17 2]
}

func ExampleSampleNegatives() {
	// Of the pairs of distinct nodes, this graph lacks only (2, 0).
	graph := must(hostcsr.FromCOO[float32](3, 3, []int{0, 0, 1, 1, 2}, []int{1, 2, 0, 2, 1}, nil))
	fmt.Println(must(nn.SampleNegatives(graph, 1, 7, nn.NegativeOptions{})).At(2, 0))
	_, err := nn.SampleNegatives(graph, 2, 7, nn.NegativeOptions{})
	fmt.Println(err)
	// Output:
	// 1
	// nn.SampleNegatives: count is 2, and the graph of 3x3 leaves room for 1: invalid argument
}

// A user, node 0, who likes the items 1 and 2.
func ExampleLightGCN() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	likes := must(hostcsr.FromCOO[float32](3, 3, []int{0, 0}, []int{1, 2}, nil))
	a := must(csr.Upload(h, must(must(likes.Symmetrize()).NormalizeSymmetric())))

	m := nn.NewModel[float32](h, 1)
	embedding, layer := nn.NewEmbedding(m, "embedding", 3, 1, nn.EmbeddingOptions{}), nn.NewLightGCN(m, "", 2, nn.LightGCNOptions{})
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	// In two steps item 1 reaches item 2, by way of the user.
	t.Fail(embedding.Weight.Value.SetSlice(h, []float32{0, 6, 0}))
	y := layer.Forward(t, autograd.ConstSparse(t, a), embedding.Weight.Var(t))
	fmt.Printf("%.2f\n", must(y.Value().ToSlice(h)))
	// Output: [1.41 3.00 1.00]
}

// Two authors of 5 features, and three papers of 20.
func ExampleHGT() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	schema := nn.Schema{
		Nodes: []string{"author", "paper"},
		Edges: []nn.EdgeType{{From: "author", Name: "wrote", To: "paper"}, {From: "paper", Name: "by", To: "author"}},
	}
	graph := must(nn.NewTypedGraph[float32](h, schema, nn.TypedEdges{
		Sources: 5, Targets: 5, NodeType: []int32{0, 0, 1, 1, 1},
		Source: []int32{0, 0, 1, 2, 4, 4}, Target: []int32{2, 4, 4, 0, 0, 1},
		Relations: 2, Relation: []int32{0, 0, 0, 1, 1, 1},
	}))

	m := nn.NewModel[float32](h, 1)
	first := nn.NewHGT(m, "first", schema, []int{5, 20}, 16, nn.HGTOptions{Heads: 2})
	second := nn.NewHGT(m, "second", schema, []int{16, 16}, 16, nn.HGTOptions{Heads: 2})
	t := autograd.NewTape(h, autograd.Options{})
	defer t.Close()
	x := []*autograd.Var[float32]{autograd.Full[float32](t, 1, 2, 5), autograd.Full[float32](t, 1, 3, 20)}
	y := second.Forward(t, graph, first.Forward(t, graph, x))
	fmt.Println(y[0].Shape(), y[1].Shape(), t.Err())
	// Output: [2 16] [3 16] <nil>
}

// A batch of two paths, of two nodes and of three, of which the better half of each stays.
func ExampleTopKPool() {
	h := must(handle.New(handle.Options{}))
	defer h.Close()
	a := must(csr.Upload(h, must(hostcsr.FromCOO[float32](5, 5, []int{1, 3, 4}, []int{0, 2, 3}, nil))))
	members := must(csr.Upload(h, must(nn.Membership[float32]([]int{2, 3}))))
	x := must(dense.FromSlice(h, []float32{20, 10, 30, 40, 50}, 5, 1))

	layer := nn.NewTopKPool(nn.NewModel[float32](h, 1), "pool", 1, nn.TopKPoolOptions{Ratio: 0.5})
	t := autograd.NewTape(h, autograd.Options{Inference: true})
	defer t.Close()
	t.Fail(dense.Fill(h, layer.Weight.Value, 1))
	p := layer.Forward(t, autograd.ConstSparse(t, a), autograd.ConstSparse(t, members), autograd.Const(t, x))
	graphs := nn.SumPool(t, p.Members, p.X)                                          // Another layer would take p.Graph.
	nodes, entries := must(p.X.Count().At(h)), must(p.Graph.Pattern().Count().At(h)) // Padding follows those.
	fmt.Println(must(p.Nodes.ToSlice(h))[:nodes], must(p.Entries.ToSlice(h))[:entries], must(graphs.Value().ToSlice(h)))
	// Output: [0 4 3] [2] [20 90]
}
