package dataset

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
)

// The generated graph. Each class has a topic: an equal share of the words.
const (
	generatedNodes   = 2000
	generatedClasses = 5
	generatedWords   = 200

	edgesPerNode   = 4
	sameClassShare = 0.65 // of the edges; the rest go to any node
	wordsPerNode   = 12
	topicShare     = 0.25 // of a node's words; the rest are any words

	trainNodes = 200
	valNodes   = 500
)

// Generate returns a small graph like a network of citations, for trying a model
// out: 2,000 nodes in 5 classes, with 200 sparse features that count words. It
// is split into 200 nodes for training, 500 for validation and 1,300 for testing.
//
// Most edges join nodes of one class, and the words only hint at the class, so
// a model that uses the edges does much better than one that does not. The same
// seed gives the same graph.
func Generate(seed uint64) (*Graph, error) {
	const call = "dataset.Generate"
	r := rand.New(rand.NewPCG(seed, 0))
	g := &Graph{Labels: make([]int32, generatedNodes), Classes: generatedClasses, LabelNames: numerals(generatedClasses), Features: &Features{}}

	// The k-th node of a random order has class k mod classes, so every run of
	// that order is balanced.
	order := make([]int32, generatedNodes)
	for k, node := range r.Perm(generatedNodes) {
		order[k], g.Labels[node] = int32(node), int32(k%generatedClasses)
	}
	g.Train = slices.Sorted(slices.Values(order[:trainNodes]))
	g.Val = slices.Sorted(slices.Values(order[trainNodes : trainNodes+valNodes]))
	g.Test = slices.Sorted(slices.Values(order[trainNodes+valNodes:]))

	var ends, others, owners, words []int32
	for k, node := range order {
		class := k % generatedClasses
		for range edgesPerNode {
			if other := order[drawFavouring(r, class, sameClassShare, generatedNodes)]; other != node {
				ends, others = append(ends, node, other), append(others, other, node)
			}
		}
		for range wordsPerNode {
			owners = append(owners, node)
			words = append(words, int32(drawFavouring(r, class, topicShare, generatedWords)))
		}
	}
	var err error
	if g.Adjacency, err = hostcsr.FromCOO[float32](generatedNodes, generatedNodes, ends, others, nil); err != nil {
		return nil, errs.In(call, err)
	}
	ones := slices.Repeat([]float32{1}, len(words))
	if g.Features.Sparse, err = hostcsr.FromCOO(generatedNodes, generatedWords, owners, words, ones); err != nil {
		return nil, errs.In(call, err)
	}
	return g, nil
}

// drawFavouring draws a number under n: with the given probability one that is
// class modulo the number of classes, and otherwise any.
func drawFavouring(r *rand.Rand, class int, probability float64, n int) int {
	if r.Float64() < probability {
		return class + generatedClasses*r.IntN(n/generatedClasses)
	}
	return r.IntN(n)
}

// numerals names n things by their numbers.
func numerals(n int) []string {
	names := make([]string, n)
	for k := range names {
		names[k] = strconv.Itoa(k)
	}
	return names
}

// The generated collection.
const (
	generatedGraphs       = 240
	generatedGraphClasses = 3
	generatedKinds        = 4   // of nodes
	ruleShare             = 0.8 // of the edges; the rest go to any node
)

// GenerateCollection returns 240 small trees in 3 classes, for trying a model out.
// Each has 12 to 24 nodes, with one-hot features for their 4 kinds.
//
// Every tree has as many nodes of one kind as of another, and the class decides
// which kinds tend to be joined, so only a model that uses the edges can tell it.
// The same seed gives the same collection.
func GenerateCollection(seed uint64) (*Collection, error) {
	r := rand.New(rand.NewPCG(seed, 0))
	c := &Collection{Classes: generatedGraphClasses, LabelNames: numerals(generatedGraphClasses), NodeLabelNames: numerals(generatedKinds)}
	var ends, others, kinds []int32
	for graph := range generatedGraphs {
		class, first := graph%generatedGraphClasses, len(kinds)
		c.Labels = append(c.Labels, int32(class))
		for k := range generatedKinds * (3 + r.IntN(4)) {
			kinds, c.GraphOf = append(kinds, int32(k%generatedKinds)), append(c.GraphOf, int32(graph))
			if k == 0 {
				continue
			}
			parent := r.IntN(k)
			if k >= generatedKinds && r.Float64() < ruleShare {
				parent = (k+class)%generatedKinds + generatedKinds*r.IntN(k/generatedKinds)
			}
			ends, others = append(ends, int32(first+k), int32(first+parent)), append(others, int32(first+parent), int32(first+k))
		}
	}
	var err error
	if c.Adjacency, err = hostcsr.FromCOO[float32](len(kinds), len(kinds), ends, others, nil); err == nil {
		c.Features, err = encode(len(kinds), nil, kinds, generatedKinds, 0)
	}
	if err != nil {
		return nil, errs.In("dataset.GenerateCollection", err)
	}
	return c, nil
}
