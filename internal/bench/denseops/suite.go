// Package denseops holds the suite of operations on dense tensors.
package denseops

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/half"
	"github.com/edgewise-go/edgewise/internal/bench/measure"
	"github.com/edgewise-go/edgewise/internal/bench/pytorch"
	"github.com/edgewise-go/edgewise/internal/bench/result"
	"github.com/edgewise-go/edgewise/internal/layout"
	"github.com/edgewise-go/edgewise/internal/num"
)

//go:embed dense_peer.py neighbor_peer.py
var scripts embed.FS

// part is a group of cases that can be asked for, in both types.
type part struct {
	name string
	f32  func(shrink) []row[float32]
	bf16 func(shrink) []row[half.BFloat16]
}

var parts = []part{
	{"formula", formulas[float32], formulas[half.BFloat16]},
	{"softmax", softmaxes[float32], softmaxes[half.BFloat16]},
	{"cross-entropy", crossEntropies[float32], crossEntropies[half.BFloat16]},
	{"sums", sums[float32], sums[half.BFloat16]},
	{"top-k", topKs[float32], topKs[half.BFloat16]},
	{"argsort", argSorts[float32], argSorts[half.BFloat16]},
	{"cumsum", cumSums[float32], cumSums[half.BFloat16]},
}

// row is one case.
type row[T dense.Float] struct {
	op, name string
	inputs   [][]int
	out      []int
	// forwardOnly leaves out the backward pass.
	forwardOnly bool
	// moved counts the elements that each pass must read or write.
	moved pytorch.Floor
	// ours can first make what has no gradient.
	ours func(c *measure.Case) pytorch.Function[T]
	// peer names a function of dense_peer.py. It takes the inputs, and by name the arguments
	// and the labels, if there are any.
	peer      string
	arguments map[string]any
	labels    []int32
}

// plain is a row's ours for a function that needs nothing made.
func plain[T dense.Float](f pytorch.Function[T]) func(*measure.Case) pytorch.Function[T] {
	return func(*measure.Case) pytorch.Function[T] { return f }
}

// shrink returns the shape to time for one that suits a GPU.
type shrink func(shape ...int) []int

// shrinkTo halves the longest axis until the shape has no more elements than most.
func shrinkTo(most int) shrink {
	return func(shape ...int) []int {
		for shape = slices.Clone(shape); elements(shape) > most; {
			shape[slices.Index(shape, slices.Max(shape))] /= 2
		}
		return shape
	}
}

func elements(shape []int) int { return layout.RowMajor(shape...).Len() }

func shapeName(shape []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "x")
}

// Parts names the groups of cases.
func Parts() (names []string) {
	for _, p := range parts {
		names = append(names, p.name)
	}
	return append(names, embeddingPart, knnPart, radiusPart)
}

// Run runs the named parts, or without any, all of them.
func Run(r *measure.Run, names []string, alone bool) {
	wanted := func(part string) bool { return len(names) == 0 || slices.Contains(names, part) }
	if wanted(embeddingPart) {
		embeddings(r)
	}
	neighbors(r, wanted, alone)
	if !slices.ContainsFunc(parts, func(p part) bool { return wanted(p.name) }) {
		return
	}
	size := shrink(func(shape ...int) []int { return shape })
	if !r.GPU() {
		r.Notef("the peer of dense needs a GPU: it is timed alone, at a smaller size, and not checked")
		size = shrinkTo(1 << 18)
	}
	var all []pytorch.Comparison
	for _, p := range parts {
		if wanted(p.name) {
			all = slices.Concat(all, comparisons(p.f32(size)), comparisons(p.bf16(size)))
		}
	}
	pytorch.Run(r, all, pytorch.Options{Scripts: scripts, Alone: alone, Share: true})
	if !wanted("formula") {
		return
	}
	if r.GPU() {
		firstUses(r)
	} else {
		besideSeparateCalls(r, shrinkTo(1<<22))
	}
}

func comparisons[T dense.Float](rows []row[T]) (all []pytorch.Comparison) {
	size := num.TypeOf[T]().Size()
	for _, r := range rows {
		problem := pytorch.OnTape(pytorch.Problem{
			Inputs: r.inputs, Out: r.out, Forward: r.forwardOnly, Backward: !r.forwardOnly,
			Details: map[string]any{"function": r.peer, "arguments": r.arguments, "labels": r.labels},
		}, pytorch.Floor{Forward: size * r.moved.Forward, Backward: size * r.moved.Backward}, r.ours)
		all = append(all, pytorch.Comparison{
			Line:   result.Line{Op: r.op, Case: r.name, Peer: result.PyTorch},
			Script: "dense_peer.py",
			Make:   func() (*pytorch.Problem, error) { return problem, nil },
		})
	}
	return all
}
