package sample_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/edgewise-go/edgewise/csr"
	"github.com/edgewise-go/edgewise/dense"
	"github.com/edgewise-go/edgewise/gputest"
	"github.com/edgewise-go/edgewise/handle"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/testing/property"
	"github.com/edgewise-go/edgewise/internal/testing/sparsetest"
	"github.com/edgewise-go/edgewise/sample"
)

// job is an epoch on a list of edges. It has links if it has targets.
type job struct {
	edges          hostcsr.TypedEdges
	graph          sample.GraphOptions
	loader         sample.LoaderOptions
	nodes, targets []int32
	negatives      int
}

// drawJob has so few nodes and times that edges repeat, tie and are loops.
func drawJob(r *rapid.T, timed, links bool) (j job) {
	coin := func() bool { return rapid.Bool().Draw(r, "") }
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0))
	n, count := 4+random.IntN(20), 1+random.IntN(200)
	below := func(n, count int) (list []int32) {
		for range count {
			list = append(list, int32(random.IntN(1+random.IntN(n))))
		}
		return list
	}
	e := hostcsr.TypedEdges{Sources: n, Targets: n, Source: below(n, count), Target: below(n, count), Sum: coin()}
	if !timed || coin() {
		e.Relations, e.Relation = 4, below(3, count)
		j.loader.FanoutOf = map[int][]int{1: {property.OneOf(r, 0, 1, sample.All), 3}}
	}
	if coin() {
		e.NodeType = append(make([]int32, 2), slices.Repeat([]int32{2}, n-2)...)
	}
	withWeights, withTimes := coin(), timed || coin()
	for _, k := range below(9, count) {
		if withWeights {
			e.Weight = append(e.Weight, float64(random.IntN(9)))
		}
		if withTimes {
			e.Time = append(e.Time, []float64{5, 1, math.Inf(-1), 7, 2, 3, 4, 6, -1}[k])
		}
	}
	j.edges, j.graph = e, sample.GraphOptions{KeepLoops: coin(), Rescale: coin()}
	if coin() {
		j.graph.Method = map[bool]sample.Method{true: sample.Recent, false: sample.LABOR}[withTimes]
	}
	j.loader.Fanout, j.loader.Batch, j.loader.Seed = []int{property.OneOf(r, 1, 2, 5, sample.All), property.OneOf(r, 2, 4, 0)}, 6, random.Uint64()
	j.loader.Repeats = true
	for _, k := range below(count, 10) {
		if j.nodes = append(j.nodes, e.Source[k]); links {
			j.targets, j.negatives = append(j.targets, e.Target[k]), n%3
		}
		if timed {
			j.loader.Times = append(j.loader.Times, max(e.Time[k], 0))
		}
	}
	return j
}

// typedContents is what a batch has beside its contents.
type typedContents struct {
	contents
	Examples    []int32
	Times       []float64
	Lists       []hostcsr.TypedEdges
	ListEdges   [][]int32
	Typed, Rows [][]int32
}

func integers(c *gputest.Case, t *dense.Tensor[int32]) []int32 {
	c.Helper()
	if t == nil {
		return nil
	}
	values, err := t.ToSlice(c.H)
	c.Must(err)
	return values
}

// listOnHost also checks what the list tells of its types.
func listOnHost(c *gputest.Case, e *csr.TypedEdges[float64]) hostcsr.TypedEdges {
	reals := func(t *dense.Tensor[float64]) []float64 {
		if t == nil {
			return nil
		}
		return append([]float64{}, gputest.Values(c, t)...)
	}
	list := hostcsr.TypedEdges{
		Sources: e.Sources, Targets: e.Targets, Relations: e.Relations, Sum: e.Sum, Weight: reals(e.Weight), Time: reals(e.Time),
		Source: integers(c, e.Source), Target: integers(c, e.Target), Relation: integers(c, e.Relation), NodeType: integers(c, e.NodeType),
	}
	sources, targets := make([]int, len(e.SourcesByType)), make([]int, len(e.SourcesByType))
	for node, kind := range list.NodeType {
		if sources[kind]++; node < e.Targets {
			targets[kind]++
		}
	}
	if !slices.Equal(sources, e.SourcesByType) || !slices.Equal(targets, e.TargetsByType) {
		c.Fatalf("the counts are %v and %v for the types %v", e.SourcesByType, e.TargetsByType, list.NodeType)
	}
	for k := 0; k < len(list.Relation) && e.NodeType != nil; k++ {
		if join := (csr.Join{Relation: int(list.Relation[k]), From: int(list.NodeType[list.Source[k]]), To: int(list.NodeType[list.Target[k]])}); !slices.Contains(e.Joins, join) {
			c.Fatalf("the joins %v lack %v", e.Joins, join)
		}
	}
	return list
}

func (j job) run(c *gputest.Case, g *sample.Graph[float64]) (batches []typedContents) {
	c.Helper()
	var l *sample.Loader[float64]
	var err error
	if j.targets == nil {
		l, err = sample.NewLoader(c.H, g, nil, j.nodes, j.loader)
	} else {
		l, err = sample.NewLinkLoader(c.H, g, nil, j.nodes, j.targets, j.negatives, j.loader)
	}
	for b, err := range sparsetest.Own(c, l, err).Epoch(3) {
		c.Must(err)
		got := typedContents{contents: read(c, b), Examples: integers(c, b.Examples), Times: b.Times}
		for _, block := range b.Blocks {
			got.Lists, got.ListEdges = append(got.Lists, listOnHost(c, block.List)), append(got.ListEdges, integers(c, block.ListEdges))
		}
		for _, t := range b.Types {
			got.Typed, got.Rows = append(got.Typed, integers(c, t.Nodes)), append(got.Rows, integers(c, t.Rows))
		}
		batches = append(batches, got)
	}
	return batches
}

// visit is a node at a time.
type visit struct {
	node int32
	time float64
}

func (b typedContents) visit(label int32) visit {
	return visit{b.Nodes[label], at(b.Times, label, math.Inf(1))}
}

func at[E any](list []E, i int32, otherwise E) E {
	if list == nil {
		return otherwise
	}
	return list[i]
}

// drawnBy returns the edges that each target of a hop has drawn, in rising order.
func (b typedContents) drawnBy(hop int) [][]int32 {
	block := len(b.Lists) - 1 - hop
	drawn := make([][]int32, b.Lists[block].Targets)
	for k, row := range b.Lists[block].Target {
		drawn[row] = append(drawn[row], b.ListEdges[block][k])
		slices.Sort(drawn[row])
	}
	return drawn
}

// checkSeeds returns the pairs of nodes whose edges the batch must hide.
func (j job) checkSeeds(c *gputest.Case, b typedContents) (hidden map[[2]int32]bool) {
	hidden, n, copies := map[[2]int32]bool{}, len(b.Examples), 1
	if j.targets != nil {
		copies = 2 + j.negatives
	}
	if len(b.Seeds) != n*copies || b.Total != n {
		c.Fatalf("there are %d seeds and a total of %d for %d examples", len(b.Seeds), b.Total, n)
	}
	for i, seed := range b.Seeds {
		k := b.Examples[i%n]
		right := b.visit(int32(i)).time == at(j.loader.Times, k, math.Inf(1))
		switch i / n {
		case 0:
			right = right && seed == j.nodes[k]
		case 1:
			right = right && seed == j.targets[k]
			hidden[[2]int32{j.nodes[k], seed}], hidden[[2]int32{seed, j.nodes[k]}] = true, true
		default:
			right = right && seed != j.targets[k] && at(j.edges.NodeType, seed, 0) == at(j.edges.NodeType, j.targets[k], 0)
		}
		if !right {
			c.Fatalf("seed %d, of example %d, is %v", i, k, b.visit(int32(i)))
		}
	}
	return hidden
}

// checkDraws returns what each drawn edge of a target is to be scaled by.
func (j job) checkDraws(c *gputest.Case, hop int, target visit, drawn []int32, hidden map[[2]int32]bool) map[int32]float64 {
	e, scales := j.edges, map[int32]float64{}
	for relation := range int32(max(e.Relations, 1)) {
		var taken, passed []float64 // their times
		var edges []int32
		for k := range int32(len(e.Source)) {
			time, is := at(e.Time, k, math.Inf(-1)), slices.Contains(drawn, k)
			switch leaks := hidden[[2]int32{e.Source[k], target.node}] && (j.loader.Times == nil || math.IsInf(time, -1)); {
			case e.Target[k] != target.node || at(e.Relation, k, 0) != relation:
			case leaks || time >= target.time:
				if is {
					c.Fatalf("hop %d: %v has edge %d, which is a link of the batch (%v) or of the time %v", hop, target, k, leaks, time)
				}
			case j.graph.KeepLoops && e.Source[k] == target.node:
				scales[k] = 1
			case is:
				taken, edges = append(taken, time), append(edges, k)
			default:
				passed = append(passed, time)
			}
		}
		fanout, others := j.loader.Fanout[hop], len(taken)+len(passed)
		if own := j.loader.FanoutOf[int(relation)]; own != nil {
			fanout = own[hop]
		}
		if len(taken) != int(min(uint(fanout), uint(others))) || j.graph.Method == sample.Recent && len(taken) > 0 && len(passed) > 0 && slices.Min(taken) < slices.Max(passed) {
			c.Fatalf("hop %d: with a fan-out of %d, %v takes the times %v and not %v", hop, fanout, target, taken, passed)
		}
		for _, k := range edges {
			if scales[k] = 1; j.graph.Rescale {
				scales[k] = float64(others) / float64(len(taken))
			}
		}
	}
	if want := slices.Sorted(maps.Keys(scales)); !slices.Equal(drawn, want) {
		c.Fatalf("hop %d: %v has the edges %v, want %v", hop, target, drawn, want)
	}
	return scales
}

func (j job) checkBatch(c *gputest.Case, b typedContents) {
	e, hidden, targets := j.edges, j.checkSeeds(c, b), len(b.Seeds)
	for hop := range j.loader.Fanout {
		block := len(b.Lists) - 1 - hop
		list, matrix := b.Lists[block], b.Blocks[block]
		if c.Must(list.Check()); list.Targets != targets || list.Relations != e.Relations || list.Sum != e.Sum || matrix.Cols != list.Sources {
			c.Fatalf("hop %d has the list %+v for %d targets and %d columns", hop, list, targets, matrix.Cols)
		}
		var scales []map[int32]float64
		for row, drawn := range b.drawnBy(hop) {
			scales = append(scales, j.checkDraws(c, hop, b.visit(int32(row)), drawn, hidden))
		}
		fresh, sums, highest := map[visit]bool{}, map[[2]int32]float64{}, map[[2]int32]int32{}
		for i, k := range b.ListEdges[block] {
			i, row, col := int32(i), list.Target[i], list.Source[i]
			source, weight := visit{e.Source[k], b.visit(row).time}, at(e.Weight, k, 1)*scales[row][k]
			if b.visit(col) != source || at(list.Relation, i, 0) != at(e.Relation, k, 0) || at(list.Time, i, 0) != at(e.Time, k, 0) ||
				at(list.Weight, i, 1) != weight || at(list.NodeType, col, 0) != at(e.NodeType, source.node, 0) {
				c.Fatalf("hop %d: item %d of %+v is not edge %d", hop, i, list, k)
			}
			pair := [2]int32{row, col}
			fresh[source], sums[pair], highest[pair] = true, sums[pair]+weight, max(highest[pair], k)
		}
		for row := range int32(targets) {
			delete(fresh, b.visit(row))
			for i := matrix.RowPtr[row]; i < matrix.RowPtr[row+1]; i++ {
				pair := [2]int32{row, matrix.ColIdx[i]}
				if sum, has := sums[pair]; !has || matrix.Edges[i] != highest[pair] || list.Weight != nil && math.Abs(matrix.Values[i]-sum) > 1e-9 {
					c.Fatalf("hop %d: the entry %v is not that of the list", hop, pair)
				}
				delete(sums, pair)
			}
		}
		for _, want := range slices.SortedFunc(maps.Keys(fresh), func(a, b visit) int { return cmp.Or(cmp.Compare(a.node, b.node), cmp.Compare(a.time, b.time)) }) {
			if got := b.visit(int32(targets)); got != want {
				c.Fatalf("hop %d: node %d is %v, want %v", hop, targets, got, want)
			}
			targets++
		}
		if len(sums) > 0 || targets != list.Sources {
			c.Fatalf("hop %d lacks the entries %v, or has %d sources and not %d", hop, sums, list.Sources, targets)
		}
	}
	typed, rows := make([][]int32, len(b.Typed)), make([][]int32, len(b.Typed))
	for row := 0; row < len(b.Nodes) && e.NodeType != nil; row++ {
		kind := e.NodeType[b.Nodes[row]]
		typed[kind], rows[kind] = append(typed[kind], b.Nodes[row]-int32(slices.Index(e.NodeType, kind))), append(rows[kind], int32(row))
	}
	if !slices.EqualFunc(b.Typed, typed, slices.Equal) || !slices.EqualFunc(b.Rows, rows, slices.Equal) {
		c.Fatalf("the types have the nodes %v at %v, want %v at %v", b.Typed, b.Rows, typed, rows)
	}
}

// checkPlaces returns the batches of g, which must be the same however a GPU draws them, and on the host.
func (j job) checkPlaces(c *gputest.Case, g *sample.Graph[float64]) []typedContents {
	batches := j.run(c, g)
	if c.H.Backend() == handle.CPU {
		return batches
	}
	ways := 1 + j.loader.Seed%7
	if g.Place() != sample.Device || !reflect.DeepEqual(j.run(c, g.Strain(ways)), batches) {
		c.Errorf("the graph is not on the device, or the ways %03b give other batches", ways)
	}
	if j.graph.Place = sample.Host; !reflect.DeepEqual(j.run(c, typedGraphOf(c, j.edges, j.graph)), batches) {
		c.Error("the graph on the host gives other batches")
	}
	return batches
}

// checkJob also has a saved graph give the same batches, and each rank's nodes draw what they do in the whole batch.
func checkJob(c *gputest.Case, j job) {
	g := typedGraphOf(c, j.edges, j.graph)
	batches := j.checkPlaces(c, g)
	var examples []int32
	for _, b := range batches {
		j.checkBatch(c, b)
		examples = append(examples, b.Examples...)
	}
	if slices.Sort(examples); !slices.Equal(examples, []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
		c.Errorf("the epoch has the examples %v", examples)
	}

	if c.H.Backend() != handle.CPU && j.loader.Seed%4 > 0 { // The rest is mostly the host's work, and each read waits.
		return
	}
	path := filepath.Join(c.TempDir(), "graph.safetensors")
	c.Must(g.Save(path))
	if !reflect.DeepEqual(j.run(c, mappedGraph(c, path, j.graph)), batches) {
		c.Error("the saved graph gives other batches")
	}

	j.loader.Ranks, j.loader.Rank = 5, 2+int(j.loader.Seed%3)
	for i, part := range j.run(c, g) {
		for hop := range j.loader.Fanout {
			whole := map[visit][]int32{}
			for row, drawn := range batches[i].drawnBy(hop) {
				whole[batches[i].visit(int32(row))] = drawn
			}
			for row, drawn := range part.drawnBy(hop) {
				if want, has := whole[part.visit(int32(row))]; !has || !slices.Equal(drawn, want) {
					c.Fatalf("on a rank %v draws %v, and in the whole batch %v", part.visit(int32(row)), drawn, want)
				}
			}
		}
	}
}

func TestRandomTypedGraphs(t *testing.T) {
	sparsetest.Property(t, func(r *rapid.T) job { return drawJob(r, false, false) }, checkJob)
}

func TestRandomSeedsSeeNoEdgeFromTheFuture(t *testing.T) {
	sparsetest.Property(t, func(r *rapid.T) job { return drawJob(r, true, rapid.Bool().Draw(r, "links")) }, checkJob)
}

func TestRandomLinksDoNotLeak(t *testing.T) {
	sparsetest.Property(t, func(r *rapid.T) job { return drawJob(r, false, true) }, checkJob)
}

// The hubs here have thousands of edges, many of which repeat or are hidden, and the blocks fill many tiles.
func TestLargeListsGiveTheSameBlocksInBothPlaces(t *testing.T) {
	const nodes, edges, links = 3000, 40000, 700
	gputest.Run(t, func(c *gputest.Case) {
		if c.H.Backend() == handle.CPU {
			c.Skip("there is one place")
		}
		defer func(bytes int) { *sample.LaneBytes = bytes }(*sample.LaneBytes)
		*sample.LaneBytes = 100000
		random := rand.New(rand.NewPCG(1, 2))
		skewed := func() int32 { return int32(nodes * math.Pow(random.Float64(), 4)) }
		for i, method := range []sample.Method{sample.Uniform, sample.LABOR, sample.Recent, sample.Uniform} {
			j := job{edges: hostcsr.TypedEdges{Sources: nodes, Targets: nodes, Relations: 3}, negatives: 1}
			j.graph = sample.GraphOptions{Method: method, KeepLoops: true, Rescale: true}
			j.loader = sample.LoaderOptions{Fanout: []int{3, 2}, FanoutOf: map[int][]int{1: {70, 1}}, Batch: links, Seed: 6}
			for e := &j.edges; len(e.Source) < edges; {
				e.Source, e.Target, e.Relation = append(e.Source, skewed()), append(e.Target, skewed()), append(e.Relation, random.Int32N(3))
				if method != sample.LABOR {
					e.Time = append(e.Time, float64(random.IntN(100)))
				}
			}
			if j.nodes, j.targets = j.edges.Source[:links], j.edges.Target[:links]; i >= 2 {
				j.loader.Times = j.edges.Time[:links]
			}
			j.checkPlaces(c, typedGraphOf(c, j.edges, j.graph))
		}
	})
}
