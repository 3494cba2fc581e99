package train_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/train"
)

// The stored checkpoints were trained on these fixtures, so they must not change.

const ringNodes = 24

// ring returns a small directed graph with two relations and 8 sparse features. Its
// three classes are arcs.
func ring() *dataset.Graph {
	g := &dataset.Graph{Classes: 3, LabelNames: []string{"ant", "bee", "cat"}}
	r := &dataset.Relations{Names: []string{"even", "odd"}}
	var cols []int32
	for node := range int32(ringNodes) {
		label := node * 3 / ringNodes
		r.Source, r.Target, r.Relation = append(r.Source, node), append(r.Target, (node+1)%ringNodes), append(r.Relation, node%2)
		g.Labels, cols = append(g.Labels, label), append(cols, 2*label+node%2)
		split := []*[]int32{&g.Train, &g.Val, &g.Test}[node%3]
		*split = append(*split, node)
	}
	g.Adjacency, g.Relations = must(hostcsr.FromCOO[float32](ringNodes, ringNodes, r.Target, r.Source, nil)), r
	g.Features = &dataset.Features{Sparse: must(hostcsr.FromCOO(ringNodes, 8, r.Source, cols, slices.Repeat([]float32{2}, ringNodes)))}
	return g
}

// measuredRing has three dense features, of very different sizes, in place of ring's.
func measuredRing() *dataset.Graph {
	g := ring()
	x := &dataset.Dense{Rows: ringNodes, Cols: 3}
	for node, label := range g.Labels {
		x.Values = append(x.Values, float32(1000+100*label), float32(label%2)/64, float32(node%5))
	}
	g.Features = &dataset.Features{Dense: x}
	return g
}

func bareRing() *dataset.Graph {
	g := ring()
	g.Features = nil
	return g
}

// paths returns 14 paths of 3 to 5 nodes, whose class is the kind of all but the first.
func paths() *dataset.Collection {
	c := &dataset.Collection{Classes: 2, LabelNames: []string{"-1", "1"}, NodeLabelNames: []string{"C", "N", "O"}, Features: &dataset.Dense{Cols: 3}}
	var ends, others []int
	for graph := range int32(14) {
		c.Labels = append(c.Labels, graph%2)
		for k := range 3 + graph%3 {
			kind, node := []float32{1, 0, 0}, len(c.GraphOf)
			if k > 0 {
				kind, ends, others = []float32{0, float32(graph % 2), float32(1 - graph%2)}, append(ends, node, node-1), append(others, node-1, node)
			}
			c.GraphOf, c.Features.Values = append(c.GraphOf, graph), append(c.Features.Values, kind...)
		}
	}
	c.Features.Rows = len(c.GraphOf)
	c.Adjacency = must(hostcsr.FromCOO[float32](len(c.GraphOf), len(c.GraphOf), ends, others, nil))
	return c
}

// small returns a recipe cut down to the fixtures, with the given changes.
func small(model string, epochs int, changes ...func(*train.Settings)) train.Settings {
	s := must(train.Recipe(model))
	s.Epochs, s.Hidden, s.Layers, s.Heads, s.Folds, s.Batch = epochs, 8, 2, min(s.Heads, 2), min(s.Folds, 2), min(s.Batch, 4)
	for _, change := range changes {
		change(&s)
	}
	return s
}

func inBFloat16(s *train.Settings) { s.DType = "bf16" }

// try trains on g, or gin on the paths.
func try(ctx context.Context, h *handle.Handle, g *dataset.Graph, s train.Settings, options train.Options) (train.Result, error) {
	if s.Model == "gin" {
		return train.ClassifyGraphs(ctx, h, paths(), s, options)
	}
	return train.ClassifyNodes(ctx, h, g, s, options)
}

func classify(c *gputest.Case, g *dataset.Graph, s train.Settings, options train.Options) train.Result {
	c.Helper()
	result, err := try(c.Context(), c.H, g, s, options)
	c.Must(err)
	return result
}

// saved returns the folder of a new run.
func saved(c *gputest.Case, g *dataset.Graph, s train.Settings) string {
	c.Helper()
	dir := c.TempDir()
	classify(c, g, s, train.Options{Dir: dir})
	return dir
}

const checkpointFile = "checkpoint.safetensors"

func files(dir string) [2]string {
	return [2]string{string(must(os.ReadFile(filepath.Join(dir, checkpointFile)))), string(must(os.ReadFile(filepath.Join(dir, "metrics.csv"))))}
}

func wantError(t testing.TB, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q and %v", err, text, kind)
	}
}

// onCPU is for tests of logic that is the same on both back ends.
func onCPU(t *testing.T, body func(c *gputest.Case)) {
	gputest.RunWith(t, handle.Options{Device: handle.CPU, MemoryLimit: 64 << 20}, body)
}
