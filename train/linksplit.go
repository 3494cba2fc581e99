package train

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/edgewise-go/edgewise/dataset"
	"github.com/edgewise-go/edgewise/hostcsr"
	"github.com/edgewise-go/edgewise/internal/errs"
	"github.com/edgewise-go/edgewise/internal/graph/ids"
)

// SplitLinks returns the edges to predict of g, which was loaded for [dataset.Link], with the
// Train, Val and Test that [LinkNodes] takes for a seed, and sentences for the user on them.
//
// A given split is kept. Otherwise 85% of the edges are for training, 5% for validation and 10%
// for the test: in the order of their times, or without times by a draw of pairs of nodes.
//
// All the edges between two nodes, in either direction, end up in one split. If the split is in
// the order of time that is the first one that has the pair, so the past stays as it was, and only
// new pairs are scored. In any other split it is the last. The pair's other edges are left out, as
// are loops, and those that a given split does not list unless it lists none for training.
func SplitLinks(g *dataset.Graph, seed uint64) (edges dataset.EdgeType, notes []string, err error) {
	s, err := splitLinks(g, seed)
	if err != nil {
		return edges, nil, errs.In("train.SplitLinks", err)
	}
	return s.edges, s.notes, nil
}

// The parts of a split.
const (
	unlisted int8 = iota - 1
	inTrain
	inVal
	inTest
)

// linkSplit is the edges to predict, and what a model may know beside them.
type linkSplit struct {
	edges dataset.EdgeType
	notes []string
	nodes int
	// from and to are the types of the ends. If symmetric, the two are alike and their order means nothing.
	from, to  dataset.NodeType
	symmetric bool
	// byTime tells that no training edge is later than one that is held out.
	byTime bool

	// These have each link once. With times they are in order, and since has those of train.
	train, val, test pairs
	since            []float64
	// seen has no edge that is held out, and has yet to be connected.
	seen *dataset.Graph
}

func splitLinks(g *dataset.Graph, seed uint64) (_ *linkSplit, err error) {
	if g, err = checkLinks(g); err != nil {
		return nil, err
	}
	e, types := g.EdgeTypes[g.On], nodeTypesOf(g)
	s := &linkSplit{edges: e, from: types[e.From], to: types[e.To], symmetric: e.From == e.To && !g.Directed}
	s.nodes, _ = g.Adjacency.Dims()
	pairOf, count, err := numberPairs(e, s.nodes)
	if err != nil {
		return nil, err
	}
	parts, err := s.deal(pairOf, count, seed)
	if err != nil {
		return nil, err
	}
	s.byTime = inOrderOfTime(e.Time, parts)
	s.settle(parts, pairOf, count)
	switch held := s.val.len() + s.test.len(); {
	case s.train.len() == 0:
		return nil, errs.Argument("of the %d edges %s, none is left to train on", len(parts), shown(e.Name))
	case held == 0 && s.byTime:
		return nil, errs.Argument("all the later edges %s join nodes that earlier ones do, so there is no new link to predict", shown(e.Name))
	}
	until := math.Inf(1)
	if s.byTime {
		until = slices.Max(ids.Pick(e.Time, s.edges.Train))
	}
	s.seen, err = without(trainingEdges(g, s.edges), s.val.and(s.test), until)
	return s, err
}

// numberPairs gives the edges between the same two nodes the same number.
func numberPairs(e dataset.EdgeType, nodes int) (pairOf []int32, count int, err error) {
	var sorted pairs
	for line, source := range e.Source {
		sorted.add(min(source, e.Target[line]), max(source, e.Target[line]))
	}
	m, err := sorted.matrix(nodes)
	if err != nil {
		return nil, 0, err
	}
	pairOf, err = hostcsr.EntryIndices(m, sorted.source, sorted.target)
	return pairOf, m.Entries(), err
}

func (s *linkSplit) note(format string, values ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, values...))
}

// deal returns the part of each edge.
func (s *linkSplit) deal(pairOf []int32, count int, seed uint64) ([]int8, error) {
	e := s.edges
	if len(e.Train)+len(e.Val)+len(e.Test) > 0 {
		return givenParts(e)
	}
	if parts := partsInOrder(e.Time); slices.Contains(parts, inTrain) && slices.Contains(parts, inVal) {
		s.note("the links of the type %s have no split, so they were split by time: the first 85%% train, 5%% val and the last 10%% test", shown(e.Name))
		return parts, nil
	}
	if e.Time != nil {
		s.note("the links of the type %s have too few different times to be split by them", shown(e.Name))
	}
	s.note("the links of the type %s have no split, so one was drawn with seed %d: 85%% train, 5%% val and 10%% test", shown(e.Name), seed)
	return ids.Pick(partsInOrder(rand.New(rand.NewPCG(seed, 0)).Perm(count)), pairOf), nil
}

func givenParts(e dataset.EdgeType) ([]int8, error) {
	parts := slices.Repeat([]int8{unlisted}, len(e.Source))
	for part, lines := range [][]int32{e.Train, e.Val, e.Test} {
		for _, line := range lines {
			if parts[line] != unlisted {
				return nil, errs.Argument("edge %d of %s is twice in the splits", line, shown(e.Name))
			}
			parts[line] = int8(part)
		}
	}
	for line := 0; len(e.Train) == 0 && line < len(parts); line++ {
		parts[line] = max(parts[line], inTrain)
	}
	return parts, nil
}

// partsInOrder gives the first 85% of some keys to training, and the last 10% to the test. Equal
// keys stay together, so validation starts as much earlier as it must to get any.
func partsInOrder[K cmp.Ordered](keys []K) []int8 {
	n, sorted := len(keys), slices.Sorted(slices.Values(keys))
	parts := make([]int8, n)
	if n < 3 {
		return parts
	}
	test := sorted[n*9/10]
	earlier, _ := slices.BinarySearch(sorted, test)
	val := sorted[max(min(n*17/20, earlier-1), 0)]
	for i, key := range keys {
		if key >= test {
			parts[i] = inTest
		} else if key >= val {
			parts[i] = inVal
		}
	}
	return parts
}

func inOrderOfTime(times []float64, parts []int8) bool {
	first, last, firstHeld := math.Inf(1), math.Inf(-1), math.Inf(1)
	for line, t := range times {
		if parts[line] == inTrain {
			first, last = min(first, t), max(last, t)
		} else if parts[line] != unlisted {
			firstHeld = min(firstHeld, t)
		}
	}
	return first < firstHeld && last <= firstHeld && finite(firstHeld)
}

// settle gives each pair of nodes to one part, and lists the edges and the links of each.
func (s *linkSplit) settle(parts []int8, pairOf []int32, count int) {
	e, owner := &s.edges, slices.Repeat([]int8{unlisted}, count)
	for line, part := range parts {
		if o := &owner[pairOf[line]]; part != unlisted && (*o == unlisted || s.byTime == (part < *o)) {
			*o = part
		}
	}
	var lines [3][]int32
	var idle, repeats int
	for line, part := range parts {
		switch {
		case part == unlisted || e.Source[line] == e.Target[line]:
			idle++
		case part != owner[pairOf[line]]:
			repeats++
		default:
			lines[part] = append(lines[part], int32(line))
		}
	}
	if e.Train, e.Val, e.Test = lines[inTrain], lines[inVal], lines[inTest]; idle > 0 {
		s.note("%d of the links of the type %s are loops or in no split, and are left out", idle, shown(e.Name))
	}
	if repeats > 0 && s.byTime {
		s.note("%d of the later edges %s join two nodes that an earlier split has joined already: they are left out, so the scores are of new links alone", repeats, shown(e.Name))
	} else if repeats > 0 {
		s.note("%d of the links of the type %s are left out, since a later split has the same two nodes", repeats, shown(e.Name))
	}
	all, first := pairs{e.Source, e.Target}, s.firstOfEachLink(e.Train, pairOf, count)
	s.train, s.since = all.pick(first), ids.Pick(e.Time, first)
	s.val, s.test = all.pick(s.firstOfEachLink(e.Val, pairOf, count)), all.pick(s.firstOfEachLink(e.Test, pairOf, count))
}

// firstOfEachLink returns some edges without their repeats, in the order of their times.
func (s *linkSplit) firstOfEachLink(lines, pairOf []int32, count int) []int32 {
	e, met := s.edges, make([][2]bool, count)
	if lines = slices.Clone(lines); e.Time != nil {
		slices.SortStableFunc(lines, func(a, b int32) int { return cmp.Compare(e.Time[a], e.Time[b]) })
	}
	return slices.DeleteFunc(lines, func(line int32) bool {
		way := 0
		if !s.symmetric && e.Source[line] > e.Target[line] {
			way = 1
		}
		repeat := met[pairOf[line]][way]
		met[pairOf[line]][way] = true
		return repeat
	})
}

// trainingEdges returns g with the Train of the edges to predict, and the others less their own Val and Test.
func trainingEdges(g *dataset.Graph, predicted dataset.EdgeType) *dataset.Graph {
	known := *g
	known.EdgeTypes = nil
	for k, e := range g.EdgeTypes {
		lines := predicted.Train
		if k != g.On {
			held := distinct(slices.Concat(e.Val, e.Test))
			lines = slices.DeleteFunc(ids.Range(0, len(e.Source)), func(line int32) bool {
				_, found := slices.BinarySearch(held, line)
				return found
			})
		}
		known.EdgeTypes = append(known.EdgeTypes, someEdges(e, lines))
	}
	return &known
}
